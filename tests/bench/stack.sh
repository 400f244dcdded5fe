#!/bin/bash
# Builds UCX and OpenMPI from one pair of easyconfigs, and again after a small change to each. run.sh runs this script.
# shellcheck source=builds.bash
. "$(dirname "$0")/builds.bash"
select_build_area stack
readonly FIRST_BUILD='UCX and OpenMPI, first build' REBUILD='UCX and OpenMPI, rebuilt'

has_rpath() { # TOOL
    local software=$build_area/$1/software
    readelf -d "$software"/UCX/*/bin/ucx_info | grep -F '(RPATH)' &&
        readelf -d "$software"/OpenMPI/*/lib/libmpi.so | grep -F '(RPATH)' | grep -F "$software/UCX/"
}

# Also checks which libmpi is linked, since the host may have its own OpenMPI.
run_two_ranks() { # TOOL
    local in_module=(run_with_tool_module "$1" OpenMPI/5.0.7)
    "${in_module[@]}" mpicc "$tests_directory/stack/programs/alltoall.c" -o alltoall &&
        "${in_module[@]}" ldd alltoall | grep -F "$build_area/$1/software/OpenMPI/" &&
        "${in_module[@]}" timeout 120 mpirun --allow-run-as-root --oversubscribe -np 2 ./alltoall world 16
}

has_stack_changes() { # TOOL
    run_with_tool_module "$1" OpenMPI/5.0.7 ucx_info -v | grep -F -e "$UCX_CHANGE" &&
        run_with_tool_module "$1" OpenMPI/5.0.7 printenv STACK_CHANGED
}

check_stack() { # TOOL
    check_modules "$1"
    run_row_step "$1" rpath has_rpath "$1"
    run_row_step "$1" two-ranks run_two_ranks "$1"
}

for _ in $(seq "${RUNS:-1}"); do
    for tool in eb-lite EasyBuild; do
        workload=$FIRST_BUILD
        measure_first_build stack "$tool"
        is_row_valid "$tool" && was_built=true || was_built=false
        check_stack "$tool"
        [[ $tool != eb-lite ]] || save_snapshot first

        workload=$REBUILD
        run_row_step "$tool" first-build-failed "$was_built"
        change_stack
        set_command "$tool" --rebuild
        measure_command "$tool" "${command[@]}"
        check_stack "$tool"
        run_row_step "$tool" changes has_stack_changes "$tool"
        [[ $tool != eb-lite ]] || save_snapshot rebuilt
    done
done

print_header ''
for workload in "$FIRST_BUILD" "$REBUILD"; do
    print_rows 'packages, two ranks run' eb-lite EasyBuild
done
for workload in "$FIRST_BUILD" "$REBUILD"; do
    print_file_comparison
done
cat <<END

UCX is 1.18.1 and OpenMPI 5.0.7, both linked with RPATH. For \`--rebuild\`, OpenMPI's module gains a variable, and UCX
gains \`$UCX_CHANGE\`, which installs more headers and changes its config.h, but no compiler flag.
END
check_no_row_failed
