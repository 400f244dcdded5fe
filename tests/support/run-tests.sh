#!/bin/bash
# Runs test files in parallel, prints TAP, and ends with a summary. The tests of one file run in order.
# Usage: run-tests.sh [BACKEND:]PATH...
# PATH is a bats file, a directory of them, or a cmocka program. BACKEND becomes SANDBOX. Files in a directory
# named `root` run as the caller, and the others through as-user.sh. TEST_JOBS is the number of concurrent files.
set -euo pipefail
support=tests/support

# Prints one [BACKEND:]FILE per line. The largest files start first, so that no long one runs alone at the end.
list_jobs() { # [BACKEND:]PATH...
    local argument path files
    for argument; do
        path=${argument#*:}
        files=("$path")
        [[ ! -d $path ]] || files=("$path"/*.bats)
        stat --format="%s ${argument%"$path"}%n" "${files[@]}" || return
    done | sort --stable --key=1,1nr | cut -d' ' -f2-
}

run_jobs() { # COMMAND_PREFIX JOB...
    (($# > 1)) || return 0
    printf '%s\n' "${@:2}" | "$1" xargs -d '\n' -n 1 -P "${TEST_JOBS:-$(($(nproc) + 1))}" "$support/run-test-file.sh"
}

jobs=$(list_jobs "$@")
mapfile -t user_jobs < <(grep -v /root/ <<<"$jobs")
mapfile -t root_jobs < <(grep /root/ <<<"$jobs")
{
    status=0
    run_jobs "$support/as-user.sh" "${user_jobs[@]}" || status=$?
    run_jobs env "${root_jobs[@]}" || status=$?
    exit "$status"
} | "$support/summarize-tests.sh"
