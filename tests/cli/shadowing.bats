#!/usr/bin/env bats
# Two builds with one module name, at different levels of a hierarchy or in different trees.
# shellcheck disable=SC2016 # the quoted text is for the build's shell
# shellcheck disable=SC2030,SC2031 # each test has an environment of its own
load ../support/helpers

ON_COMPILER="toolchain = { name = 'GCCcore', version = '13' }"
RECORD_ROOTS="postinstallcmds = { 'echo \$EBROOTTOOL \$EBROOTZLIB >%(installdir)s/roots' }"

setup_case() {
    export EBLITE_MODULE_NAMING_SCHEME=HierarchicalMNS MODULEPATH=$MODULES/Core
    write_recipe GCCcore 13 "moduleclass = 'compiler'"
    local name
    for name in tool zlib; do
        write_recipe $name 1
        write_named_recipe $name-1-GCCcore-13.eb $name 1 "$ON_COMPILER"
    done
}

write_app_recipe() { # LUA...
    write_named_recipe app-1-GCCcore-13.eb app 1 "$ON_COMPILER" "$RECORD_ROOTS" "$@"
}

@test "a build gets each dependency from its planned level" {
    eb-lite {tool,zlib}-1{,-GCCcore-13}.eb -r
    write_app_recipe "builddependencies = { { 'tool', '1', '', SYSTEM } }" "dependencies = { { 'zlib', '1' } }"
    eb-lite app-1-GCCcore-13.eb
    assert_equal "$(<"$SOFTWARE/app/1-GCCcore-13/roots")" "$SOFTWARE/tool/1 $SOFTWARE/zlib/1-GCCcore-13"
}

@test "an indirect dependency comes from its planned level, also in a rebuild that its own module shadows" {
    write_recipe tool 1 "dependencies = { { 'zlib', '1' } }"
    write_named_recipe tool-1-GCCcore-13.eb tool 1 "$ON_COMPILER" "$RECORD_ROOTS" \
        "builddependencies = { { 'tool', '1', '', SYSTEM } }"
    eb-lite zlib-1-GCCcore-13.eb tool-1-GCCcore-13.eb -r
    eb-lite tool-1-GCCcore-13.eb --rebuild
    assert_equal "$(<"$SOFTWARE/tool/1-GCCcore-13/roots")" "$SOFTWARE/tool/1 $SOFTWARE/zlib/1"
}

@test "a module that would load the wrong same-named build is rejected before any build starts" {
    write_app_recipe "dependencies = { { 'tool', '1', '', SYSTEM } }"
    run -31 eb-lite app-1-GCCcore-13.eb tool-1-GCCcore-13.eb -r
    assert_output_contains "app/1-GCCcore-13 needs tool/1 from Core, but Lmod would load the tool/1 in Compiler/GCCcore/13"
    assert_path_absent "$SOFTWARE/GCCcore"

    eb-lite zlib-1-GCCcore-13.eb -r
    write_recipe tool 1 "dependencies = { { 'zlib', '1' } }"
    run -31 eb-lite app-1-GCCcore-13.eb -r
    assert_output_contains "needs zlib/1 from Core"
}

@test "a build that would shadow the dependency of an installed module is rejected" {
    write_app_recipe "dependencies = { { 'tool', '1', '', SYSTEM } }"
    eb-lite app-1-GCCcore-13.eb -r
    run -31 eb-lite tool-1-GCCcore-13.eb
    assert_output_contains "the installed app/1-GCCcore-13 would load it instead of tool/1"
    write_app_recipe "dependencies = { { 'tool', '1' } }"
    eb-lite app-1-GCCcore-13.eb tool-1-GCCcore-13.eb --rebuild
    assert_equal "$(run_with_module GCCcore/13 'module load app && echo $EBROOTTOOL')" "$SOFTWARE/tool/1-GCCcore-13"
}

@test "a site's module that prepends to MODULEPATH replaces no dependency" {
    unset EBLITE_MODULE_NAMING_SCHEME
    mkdir -p "$TEST_ROOT/site/.extra/tool"
    echo 'setenv("EBROOTTOOL", "/elsewhere")' >"$TEST_ROOT/site/.extra/tool/1.lua"
    write_site_module stack/1.lua "prepend_path('MODULEPATH', '$TEST_ROOT/site/.extra')"
    local dependencies="{ { 'stack/1', EXTERNAL_MODULE }, { 'tool', '1' } }"
    write_recipe app 1 "$RECORD_ROOTS" "builddependencies = $dependencies"
    eb-lite app-1.eb -r
    assert_equal "$(<"$SOFTWARE/app/1/roots")" "$SOFTWARE/tool/1"
    write_recipe app 2 "dependencies = $dependencies"
    run -45 eb-lite app-2.eb
    assert_output_contains "Lmod loads tool/1 from $TEST_ROOT/site/.extra/tool/1.lua, but the plan has $MODULES/tool/1.lua"
}
