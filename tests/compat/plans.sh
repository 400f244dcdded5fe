#!/bin/bash
# Compares eb-lite's dry runs with EasyBuild's. run.sh sets the environment. EasyBuild's results are
# cached in COMPAT_WORK, if that is set. PLANS_ROOTS sets the size of the two large samples, and the
# arguments select the cases to run.
set -euo pipefail
# shellcheck source=../support/competitors.bash
. "$(dirname "$0")/../support/competitors.bash"
make_compat_directory plans
python3 "$(dirname "$0")/plans.py" "$COMPAT_WORK/plans" "$@"
(($#)) || "$(dirname "$0")/plans-trees.sh"
