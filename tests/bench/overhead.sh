#!/bin/bash
# Installs a tree of one-file packages, so that nearly all the time is the tool's overhead. run.sh runs this script.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"
readonly PACKAGE_COUNT=30
tools=(eb-lite EasyBuild Spack 'Spack, solve cached' 'tar and make, in turn')
prefix=$section_directory/prefix

write_tree "$PACKAGE_COUNT"

# Sets $command, which installs ROOT, and removes all files of earlier runs.
prepare_clean_run() { # TOOL ROOT
    local options=("$2-1.0.eb" --robot="$section_directory/tree/recipes" --sourcepath="$section_directory/tree/sources" --prefix="$prefix")
    TMPDIR=$section_directory/tmp/${1//[^[:alpha:]]/} # it keeps the logs of a failure
    ! is_row_valid "$1" || recreate_directories "$TMPDIR"
    recreate_directories "$HOME" "$prefix" "$spack_state/installs"
    [[ $1 != Spack ]] || clear_spack_solver_cache
    # shellcheck disable=SC2016 # the inner shell expands these
    case $1 in
    eb-lite) command=(eb-lite "${options[@]}") ;;
    EasyBuild) command=(eb "${options[@]}") ;;
    Spack*) command=("${spack[@]}" --config-scope "$section_directory/spack-config" install "$2") ;;
    tar*) command=(sh -ec 'cd "$0"; for archive; do name=${archive##*/}; name=${name%.tar.gz}
        tar -xf "$archive"; make -C "$name"; make -C "$name" install PREFIX="$0/software/$name"; done' \
        "$prefix" "$section_directory"/tree/sources/*.tar.gz) ;;
    esac
}

run_programs() { # TOOL
    local software=$prefix/software
    [[ $1 != Spack* ]] || software=$spack_state/installs/software
    find "$software" -type f -path '*/bin/node*' -print0 | xargs -0rn1 env | sort -V | tee programs &&
        seq -f 'node%g' "$PACKAGE_COUNT" | cmp - programs
}

workload="$PACKAGE_COUNT one-file packages"
# Building one leaf warms the page cache and Python's bytecode cache.
for tool in "${tools[@]:0:3}"; do
    prepare_clean_run "$tool" "node$PACKAGE_COUNT"
    run_row_step "$tool" warm-up "${command[@]}"
done
for _ in 1 2 3; do
    for tool in "${tools[@]}"; do
        prepare_clean_run "$tool" node1
        [[ $tool != *cached ]] || run_row_step "$tool" cached-solve ls "$spack_state/solves"
        measure_command "$tool" "${command[@]}"
        record_result "$tool" run_programs "$tool"
    done
done
print_header ''
print_rows "programs run" "${tools[@]}"
echo
echo "eb-lite's $(grep -m1 -o 'sandbox: .*' "$(get_row_directory eb-lite)/run.log" || echo 'sandbox: unknown')."
check_no_row_failed
