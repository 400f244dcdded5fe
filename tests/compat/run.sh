#!/bin/bash
# Compares eb-lite with EasyBuild itself. The arguments are checkouts from outside the project, in
# any order. ONLY selects some of the comparisons: parameters, urls, coverage, closure, options, plans, arguments, builds.
set -euo pipefail
script_directory=$(cd "$(dirname "$0")" && pwd)
programs=$script_directory/../../${BUILD:-build}

# shellcheck source=../support/competitors.bash
. "$script_directory/../support/competitors.bash"
find_checkouts "$@"
if [[ -z $EB_FRAMEWORK || -z $EB_EASYBLOCKS || -z $EB_EASYCONFIGS || -z $LUMI_REPOSITORIES ]]; then
    echo "Usage: make test-compat PEERS='easybuild-framework easybuild-easyblocks easybuild-easyconfigs LUMI-EasyBuild-contrib'" >&2
    exit 2
fi
export PYTHONDONTWRITEBYTECODE=1
PATH=$(realpath "$programs"):$EB_FRAMEWORK:$PATH

failed=()
for comparison in ${ONLY:-parameters urls coverage closure options plans arguments builds}; do
    echo "== $comparison"
    # builds.sh downloads sources first, and then disables the network itself.
    [[ $comparison == builds ]] && wrapper=() || wrapper=(run_offline)
    "${wrapper[@]}" "$script_directory/$comparison.sh" || failed+=("$comparison")
done
((${#failed[@]} == 0)) || { echo "Differences in: ${failed[*]}" >&2 && exit 1; }
