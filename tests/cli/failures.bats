#!/usr/bin/env bats
# Failure diagnosis: the first error in the output of real tools, its cause and the suggested fix.
load ../support/helpers

# Builds a-1.eb from the given files, expects a failure, and sets FIRST_ERROR, CAUSE and FIX.
run_failing_build() { # EASYBLOCK LUA PATH=TEXT...
    create_archive a.tar.gz "${@:3}"
    write_recipe a 1 "easyblock = '$1'" "sources = { 'a.tar.gz' }" "$2"
    read_failure
}

read_failure() { # [WRAPPER...]
    local result
    result=$("$@" eb-lite a-1.eb --json | jq '.packages[-1]')
    FIRST_ERROR=$(jq -r .first_error <<<"$result") CAUSE=$(jq -r .cause <<<"$result") FIX=$(jq -r .fix <<<"$result")
}

assert_diagnosis() { # FIRST-ERROR CAUSE
    output=$FIRST_ERROR assert_output_contains "$1"
    output=$CAUSE assert_output_contains "$2"
}

MAKE_ONLY="skipsteps = { 'configure' }"

@test "a compiler error is found among warnings and make errors, and the package with the header is suggested" {
    write_script_recipe widgets 2 'mkdir -p %(installdir)s/include/w; touch %(installdir)s/include/w/widget.h'
    eb-lite widgets-2.eb
    run_failing_build ConfigureMake "$MAKE_ONLY" $'Makefile=all: error.o b.o\nCFLAGS = -Wall' \
        'error.c=int f(void) { char *unused = "a: error: b"; return 0; }' 'b.c=#include <w/widget.h>'
    assert_diagnosis 'b.c:1:10: fatal error: w/widget.h' 'the header w/widget.h is missing'
    assert_equal "$FIX" "the installed widgets/2 provides it: add that package to \`dependencies\`"
    run -16 eb-lite a-1.eb
    assert_output_contains '>> b.c:1:10' 'cause:     the header' 'fix:       the installed widgets/2' \
        'next:      add --shell'
}

@test "linker errors are diagnosed: a missing library and an undefined symbol" {
    run_failing_build ConfigureMake "$MAKE_ONLY" $'Makefile=LDLIBS = -lnothere\nall: a' 'a.c=int main(void) {}'
    assert_diagnosis 'cannot find -lnothere' 'the library nothere is missing'
    run_failing_build ConfigureMake "$MAKE_ONLY" 'Makefile=all: a' \
        'a.c=int gone(void); int main(void) { return gone(); }'
    assert_diagnosis 'undefined reference to' 'nothing that is linked defines gone'
}

@test "configure errors are diagnosed: a missing header and rejected compiler flags" {
    local files=('configure.ac=AC_INIT([a], [1])
AC_PROG_CC
AC_CHECK_FUNCS([error strerror_nothere])
AC_CHECK_HEADER([nothere.h], [], [AC_MSG_ERROR([cannot find nothere.h.])])')
    run_failing_build ConfigureMake "preconfigopts = 'autoconf &&'" "${files[@]}"
    assert_diagnosis 'configure: error: cannot find' 'the header nothere.h is missing'
    run_failing_build ConfigureMake "preconfigopts = 'autoconf && CFLAGS=--bad'" "${files[@]}"
    assert_diagnosis 'configure: error' 'rejects its flags'
}

@test "CMake errors are diagnosed: a missing package in config and module mode, and a compile error" {
    local preamble=$'CMakeLists.txt=cmake_minimum_required(VERSION 3.20)\nproject(a C)\n'
    run_failing_build CMakeMake "" "${preamble}find_package(Nothere REQUIRED)"
    assert_diagnosis 'CMake Error at CMakeLists.txt:3' 'the package Nothere is missing'
    run_failing_build CMakeMake "" "${preamble}find_package(OpenSceneGraph REQUIRED)"
    assert_diagnosis 'CMake Error' 'the package OpenSceneGraph is missing'
    run_failing_build CMakeNinja "" "${preamble}add_executable(a a.c)" 'a.c=int main(void) { return x; }'
    assert_diagnosis 'a.c:1:25: error:' null
}

@test "Meson errors are diagnosed: a missing dependency and a missing program" {
    run_failing_build MesonNinja "" \
        $'meson.build=project(\'a\', \'c\')\ndependency(\'gone\', required: false)\ndependency(\'nothere\')'
    assert_diagnosis 'meson.build:3:0: ERROR' 'the package nothere is missing'
    run_failing_build MesonNinja "" $'meson.build=project(\'a\')\nfind_program(\'nothere\')'
    assert_diagnosis 'meson.build:2:0: ERROR' 'the program nothere is missing'
}

@test "a missing program is diagnosed under make, sh and bash, with a hint if it is on the user's PATH" {
    mkdir "$TEST_ROOT/bin"
    ln -s /bin/true "$TEST_ROOT/bin/mine"
    PATH+=:$TEST_ROOT/bin
    run_failing_build ConfigureMake "$MAKE_ONLY" $'Makefile=all:\n\tnothere'
    assert_diagnosis 'nothere: No such file' 'the program nothere is missing'
    run_failing_build ConfigureMake "$MAKE_ONLY" $'Makefile=all:\n\tcd . && nothere'
    assert_diagnosis 'nothere: ' 'the program nothere is missing'
    run_failing_build ConfigureMake "preconfigopts = 'mine &&'" configure=
    assert_diagnosis 'mine: command not found' 'the program mine is missing'
    output=$FIX assert_output_contains builddependencies \
        "you have $TEST_ROOT/bin/mine, but a build does not inherit your PATH"
}

@test "a compiler that is killed or cannot allocate memory is diagnosed as out of memory" {
    # The real compiler driver prints the error. The mock cc1 simulates the kernel's OOM killer.
    run_failing_build ConfigureMake "$MAKE_ONLY" $'Makefile=CFLAGS = -B.\nall: a' a.c= $'cc1=#!/bin/sh\nkill -KILL $$'
    assert_diagnosis 'Killed signal terminated program cc1' 'ran out of memory'
    output=$FIX assert_output_contains --parallel=1
    # The compiler's full path bypasses the wrappers, whose sanitized builds cannot start under the memory limit.
    run_failing_build ConfigureMake "$MAKE_ONLY" $'Makefile=all:\n\tulimit -v 200000; /usr/bin/gcc-12 -c a.c' \
        'a.c=#define A(x) x x x x x x x x x x
int a[] = { A(A(A(A(A(A(A(A(1+)))))))) 1 };'
    assert_diagnosis memory 'ran out of memory'
}

@test "a denied write and a denied connection are diagnosed under each sandbox backend" {
    local backend
    for backend in namespace landlock seccomp; do
        require_backends $backend
        export EBLITE_SANDBOX=$backend
        run_failing_build ConfigureMake "$MAKE_ONLY" $'Makefile=all:\ninstall:\n\tinstall Makefile '"$HOME/copy"
        assert_diagnosis "$HOME/copy" 'tried to write outside'
        # The address is reserved for documentation, and the test's network namespace has no route to it.
        write_script_recipe a 1 'exec 3<>/dev/tcp/192.0.2.1/80'
        read_failure bwrap --dev-bind / / --unshare-net
        assert_diagnosis 'Network is unreachable' 'tried to reach the network'
    done
}

@test "the sandbox's denial message does not split a line of the build's output" {
    require_backends seccomp
    write_script_recipe a 1 \
        "printf 'cannot create it'; touch $HOME/x 2>/dev/null; sleep 0.3; echo ': Permission denied'; false"
    read_failure env EBLITE_SANDBOX=seccomp
    assert_diagnosis 'cannot create it: Permission denied' 'tried to write outside'
    grep -qx "== the sandbox denied writing $HOME/x" "$TEST_ROOT"/b/*/*/build.log
}

@test "a full disk is diagnosed even if the log has no space for the error" {
    require_backends namespace
    mkdir "$TEST_ROOT/b"
    write_script_recipe a 1 'head -c 20M /dev/zero >filler 2>/dev/null; seq 10000; false'
    run -18 bwrap --dev-bind / / --size 12000000 --tmpfs "$TEST_ROOT/b" eb-lite a-1.eb
    assert_output_contains 'cause:     a disk is full' "the build path, $TEST_ROOT/b/" 'has 0.0 KiB free' --buildpath
}

@test "a simulated quota error is diagnosed, and an unrecognized failure gets no cause" {
    write_script_recipe a 1 'echo "a.c:1: error: truncated"; echo "cp: cannot create x: Disk quota exceeded"; false'
    read_failure
    assert_diagnosis 'Disk quota exceeded' 'a quota'
    write_script_recipe a 1 'echo "checking for zlib.h: No such file or directory"; echo "test 3 failed"; false'
    read_failure
    assert_diagnosis 'test 3 failed' null
}

@test "pip's missing build backend is diagnosed as a missing build dependency" {
    run_failing_build Bundle \
        "steps = { install = function(b) b:run('/usr/bin/python3 -m pip install --no-index --no-deps --no-build-isolation --prefix %(installdir)s .') end }" \
        $'pyproject.toml=[build-system]\nrequires = []\nbuild-backend = "absent_backend.build"'
    assert_diagnosis absent_backend 'the Python module absent_backend is missing'
    output=$FIX assert_output_contains builddependencies
    # The lines that are not stack frames in the output of pip 26.2.
    printf '%s\n' 'ERROR: Exception:' 'Traceback (most recent call last):' \
        "pip._vendor.pyproject_hooks._impl.BackendUnavailable: Cannot import 'hatchling.build'" >pip.log
    write_script_recipe a 1 'cat pip.log; false' "sources = { 'pip.log' }"
    read_failure
    assert_diagnosis BackendUnavailable 'the Python module hatchling is missing'
}
