#!/bin/bash
# An offline demo: builds three packages, the last of which is an MPI program, and runs that program.
set -eo pipefail
prefix=${1:?usage: demo.sh PREFIX}

print_and_run() {
    printf '\n$ %s\n' "$*"
    "$@"
}

# shellcheck source=/dev/null
. "$(dirname "${LMOD_CMD:-/usr/share/lmod/lmod/libexec/lmod}")/../init/bash"
export LMOD_PAGER=none

print_and_run eb-lite demo-pingpong-1.0.eb -r -D --prefix "$prefix"
print_and_run eb-lite demo-pingpong-1.0.eb -r --rebuild --offline --prefix "$prefix"
print_and_run module use "$prefix/modules/all"
print_and_run module spider demo-pingpong
print_and_run module load demo-pingpong/1.0
print_and_run module list
print_and_run bash "$PINGPONG_EXAMPLES/two-ranks.sh"
