#!/usr/bin/env bats
# Files that release 0.1.0 wrote are still readable. tests/releases/write-fixture.sh created the archive.
# shellcheck disable=SC2016 # the quoted text is for the shell that has the module loaded
load ../support/helpers

setup_case() {
    tar -xzf "$PROJECT/tests/releases/0.1.0.tar.gz" -C "$TEST_ROOT"
    grep -rlZ @ROOT@ "$PREFIX" "$RECIPES" | xargs -0 sed -i "s|@ROOT@|$TEST_ROOT|g"
    SUBMISSION=$(echo "$SOFTWARE"/.jobs/*)
    mv "$SOFTWARE/.jobs" "$TEST_ROOT/jobs" # other commands would query Slurm about it
}

@test "installations of 0.1.0 are listed, current, verified and removable" {
    assert_equal "$(jq -r .engine "$SOFTWARE/app/1/easybuild/record.json")" 0.1.0
    assert_equal "$(run_with_module app/1 'cat $EBROOTAPP/data')" two
    run -0 eb-lite --verify
    assert_equal "$output" "$(printf '%s: OK\n' app/1 low/1 low/1.2 tool/1)"
    run -0 eb-lite --outdated --json
    assert_equal "$output" "[]"
    run -0 eb-lite --sbom app/1
    assert_output_contains '"name": "low"'
    touch "$SOFTWARE/app/1/notes"
    eb-lite --uninstall app/1 --yes
    eb-lite --gc --yes
    assert_equal "$(find "$SOFTWARE" "$MODULES"/* -type f 2>/dev/null)" "$SOFTWARE/app/1/notes"
}

@test "a lockfile of 0.1.0 replays on its installations, and in a new prefix with a cache of 0.1.0" {
    run -0 eb-lite --lock app.lock -r
    assert_output_contains "app/1 is already installed"
    refute_output_contains NOTICE
    MODULEPATH='' run -0 eb-lite --lock app.lock -r --prefix "$TEST_ROOT/new" --cache "$TEST_ROOT/cache" \
        --cache-trust public.pem
    assert_output_contains "Build succeeded for 4 out of 4"
    refute_output_contains NOTICE "restored from"
}

@test "a new dependent records the identity of an installation of 0.1.0" {
    eb-lite queued-1.eb
    run -0 eb-lite low-1.2.eb --rebuild
    refute_output_contains "out of date"
    sed -i s/two/three/ fix.patch
    run -0 eb-lite low-1.2.eb --rebuild
    assert_output_contains "queued/1 is out of date: its dependency low/1.2 has changed"
    refute_output_contains "app/1 is out of date"
}

@test "a changed recipe or an emptied file in an installation of 0.1.0 is detected" {
    echo >>fix.patch
    : >"$SOFTWARE/app/1/data"
    run -0 eb-lite --outdated
    assert_output_contains "low/1.2: the recipe has changed" "app/1: damaged: its file data is empty"
}

@test "a job that 0.1.0 queued runs" {
    mv "$TEST_ROOT/jobs" "$SOFTWARE/.jobs"
    run -0 eb-lite --run-job "$SUBMISSION" 1 "$(get_sha256 "$SUBMISSION/plan")"
    assert_equal "$(run_with_module queued/1 'cat $EBROOTQUEUED/data')" two
}
