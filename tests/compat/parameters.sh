#!/bin/bash
# Every upstream easyconfig must evaluate to the same parameters and module name as with EasyBuild's parser,
# both before and after --convert. run.sh runs this script.
set -euo pipefail
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
# LUMI's easyconfigs read the LUMI_STACK_* variables. SYS_PYTHON_VERSION refers to the system's Python.
env -i HOME="$work_directory" PATH="$PATH" PYTHONPATH="$PYTHONPATH" PYTHONDONTWRITEBYTECODE=1 \
    LUMI_STACK_VERSION=24.03 LUMI_STACK_CPE_VERSION=24.03 LUMI_STACK_PARTITION=G \
    EB_EASYCONFIGS="$EB_EASYCONFIGS" LUMI_REPOSITORIES="$LUMI_REPOSITORIES" \
    /usr/bin/python3 -W ignore "$(dirname "$0")/parameters.py" "$work_directory"
