#!/bin/bash
# Runs the simulation of --job. run.sh runs this script.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"
[[ -n ${EB_EASYCONFIGS:-} ]] || { echo "Not simulated: PEERS does not include easybuild-easyconfigs." && exit; }
unset MODULEPATH
python3 "$tests_directory/bench/makespan.py"
