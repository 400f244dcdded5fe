#!/usr/bin/env bats
# Which make goals install system packages and which use -Werror. apt-get and sudo are mocks.
# shellcheck disable=SC2016 # the mocks expand the quoted text
load ../support/helpers

# Hides every library from pkg-config. The mock apt-get logs its arguments, and fails to install.
setup_case() {
    mkdir "$TEST_ROOT/bin"
    printf '#!/bin/sh\n%s\n' 'echo "$*" >>"$TEST_ROOT/apt.log"; [ "$1" = update ]' >"$TEST_ROOT/bin/apt-get"
    printf '#!/bin/sh\n%s\n' '[ "$1" = -n ] || exec "$@"' >"$TEST_ROOT/bin/sudo"
    chmod +x "$TEST_ROOT"/bin/*
    export PATH=$TEST_ROOT/bin:$PATH PKG_CONFIG_LIBDIR=$TEST_ROOT/none
    unset PKG_CONFIG_PATH WERROR
}

run_make() { # ARGUMENT...
    make -C "$PROJECT" -j4 BUILD="$TEST_ROOT/build" "$@"
}

@test "make and make install list the missing Debian packages, and do not run the package manager" {
    run -2 run_make
    assert_output_contains "sudo apt-get install" liblua5.4-dev libarchive-dev
    run -2 run_make install PREFIX="$TEST_ROOT/installed"
    assert_output_contains "sudo apt-get install" liblua5.4-dev
    assert_path_absent "$TEST_ROOT"/{apt.log,build,installed}
}

@test "make demo, make test and make install-build-deps install the missing packages before they compile" {
    local goal
    for goal in demo test install-build-deps; do
        run -2 run_make $goal
        refute_output_contains "sudo apt-get install"
        grep '^install .*liblua5.4-dev' "$TEST_ROOT/apt.log"
        assert_path_absent "$TEST_ROOT/build"
        rm "$TEST_ROOT/apt.log"
    done
}

@test "only WERROR=1 turns compiler warnings into errors" {
    local object=$TEST_ROOT/build/objects/engine/cli/main.o
    run -0 run_make --dry-run "$object"
    assert_output_contains -Wall
    refute_output_contains -Werror
    run -0 run_make --dry-run "$object" WERROR=1
    assert_output_contains -Werror
    WERROR=1 run -0 run_make --dry-run "$object" SANITIZED=1
    assert_output_contains -Werror -fsanitize=address
}
