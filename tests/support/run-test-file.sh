#!/bin/bash
# Runs one job of run-tests.sh, and prints its TAP output in one piece. Usage: run-test-file.sh [BACKEND:]FILE
set -euo pipefail
file=${1#*:}
[[ $file == "$1" ]] || export SANDBOX=${1%%:*}

command=(env CMOCKA_MESSAGE_OUTPUT=TAP "$file")
if [[ $file == *.bats ]]; then
    command=(env "BATS_TEST_TIMEOUT=${TEST_SECONDS:-300}" bats --tap --timing --print-output-on-failure "$file")
fi

log=$(mktemp)
trap 'rm -f "$log"' EXIT
status=0
TIMEFORMAT='# %1R s, with %1U s user and %1S s system time'
{ time "${command[@]}" </dev/null; } >>"$log" 2>&1 || status=$?
if ((status != 0)) && ! grep -aq '^not ok ' "$log"; then
    echo "not ok 0 exit status $status outside any test" >>"$log"
fi

exec 9<"$0"
flock 9
echo "## $1"
cat "$log"
((status == 0))
