#!/bin/bash
# At least 85% of the upstream easyconfigs must pass --check: eb-lite has their easyblocks and toolchain,
# and supports all their parameters. run.sh runs this script.
set -euo pipefail
mapfile -t files < <(find "$EB_EASYCONFIGS/easybuild/easyconfigs" -name '*.eb')
passed_count=$(printf '%s\0' "${files[@]}" | { xargs -0 eb-lite --check 2>/dev/null || true; } | grep -c ': OK$')
echo "coverage: $passed_count of ${#files[@]} files pass --check"
((100 * passed_count >= 85 * ${#files[@]}))
