#!/usr/bin/env bats
# The recipes of UCX 1.15.0 and OpenMPI 5.0.0, on the next older versions that Debian has. ../stack.bats builds
# them on the next newer ones. The first test builds what the others use.
# shellcheck disable=SC2016 # the quoted text is for the shell that has the module loaded

setup() {
    load ../../support/common
    load ../host-libraries
    setup_test_root "$BATS_FILE_TMPDIR"
    export EBLITE_SOURCEPATH=$PREFIX/sources:$PROJECT/build/debian-sources
    export EBLITE_ROBOT_PATHS=$BATS_TEST_DIRNAME/recipes:$BATS_TEST_DIRNAME/../recipes:
    export EBLITE_OFFLINE=1 EBLITE_SANDBOX=${SANDBOX:-seccomp}
}

@test "one command builds UCX 1.13.1 and OpenMPI 4.1.4" {
    run -0 eb-lite OpenMPI-4.1.4.eb -r
    grep COMPLETED <<<"$output" | sed 's/^/# /' >&3
    assert_output_contains "[SUCCESS] UCX/1.13.1" "[SUCCESS] OpenMPI/4.1.4"
    refute_output_contains NOTICE
}

@test "the test recipes configure with the options of the bundled ones" {
    local pair actual
    for pair in UCX-1.13.1.eb:UCX-1.15.0.eb OpenMPI-4.1.4.eb:OpenMPI-5.0.0.eb; do
        run -0 eb-lite --evaluate "${pair%:*}"
        actual=$(jq -er .configopts <<<"$output")
        run -0 eb-lite --evaluate "${pair#*:}" --robot-paths=
        assert_equal "$actual" "$(jq -r .configopts <<<"$output")"
    done
}

@test "OpenMPI 4.1.4 uses neither the mock GPFS nor the host's Level Zero" {
    [ -f "$SOFTWARE/mock-gpfs/5.2.3/include/gpfs.h" ]
    assert_host_libraries_unused OpenMPI/4.1.4
}

@test "two ranks of OpenMPI 4.1.4 run over UCX 1.13.1" {
    cp "$BATS_TEST_DIRNAME/../programs/alltoall.c" .
    run -0 run_with_module OpenMPI/4.1.4 'mpicc alltoall.c -o alltoall && mpirun --oversubscribe -np 2 --mca pml ucx \
        --mca pml_base_verbose 10 --mca pml_ucx_tls any --mca pml_ucx_devices any ./alltoall world 16'
    assert_output_contains "component ucx selected"
    run -0 ldd "$SOFTWARE/OpenMPI/4.1.4/lib/openmpi/mca_pml_ucx.so"
    assert_output_contains "libucp.so.0 => $SOFTWARE/UCX/1.13.1/lib/"
}
