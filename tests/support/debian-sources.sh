#!/bin/bash
# Downloads the `orig` archives of Debian's source packages into a directory. It uses the machine's
# own Debian mirror, or DEBIAN_MIRROR, and does not modify the machine's apt state.
# Usage: debian-sources.sh DIRECTORY PACKAGE/SUITE...
set -euo pipefail
support=$(dirname "$(realpath "$0")")
mkdir -p "$1"
cd "$1"
touch downloaded
missing_packages=()
for package in "${@:2}"; do
    grep -qxF "$package" downloaded || missing_packages+=("$package")
done
((${#missing_packages[@]})) || exit 0

mirror=$("$support/debian-mirror.sh")
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir -p "$state/lists/partial" "$state/cache"
for suite in trixie bookworm; do
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
done >"$state/sources.list"

apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o Dir::State::status=/dev/null -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache" -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
"${apt[@]}" source --only-source --download-only --tar-only "${missing_packages[@]}"
printf '%s\n' "${missing_packages[@]}" >>downloaded
