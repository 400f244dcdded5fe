#!/usr/bin/env bats
# The planning rules that upstream easyconfigs and EasyBuild's options rely on.
# shellcheck disable=SC2030,SC2031 # each test has an environment of its own
load ../support/helpers
load ../support/upstream

list_dry_run() {
    eb-lite "$@" -Dr | sed -n 's/^ \* \[\(.\)\] .*(module: \([^)]*\)).*/\1\2/p' | sed 's/^ //' | paste -s -d ,
}

# Writes a toolchain family that has no definitions: cc, cc with an MPI, cc with a math library, and cc with both.
write_undefined_toolchains() {
    write_upstream_recipe GCCcore 13 '' "moduleclass = 'compiler'"
    write_upstream_recipe cc 5 '' "dependencies = [('GCCcore', '13')]" "moduleclass = 'compiler'"
    write_upstream_recipe mp 4 cc/5 "moduleclass = 'mpi'"
    write_upstream_recipe math 2 ''
    local mp="('mp', '4', '', ('cc', '5'))" math="('math', '2', '', SYSTEM)" class="moduleclass = 'toolchain'"
    write_upstream_recipe ccmp 2030a '' "dependencies = [('cc', '5'), $mp]" "$class"
    write_upstream_recipe ccmath 2030a '' "dependencies = [('cc', '5'), $math]" "$class"
    write_upstream_recipe ccall 2030a '' "dependencies = [('cc', '5'), $mp, $math]" "$class"
    write_upstream_recipe unrelated 2030a '' "dependencies = [('GCCcore', '13'), ('math', '3')]" "$class"
    write_upstream_recipe a 1 ccmp/2030a
    write_upstream_recipe b 1 ccmath/2030a
    write_upstream_recipe c 1 GCCcore/13
    write_upstream_recipe c 1 unrelated/2030a
    write_upstream_recipe app 1 ccall/2030a "dependencies = [('a', '1'), ('b', '1'), ('c', '1')]"
}

@test "a toolchain without a definition infers its subtoolchains from the recipes" {
    write_undefined_toolchains
    run -0 list_dry_run app-1-ccall-2030a.eb
    assert_output_contains a/1-ccmp-2030a b/1-ccmath-2030a c/1-GCCcore-13
    run -0 list_dry_run app-1-ccall-2030a.eb --module-naming-scheme HierarchicalMNS
    assert_output_contains "Core | ccall/2030a" "MPI/cc/5/mp/4 | a/1" "Compiler/cc/5 | b/1" \
        "Compiler/GCCcore/13 | c/1" "MPI/cc/5/mp/4 | app/1"
}

@test "unbuildable packages are listed before any build starts" {
    write_undefined_toolchains
    write_upstream_recipe math 2 '' "easyblock = 'EB_math'"
    run ! eb-lite b-1-ccmath-2030a.eb -r
    assert_output_contains math/2 EB_math b/1-ccmath-2030a
    assert_path_absent "$SOFTWARE/GCCcore"
    eb-lite b-1-ccmath-2030a.eb -Dr --lock "$TEST_ROOT/lock"
    eb-lite -Dr --lock "$TEST_ROOT/lock"
}

@test "a subtoolchain that is not a component has the version of its parent toolchain" {
    write_gompi_recipes
    write_upstream_recipe gfbf 2023b '' "dependencies = [('GCC', '13')]"
    write_upstream_recipe foss 2023b '' "dependencies = [('GCC', '13'), ('OpenMPI', '4', '', ('GCC', '13'))]"
    write_upstream_recipe blas 1 gfbf/2023b
    write_upstream_recipe top 1 foss/2023b "dependencies = [('blas', '1'), ('app', '1')]"
    run -0 list_dry_run top-1-foss-2023b.eb
    assert_output_contains blas/1-gfbf-2023b app/1-gompi-2023b
}

@test "a toolchain may use a different compiler than its definition specifies" {
    write_undefined_toolchains
    write_upstream_recipe gfbf 1 '' "dependencies = [('cc', '5')]"
    write_upstream_recipe top 1 gfbf/1 "dependencies = [('mp', '4'), ('c', '1')]"
    run -0 list_dry_run top-1-gfbf-1.eb --module-naming-scheme HierarchicalMNS
    assert_output_contains "Compiler/cc/5 | mp/4" "Compiler/GCCcore/13 | c/1" "Compiler/cc/5 | top/1"
}

@test "the levels of a hierarchy have EasyBuild's names" {
    export EBLITE_MODULE_NAMING_SCHEME=HierarchicalMNS
    write_gompi_recipes
    write_upstream_recipe intel-compilers 2030 '' "dependencies = [('GCCcore', '13')]" "moduleclass = 'compiler'"
    write_upstream_recipe impi 9 intel-compilers/2030 "moduleclass = 'mpi'"
    write_upstream_recipe iimpi 2030a '' \
        "dependencies = [('intel-compilers', '2030'), ('impi', '9', '', ('intel-compilers', '2030'))]"
    write_upstream_recipe a 1 iimpi/2030a
    assert_equal "$(list_dry_run a-1-iimpi-2030a.eb)" \
        "Core | GCCcore/13,Core | intel-compilers/2030,Compiler/intel/2030 | impi/9,Core | iimpi/2030a,MPI/intel/2030/impi/9 | a/1"
    write_upstream_recipe CUDA 12 GCC/13
    write_upstream_recipe gcccuda 2030a '' "dependencies = [('GCC', '13'), ('CUDA', '12', '', ('GCC', '13'))]" \
        "moduleclass = 'toolchain'"
    write_upstream_recipe b 1 gcccuda/2030a
    run -0 list_dry_run b-1-gcccuda-2030a.eb
    assert_output_contains "Compiler/GCC/13 | CUDA/12" "Compiler/GCC-CUDA/13-12 | b/1"
    write_upstream_recipe CrayCCE 20 '' "dependencies = [('PrgEnv-cray', EXTERNAL_MODULE)]" "moduleclass = 'toolchain'"
    write_upstream_recipe c 1 CrayCCE/20
    assert_equal "$(list_dry_run c-1-CrayCCE-20.eb)" "Core | CrayCCE/20,Toolchain/CrayCCE/20 | c/1"
    write_upstream_recipe d 1 '' "dependencies = [('zlib', '1-GCCcore-13')]"
    assert_equal "$(list_dry_run d-1.eb)" "Core | GCCcore/13,Compiler/GCCcore/13 | zlib/1,Core | d/1"
}

@test "a dependency may be architecture-specific, disabled, or given as a dict" {
    local name
    for name in a b c d e; do write_upstream_recipe $name 1 ''; done
    write_upstream_recipe top 1 '' \
        "dependencies = [('a', {'arch=$(uname -m)': '1', 'arch=*': '2'}), ('b', {'arch=vax': '2', 'arch=*': '1'})," \
        "('gone', {'arch=*': False}), ('gone', False), ('c', '1', None, None), ('d', '1', '', True), {'name': 'e', 'version': '1', 'hidden': True}]"
    assert_equal "$(list_dry_run top-1.eb)" a/1,b/1,c/1,d/1,e/.1,top/1
    write_upstream_recipe top 1 '' "dependencies = [('a', {'arch=vax': '1'})]"
    run -5 eb-lite top-1.eb -Dr
    assert_output_contains "the version of a has no entry for arch=$(uname -m)"
    write_upstream_recipe top 1 '' "dependencies = [('a', {'os=linux': '1'})]"
    run -5 eb-lite top-1.eb -Dr
    assert_output_contains "'os=linux'"
    write_upstream_recipe top 1 '' "dependencies = [[('a', '1')], [('b', '1')]]"
    run -5 eb-lite top-1.eb -Dr
    assert_output_contains "only builddependencies can have a list for each pass"
}

@test "a filtered dependency is neither planned nor loaded" {
    write_recipe z 1.5
    write_recipe top 1 "dependencies = { { 'z', '1.5' } }" "builddependencies = { { 'absent', '1' } }"
    local filter
    for filter in z z=1.5 z=1.5.0 'z=[1.5:2[' 'z=]1:1.5]' z=:1.10 z=1: z=9,z; do
        assert_equal "$filter $(get_planned_modules top-1.eb --filter-deps "absent,$filter")" "$filter top/1"
    done
    for filter in Z z=1.4 'z=]1.5:2]' 'z=[1:1.5[' z=1.10: z,z=9; do
        assert_equal "$filter $(get_planned_modules top-1.eb --filter-deps "absent,$filter")" "$filter z/1.5 top/1"
    done
    for filter in z= z=1=2 z=1:2:3 z=2:1; do
        run -2 eb-lite top-1.eb -Dr --filter-deps "$filter"
        assert_output_contains "cannot filter '$filter'"
    done
    eb-lite top-1.eb --filter-deps absent,z --lock "$TEST_ROOT/lock"
    assert_equal "$(run_with_module top/1 'printenv LOADEDMODULES')" top/1
    write_recipe ranged 1 "dependencies = { { 'z', '>=1' } }"
    assert_equal "$(get_planned_modules ranged-1.eb --filter-deps z=1.5) $(get_planned_modules ranged-1.eb --filter-deps z=2)" \
        "ranged/1 z/1.5 ranged/1"
}

@test "--minimal-toolchains selects the lowest subtoolchain, and --use-existing-modules the highest installed one" {
    write_gompi_recipes
    write_upstream_recipe zlib 1 GCC/13
    write_upstream_recipe zlib 1 gompi/2023b
    write_upstream_recipe zlib 1 ''
    get_selected_zlib() { get_planned_modules app-1-gompi-2023b.eb "$@" | grep -o 'zlib/[^ ]*'; }
    assert_equal "$(get_selected_zlib) $(get_selected_zlib --minimal-toolchains)" "zlib/1-gompi-2023b zlib/1-GCCcore-13"
    assert_equal "$(get_selected_zlib --minimal-toolchains --add-system-to-minimal-toolchains)" zlib/1
    write_site_module zlib/1-GCC-13.lua ''
    assert_equal "$(get_selected_zlib) $(get_selected_zlib --minimal-toolchains)" "zlib/1-gompi-2023b zlib/1-GCCcore-13"
    assert_equal "$(get_selected_zlib --use-existing-modules) $(get_selected_zlib --minimal-toolchains --use-existing-modules)" \
        "zlib/1-GCC-13 zlib/1-GCC-13"
}

@test "a hidden toolchain is loaded by its hidden name, in a hierarchy too" {
    write_gompi_recipes
    eb-lite app-1-gompi-2023b.eb -r --hide-toolchains GCCcore,gompi --hide-deps GCCcore
    run -0 run_with_module app/1-gompi-2023b 'printenv LOADEDMODULES'
    assert_output_contains GCCcore/.13 gompi/.2023b
    assert_path_absent "$MODULES/GCCcore/13.lua"
    MODULEPATH='' eb-lite app-1-gompi-2023b.eb -r --hide-toolchains GCCcore,gompi --hide-deps GCCcore --prefix \
        "$TEST_ROOT/levels" --module-naming-scheme HierarchicalMNS
    [ -f "$TEST_ROOT/levels/modules/all/Compiler/GCCcore/13/zlib/1.lua" ]
}

@test "a dry run lists the build dependencies of an installed upstream easyconfig, but a build does not need them" {
    write_upstream_recipe low 1 ''
    write_upstream_recipe tool 1 '' "builddependencies = [('low', '1')]"
    write_upstream_recipe lib 1 '' "builddependencies = [('tool', '1')]"
    write_upstream_recipe top 1 '' "dependencies = [('lib', '1')]"
    eb-lite lib-1.eb -r
    assert_equal "$(list_dry_run top-1.eb)" xlow/1,xtool/1,xlib/1,top/1
    eb-lite --uninstall tool --yes
    assert_equal "$(list_dry_run top-1.eb)" xlow/1,tool/1,xlib/1,top/1
    run -0 eb-lite top-1.eb -M
    assert_output_contains "2 out of 4"
    echo "this is no recipe" >tool-1.eb
    assert_equal "$(list_dry_run top-1.eb)" xlib/1,top/1
    run -0 eb-lite top-1.eb -r
    assert_output_contains "1 out of 1"
}

# z is built twice: with the host's compiler for the bootstrap, and then with GCCcore.
write_bootstrap_chain() {
    write_upstream_recipe z 1 ''
    write_upstream_recipe ld 1 '' "dependencies = [('z', '1')]"
    write_upstream_recipe GCCcore 13 '' "builddependencies = [('ld', '1')]" "moduleclass = 'compiler'"
    write_upstream_recipe z 1 GCCcore/13 "builddependencies = [('ld', '1', '', SYSTEM)]"
    write_upstream_recipe ld 1 GCCcore/13 "builddependencies = [('ld', '1', '', SYSTEM)]" \
        "dependencies = [('z', '1')]" "postinstallcmds = ['echo \$EBROOTLD \$EBROOTZ >%(installdir)s/seen']"
}

@test "an upstream easyconfig's build may load two versions, and its direct dependency takes precedence" {
    local scheme
    write_bootstrap_chain
    for scheme in EasyBuildMNS HierarchicalMNS; do
        eb-lite ld-1-GCCcore-13.eb -r --module-naming-scheme $scheme --prefix "$TEST_ROOT/$scheme"
        assert_equal "$(cat "$TEST_ROOT/$scheme/software/ld/1-GCCcore-13/seen")" \
            "$TEST_ROOT/$scheme/software/ld/1 $TEST_ROOT/$scheme/software/z/1-GCCcore-13"
    done
    write_upstream_recipe top 1 GCCcore/13 "dependencies = [('ld', '1', '', SYSTEM), ('z', '1')]"
    run -31 eb-lite top-1-GCCcore-13.eb -r
    assert_output_contains "two versions of z would be loaded with top/1-GCCcore-13"
}

@test "the direct dependency also takes precedence over a version that a third-party module loads" {
    write_bootstrap_chain
    write_site_module z/1.lua 'conflict("z")' 'setenv("EBROOTZ", "/z")'
    write_site_module ld/1.lua 'conflict("ld")' 'depends_on("z/1")' 'setenv("EBROOTLD", "/ld")'
    eb-lite ld-1-GCCcore-13.eb -r
    assert_equal "$(cat "$SOFTWARE/ld/1-GCCcore-13/seen")" "/ld $SOFTWARE/z/1-GCCcore-13"
}
