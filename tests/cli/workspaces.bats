#!/usr/bin/env bats
# Build directories on tmpfs. The tmpfs is real, and the job's cgroup is a mock made of plain files.
load ../support/helpers

setup_case() {
    unshare -Urm true || skip_or_fail "this host has no user namespaces"
    mkdir "$TEST_ROOT/memory" "$TEST_ROOT/disk"
    [[ $(stat -f -c %T "$TEST_ROOT/disk") != tmpfs ]] || skip_or_fail "/tmp is in memory here"
    unset EBLITE_BUILDPATH
    export TMPDIR=$TEST_ROOT/disk
    # shellcheck disable=SC2016 # for the build's shell
    write_script_recipe a 1 'echo $PWD $TMPDIR >%(installdir)s/where'
}

build_in_mock_job() { # TMPFS_SIZE MEMORY_LIMIT OPTION...
    # shellcheck disable=SC2016 # for the shell in the namespace
    unshare -Urm sh -ec 'mount -t tmpfs -o "size=$1" none "$TEST_ROOT/memory"
        mount -t tmpfs none /sys/fs/cgroup
        mkdir /sys/fs/cgroup/memory
        cd /sys/fs/cgroup
        echo "$2" | tee memory.max memory/memory.limit_in_bytes >memory/memory.memsw.limit_in_bytes
        echo 0 >memory.swap.max
        cd "$RECIPES"
        shift 2
        exec eb-lite a-1.eb -f --sandbox=none "$@"' - "$@"
}

assert_built_in() { # DIRECTORY
    grep -Eq "^$TEST_ROOT/$1/[^ ]* $TEST_ROOT/$1/" "$SOFTWARE/a/1/where"
}

@test "a default build directory on tmpfs is used if it has enough space, and skipped otherwise" {
    export EBU_WORKDIR=$TEST_ROOT/memory
    run -0 build_in_mock_job 1g 4000000000
    assert_built_in memory
    run -0 build_in_mock_job 1g 100000000
    assert_output_contains "$TEST_ROOT/memory is kept in memory and may be too small; building in $TEST_ROOT/disk"
    assert_built_in disk
    run -0 build_in_mock_job 1m 4000000000
    assert_built_in disk
}

@test "an explicit --buildpath is used, and rejected only if the build cannot fit in the memory limit" {
    run -0 build_in_mock_job 1g 100000000 --buildpath "$TEST_ROOT/memory"
    assert_built_in memory
    run -40 build_in_mock_job 1g 3000000 --buildpath "$TEST_ROOT/memory"
    assert_output_contains "is kept in memory, the job's memory limit leaves 2 MiB"
    run -0 build_in_mock_job 1g 3000000 --buildpath "$TEST_ROOT/disk"
}

@test "a too small XDG_RUNTIME_DIR is skipped too, and a failed build is kept where it ran" {
    export XDG_RUNTIME_DIR=$TEST_ROOT/memory
    write_script_recipe a 1 'touch evidence; false'
    run -18 build_in_mock_job 1g 100000000 --buildpath "$XDG_RUNTIME_DIR"
    compgen -G "$TEST_ROOT/disk/*/a-1-*/build/evidence"
    run -0 unshare -Ur eb-lite --last-log --buildpath "$XDG_RUNTIME_DIR"
    assert_output_contains "$TEST_ROOT/disk/"
}
