#!/usr/bin/env bats
# The host checks of --doctor.
load ../support/helpers

get_check_results() { # SUBJECT COMMAND...
    "${@:2}" --doctor --json |
        jq -r --arg subject "$1" 'map(select(.subject == $subject) | "\(.verdict): \(.text)") | .[]'
}

@test "--doctor passes on a working host, and leaves no files behind" {
    require_backends namespace
    run -0 eb-lite --doctor
    assert_output_contains "loads modules" "gcc $(PATH=/usr/local/bin:/usr/bin gcc -dumpfullversion) builds C" \
        "builds use namespace" "you can install in $SOFTWARE" "fcntl locks and leases work" "has space for" "0 problems"
    assert_path_absent "$PREFIX"
    assert_equal "$(find "$TEST_ROOT/b" -mindepth 2; find "$TEST_ROOT" -name '.eb-lite*')" ""
}

@test "--doctor reports each problem with a fix, and still runs the remaining checks" {
    mkdir -m 555 "$TEST_ROOT/read-only"
    LMOD_CMD=/bin/true EASYBUILD_SYSROOT=/x run -40 eb-lite --doctor --prefix "$TEST_ROOT/read-only/p"
    assert_output_contains "/bin/true does not load modules" "cannot write in $TEST_ROOT/read-only" \
        "fix: choose a directory" EASYBUILD_SYSROOT "builds C" "3 problems"
    MODULEPATH='' run -0 eb-lite --doctor
    assert_output_contains "fix: module use $MODULES"
    run -40 eb-lite --doctor --prefix "$TEST_ROOT/with space"
    assert_output_contains "white space"
}

@test "--doctor reports a broken compiler, low disk space and a build path that cannot be created" {
    require_backends namespace
    local gcc
    gcc=$(realpath "$(find_host_program gcc)")
    mkdir "$PREFIX"
    output=$(get_check_results compilers bwrap --dev-bind / / --ro-bind /bin/false "$gcc" eb-lite) assert_output_contains "problem: $(find_host_program gcc) cannot build"
    output=$(get_check_results space bwrap --dev-bind / / --size 1000000 --tmpfs "$PREFIX" eb-lite) assert_output_contains "problem: $PREFIX has space for 0.0 GiB"
    output=$(get_check_results "build path" eb-lite --buildpath /proc/none) assert_output_contains "problem: " \
        "were not tried"
}
