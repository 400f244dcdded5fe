#!/usr/bin/env bats
# Two real users with different primary groups share one project directory. Switching to them requires root.
load ../support/helpers

GROUP=64000 FIRST_UID=64001 SECOND_UID=64002

setup_case() {
    ((EUID == 0)) || skip_or_fail "only root can act as two users"
    require_backends namespace landlock seccomp
    share_project
    start_server http
    echo data >"$TEST_ROOT/www/data"
}

run_as_user() { # USER COMMAND...
    install -d -o "$1" -m 700 "$TEST_ROOT/home-$1"
    (umask 077 && HOME=$TEST_ROOT/home-$1 exec setpriv --reuid="$1" --regid="$1" --groups=$GROUP "${@:2}")
}

assert_shared_workflow() { # FLAG...
    local source=("sources = { 'data' }" "source_urls = { '$URL/files' }" "checksums = { '$(get_sha256 "$TEST_ROOT/www/data")' }")
    write_labeled_recipe old 'mkdir -m 700 restricted; install -m 600 data restricted; mv restricted %(installdir)s' \
        "${source[@]}"
    # shellcheck disable=SC2016 # for the build's shell
    write_script_recipe top 1 'cp $EBROOTA/restricted/data %(installdir)s' "dependencies = { { 'a', '1' } }"
    run_as_user $FIRST_UID eb-lite a-1.eb "$@"
    run_as_user $SECOND_UID eb-lite top-1.eb "$@"
    assert_equal "$(find "$PREFIX" -mindepth 1 ! -type l ! -group $GROUP)" ""
    write_labeled_recipe new "" "${source[@]}"
    run_as_user $SECOND_UID eb-lite a-1.eb --rebuild --offline "$@"
    assert_install_complete new
    write_labeled_recipe newer "$(print_hang_snippet)"
    rm -rf "$TEST_ROOT"/b/*
    run_in_background "$TEST_ROOT/out" run_as_user $SECOND_UID eb-lite a-1.eb --rebuild "$@"
    wait_until marker_exists hanging
    local run_pid
    run_pid=$(pgrep -P "$BACKGROUND_PID")
    kill -STOP "$run_pid"
    kill -KILL "$(pgrep -P "$run_pid")" "$run_pid"
    wait_until locks_are_closed
    run_as_user $FIRST_UID eb-lite --uninstall top/1 --yes "$@"
    assert_install_complete new
    run_as_user $FIRST_UID eb-lite a-1.eb --module-only --rebuild "$@"
    run_as_user $FIRST_UID eb-lite --uninstall a/1 --yes "$@"
    assert_equal "$(find "$SOFTWARE" "$PREFIX/modules" ! -type d)" ""
}

@test "in a setgid project directory, each user builds on, rebuilds, recovers and removes the other's packages" {
    local sandbox
    for sandbox in namespace landlock seccomp; do
        rm -rf "$PREFIX"
        install -d -g $GROUP -m 2770 "$PREFIX"
        assert_shared_workflow --sandbox=$sandbox
    done
}

@test "without setgid, --group and --group-writable-installdir allow the same sharing" {
    install -d -g $GROUP -m 770 "$PREFIX"
    assert_shared_workflow --group $GROUP --group-writable-installdir --sandbox=landlock
}

@test "each user updates and reads the spider cache that the other wrote" {
    install -d -g $GROUP -m 2770 "$PREFIX"
    write_recipe a 1 "description = 'The first.'" && write_recipe b 1 && write_recipe c 1
    run_as_user $FIRST_UID eb-lite a-1.eb
    sleep 1.02 # a file that changed in the current second is not cached
    run_as_user $SECOND_UID eb-lite b-1.eb
    sleep 1.02
    run_as_user $FIRST_UID eb-lite c-1.eb
    LMOD_RC=$TEST_ROOT/project/engine/module/spider/lmodrc.lua LMOD_TRACING=yes run -0 run_as_user $SECOND_UID \
        "$LMOD_CMD" bash spider
    assert_output_contains "The first." b/1 c/1
    refute_output_contains "$MODULES/a/1.lua"
    refute_output_contains "$MODULES/b/1.lua"
}
