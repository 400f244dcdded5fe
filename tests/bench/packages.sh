#!/bin/bash
# Builds upstream easyconfigs with one command, from Debian's sources and on stub modules. run.sh runs this script.
# shellcheck source=builds.bash
. "$(dirname "$0")/builds.bash"
select_build_area packages || exit 0

workload='Upstream packages, first build'
for _ in $(seq "${RUNS:-1}"); do
    for tool in eb-lite EasyBuild; do
        measure_first_build packages "$tool"
        check_modules "$tool"
    done
done
print_header ''
print_rows packages eb-lite EasyBuild
print_file_comparison
save_snapshot first
check_no_row_failed
