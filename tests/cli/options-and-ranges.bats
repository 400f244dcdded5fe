#!/usr/bin/env bats
# Recipe options, and version ranges.
# shellcheck disable=SC2016 # the quoted text is for Lua, or for the shell that has the module loaded
load ../support/helpers

write_options_recipe() {
    write_recipe mpi 1 "local debug = option('debug', { default = false, help = 'Check more.' })" \
        "local fast = option('fast', { default = true, help = 'Optimise.' })" \
        "local device = option('device', { default = 'ucx', values = { 'ucx', 'ofi' }, help = 'The network.' })" \
        "local root = option('root', { default = '/opt', help = 'Where it is.' })" \
        "modextravars = { OPTION_VALUES = table.concat({ tostring(debug), tostring(fast), device }, ' ') }" \
        "steps = { install = function(b) b:write(b.installdir .. '/root', root) end }"
}

@test "--check and module help show the options" {
    write_options_recipe
    run -0 eb-lite --check mpi-1.eb --set device=ofi
    assert_output_contains "option debug = false (true or false): Check more." \
        "option device = ofi (one of ucx, ofi; the default is ucx): The network."
    assert_equal "$(eb-lite --check mpi-1.eb --json | jq -c .options.device.values)" '["ucx","ofi"]'
    eb-lite mpi-1.eb --set debug=yes
    run -0 module help mpi/1+debug
    assert_output_contains "Build options" "debug = true (true or false; the default is false): Check more."
}

@test "each combination of option values is a separate module, and the default one stays Lmod's default" {
    write_options_recipe
    eb-lite mpi-1.eb --set debug=false --set device=ucx
    eb-lite mpi-1.eb --set fast=off --set device=ofi --set debug=1
    assert_equal "$(run_with_module mpi 'echo $OPTION_VALUES')" "false true ucx"
    assert_equal "$(run_with_module mpi/1+debug+device-ofi+fast-off 'echo $OPTION_VALUES')" "true false ofi"
    run -0 eb-lite --outdated
    assert_output_contains "Every installation matches"
    assert_equal "$(jq -c .options "$SOFTWARE/mpi/1+debug+device-ofi+fast-off/easybuild/record.json")" \
        '["debug=true","device=ofi","fast=false"]'
    eb-lite --uninstall mpi/1+debug+device-ofi+fast-off --yes
    assert_equal "$(ls "$SOFTWARE/mpi")" 1
}

@test "an option value may be any string, and is not interpreted" {
    write_options_recipe
    local text=$'/a b/$(touch pwned)"]]=:%(name)s'
    eb-lite mpi-1.eb --set "root=$text"
    eb-lite mpi-1.eb --set root=/a
    assert_equal "$(cat "$SOFTWARE"/mpi/1+root-*/root | wc -c)" $((${#text} + 2))
    grep -qxF "$text" "$SOFTWARE"/mpi/1+root-*/root
    # The hash is part of the installation's name, so it must never change.
    assert_equal "$(eb-lite --evaluate mpi-1.eb --set root=/a | jq -r .module)" mpi/1+root-07b49b0f4a
    assert_path_absent pwned
}

@test "a dependency's option is part of the dependent's module name" {
    write_options_recipe
    write_recipe lib 1 "dependencies = { { 'mpi', '1' } }"
    write_recipe other 1
    write_recipe app 1 "dependencies = { { 'lib', '1' }, { 'other', '1' } }"
    eb-lite app-1.eb -r
    assert_equal "$(get_planned_modules app-1.eb --set mpi:debug=true)" \
        "mpi/1+debug lib/1+mpi.debug other/1 app/1+mpi.debug"
    eb-lite app-1.eb -r --set mpi:debug=true
    assert_equal "$(run_with_module app/1+mpi.debug 'echo $OPTION_VALUES')" "true true ucx"
    assert_equal "$(run_with_module app/1 'echo $OPTION_VALUES')" "false true ucx"
    run -0 eb-lite app-1.eb mpi-1.eb --set mpi:debug=true --rebuild
    assert_output_contains "Build succeeded for 2 out of 2"
}

@test "a recipe that extends another may change an option's default" {
    write_options_recipe
    printf '%s\n' "option('device', { default = 'ofi', help = 'Ours.' })" "extends 'mpi-1.eb'" "version = '2'" >mpi-2.eb
    assert_equal "$(eb-lite --evaluate mpi-2.eb | jq -r '.module + " " + .modextravars.OPTION_VALUES')" \
        "mpi/2 false true ofi"
}

@test "a --set that matches no option or has an invalid value is an error" {
    write_options_recipe
    write_recipe app 1 "dependencies = { { 'mpi', '1' } }"
    run -2 eb-lite mpi-1.eb --set debgu=true
    assert_output_contains "no requested recipe has the option 'debgu'" "did you mean 'debug'?"
    run -2 eb-lite app-1.eb -r --set debug=true
    assert_output_contains "--set PACKAGE:debug="
    run -2 eb-lite app-1.eb -r --set MPI:debug=true
    assert_output_contains "no recipe of MPI in the plan"
    run -2 eb-lite app-1.eb -r --set mpi:device=verbs
    assert_output_contains "the option device must be one of ucx, ofi, not 'verbs'"
    run -2 eb-lite mpi-1.eb --set debug=maybe
    assert_output_contains "true or false"
    run -2 eb-lite mpi-1.eb --set debug
    assert_output_contains "NAME=VALUE"
    assert_path_absent "$SOFTWARE/mpi"
}

@test "options set in a config file apply only if their package is in the plan" {
    write_options_recipe
    write_recipe other 1
    printf '%s\n' 'set = mpi:debug=true' 'set = mpi:device=ofi' >my.cfg
    assert_equal "$(get_planned_modules mpi-1.eb --configfiles my.cfg)" mpi/1+debug+device-ofi
    assert_equal "$(get_planned_modules other-1.eb --configfiles my.cfg)" other/1
    EBLITE_SET=mpi:debgu=true run -2 eb-lite mpi-1.eb
    eb-lite mpi-1.eb
    run -2 eb-lite --uninstall mpi-1.eb --set debug=true --yes
    eb-lite mpi-1.eb --set debug=true
    run -0 module spider mpi/1+debug
    assert_output_contains "debug = true"
}

@test "an invalid option declaration is an error with its line number" {
    write_recipe a 1 "option('x', { default = 'c', values = { 'a' }, help = '' })"
    run -5 eb-lite --check a-1.eb
    assert_output_contains "a-1.eb:4: the default of the option x is not among its values"
    write_recipe a 1 "option('x', { default = true })"
    run -5 eb-lite --check a-1.eb
    assert_output_contains "the help of the option x"
    write_recipe a 1 "versionsuffix = option('x', { default = '', help = '' })"
    run -5 eb-lite a-1.eb --set x=-y
    assert_output_contains "an option cannot change the module's name"
}

write_ucx_recipes() {
    local version
    for version in 1.9 1.15.0 1.18.1 2.0rc1 2.0; do write_recipe UCX $version; done
    write_named_recipe UCX-1.19-CUDA.eb UCX 1.19 "versionsuffix = '-CUDA'"
}

write_dependent_recipe() { # NAME VERSION DEPENDENCY...
    local list=""
    for dependency in "${@:3}"; do list+="{ '${dependency%% *}', '${dependency#* }' }, "; done
    write_recipe "$1" "$2" "dependencies = { $list }"
}

@test "a range selects an installed version, or else the newest" {
    write_ucx_recipes
    write_dependent_recipe a 1 "UCX >=1.15, <2"
    assert_equal "$(get_planned_modules a-1.eb)" "UCX/1.18.1 a/1"
    eb-lite UCX-1.9.eb UCX-1.15.0.eb
    assert_equal "$(get_planned_modules a-1.eb)" "UCX/1.15.0 a/1"
    write_site_module UCX/1.16 '#%Module'
    eb-lite a-1.eb
    run -0 run_with_module a/1 'module -t list'
    assert_output_contains UCX/1.16
}

@test "a range selects a version that satisfies every dependent" {
    write_ucx_recipes
    write_dependent_recipe a 1 "UCX >=1.9"
    write_dependent_recipe b 1 "UCX <1.18"
    write_dependent_recipe c 1 "UCX 1.9"
    write_dependent_recipe top 1 "a 1" "b 1"
    assert_equal "$(get_planned_modules top-1.eb)" "UCX/1.15.0 a/1 b/1 top/1"
    assert_equal "$(get_planned_modules a-1.eb c-1.eb)" "UCX/1.9 a/1 c/1"
}

@test "an older version is selected when the newest causes a conflict" {
    write_ucx_recipes
    write_dependent_recipe mpi 4 "UCX 1.*"
    write_dependent_recipe mpi 5 "UCX >=2"
    write_dependent_recipe top 1 "mpi >=4" "UCX <2"
    assert_equal "$(get_planned_modules top-1.eb)" "UCX/1.18.1 mpi/4 top/1"
}

@test "the solver learns each unusable version once, however many paths lead to it" {
    local i
    write_recipe p0 1
    for ((i = 1; i <= 150; i++)); do
        write_dependent_recipe "p$i" 1 "p$((i - 1)) >=1" "p$((i / 2)) >=1"
        write_dependent_recipe "p$i" 2 "p$((i - 1)) >=1" "p0 >=$((i % 3 ? 1 : 2))"
    done
    write_dependent_recipe top 1 "p150 >=1"
    run -0 get_planned_modules top-1.eb
    assert_output_contains "p148/2 p149/2" "p150/1 top/1"
}

@test "ranges that are never loaded together may select different versions" {
    write_ucx_recipes
    write_recipe tool 1 "builddependencies = { { 'UCX', '<1.10' } }"
    write_dependent_recipe top 1 "tool 1" "UCX >=2"
    assert_equal "$(get_planned_modules top-1.eb)" "UCX/1.9 tool/1 UCX/2.0 top/1"
}

@test "a range also searches the subtoolchains" {
    write_gompi_recipes "dependencies = { { 'zlib', '>=1' } }"
    write_named_recipe zlib-2-GCC-13.eb zlib 2 "toolchain = { name = 'GCC', version = '13' }"
    write_named_recipe zlib-3-GCC-14.eb zlib 3 "toolchain = { name = 'GCC', version = '14' }"
    write_recipe zlib 4
    run -0 get_planned_modules app-1-gompi-2023b.eb
    assert_output_contains "zlib/2-GCC-13 app"
}

@test "when no version fits, the error lists each dependent and its range" {
    write_ucx_recipes
    write_dependent_recipe a 1 "UCX >=1.18"
    write_dependent_recipe b 1 "UCX <1.16"
    write_dependent_recipe top 1 "a 1" "b 1"
    run -31 eb-lite top-1.eb -r
    assert_output_contains "two versions of UCX would be loaded with top/1" "top/1 -> a/1 -> UCX/2.0 (for >=1.18)" \
        "top/1 -> b/1 -> UCX/1.15.0 (for <1.16)" "the versions of UCX are: 2.0, 2.0rc1, 1.18.1, 1.15.0, 1.9"
    write_dependent_recipe b 1 "UCX >3"
    run -31 eb-lite top-1.eb -r
    assert_output_contains "no version of UCX is in the range >3" "top/1 -> b/1 -> UCX" "1.15.0"
    write_dependent_recipe b 1 "UCX =>1"
    run -5 eb-lite b-1.eb
    assert_output_contains "b-1.eb:4: '=>1' is not a version range"
}

@test "two modules of one family are never planned into one environment" {
    write_recipe OpenMPI 1 "module_family = 'mpi'"
    write_recipe MPICH 1 "module_family = 'mpi'"
    write_dependent_recipe a 1 "OpenMPI 1"
    write_dependent_recipe top 1 "a 1" "MPICH 1"
    run -31 eb-lite top-1.eb -r
    assert_output_contains "two modules of the family mpi" "top/1 -> a/1 -> OpenMPI/1" "top/1 -> MPICH/1"
    eb-lite OpenMPI-1.eb MPICH-1.eb
    run -31 eb-lite top-1.eb -r
    assert_output_contains "two modules of the family mpi"
}

@test "a site module may load one of two MPI modules conditionally" {
    write_site_module OpenMPI/1.lua 'family("mpi")'
    write_site_module MPICH/1.lua 'family("mpi")'
    write_site_module either/1.lua 'if os.getenv("X") then' 'load("MPICH/1")' else 'load("OpenMPI/1")' end
    write_dependent_recipe top 1 "either 1"
    eb-lite top-1.eb
}
