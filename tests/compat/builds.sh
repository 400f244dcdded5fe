#!/bin/bash
# Builds upstream easyconfigs with EasyBuild and with eb-lite, from Debian's copies of their sources and
# on stub modules that wrap the host's tools. Compares the installed files and what each module loads.
# Usage: builds.sh [EASYCONFIG...]     (through run.sh, which finds EasyBuild; default: every row)
#   UPSTREAM_BUILDS  the table of recipes (default: builds.tsv)
#   COMPAT_WORK      keeps the sources and EasyBuild's installations, which are built only once
set -euo pipefail
script_directory=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=../support/competitors.bash
. "$script_directory/../support/competitors.bash"
# shellcheck source=../support/upstream-builds.bash
. "$script_directory/../support/upstream-builds.bash"
: "${EB_EASYCONFIGS:?run this through run.sh}"
work_directory=${COMPAT_WORK:-${TMPDIR:-/tmp}/eb-lite-compat-$UID}/builds

run_on_site() { # COMMAND...
    run_isolated HOME="$work_directory/home" MODULEPATH="$work_directory/site/modules" "$@"
}

build_recipe() { # PROGRAM RECIPE
    local prefix=$work_directory/$1/$2
    rm -rf "$prefix"
    mkdir -p "$prefix"
    run_on_site "$1" "$(find_upstream_recipe "$2")" --prefix="$prefix" --buildpath="$prefix/build" \
        --sourcepath="$work_directory/sources" >"$prefix/output" 2>&1 && touch "$prefix/built"
}

print_module_environment() { # PREFIX
    local module
    module=$(cd "$1/modules/all" && find . -name '*.lua' -printf '%P\n')
    # shellcheck disable=SC2016 # the inner shell expands these
    run_on_site bash -c 'module use "$0/modules/all" && module load "$1" && env -0' "$1" "${module%.lua}" |
        grep -zv -e '^_' -e '^BASH_FUNC_' | tr '\0' '\n' | sed "s|$1|PREFIX|g" | sort
}

compare_installations() { # RECIPE
    local lister status=0
    for lister in list_installed_files print_module_environment; do
        "$lister" "$work_directory/eb/$1" >"$work_directory/EasyBuild.$lister" &&
            "$lister" "$work_directory/eb-lite/$1" >"$work_directory/eb-lite.$lister" &&
            diff -U0 "$work_directory/EasyBuild.$lister" "$work_directory/eb-lite.$lister" || status=1
    done
    return "$status"
}

check_recipe() { # RECIPE
    local program
    for program in eb eb-lite; do
        [[ $program == eb && -e $work_directory/eb/$1/built ]] || build_recipe "$program" "$1" ||
            { echo "$program could not build $1:" && tail -n 20 "$work_directory/$program/$1/output" && return 1; }
    done
    compare_installations "$1"
}

mkdir -p "$work_directory/home"
rows=$(get_upstream_build_rows "$@")
download_upstream_sources "$work_directory/debian" <<<"$rows"
prepare_upstream_builds "$work_directory/debian" "$work_directory" <<<"$rows"
passed_count=0 total_count=0
mapfile -t recipes < <(cut -f1 <<<"$rows")
for recipe in "${recipes[@]}"; do
    total_count=$((total_count + 1))
    if check_recipe "$recipe"; then
        passed_count=$((passed_count + 1))
        echo "same: $recipe"
    else
        echo "FAILED: $recipe"
    fi
done
echo "builds: $passed_count of $total_count upstream recipes produce EasyBuild's files and environment"
((total_count > 0 && passed_count == total_count))
