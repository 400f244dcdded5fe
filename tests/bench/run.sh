#!/bin/bash
# Times eb-lite, EasyBuild and Spack without network access, and prints Markdown. The arguments are
# checkouts from outside the project, in any order.
#   ONLY             the sections to run (default: queries overhead packages stack cache scaling spider makespan);
#                    reproducibility runs only on request
#   RUNS             the repetitions of the long measurements (default: 1)
#   ROWS             for packages: easyconfigs of tests/compat/builds.tsv (default: its first 20)
#   SEED             for queries: the seed that selects the random roots (default: 1)
#   REPRODUCIBILITY  for reproducibility: what to build (default: packages stack)
#   CACHE_STACK      for cache: `no` skips UCX and OpenMPI
#   SIZES            for scaling and spider: see those scripts
#   BENCH_WORK       the directory for the downloads, and for each section's latest logs and installations
#   EB_PYTHON, SPACK_PYTHON  the competitors' Python interpreters (default: the system's); Spack's needs clingo
set -euo pipefail
script_directory=$(cd "$(dirname "$0")" && pwd)
project=$(realpath "$script_directory/../..")
# shellcheck source=../support/competitors.bash
. "$script_directory/../support/competitors.bash"
# shellcheck source=../support/upstream-builds.bash
. "$script_directory/../support/upstream-builds.bash"

sections=${ONLY:-queries overhead packages stack cache scaling spider makespan}
for section in $sections; do
    [[ $section =~ ^(queries|overhead|packages|stack|cache|reproducibility|scaling|spider|makespan)$ ]] ||
        { echo "ONLY: there is no section $section" >&2 && exit 2; }
done
[[ ${RUNS:-1} =~ ^[1-9][0-9]*$ ]] || { echo "RUNS must be a positive integer, not $RUNS" >&2 && exit 2; }
[[ ${REPRODUCIBILITY:-stack} =~ ^(packages|stack|\ )+$ ]] ||
    { echo "REPRODUCIBILITY takes packages and stack, not $REPRODUCIBILITY" >&2 && exit 2; }
ROWS=${ROWS:-$(get_upstream_build_rows | awk 'NR <= 20 { print $1 }')}
REPRODUCIBILITY=${REPRODUCIBILITY:-packages stack}
# shellcheck disable=SC2086 # a list of names
rows=$(get_upstream_build_rows $ROWS)
find_checkouts "$@"

BENCH_WORK=$(realpath -m "${BENCH_WORK:-${TMPDIR:-/tmp}/eb-lite-bench-$UID}")
mkdir -p "$BENCH_WORK"
[[ -O $BENCH_WORK ]] ||
    { echo "$BENCH_WORK belongs to another user; set BENCH_WORK to a directory of your own" >&2 && exit 2; }
exec 9>"$BENCH_WORK/lock"
flock -n 9 || { echo "another benchmark is using $BENCH_WORK" >&2 && exit 2; }
cc -std=c23 -O2 -D_GNU_SOURCE -o "$BENCH_WORK/stopwatch" "$script_directory/stopwatch.c"

# Every tool gets the PATH that eb-lite gives its builds. A user's own may start Python through slow shims.
programs=$(cd "$project" && realpath "${BUILD:-build}")
tools_path=$programs:/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin
export BENCH_RUN=$$.$EPOCHSECONDS
NO_EASYBUILD='' NO_SPACK=''
failed=()

# Runs COMMAND in the benchmark's isolated environment, with an empty HOME and TMPDIR in runs/NAME.
run_section() { # NAME COMMAND...
    local name variables=() directory=$BENCH_WORK/runs/$1
    rm -rf "$directory"
    mkdir -p "$directory/home" "$directory/tmp"
    for name in BENCH_WORK BENCH_RUN BUILD RUNS ROWS SEED SIZES REPRODUCIBILITY CACHE_STACK UPSTREAM_BUILDS \
        NO_EASYBUILD NO_SPACK EB_EASYCONFIGS EB_PYTHON SPACK_CHECKOUT SPACK_PACKAGES SPACK_PYTHON; do
        [[ -z ${!name:-} ]] || variables+=("$name=${!name}")
    done
    # EasyBuild tries to download config.guess for each package. With no certificates to load, that fails at once.
    (cd "$project" && run_isolated "${variables[@]}" PATH="$tools_path" HOME="$directory/home" TMPDIR="$directory/tmp" \
        SSL_CERT_FILE=/dev/null PYTHONPYCACHEPREFIX="$BENCH_WORK/bytecode" "${@:2}") 9>&-
}

describe_commit() { # CHECKOUT
    git -C "$1" log -1 --format='%h of %cs' 2>/dev/null || echo "not a git checkout"
}

# probe_easybuild and probe_spack print the competitor's version line, or set the reason why it is not measured.
probe_easybuild() {
    local version log=$BENCH_WORK/easybuild.log
    # shellcheck disable=SC2016 # the inner shell expands it
    if [[ -z $EB_FRAMEWORK || -z $EB_EASYBLOCKS ]]; then
        NO_EASYBUILD="PEERS does not include easybuild-framework or easybuild-easyblocks"
    elif version=$(run_section setup sh -c '"$0" --version && "${EB_PYTHON:-python3}" -V' "$EB_FRAMEWORK/eb" 2>"$log"); then
        tools_path+=:$EB_FRAMEWORK
        echo "- $(grep -o 'EasyBuild [0-9][^ ]*' <<<"$version") ($(describe_commit "$EB_FRAMEWORK")), on ${version##*$'\n'}"
    else
        NO_EASYBUILD="eb does not run; see $log"
        failed+=(EasyBuild)
    fi
}

probe_spack() {
    local version log=$BENCH_WORK/spack.log
    if [[ -z $SPACK_CHECKOUT || -z $SPACK_PACKAGES ]]; then
        NO_SPACK="PEERS does not include spack or spack-packages"
    elif version=$(run_section spack-setup "$script_directory/spack-setup.sh" 2>"$log"); then
        echo "- Spack ${version%% *} ($(describe_commit "$SPACK_CHECKOUT")), on ${version##*$'\n'}; its packages: $(describe_commit "$SPACK_PACKAGES")"
    else
        NO_SPACK="spack does not run, or SPACK_PYTHON has no clingo; see $log"
        failed+=(Spack)
    fi
}

print_heading() {
    echo "# Benchmark"
    echo
    echo "- $(nproc) cores of $(LC_ALL=C lscpu | sed -n 's/^Model name: *//p' | head -1)," \
        "$(awk '/^MemTotal/ { printf "%.0f", $2 / 2^20 }' /proc/meminfo) GiB, $(findmnt -fno FSTYPE -T "$BENCH_WORK")"
    echo "- $(sed -n 's/^PRETTY_NAME=//p' /etc/os-release | tr -d '"'), Linux $(uname -r), GCC $(gcc -dumpfullversion)," \
        "Lmod $(run_section setup printenv LMOD_VERSION)"
    echo "- $("$programs/eb-lite" --version) ($(describe_commit "$project"))"
    probe_easybuild
    [[ -z $NO_EASYBUILD ]] || echo "- EasyBuild is not measured: $NO_EASYBUILD"
    [[ -z $EB_EASYCONFIGS ]] || echo "- Upstream easyconfigs: $(describe_commit "$EB_EASYCONFIGS")"
    probe_spack
    [[ -z $NO_SPACK ]] || echo "- Spack is not measured: $NO_SPACK"
    echo
    echo "Figures are medians. A ratio is the row's time over eb-lite's. Memory is the peak of the largest process."
}

# Downloads the sources of SECTION. This is the only step that uses the network.
download_sources() { # SECTION
    case $1 in
    packages) [[ -z $EB_EASYCONFIGS ]] || download_upstream_sources "$BENCH_WORK/debian" <<<"$rows" ;;
    stack | cache) "$support/debian-sources.sh" "$BENCH_WORK/debian" ucx/trixie openmpi/trixie ;;
    reproducibility) for kind in $REPRODUCIBILITY; do download_sources "$kind" || return; done ;;
    esac
}

print_heading
for section in $sections; do
    printf '\n## %s\n\n' "${section^}"
    if ! download_sources "$section" >&2; then
        echo "Not measured: the section's sources could not be downloaded."
        failed+=("$section")
    elif ! run_section "$section" "$script_directory/$section.sh"; then
        printf '\nThis section had a failure. Its files are in %s.\n' "$BENCH_WORK/runs/$section"
        failed+=("$section")
    fi
done
((${#failed[@]} == 0)) || { echo "Failed: ${failed[*]}" >&2 && exit 1; }
