#!/bin/bash
# For each source and patch of every upstream easyconfig, eb-lite must try the URLs that EasyBuild tries.
# Nothing is downloaded. COMPAT_WORK caches EasyBuild's results. run.sh runs this script.
set -euo pipefail
script_directory=$(dirname "$0")
# shellcheck source=../support/competitors.bash
. "$script_directory/../support/competitors.bash"
make_compat_directory urls
export LMOD_CMD=${LMOD_CMD:-/usr/share/lmod/lmod/libexec/lmod}
# LUMI's easyconfigs read these variables.
export LUMI_STACK_VERSION=24.03 LUMI_STACK_CPE_VERSION=24.03 LUMI_STACK_PARTITION=G
/usr/bin/python3 -u -W ignore "$script_directory/urls.py" "$COMPAT_WORK/urls"
