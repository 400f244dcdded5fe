#!/bin/bash
# Builds the upstream 2022b toolchain from Debian's sources, and runs programs with it. Installed packages are
# kept between runs, and a failed build is resumed. The argument is a checkout of easybuild-easyconfigs.
#   ONLY            the recipes to build (default: all)
#   HOST_GCC        if set, stub modules provide the host's GCC 12 and binutils
#   BOOTSTRAP_WORK  the working directory (default: build/bootstrap)
set -euo pipefail
script_directory=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=../support/competitors.bash
. "$script_directory/../support/competitors.bash"
# shellcheck source=../support/upstream-builds.bash
. "$script_directory/../support/upstream-builds.bash"
find_checkouts "$@"
[[ -n $EB_EASYCONFIGS ]] || { echo "Usage: make test-bootstrap PEERS=easybuild-easyconfigs" >&2 && exit 2; }
work_directory=$(realpath -m "${BOOTSTRAP_WORK:-$script_directory/../../build/bootstrap}")

"$script_directory/../support/debian-sources.sh" "$work_directory/sources" {binutils,blis,bzip2,cmake,curl,db5.3,fftw3,flex,flit,freetype}/bookworm \
    {gcc-12,gmp,hpcc,hwloc,isl,libevent,libtry-tiny-perl,libxml2,mpclib3,mpfr4,netpipe,numactl}/bookworm \
    {openblas,openmpi,openssl,perl,pmix,python3.11,scalapack,ucx,zlib}/bookworm

export EBLITE_PREFIX=$work_directory/prefix EBLITE_BUILDPATH=$work_directory/build EBLITE_SOURCEPATH=$work_directory/sources MODULEPATH=$work_directory/site/modules
export EBLITE_ROBOT_PATHS=$script_directory/recipes:$EB_EASYCONFIGS/easybuild/easyconfigs:$script_directory/../../easyconfigs
# These have generic easyblocks. The host provides them, or they are omitted.
EBLITE_FILTER_DEPS=Autotools,Bison,Brotli,expat,groff,help2man,libarchive,libffi,libreadline,M4,make,ncurses,pkgconf,SQLite,UnZip,XZ
export EBLITE_FILTER_DEPS+=,libfabric,libpciaccess,libpng,UCC
if [[ -n ${HOST_GCC:-} ]]; then
    for module in GCCcore/12.2.0 {binutils/2.39,flex/2.6.4}{,-GCCcore-12.2.0}; do
        [[ -e $work_directory/site/modules/$module.lua ]] || write_stub_module "$work_directory/site" "$module"
    done
    EBLITE_FILTER_DEPS+=,zlib
else
    export EBLITE_SET=GCCcore:offload=false
fi

# Each package is checked by a program that uses it: in its easyblock, its recipe or toolchain.bats.
read -ra recipes <<<"${ONLY:-$(cd "$script_directory/recipes" && echo ./*.eb)}"
run_offline "$script_directory/../../${BUILD:-build}/eb-lite" "${recipes[@]#./}" -r --resume --offline
[[ -n ${ONLY:-} ]] || run_offline bats --timing --print-output-on-failure "$script_directory/toolchain.bats"
