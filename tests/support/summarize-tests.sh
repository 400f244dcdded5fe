#!/bin/bash
# Copies the output of run-test-file.sh from stdin to stdout, then lists the failed tests and prints the totals.
# Fails if a test failed or none ran.
set -euo pipefail
passed_count=0 skipped_count=0 failures=() file=

while IFS= read -r line || [[ -n $line ]]; do
    printf '%s\n' "$line"
    case $line in
    '## '*) file=${line#'## '} ;;
    'ok '*' # skip'* | 'ok '*' # SKIP'*) skipped_count=$((skipped_count + 1)) ;;
    'ok '*) passed_count=$((passed_count + 1)) ;;
    'not ok '*) failures+=("$file: ${line#not ok * }") ;;
    esac
done

((${#failures[@]} == 0)) || printf 'FAILED %s\n' "${failures[@]}"
((skipped_count == 0)) || echo "$skipped_count skipped"
echo "$passed_count passed, ${#failures[@]} failed"
((${#failures[@]} == 0 && passed_count + skipped_count > 0))
