#!/bin/bash
# Times restores from a binary cache in a directory, into a longer prefix. run.sh runs this script.
# shellcheck source=builds.bash
. "$(dirname "$0")/builds.bash"
readonly PACKAGE_COUNT=30 LONG_PREFIX=$section_directory/another/project/with/a/longer/path
openssl genpkey -algorithm ed25519 -out private.pem
openssl pkey -in private.pem -pubout -out public.pem
push_options=(--cache-push="$section_directory/cache" --cache-key="$section_directory/private.pem")
restore_options=(--cache="$section_directory/cache" --cache-trust="$section_directory/public.pem")

list_restored_modules() {
    grep -o '[^ ]*: restored from' "$(get_row_directory eb-lite)/run.log" | cut -d: -f1 | sort
}

list_spack_restores() {
    grep -Eo 'node[0-9]+@1.0 relocating' "$(get_row_directory "$1")/run.log" | sed 's,@,/,; s, .*,,' | sort -u
}

measure_tree() {
    local tool eb_lite_command=(eb-lite node1-1.0.eb --robot="$section_directory/tree/recipes" --sourcepath="$section_directory/tree/sources")
    local spack_command=("${spack[@]}" --config-scope "$section_directory/spack-config")
    workload="$PACKAGE_COUNT one-file packages, restored"
    write_tree "$PACKAGE_COUNT"
    run_row_step eb-lite push "${eb_lite_command[@]}" --prefix="$section_directory/first" "${push_options[@]}"
    recreate_directories "$spack_state/installs"
    run_row_step Spack build "${spack_command[@]}" install node1
    run_row_step Spack push "${spack_command[@]}" buildcache push --unsigned --update-index \
        "$section_directory/spack-cache" node1
    is_row_valid Spack || run_row_step 'Spack, solve cached' no-cache false
    echo "mirrors: {cache: {url: 'file://$section_directory/spack-cache', signed: false}}" >spack-config/mirrors.yaml
    echo "config: {install_tree: {root: '$LONG_PREFIX/spack'}}" >spack-config/config.yaml
    rm -rf "$section_directory/first" "$spack_state/installs"
    for _ in 1 2 3; do
        recreate_directories "$LONG_PREFIX"
        measure_command eb-lite "${eb_lite_command[@]}" --prefix="$LONG_PREFIX" "${restore_options[@]}"
        record_result eb-lite list_restored_modules
        clear_spack_solver_cache
        for tool in Spack 'Spack, solve cached'; do
            recreate_directories "$LONG_PREFIX"
            measure_command "$tool" "${spack_command[@]}" install --use-buildcache=only node1
            record_result "$tool" list_spack_restores "$tool"
            check_result_matches "$tool"
        done
    done
    print_rows 'packages restored' eb-lite Spack 'Spack, solve cached'
}

# Reuses the build from this run's `stack` section, if there is one.
build_stack() {
    workload='UCX and OpenMPI, built'
    if has_snapshot first; then
        prepare_stack
        set_command eb-lite
        rm -rf "$build_area/eb-lite"
        cp -a "$build_area/first" "$build_area/eb-lite"
        cp "$build_area/first.samples" "$(get_row_directory eb-lite)/samples"
        record_result eb-lite list_loadable_modules eb-lite
    else
        measure_first_build stack eb-lite
        check_modules eb-lite
        save_snapshot first
    fi
}

measure_stack() {
    local build_medians
    select_build_area stack
    build_stack
    print_rows packages eb-lite
    is_row_valid eb-lite || return 0
    build_medians=$(get_medians eb-lite)

    workload='UCX and OpenMPI, pushed'
    measure_command eb-lite "${command[@]}" "${push_options[@]}"
    record_result eb-lite find "$section_directory/cache"/{UCX,OpenMPI} -name '*.zst'
    print_rows archives eb-lite

    workload='UCX and OpenMPI, restored'
    rm -rf "$build_area/eb-lite"
    for _ in 1 2 3; do
        recreate_directories "$LONG_PREFIX"
        measure_command eb-lite eb-lite "${recipes[@]}" --prefix="$LONG_PREFIX" "${restore_options[@]}"
        record_result eb-lite list_restored_modules
    done
    print_rows 'packages restored' eb-lite
    ! is_row_valid eb-lite || echo "$(get_medians eb-lite) $build_medians" |
        awk '{ printf "\nThe restore takes %.2f%% of the build.\n", 100 * $1 / $4 }'
}

print_header ''
measure_tree
[[ ${CACHE_STACK:-yes} == no ]] || measure_stack
echo
echo "eb-lite verifies signatures and runs the sanity checks. Spack's cache is unsigned."
check_no_row_failed
