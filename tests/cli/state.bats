#!/usr/bin/env bats
# The installation state: current, recipe changed, dependency changed or damaged.
# shellcheck disable=SC2016 # the quoted text is for the build's shell
load ../support/helpers

write_low_recipe() { # TEXT [LUA...]
    write_script_recipe low 1 "echo $1 >%(installdir)s/value; echo other >%(installdir)s/other" "${@:2}"
}

# top depends on mid, which depends on low and has tool as a build dependency.
install_chain() {
    write_low_recipe old
    write_script_recipe tool 1 'echo old >%(installdir)s/value'
    write_script_recipe mid 1 'cp $EBROOTLOW/value %(installdir)s' "dependencies = { { 'low', '1' } }" \
        "builddependencies = { { 'tool', '1' } }"
    write_recipe top 1 "dependencies = { { 'mid', '1' } }"
    eb-lite top-1.eb -r
}

assert_outdated() { # EXPECTED
    run -0 eb-lite --outdated --json
    assert_equal "$(jq -r 'map(.module + ": " + .state) | join(", ")' <<<"$output")" "$1"
}

# Runs each eb-lite command that $output suggests.
run_suggested_commands() {
    local commands
    commands=$(grep -o 'eb-lite .* --rebuild.*' <<<"$output")
    bash -ec "$commands"
}

@test "a rebuild that changes files lists its outdated dependents, and the suggested command makes them current" {
    install_chain
    write_low_recipe new
    run -0 eb-lite low-1.eb --rebuild
    assert_output_contains "mid/1 is out of date: its dependency low/1 has changed" "top/1 is out of date"
    assert_outdated "mid/1: dependency changed, top/1: dependency changed"
    run -1 eb-lite --verify mid/1
    assert_equal "$output" $'mid/1: DIFFERS\n  out of date: its dependency low/1 has changed'
    run -0 eb-lite top-1.eb
    assert_output_contains "top/1 is already installed" "mid/1 is out of date"
    run_suggested_commands
    assert_outdated ""
    assert_equal "$(<"$SOFTWARE/mid/1/value")" new
}

@test "a rebuild with identical files leaves its dependents current" {
    install_chain
    write_low_recipe old "-- a comment"
    run -0 eb-lite low-1.eb --rebuild
    refute_output_contains "out of date"
    assert_outdated ""
}

@test "a changed build dependency makes a package outdated, and a removed one does not" {
    install_chain
    write_script_recipe tool 1 'echo new >%(installdir)s/value'
    run -0 eb-lite tool-1.eb --rebuild
    assert_output_contains "mid/1 is out of date: its build dependency tool/1 has changed"
    assert_outdated "mid/1: dependency changed"
    eb-lite --uninstall tool/1 --yes
    assert_outdated ""
}

@test "a dependency in another prefix or installed by another tool also has an identity" {
    write_low_recipe old
    eb-lite low-1.eb --prefix "$TEST_ROOT/other"
    MODULEPATH+=:$TEST_ROOT/other/modules/all
    mkdir -p "$TEST_ROOT/external/easybuild"
    touch "$TEST_ROOT/external/easybuild/easybuild-external-1-20260101.120000.log"
    write_site_module external/1.lua "local root = \"$TEST_ROOT/external\"" 'setenv("EBROOTEXTERNAL", root)'
    write_recipe a 1 "dependencies = { { 'low', '1' } }"
    write_recipe b 1 "dependencies = { { 'external', '1' } }"
    eb-lite a-1.eb b-1.eb
    bzip2 "$TEST_ROOT"/external/easybuild/*.log
    assert_outdated ""
    write_low_recipe new
    eb-lite low-1.eb --prefix "$TEST_ROOT/other" --rebuild
    touch "$TEST_ROOT/external/easybuild/easybuild-external-1-20260202.120000.log"
    assert_outdated "a/1: dependency changed, b/1: dependency changed"
}

@test "an edited recipe produces a notice with a working command, also for a hidden build with options" {
    write_low_recipe old "option('fast', { default = false, help = 'Faster.' })"
    eb-lite low-1.eb --set low:fast=true --hidden
    sed -i s/old/new/ low-1.eb
    run -0 eb-lite low-1.eb --set low:fast=true --hidden
    assert_output_contains "is already installed" "low/.1+fast is out of date: the recipe has changed"
    run_suggested_commands
    assert_equal "$(<"$SOFTWARE/low/1+fast/value") $(ls -A "$MODULES/low")" "new .1+fast.lua"
    assert_outdated ""
}

@test "changes to a source without a checksum and to a patch in the source path are detected" {
    echo one >data
    mkdir -p "$PREFIX/sources/a/a"
    printf '%s\n' '--- /dev/null' '+++ new' '@@ -0,0 +1 @@' '+one' >"$PREFIX/sources/a/a/fix.patch"
    write_script_recipe a 1 'cp data new %(installdir)s' "sources = { 'data' }" "patches = { { 'fix.patch', 0 } }"
    eb-lite a-1.eb
    cmp "$PREFIX/sources/a/a/fix.patch" "$PREFIX/ebfiles_repo/a/fix.patch"
    cmp "$PREFIX/sources/a/a/fix.patch" "$SOFTWARE/a/1/easybuild/fix.patch"
    run -0 eb-lite "$PREFIX/ebfiles_repo/a/a-1.eb"
    refute_output_contains "out of date"
    sed -i s/one/two/ "$PREFIX/sources/a/a/fix.patch"
    run -0 eb-lite --outdated
    assert_output_contains "a/1: the patch fix.patch has changed"
    echo two >data
    run -0 eb-lite a-1.eb
    assert_output_contains "a/1 is out of date: the source data has changed"
}

@test "under --lock, an installation that is not current is an error" {
    install_chain
    eb-lite top-1.eb -r --lock first.lock
    write_low_recipe new
    run -31 eb-lite top-1.eb -r --lock second.lock
    assert_output_contains "low/1 is out of date: the recipe has changed"
    run_suggested_commands
    run -31 eb-lite --lock second.lock -r
    assert_output_contains "mid/1 is out of date: its dependency low/1 has changed"
    run_suggested_commands
    run -0 eb-lite --lock second.lock -r
    run -31 eb-lite --lock first.lock -r
    assert_output_contains "low/1 is out of date: its recipe differs from the one in the lockfile"
}

@test "each kind of damage fails a run that depends on the installation, and no other run" {
    install_chain
    write_recipe unrelated 1
    local damage low=$SOFTWARE/low/1
    for damage in "its file value is empty|: >$low/value" "its file other is missing|rm $low/other" \
        "its modulefile $MODULES/low/1.lua is empty|: >$MODULES/low/1.lua" "cannot read|: >$low/easybuild/record.json" \
        "cannot read|rm $low/easybuild/record.json" "cannot read|find $low -type f -delete" "cannot read|rm -r $low"; do
        eval "${damage#*|}"
        run -31 eb-lite low-1.eb
        assert_output_contains "low/1 is damaged: ${damage%%|*}"
        run -31 eb-lite mid-1.eb --rebuild
        assert_output_contains "low/1 is damaged"
        eb-lite unrelated-1.eb
        eb-lite --uninstall unrelated/1 --yes
        run_suggested_commands
        assert_outdated ""
    done
}

@test "--outdated reports damage, and --skip does not copy it" {
    write_low_recipe old
    eb-lite low-1.eb
    rm "$SOFTWARE/low/1/value"
    assert_outdated "low/1: damaged"
    run -31 eb-lite low-1.eb --skip
    assert_output_contains "low/1 is damaged"
}

@test "an edited file or a removed bytecode cache does not count as damage" {
    write_script_recipe low 1 'cd %(installdir)s; mkdir __pycache__; echo 1 | tee settings __pycache__/a.pyc'
    write_recipe top 1 "dependencies = { { 'low', '1' } }"
    eb-lite low-1.eb
    echo 2 >"$SOFTWARE/low/1/settings"
    rm -r "$SOFTWARE/low/1/__pycache__"
    run -0 eb-lite top-1.eb
    assert_outdated ""
}

@test "a rebuild does not change whether an installation was requested" {
    install_chain
    eb-lite tool-1.eb top-1.eb --rebuild
    run -0 eb-lite --gc -D --json
    assert_equal "$(jq -r 'map(.module) | join(" ")' <<<"$output")" tool/1
}

@test "--module-only --force writes a module without installed files" {
    write_low_recipe old "sanity_check_paths = { files = { 'value' } }"
    run -45 eb-lite low-1.eb --module-only
    eb-lite low-1.eb --module-only --force
    assert_equal "$(run_with_module low/1 'echo $EBROOTLOW')" "$SOFTWARE/low/1"
    write_recipe top 1 "dependencies = { { 'low', '1' } }"
    eb-lite top-1.eb
    eb-lite --uninstall top low --yes
    assert_path_absent "$SOFTWARE/low"
}

@test "a query on installations uses each argument and flag, or rejects it" {
    install_chain
    write_recipe low 2
    eb-lite low-2.eb
    run -0 eb-lite --list-installed-software low --json
    assert_equal "$(jq -r 'map(.module) | join(" ")' <<<"$output")" "low/1 low/2"
    run -0 eb-lite --list-installed-software detailed
    assert_output_contains "5 installations"
    run -8 eb-lite --list-installed-software absent
    echo >>low-1.eb
    echo >>mid-1.eb
    run -0 eb-lite --outdated mid
    assert_output_contains "* mid/1"
    refute_output_contains "* low/1"
    run -2 eb-lite --outdated --rebuild
    assert_output_contains "--outdated cannot be combined with --rebuild"
    run -2 eb-lite --verify --gc
    assert_output_contains "--verify cannot be combined with --gc"
    run -2 eb-lite --why low/1 mid/1
    assert_output_contains "--why takes no further argument; got 'mid/1'"
}
