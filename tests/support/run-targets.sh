#!/bin/bash
# Runs each make invocation in turn, also after a failure, and ends with a summary of all their tests.
# Usage: run-targets.sh 'TARGET [VARIABLE=VALUE...]'...
set -euo pipefail

for invocation; do
    read -ra arguments <<<"$invocation"
    SECONDS=0 result=ok
    make --no-print-directory -j "$(nproc)" "${arguments[@]}" 2>&1 || result='not ok'
    printf '## Makefile\n%s 1 make %s in %d s\n' "$result" "$invocation" "$SECONDS"
done | tests/support/summarize-tests.sh
