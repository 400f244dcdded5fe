#!/bin/bash
# Compares eb-lite's configure and make arguments with EasyBuild's. run.sh sets the environment.
# EasyBuild's results are cached in COMPAT_WORK, if that is set.
set -euo pipefail
# shellcheck source=../support/competitors.bash
. "$(dirname "$0")/../support/competitors.bash"
make_compat_directory arguments
python3 "$(dirname "$0")/arguments.py" "$COMPAT_WORK/arguments"
