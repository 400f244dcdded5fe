#!/bin/bash
# Runs a command as an unprivileged user on a private network of two hosts. The remote host is 10.9.9.2, and
# runs a web server whose port is written to the file `port`. Neither host can reach anything else.
set -euo pipefail
if [[ $1 != --inside ]]; then
    exec unshare --user --map-root-user --net "$0" --inside "$EUID" "$@"
fi
user=$2
shift 2
PATH=$PATH:/usr/sbin:/sbin
rm -f port unshared

unshare --net bash -ec 'touch unshared
    until ip address add 10.9.9.2/24 dev remote0 2>/dev/null; do sleep 0.02; done
    ip link set remote0 up
    LISTEN_ADDRESS=10.9.9.2 exec test-server . >port' >/dev/null 3>&- &
remote_pid=$!
trap 'kill $remote_pid' EXIT
until [[ -e unshared ]]; do kill -0 $remote_pid && sleep 0.02 || exit; done
ip link add local0 type veth peer name remote0 netns $remote_pid
ip address add 10.9.9.1/24 dev local0
ip link set local0 up
ip link set lo up
until [[ -s port ]]; do kill -0 $remote_pid && sleep 0.02 || exit; done
unshare --user --map-user="$user" --map-group="$user" "$@"
