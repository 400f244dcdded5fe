#!/bin/bash
# At least 35% of the upstream easyconfigs must have a plan in which eb-lite can build every package.
# PLANS_ROOTS selects a seeded sample of that size. run.sh runs this script.
set -euo pipefail
upstream_easyconfigs=$EB_EASYCONFIGS/easybuild/easyconfigs
empty_prefix=$(mktemp -d)
trap 'rm -rf "$empty_prefix"' EXIT
unset MODULEPATH

mapfile -t files < <(find "$upstream_easyconfigs" -name '*.eb' | LC_ALL=C sort | shuf --random-source=<(openssl enc -aes-128-ctr -pbkdf2 -nosalt -pass pass:1 </dev/zero 2>/dev/null) ${PLANS_ROOTS:+-n "$PLANS_ROOTS"})
passed_count=0 without_flexiblas=0
for file in "${files[@]}"; do
    if plan=$(eb-lite "$file" -Dr --json --robot-paths "$upstream_easyconfigs" --prefix "$empty_prefix" 2>/dev/null); then
        [[ $plan != *'"obstacle": {'* ]] || continue
        passed_count=$((passed_count + 1))
        [[ $plan == *'"module": "FlexiBLAS/'* ]] || without_flexiblas=$((without_flexiblas + 1))
    fi
done
echo "closure: $passed_count of ${#files[@]} files can be built with all their dependencies; $without_flexiblas of them need no FlexiBLAS"
# An easyblock counts only if it has been tested with a real build, and FlexiBLAS's has not.
((100 * without_flexiblas >= 35 * ${#files[@]}))
