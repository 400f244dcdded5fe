#!/bin/bash
# Finds the system packages of GROUP that are missing. `check` prints the command that installs them, and fails.
# `install` runs that command, or acts like `check` if it has neither root nor sudo.
# Usage: packages.sh check|install GROUP
# GROUP is build, demo, deb, dist, test, browser, packages, stack, recipes, bootstrap, languages, lint, fuzz or bench.
# Every group includes build.
set -euo pipefail
mode=$1 group=$2

# Columns: groups | probe (see is_installed) | apt packages | dnf packages | zypper packages
readonly TABLE='
build|cc|gcc libc6-dev|gcc|gcc
build|pkg-config|pkg-config|pkgconf-pkg-config|pkgconf-pkg-config
build|pkg:lua5.4,lua-5.4,lua>=5.4|liblua5.4-dev|lua-devel|lua54-devel
build|pkg:jansson|libjansson-dev|jansson-devel|libjansson-devel
build|pkg:yaml-0.1|libyaml-dev|libyaml-devel|libyaml-devel
build|pkg:libcrypto|libssl-dev|openssl-devel|libopenssl-devel
build|pkg:libarchive|libarchive-dev|libarchive-devel|libarchive-devel
build|pkg:libcurl|libcurl4-openssl-dev ca-certificates|libcurl-devel|libcurl-devel
build|pkg:libgit2|libgit2-dev|libgit2-devel|libgit2-devel
build|pkg:libelf|libelf-dev|elfutils-libelf-devel|libelf-devel
build|pkg:libseccomp|libseccomp-dev|libseccomp-devel|libseccomp-devel
build|pkg:libcmark-gfm|libcmark-gfm-dev libcmark-gfm-extensions-dev|cmark-gfm-devel|cmark-gfm-devel
demo test stack languages bench|lmod:|lmod|Lmod|lua-lmod
demo test stack languages bench|bwrap|bubblewrap|bubblewrap|bubblewrap
demo test stack languages bench|patch|patch|patch|patch
test stack bench|patchelf|patchelf|patchelf|patchelf
demo test stack|mpi:|libopenmpi-dev openmpi-bin|openmpi-devel|openmpi4-devel
test stack languages|bats|bats|bats|bats
test stack languages|setpriv|util-linux|util-linux|util-linux
test stack languages bench|readelf|binutils|binutils|binutils
test stack bench|g++|g++|gcc-c++|gcc-c++
dist test stack languages bench|jq|jq|jq|jq
test stack bench|xz|xz-utils|xz|xz
test lint|pkg:cmocka|libcmocka-dev|libcmocka-devel|libcmocka-devel
test fuzz bench|python3|python3|python3|python3
test stack bench|ip|iproute2|iproute|iproute2
fuzz|clang-22|clang-22|clang22|clang22
fuzz|fuzzer:|libclang-rt-22-dev|compiler-rt22|clang22
test|setfattr|attr|attr|attr
test|setfacl|acl|acl|acl
test|ld.lld|lld|lld|lld
test|ld.gold|binutils|binutils-gold|binutils-gold
test|file:/usr/sbin/mkfs.ext4|e2fsprogs|e2fsprogs|e2fsprogs
dist test languages bench|perl|perl|perl|perl
test languages|git|git|git|git
test|git-lfs|git-lfs|git-lfs|git-lfs
test stack bench|openssl|openssl|openssl|openssl
test languages bench|cmake|cmake|cmake|cmake
test bench|file:/usr/bin/cmake|cmake|cmake|cmake
test|ninja|ninja-build|ninja-build|ninja
test|meson|meson|meson|meson
test|zip|zip|zip|zip
test bench|bzip2|bzip2|bzip2|bzip2
test stack bench|strace|strace|strace|strace
test stack bench|ccache|ccache|ccache|ccache
test bench|file|file|file|file
test|pgrep|procps|procps-ng|procps
test|tmux|tmux|tmux|tmux
test|zsh|zsh|zsh|zsh
test|mandoc|mandoc|mandoc|mandoc
test|dot|graphviz|graphviz|graphviz
deb|dpkg-shlibdeps|dpkg-dev|dpkg-dev|dpkg-devel
browser|chromedriver|chromium chromium-driver|chromedriver|chromedriver
browser|curl|curl|curl|curl
packages|file:/usr/sbin/debootstrap|debootstrap|debootstrap|debootstrap
stack|sbatch|slurm-client|slurm|slurm
stack|file:/usr/sbin/slurmctld|slurmctld|slurm-slurmctld|slurm
stack|file:/usr/sbin/slurmd|slurmd|slurm-slurmd|slurm-node
stack|file:/usr/sbin/munged|munge|munge|munge
test stack bench|gfortran|gfortran|gcc-gfortran|gcc-fortran
stack|gfortran-12|gfortran-12|gcc12-gfortran|gcc12-fortran
test stack bench|g++-12|g++-12|gcc12-c++|gcc12-c++
stack|pkg:mpich|mpich libmpich-dev|mpich-devel|mpich-devel
stack|pkg:libfabric|libfabric-dev|libfabric-devel|libfabric-devel
stack|file:/usr/include/slurm/pmi2.h|libpmi2-0-dev|slurm-pmi-devel|slurm-devel
stack|javac|default-jdk-headless|java-devel|java-devel
stack bench|pkg:zlib|zlib1g-dev|zlib-devel|zlib-devel
stack|file:/usr/include/level_zero/ze_api.h|libze-dev|oneapi-level-zero-devel|level-zero-devel
stack|pkg:ucx|libucx-dev|ucx-devel|libucp-devel
packages stack bench|file:/usr/share/keyrings/debian-archive-keyring.gpg|debian-archive-keyring|debian-keyring|debian-keyring
test recipes bench|autoreconf|autoconf|autoconf|autoconf
test recipes bench|automake|automake|automake|automake
test recipes bench|libtoolize|libtool|libtool|libtool
recipes bench|flex|flex|flex|flex
bootstrap|bison|bison|bison|bison
bootstrap|gfortran-12|gfortran-12|gcc12-gfortran|gcc12-fortran
bootstrap|file:/usr/share/keyrings/debian-archive-keyring.gpg|debian-archive-keyring|debian-keyring|debian-keyring
bootstrap|pkg:lapack|liblapack-dev|lapack-devel|lapack-devel
recipes|cython3|cython3 python3-dev python3-setuptools|python3-Cython python3-devel|python3-Cython python3-devel
recipes|file:/usr/include/slurm/pmi.h|libpmi0-dev|slurm-pmi-devel|slurm-devel
test languages|python:pip|python3-pip|python3-pip|python3-pip
languages|python:setuptools|python3-setuptools|python3-setuptools|python3-setuptools
languages|python:wheel|python3-wheel|python3-wheel|python3-wheel
languages|python:mesonpy|python3-mesonpy|python3-meson-python|python3-meson-python
languages|python:click|python3-click|python3-click|python3-click
languages|file:/usr/bin/python3-config|python3-dev|python3-devel|python3-devel
languages|perl:Module::Build|libmodule-build-perl|perl-Module-Build|perl-Module-Build
languages|perldoc:|perl-doc|perl-Pod-Perldoc|perl-doc
languages|file:/usr/bin/R|r-base-core|R-core|R-core
languages|file:/usr/bin/cargo|cargo|cargo|cargo
languages|file:/usr/bin/go|golang-go|golang|go
lint|mpi:|libopenmpi-dev openmpi-bin|openmpi-devel|openmpi4-devel
lint|clang-format-22|clang-format-22|clang22-tools-extra|clang22
lint|clang-tidy-22|clang-tidy-22|clang22-tools-extra|clang22
lint|luacheck|lua-check|luacheck|lua54-luacheck
lint|shellcheck|shellcheck|ShellCheck|ShellCheck
'

is_installed() { # PROBE
    local name names
    case $1 in
    pkg:*)
        IFS=, read -ra names <<<"${1#pkg:}"
        for name in "${names[@]}"; do
            pkg-config --exists "${name/>=/ >= }" 2>/dev/null && return
        done
        return 1
        ;;
    file:*) [[ -e ${1#file:} ]] ;;
    python:*) /usr/bin/python3 -c "import ${1#python:}" 2>/dev/null ;;
    perl:*) /usr/bin/perl "-M${1#perl:}" -e 1 2>/dev/null ;;
    perldoc:) /usr/bin/perldoc -lm strict &>/dev/null ;;
    fuzzer:) compgen -G "$(clang-22 -print-resource-dir 2>/dev/null)/lib/*/libclang_rt.fuzzer*" >/dev/null ;;
    lmod:) [[ -x ${LMOD_CMD:-/usr/share/lmod/lmod/libexec/lmod} ]] ;;
    mpi:) command -v mpirun >/dev/null && echo '#include <mpi.h>' | mpicc -E -x c - &>/dev/null ;;
    *) command -v "$1" >/dev/null ;;
    esac
}

if command -v apt-get >/dev/null; then
    column=0 install=(apt-get install -y --no-install-recommends)
elif command -v dnf >/dev/null; then
    column=1 install=(dnf install -y)
else
    column=2 install=(zypper --non-interactive install)
fi

missing=()
while IFS='|' read -r groups probe apt dnf zypper; do
    [[ $groups == build || " $groups " == *" $group "* ]] || continue
    columns=("$apt" "$dnf" "$zypper")
    read -ra packages <<<"${columns[column]}"
    is_installed "$probe" || missing+=("${packages[@]}")
done <<<"$TABLE"
((${#missing[@]})) || exit 0

can_install() {
    ((EUID == 0)) || sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v 2>/dev/null; }
}

if [[ $mode != install ]] || ! can_install; then
    printf 'Some system packages are missing. Install them with:\n\n  sudo %s %s\n\n' "${install[*]}" \
        "${missing[*]}" >&2
    exit 1
fi
sudo=()
((EUID == 0)) || sudo=(sudo)
echo "Installing: ${missing[*]}"
# Two targets of one `make -j` may reach this point concurrently.
exec 9<"$0"
flock 9
[[ ${install[0]} != apt-get ]] || "${sudo[@]}" apt-get update -qq
"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive "${install[@]}" "${missing[@]}" </dev/null
