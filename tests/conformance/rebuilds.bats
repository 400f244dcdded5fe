#!/usr/bin/env bats
# Rebuilds, interrupts and kills, under the backend in SANDBOX, which may be `none`.
# shellcheck disable=SC2016 # the quoted text is for the shell that has the module loaded
load ../support/helpers
load backend

no_process_or_lock_remains() {
    no_test_process_exists && [[ -z $(ls -A "$SOFTWARE/.locks") ]]
}

@test "a rebuild replaces the installation, and a failure restores the old one without needing its sources" {
    echo data >source.txt
    write_labeled_recipe old "" "sources = { 'source.txt' }"
    eb-lite a-1.eb
    rm source.txt
    write_labeled_recipe new false
    run -18 eb-lite a-1.eb --rebuild
    assert_install_complete old
    write_labeled_recipe new "" "sanity_check_commands = { 'false' }"
    run -45 eb-lite a-1.eb --rebuild
    assert_install_complete old
    write_labeled_recipe new
    eb-lite a-1.eb --force
    assert_install_complete new
}

@test "the old installation stays usable during the build, and its module never loads with new files" {
    write_labeled_recipe old
    eb-lite a-1.eb
    write_labeled_recipe new "touch installing; $(print_wait_snippet "$TEST_ROOT/finish")" \
        "steps.build = function(b) b:run([[touch building; $(print_wait_snippet "$TEST_ROOT/install")]]) end"
    run_in_background "$TEST_ROOT/out" eb-lite a-1.eb --rebuild --sandbox-read "$TEST_ROOT"
    wait_until marker_exists building
    assert_equal "$(run_with_module a/1 'cat $EBROOTA/label')" old
    touch "$TEST_ROOT/install"
    wait_until marker_exists installing
    if [[ $SANDBOX == namespace ]]; then
        assert_equal "$(run_with_module a/1 'cat $EBROOTA/label')" old
    else
        run ! module load a/1
    fi
    touch "$TEST_ROOT/finish"
    wait "$BACKGROUND_PID"
    assert_install_complete new
}

@test "a rebuild that writes to its installation directory early gets an empty one, and the old one is preserved" {
    write_labeled_recipe old
    eb-lite a-1.eb
    local early='mkdir -p %(installdir)s; echo new >%(installdir)s/label; touch %(installdir)s/only-new'
    write_recipe a 1 "steps = { build = function(b) b:run('$early; false') end }"
    run -16 eb-lite a-1.eb --rebuild
    assert_install_complete old
    write_recipe a 1 "steps = { build = function(b) b:run('$early') end }" "modextravars = { LABEL = 'new' }"
    run -0 eb-lite a-1.eb --rebuild
    assert_install_complete new
}

@test "before the install step, a rebuild sees the same files as a first build, and the old installation stays usable" {
    mkdir project
    cat >project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 4.4)
project(a NONE)
find_program(OLD_PROGRAM old-tool)
find_package(old QUIET)
file(GLOB_RECURSE OLD_FILES ${CMAKE_INSTALL_PREFIX}/*)
file(WRITE ${CMAKE_BINARY_DIR}/found "${OLD_PROGRAM} ${old_FOUND} ${OLD_FILES}\n")
END
    tar -czf project.tar.gz project
    cat >probe.sh <<'END'
cmake -S . -B . -DCMAKE_INSTALL_PREFIX="$1" >/dev/null
{ ls -A "$1"; find "$1" -mindepth 1; cat "$1/link"; readlink "$1/link"; stat -c %s "$1/bin/.."; "$1/bin/old-tool"; (cd "$1/bin"); rm -f "$1/link"; mkdir "$1"; } >>found 2>&1
true
END
    write_script_recipe a 1 \
        'cp found %(installdir)s; cd %(installdir)s; mkdir -p bin lib/cmake/old; touch lib/cmake/old/oldConfig.cmake
        cp /bin/pwd bin/old-tool; ln -s /etc/passwd link' "sources = { 'project.tar.gz', 'probe.sh' }" \
        "steps.configure = function(b) b:run([[bash %(builddir)s/probe.sh %(installdir)s; touch %(builddir)s/probed; $(print_wait_snippet "$TEST_ROOT/install")]]) end"
    touch "$TEST_ROOT/install"
    eb-lite a-1.eb --sandbox-read "$TEST_ROOT/install"
    local expected
    expected=$(cat "$SOFTWARE/a/1/found")
    output=$expected assert_output_contains "OLD_PROGRAM-NOTFOUND 0"
    rm "$TEST_ROOT/install"
    run_in_background "$TEST_ROOT/out" eb-lite a-1.eb --rebuild --sandbox-read "$TEST_ROOT"
    wait_until marker_exists probed
    assert_equal "$(run_with_module a/1 'old-tool')" "$PWD"
    touch "$TEST_ROOT/install"
    wait "$BACKGROUND_PID"
    assert_equal "$(cat "$SOFTWARE/a/1/found")" "$expected"
}

@test "a daemon that a build starts neither blocks the build nor outlives it" {
    write_script_recipe a 1 "($(print_hang_snippet)) & until [ -e hanging ]; do sleep 0.02; done"
    run -0 eb-lite a-1.eb
    no_test_process_exists
}

@test "Ctrl-C during a rebuild stops grandchildren and queued packages, and the old installation works" {
    write_labeled_recipe old
    eb-lite a-1.eb
    write_labeled_recipe new "$(print_hang_snippet)"
    write_recipe queued 1 "dependencies = { { 'a', '1' } }"
    type_interrupt() { wait_until marker_exists hanging && printf '\003' &&
        wait_until grep -q "status" "$TEST_ROOT/terminal"; }
    type_interrupt | NO_COLOR=1 SHELL=/bin/bash script -qfec \
        'trap : INT; stty -g >before; eb-lite a-1.eb queued-1.eb --rebuild; ended=$?; stty -g >after; echo status $ended' \
        "$TEST_ROOT/terminal"
    run -0 cat "$TEST_ROOT/terminal"
    assert_output_contains "status 130" "[SKIPPED] queued/1"
    cmp before after
    no_process_or_lock_remains
    assert_install_complete old
}

@test "a killed run's build stops, and leaves no module" {
    write_labeled_recipe new "$(print_hang_snippet)"
    run_in_background "$TEST_ROOT/out" eb-lite a-1.eb
    wait_until marker_exists hanging
    kill -KILL "$BACKGROUND_PID"
    wait_until test ! -e "$SOFTWARE/a"
    no_test_process_exists
    assert_path_absent "$MODULES"
}

@test "the lock is held until the last descendant of a killed build is dead" {
    write_labeled_recipe new "$(print_hang_snippet)"
    run_in_background "$TEST_ROOT/out" eb-lite a-1.eb
    wait_until marker_exists hanging
    local first_pid=$BACKGROUND_PID installer supervisor
    installer=$(pgrep -P "$first_pid")
    supervisor=$(pgrep -P "$installer")
    CLEANUP_PIDS+=("$supervisor")
    kill -STOP "$first_pid" "$supervisor"
    kill -KILL "$installer" "$first_pid"
    write_labeled_recipe second
    run_in_background "$TEST_ROOT/second" eb-lite a-1.eb
    wait_until grep -q "another run is working on this module" "$TEST_ROOT/second"
    kill -CONT "$supervisor"
    wait "$BACKGROUND_PID"
    no_test_process_exists
    assert_install_complete second
}

@test "after a whole job is killed while it holds a lock, the next run recovers automatically" {
    require_backends namespace
    write_labeled_recipe old
    eb-lite a-1.eb
    write_labeled_recipe new "$(print_hang_snippet)"
    run_in_background "$TEST_ROOT/out" unshare --map-current-user --pid --fork --kill-child \
        --mount-proc eb-lite a-1.eb --rebuild
    wait_until marker_exists hanging
    kill -KILL "$BACKGROUND_PID"
    wait_until locks_are_closed
    run -0 eb-lite a-1.eb
    assert_output_contains "already installed"
    assert_install_complete old
    no_process_or_lock_remains
}
