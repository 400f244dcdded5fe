#!/usr/bin/env bats
# Module naming schemes.
# shellcheck disable=SC2016 # the quoted text is for the shell that has the module loaded
# shellcheck disable=SC2030,SC2031 # each test has an environment of its own
load ../support/helpers

setup_hierarchy() {
    export EBLITE_MODULE_NAMING_SCHEME=HierarchicalMNS MODULEPATH=$MODULES/Core
    printf '%s\n' '#!/bin/bash' ". $MODULESHOME/init/bash" '%(module_commands)s' 'echo $EBROOTAPP $EBROOTZLIB' >job.sh
    write_gompi_recipes "example_scripts = { 'job.sh' }"
}

list_loaded_modules() { # SHELL
    bash -c "$1 && module -t list" 2>&1 | paste -s -d ' '
}

@test "a hierarchy puts each module below its compiler and MPI" {
    setup_hierarchy
    run -0 eb-lite app-1-gompi-2023b.eb -Dr
    assert_output_contains "(module: Core | GCC/13)" "(module: Compiler/GCCcore/13 | zlib/1)" \
        "(module: MPI/GCC/13/OpenMPI/4 | app/1)"
    run -0 eb-lite app-1-gompi-2023b.eb -r
    assert_output_contains "module use $MODULES/Core" "module load GCC/13 OpenMPI/4 app/1"
    assert_equal "$(ls "$PREFIX/modules")" all
    assert_equal "$(list_loaded_modules 'module load GCC OpenMPI app')" \
        "GCCcore/13 binutils/2 GCC/13 OpenMPI/4 zlib/1 app/1"
    run -1 module load app
    run -0 module spider app/1
    assert_output_contains "GCC/13  OpenMPI/4"
    assert_equal "$(env -i HOME="$HOME" PATH=/usr/bin:/bin "$SOFTWARE/app/1-gompi-2023b/examples/job.sh")" \
        "$SOFTWARE/app/1-gompi-2023b $SOFTWARE/zlib/1-GCCcore-13"
}

@test "modules installed in a hierarchy are found, with or without their recipes" {
    setup_hierarchy
    eb-lite gompi-2023b.eb zlib-1-GCCcore-13.eb -r
    run -0 eb-lite app-1-gompi-2023b.eb -M
    assert_output_contains "1 out of 7"
    rm gompi* GCC* OpenMPI* zlib* binutils*
    module load gompi
    eb-lite app-1-gompi-2023b.eb
    echo "modextravars = { LABEL = 'second' }" \
        "sanity_check_commands = { 'test \$LABEL = second' }" >>app-1-gompi-2023b.eb
    eb-lite app-1-gompi-2023b.eb --rebuild
    eb-lite app-1-gompi-2023b.eb --sanity-check-only
}

@test "a user's hierarchy builds on the site's" {
    setup_hierarchy
    eb-lite gompi-2023b.eb -r --prefix "$TEST_ROOT/central"
    chmod -R a-w "$TEST_ROOT/central"
    MODULEPATH=$TEST_ROOT/central/modules/all/Core
    run -0 eb-lite app-1-gompi-2023b.eb -r
    assert_output_contains "2 out of 2"
    assert_equal "$(env -i HOME="$HOME" PATH=/usr/bin:/bin "$SOFTWARE/app/1-gompi-2023b/examples/job.sh")" \
        "$SOFTWARE/app/1-gompi-2023b $SOFTWARE/zlib/1-GCCcore-13"
}

@test "an MPI option creates a separate hierarchy level" {
    setup_hierarchy
    echo "option('debug', { default = false, help = '' })" >>OpenMPI-4-GCC-13.eb
    eb-lite app-1-gompi-2023b.eb -r --set OpenMPI:debug=true
    [ -f "$MODULES/MPI/GCC/13/OpenMPI/4+debug/app/1+OpenMPI.debug.lua" ]
}

@test "--uninstall and --gc work in a hierarchy" {
    setup_hierarchy
    eb-lite app-1-gompi-2023b.eb -r
    run -31 eb-lite --uninstall zlib --yes
    assert_output_contains "is needed by app/1-gompi-2023b"
    eb-lite --verify
    run -0 eb-lite --gc --yes
    assert_output_contains "nothing to remove"
    eb-lite --uninstall app --yes
    eb-lite --gc --yes
    assert_equal "$(find "$SOFTWARE" "$PREFIX/modules" ! -type d)" ""
}

@test "two builds that would have the same module name are rejected" {
    setup_hierarchy
    write_recipe gfbf 1 "dependencies = { { 'GCC', '13' } }"
    write_named_recipe lib-1-GCC-13.eb lib 1 "toolchain = { name = 'GCC', version = '13' }"
    write_named_recipe lib-1-gfbf-1.eb lib 1 "toolchain = { name = 'gfbf', version = '1' }"
    run -31 eb-lite lib-1-GCC-13.eb lib-1-gfbf-1.eb -r
    assert_output_contains "lib/1-GCC-13 and lib/1-gfbf-1 would both be the module Compiler/GCC/13/lib/1"
    eb-lite lib-1-GCC-13.eb -r
    run -31 eb-lite lib-1-gfbf-1.eb -r --rebuild
    assert_output_contains "would both be"
}

@test "a toolchain whose modules do not extend MODULEPATH is an error" {
    setup_hierarchy
    sed -i /moduleclass/d OpenMPI-4-GCC-13.eb
    run -31 eb-lite app-1-gompi-2023b.eb -r
    assert_output_contains "app/1-gompi-2023b has no level in the module hierarchy" moduleclass
}

@test "LUMI's scheme has no all/ and no class directories, and another scheme rejects its installations" {
    write_recipe a 1
    eb-lite a-1.eb --module-naming-scheme LUMI_FlatMNS
    assert_equal "$(find "$PREFIX/modules" ! -type d ! -name '.eb-lite-spider~')" "$PREFIX/modules/a/1.lua"
    run -46 eb-lite a-1.eb
    assert_output_contains "is installed under another naming scheme"
    eb-lite --verify
    eb-lite --uninstall a --yes
    assert_equal "$(find "$SOFTWARE" "$PREFIX/modules" ! -type d)" ""
}

@test "a killed rebuild in a hierarchy is rolled back by the next run" {
    export EBLITE_MODULE_NAMING_SCHEME=HierarchicalMNS MODULEPATH=$MODULES/Core
    require_backends seccomp
    write_labeled_recipe first
    eb-lite a-1.eb
    write_labeled_recipe second "$(print_hang_snippet)"
    run_in_background "$TEST_ROOT/log" eb-lite a-1.eb --rebuild --sandbox seccomp
    wait_until marker_exists hanging
    kill -KILL "$BACKGROUND_PID" "$(pgrep -P "$BACKGROUND_PID")"
    wait_until locks_are_closed
    write_recipe other 1
    eb-lite other-1.eb
    assert_equal "$(run_with_module a/1 'echo $LABEL $(cat $EBROOTA/label)')" "first first"
}
