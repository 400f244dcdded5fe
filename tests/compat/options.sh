#!/usr/bin/env bash
# eb-lite must recognize each option that `eb --help` lists, and accept each of EasyBuild's defaults.
set -euo pipefail
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
cd "$work_directory"
printf '%s\n' "easyblock = 'Bundle'" "name = 'a'" "version = '1'" "toolchain = SYSTEM" >a-1.eb

eb --help | sed -nE 's/^ {2,4}(-[A-Za-z]( [^ ]+)?, )?--([a-z0-9-]+).*/\3/p' | sort -u >names
unknown_count=0
while read -r name; do
    messages=$(env "EASYBUILD_${name//-/_}=1" eb-lite --version 2>&1) || true
    [[ $messages != *"is not an option"* ]] || { echo "unknown: --$name" && unknown_count=$((unknown_count + 1)); }
done <names
echo "options: $(wc -l <names) listed, $unknown_count unknown"

eb --show-full-config |
    sed -nE '/= None$/d; s/, /,/g; s/%/%%/g; s/= '"''"'$/=/; s/^([a-z0-9-]+) +\(D\) = (.*)/\1 = \2/p' >defaults.cfg
eb-lite a-1.eb -D --configfiles defaults.cfg >/dev/null
echo "options: $(wc -l <defaults.cfg) defaults accepted"
((unknown_count == 0))
