#!/usr/bin/env bats
# Shared locks on dependencies, EasyBuild's locks, leases, and recovery before planning.
# shellcheck disable=SC2016 # the quoted text is for the build's shell
load ../support/helpers

setup_case() {
    export EBLITE_SANDBOX_READ=$TEST_ROOT
    EASYBUILD_LOCK=$SOFTWARE/.locks/${SOFTWARE//\//_}_a_1.lock
}

# Prints a shell snippet that creates the file MARKER, and waits until the test creates `go`.
print_pause_snippet() { # MARKER
    echo "touch $1; $(print_wait_snippet "$TEST_ROOT/go")"
}

write_dependent() { # SHELL
    write_recipe mid 1 "dependencies = { { 'a', '1' } }"
    write_script_recipe top 1 \
        "cat \$EBROOTA/label >%(installdir)s/seen; $1; cat \$EBROOTA/label >>%(installdir)s/seen" \
        "builddependencies = { { 'mid', '1' } }"
}

@test "a rebuild waits for a build that uses the installation, and then reports that dependent as outdated" {
    write_labeled_recipe old
    write_dependent "$(print_pause_snippet waiting)"
    run_in_background "$TEST_ROOT/build" eb-lite top-1.eb -r
    local build_pid=$BACKGROUND_PID
    wait_until marker_exists waiting
    write_labeled_recipe new
    run_in_background "$TEST_ROOT/rebuild" eb-lite a-1.eb --rebuild
    wait_until grep -q "another run is building on this module" "$TEST_ROOT/rebuild"
    write_recipe other 1 "dependencies = {}"
    eb-lite other-1.eb
    touch "$TEST_ROOT/go"
    wait "$build_pid"
    wait "$BACKGROUND_PID"
    assert_equal "$(xargs <"$SOFTWARE/top/1/seen")" "old old"
    grep "top/1 is out of date" "$TEST_ROOT/rebuild"
    assert_equal "$(ls -A "$SOFTWARE/.locks")" ""
}

@test "a build waits for the rebuild of a dependency, under the namespace and seccomp backends" {
    require_backends namespace seccomp
    write_dependent true
    local sandbox rebuild_pid
    for sandbox in namespace seccomp; do
        rm -rf "$PREFIX" "$TEST_ROOT/go"
        write_labeled_recipe old
        eb-lite mid-1.eb -r
        write_labeled_recipe new "$(print_pause_snippet waiting)"
        run_in_background "$TEST_ROOT/rebuild" eb-lite a-1.eb --rebuild --sandbox=$sandbox
        rebuild_pid=$BACKGROUND_PID
        wait_until marker_exists waiting
        run_in_background "$TEST_ROOT/build" eb-lite top-1.eb
        wait_until grep -q "waiting for that run" "$TEST_ROOT/build"
        touch "$TEST_ROOT/go"
        wait "$rebuild_pid"
        wait "$BACKGROUND_PID"
        assert_equal "$(xargs <"$SOFTWARE/top/1/seen")" "new new"
    done
}

@test "a build fails if a dependency in another prefix changes during it" {
    write_labeled_recipe old
    write_dependent "$(print_pause_snippet waiting)"
    eb-lite mid-1.eb -r --prefix "$TEST_ROOT/other"
    MODULEPATH+=:$TEST_ROOT/other/modules/all
    run_in_background "$TEST_ROOT/build" eb-lite top-1.eb
    wait_until marker_exists waiting
    write_labeled_recipe new
    eb-lite a-1.eb --rebuild --prefix "$TEST_ROOT/other"
    touch "$TEST_ROOT/go"
    local status=0
    wait "$BACKGROUND_PID" || status=$?
    assert_equal $status 31
    grep "the dependency $TEST_ROOT/other/software/a/1 changed during the build" "$TEST_ROOT/build"
    assert_path_absent "$MODULES/top"
}

@test "a run that starts while a killed rebuild is rolled back plans no build" {
    echo data >source.txt
    write_labeled_recipe old "" "sources = { 'source.txt' }"
    eb-lite a-1.eb
    mkdir new
    (cd new && write_labeled_recipe new "$(print_hang_snippet)")
    rm source.txt
    run_in_background "$TEST_ROOT/rebuild" eb-lite new/a-1.eb --rebuild --sandbox=none
    local rebuild_pid=$BACKGROUND_PID
    wait_until marker_exists hanging
    run_in_background "$TEST_ROOT/second" eb-lite a-1.eb
    wait_until grep -q "another run is replacing" "$TEST_ROOT/second"
    kill -KILL "$rebuild_pid"
    wait "$BACKGROUND_PID"
    grep "a/1 is already installed" "$TEST_ROOT/second"
    assert_install_complete old
}

@test "a dry run recovers before it plans" {
    install_and_kill_rebuild
    run -0 eb-lite a-1.eb -D
    assert_output_contains "[x]"
    assert_install_complete old
}

@test "EasyBuild's lock blocks a rebuild, a dependent's build and an uninstall" {
    write_labeled_recipe old
    write_dependent true
    eb-lite a-1.eb
    mkdir "$EASYBUILD_LOCK"
    local command
    for command in "a-1.eb --rebuild" mid-1.eb "--uninstall a/1 --yes"; do
        # shellcheck disable=SC2086 # several words
        run -1 eb-lite $command
        assert_output_contains "EasyBuild holds a lock on $SOFTWARE/a/1" "$EASYBUILD_LOCK"
    done
    assert_install_complete old
    mkdir "$TEST_ROOT/locks"
    mv "$EASYBUILD_LOCK" "$TEST_ROOT/locks"
    EASYBUILD_LOCKS_DIR=$TEST_ROOT/locks run -1 eb-lite a-1.eb --rebuild
    assert_output_contains "EasyBuild holds a lock"
    eb-lite a-1.eb --rebuild
}

@test "EasyBuild's lock path exists during an installation" {
    write_labeled_recipe old "$(print_pause_snippet waiting)"
    run_in_background "$TEST_ROOT/out" eb-lite a-1.eb
    wait_until marker_exists waiting
    [ -e "$EASYBUILD_LOCK" ]
    touch "$TEST_ROOT/go"
    wait "$BACKGROUND_PID"
    assert_path_absent "$EASYBUILD_LOCK"
}

is_not_in_future() { # PATH
    (($(stat -c %Y "$1") <= $(date +%s)))
}

@test "the timeout of a lease with a future timestamp starts immediately" {
    write_labeled_recipe old
    local lease=$SOFTWARE/.locks/a@1~lease
    mkdir -p "$SOFTWARE/.locks"
    ln -s another-node:1:2:3:1 "$lease"
    touch -h -d '+3 hours' "$lease"
    run_in_background "$TEST_ROOT/out" eb-lite a-1.eb
    wait_until grep -q "another run is working on this module" "$TEST_ROOT/out"
    is_not_in_future "$lease"
    touch -h -d '-91 seconds' "$lease"
    wait "$BACKGROUND_PID"
    assert_install_complete old
}

@test "a failed fork returns its job token" {
    write_recipe a 1
    write_recipe b 1
    strace -o /dev/null true || skip_or_fail "strace does not work on this host"
    export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0
    strace -o calls -e trace=clone eb-lite a-1.eb b-1.eb --parallel 1 --prefix "$TEST_ROOT/probe"
    # The last two forks are the installers.
    run -1 strace -o /dev/null -e "inject=clone:error=EAGAIN:when=$(($(grep -c ^clone calls) - 1))" \
        eb-lite a-1.eb b-1.eb --parallel 1 --keep-going
    assert_output_contains "cannot start a process" "Build succeeded for 1 out of 2"
}
