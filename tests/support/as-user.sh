#!/bin/bash
# Runs a command in the project's root as an unprivileged user. Root runs it as TEST_USER or `nobody`,
# in a copy of the project, because that user may not have access to the original.
set -euo pipefail
((EUID == 0)) || exec "$@"

copy=$(mktemp -d /tmp/eb-lite-tests.XXXXXX)
trap 'rm -rf "$copy"' EXIT
mkdir "$copy/project" "$copy/home"
tar -c --exclude=.git --exclude=objects --exclude=./build/fuzz --exclude=./build/bootstrap . | tar -x -C "$copy/project"
user=$(id -u "${TEST_USER:-nobody}") group=$(id -g "${TEST_USER:-nobody}")
chown -R "$user:$group" "$copy"
cd "$copy/project"
HOME=$copy/home TMPDIR=/tmp setpriv --reuid="$user" --regid="$group" --clear-groups "$@"
