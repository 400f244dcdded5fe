# shellcheck shell=bash
# Helpers for the real builds, whose KIND is `packages` or `stack`. They run in $build_area, which is the same for
# every section, since installed files contain its path.
# shellcheck source=common.bash
. "$(dirname "${BASH_SOURCE[0]}")/common.bash"
# shellcheck source=../support/upstream-builds.bash
. "$tests_directory/support/upstream-builds.bash"
readonly UCX_CHANGE=--enable-devel-headers

# Converts the bundled recipe for Debian's source to EasyBuild's syntax, without the options that only shorten the build.
write_easyconfig() { # RECIPE
    eb-lite --evaluate "$1" --robot-paths="$tests_directory/stack/recipes:" | jq -r '
        .configopts |= gsub(" ?--disable-(static|dependency-tracking)"; "") | .sanity_check_paths.dirs //= [] |
        ({easyblock, name, version, homepage, description, sources, checksums, configopts, prebuildopts, prefix_variables,
            sanity_check_paths, sanity_check_commands, moduleclass} | to_entries[] | select(.value) | "\(.key) = \(.value | tojson)"),
        "dependencies = [\(.dependencies // [] | map("(\(map(tojson) | join(", ")))") | join(", "))]",
        "toolchain = SYSTEM",
        "unrecognized_configure_options = \"warn\""' >"$build_area/recipes/$1"
}

# prepare_stack and prepare_packages set $recipes and $sources.
prepare_stack() {
    local recipe
    recipes=() sources=$build_area/sources
    mkdir -p "$build_area/recipes" "$sources"
    ln -sf "$BENCH_WORK"/debian/{ucx,openmpi}_* "$sources"
    for recipe in UCX-1.18.1.eb OpenMPI-5.0.7.eb; do
        write_easyconfig "$recipe"
        recipes+=("$build_area/recipes/$recipe")
    done
    unset MODULEPATH
}

prepare_packages() {
    local recipe
    recipes=() sources=$build_area/sources
    # shellcheck disable=SC2086 # a list of names
    get_upstream_build_rows $ROWS | prepare_upstream_builds "$BENCH_WORK/debian" "$build_area"
    for recipe in $ROWS; do
        recipes+=("$(find_upstream_recipe "$recipe")")
    done
    export MODULEPATH=$build_area/site/modules
}

change_stack() {
    echo "configopts += ' $UCX_CHANGE'" >>"${recipes[0]}"
    echo "modextravars = {'STACK_CHANGED': 'yes'}" >>"${recipes[1]}"
}

# Sets $build_area. Fails with a message if KIND cannot be built.
select_build_area() { # KIND
    build_area=$BENCH_WORK/builds/$1
    mkdir -p "$build_area"
    [[ $1 == stack || -n ${EB_EASYCONFIGS:-} ]] ||
        { echo "The packages are not measured: PEERS does not include easybuild-easyconfigs." && return 1; }
}

set_command() { # TOOL [OPTION...]
    command=("${1/EasyBuild/eb}" "${recipes[@]}" --prefix="$build_area/$1" --sourcepath="$sources" "${@:2}")
}

# Fetches the sources once, then empties the prefix and TMPDIR (where eb-lite builds), and times the build.
# The files of a failed build are kept.
measure_first_build() { # KIND TOOL [OPTION...]
    "prepare_$1"
    set_command "${@:2}"
    export TMPDIR=$build_area/tmp-$2
    is_row_valid "$2" || return 0
    recreate_directories "$TMPDIR" "$build_area/$2"
    run_row_step "$2" warm-up "${command[@]}" --fetch
    is_row_valid "$2" || return 0
    recreate_directories "$HOME" "$TMPDIR" "$build_area/$2"
    measure_command "$2" "${command[@]}"
}

# shellcheck disable=SC2016 # the inner shell expands these
run_with_tool_module() { # TOOL MODULE COMMAND...
    bash -c 'module use "$0/modules/all" && module load "$1" && exec "${@:2}"' "$build_area/$1" "${@:2}"
}

# Prints the modules, and fails unless each loads. The tools have already run the recipes' sanity checks.
list_loadable_modules() { # TOOL
    local module modules
    mapfile -t modules < <(find "$build_area/$1/modules/all" -mindepth 2 -name '*.lua' ! -path '*/modules/all/.*' -printf '%P\n' | sort)
    for module in "${modules[@]%.lua}"; do
        run_with_tool_module "$1" "$module" echo "$module" || return
    done
    ((${#modules[@]} == ${#recipes[@]})) || { echo "expected ${#recipes[@]} modules" && return 1; }
}

check_modules() { # TOOL
    record_result "$1" list_loadable_modules "$1"
    check_result_matches "$1"
    run_row_step "$1" files list_installed_files "$build_area/$1"
}

# Saves a copy of eb-lite's prefix as NAME. The copy is valid only for this run of the benchmark.
save_snapshot() { # NAME
    rm -rf "${build_area:?}/$1" "$build_area/$1.run"
    is_row_valid eb-lite || return 0
    cp -a "$build_area/eb-lite" "$build_area/$1"
    cp "$(get_row_directory eb-lite)/samples" "$build_area/$1.samples"
    echo "$BENCH_RUN" >"$build_area/$1.run"
}

has_snapshot() { # NAME
    grep -qsxF "$BENCH_RUN" "$build_area/$1.run"
}

print_file_comparison() {
    local eb_lite_files easybuild_files
    eb_lite_files=$(get_row_directory eb-lite)/files.log easybuild_files=$(get_row_directory EasyBuild)/files.log
    is_row_valid eb-lite && is_row_valid EasyBuild || return 0
    if diff "$eb_lite_files" "$easybuild_files" >"$easybuild_files.diff"; then
        printf '\n%s: both tools installed the same %s names of files, links and directories.\n' "$workload" \
            "$(wc -l <"$eb_lite_files")"
    else
        printf '\n%s: **%s installed names differ** between the tools; see %s.\n' "$workload" \
            "$(grep -c '^[<>]' "$easybuild_files.diff")" "$easybuild_files.diff"
    fi
}
