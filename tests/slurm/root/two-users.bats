#!/usr/bin/env bats
# Two real users submit to one prefix. Switching to them requires root, and Slurm requires that they have names.
# shellcheck disable=SC2016 # the quoted text is for the build's shell
load ../../support/helpers
load ../../support/slurm

teardown() {
    stop_slurm
    teardown_test_root
}

run_as_user() { # USER COMMAND...
    install -d -o "$1" -m 700 "$TEST_ROOT/home-$1"
    (HOME=$TEST_ROOT/home-$1 exec setpriv --reuid="$1" --regid="$(id -g "$1")" --clear-groups "${@:2}")
}

@test "two users who submit overlapping plans concurrently build each package once" {
    ((EUID == 0)) || skip_or_fail "only root can act as two users"
    share_project
    mkdir -m 777 "$PREFIX" "$TEST_ROOT/out" "$TEST_ROOT/gates"
    export EBLITE_UMASK=000 EBLITE_JOB_OUTPUT_DIR=$TEST_ROOT/out EBLITE_SANDBOX_READ=$TEST_ROOT/gates # they have no group in common
    truncate -s 9M large
    local name
    write_script_recipe low 1 "until test -e $TEST_ROOT/gates/open; do sleep 0.1; done; touch %(installdir)s/x" \
        "sources = { 'large' }"
    write_script_recipe middle 1 'touch %(installdir)s/x' "sources = { 'large' }" "dependencies = { { 'low', '1' } }"
    for name in a b; do
        write_script_recipe $name 1 'touch %(installdir)s/x' "dependencies = { { 'middle', '1' } }"
    done
    start_slurm 3
    run_in_background "$TEST_ROOT/first" run_as_user nobody eb-lite a-1.eb -r --job
    run_as_user daemon eb-lite b-1.eb -r --job >"$TEST_ROOT/second"
    wait "$BACKGROUND_PID"
    assert_equal "$(cat "$TEST_ROOT"/{first,second} | grep -c 'Earlier jobs have 2 of the packages') $(squeue -h | wc -l)" \
        "1 4"
    touch "$TEST_ROOT/gates/open"
    for name in nobody daemon; do
        run -0 run_as_user $name eb-lite --job-wait
        assert_output_contains "3 of 3 done"
    done
    assert_equal "$(cat "$TEST_ROOT"/out/*.out | grep -o 'successfully: [a-z]*' | sort | awk '{ print $2 }' | xargs)" \
        "a b low middle"
    assert_equal "$(stat -c %U "$SOFTWARE"/{a,b}/1 | xargs)" "nobody daemon"
}
