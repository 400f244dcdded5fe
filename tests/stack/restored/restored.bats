#!/usr/bin/env bats
# Restores the stack that ../stack.bats pushed to $STACK_CACHE, whose prefix is deleted. Root runs this as a second user.
# shellcheck disable=SC2016 # the quoted text is for the shell that has the module loaded

setup() {
    load ../../support/common
    setup_test_root "$BATS_FILE_TMPDIR/another-project/with/a-much-longer-path/than-the-first"
    export EBLITE_ROBOT_PATHS=$BATS_TEST_DIRNAME/../recipes: EBLITE_OFFLINE=1 EBLITE_SANDBOX=${SANDBOX:-seccomp} EBLITE_BUILDPATH=$BATS_FILE_TMPDIR/b
    NETPIPE=NetPIPE/3.7.2-OpenMPI-5.0.7
    read -r PUSHER OLD_PREFIX BUILD_SECONDS <"$STACK_CACHE/origin"
    export OVER_UCX='mpirun --oversubscribe -np 2 --mca pml ucx --mca pml_base_verbose 10 --mca pml_ucx_tls any --mca pml_ucx_devices any'
}

@test "UCX, OpenMPI and NetPIPE are restored under a longer prefix, without sources or the original prefix" {
    assert_path_absent "$OLD_PREFIX"
    ((${#PREFIX} > ${#OLD_PREFIX}))
    local TIMEFORMAT
    TIMEFORMAT="# built by $PUSHER in $BUILD_SECONDS s, and restored by $(id -un) in %1R s"
    { time run -0 eb-lite NetPIPE-3.7.2-OpenMPI-5.0.7.eb -r --cache="$STACK_CACHE/cache" \
        --cache-trust="$STACK_CACHE/public.pem"; } 2>&3
    assert_output_contains "UCX/1.18.1: restored from" "OpenMPI/5.0.7: restored from" "$NETPIPE: restored from"
    refute_output_contains NOTICE
    eb-lite --verify
}

@test "the restored OpenMPI compiles C and Fortran, and two ranks run over UCX" {
    cp "$BATS_TEST_DIRNAME/../programs/alltoall.c" .
    printf '%s\n' 'use mpi_f08' 'call MPI_Init()' 'call MPI_Finalize()' end >hello.f90
    run -0 run_with_module "$NETPIPE" 'mpicc alltoall.c -o alltoall && ldd alltoall && $OVER_UCX ./alltoall world 16'
    assert_output_contains "component ucx selected" "libmpi.so.40 => $SOFTWARE/OpenMPI/5.0.7/lib/" \
        "libucp.so.0 => $SOFTWARE/UCX/1.18.1/lib/"
    run_with_module "$NETPIPE" 'mpifort hello.f90 -o hello && $OVER_UCX ./hello'
}

@test "NetPIPE runs, and no process accesses the old prefix" {
    run -0 run_with_module "$NETPIPE" 'strace -fqq -e trace=file -o calls $OVER_UCX NPmpi -u 1024 -n 20 -p 0'
    assert_output_contains "component ucx selected" "1024 bytes"
    grep -qF "$SOFTWARE/UCX/1.18.1/lib/ucx" calls
    run -1 grep -F "$OLD_PREFIX" calls
    run -1 grep -rIlF --exclude-dir=easybuild "$OLD_PREFIX" "$PREFIX"
}
