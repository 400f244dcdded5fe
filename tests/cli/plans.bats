#!/usr/bin/env bats
# Planning, and the queries that show a plan.
load ../support/helpers

@test "the README's OSU command plans exactly UCX, OpenMPI and OSU, from any directory" {
    unset EBLITE_ROBOT_PATHS
    run -0 eb-lite OSU-Micro-Benchmarks-7.3-OpenMPI-5.0.0.eb -Dr
    assert_equal "$output" "Dry run: printing build status of easyconfigs and dependencies
CFGS=$PROJECT/easyconfigs
 * [ ] \$CFGS/u/UCX/UCX-1.15.0.eb (module: UCX/1.15.0)
 * [ ] \$CFGS/o/OpenMPI/OpenMPI-5.0.0.eb (module: OpenMPI/5.0.0)
 * [ ] \$CFGS/o/OSU-Micro-Benchmarks/OSU-Micro-Benchmarks-7.3-OpenMPI-5.0.0.eb (module: OSU-Micro-Benchmarks/7.3-OpenMPI-5.0.0)"
    run -0 eb-lite OSU-Micro-Benchmarks-7.3-OpenMPI-5.0.0.eb -x -r
    assert_output_contains https://github.com/openucx/ucx/releases/download/v1.15.0/ucx-1.15.0.tar.gz \
        https://download.open-mpi.org/release/open-mpi/v5.0/openmpi-5.0.0.tar.bz2 \
        https://mvapich.cse.ohio-state.edu/download/mvapich/osu-micro-benchmarks-7.3.tar.gz
    assert_path_absent "$PREFIX"
}

@test "-D and -M mark what is installed, and planning never starts Lmod" {
    write_recipe a 1
    write_recipe b 1 "dependencies = { { 'a', '1' } }"
    eb-lite a-1.eb
    printf '#!/bin/sh\ntouch %s/started\n' "$TEST_ROOT" >"$TEST_ROOT/lmod"
    chmod +x "$TEST_ROOT/lmod"
    export LMOD_CMD=$TEST_ROOT/lmod
    run -0 eb-lite b-1.eb -rD
    assert_output_contains " * [x] \$CFGS/a-1.eb (module: a/1)" " * [ ] \$CFGS/b-1.eb (module: b/1)"
    run -0 eb-lite b-1.eb --dry-run
    assert_equal "$output" $'Dry run: printing build status of easyconfigs\n'" * [ ] $RECIPES/b-1.eb (module: b/1)"
    run -0 eb-lite a-1.eb -D --rebuild
    assert_output_contains "[R]"
    run -0 eb-lite a-1.eb -D --force
    assert_output_contains "[F]"
    run -0 eb-lite b-1.eb -M
    assert_output_contains "1 out of 2 required modules missing:" "* b/1 (b-1.eb)"
    run -0 eb-lite a-1.eb -M
    assert_output_contains "No missing modules!"
    assert_path_absent "$TEST_ROOT/started"
}

@test "a dependency uses the nearest subtoolchain that has a recipe for it" {
    write_gompi_recipes
    assert_equal "$(get_planned_modules app-1-gompi-2023b.eb)" \
        "GCCcore/13 binutils/2-GCCcore-13 GCC/13 OpenMPI/4-GCC-13 gompi/2023b zlib/1-GCCcore-13 app/1-gompi-2023b"
    write_named_recipe zlib-1-GCC-13.eb zlib 1 "toolchain = { name = 'GCC', version = '13' }"
    run -0 get_planned_modules app-1-gompi-2023b.eb
    assert_output_contains "zlib/1-GCC-13 app"
    rm zlib-*
    write_recipe zlib 1
    run -31 eb-lite app-1-gompi-2023b.eb -Dr
    assert_output_contains "zlib-1-gompi-2023b.eb" "these recipes exist: zlib-1.eb"
    run -0 get_planned_modules app-1-gompi-2023b.eb --add-system-to-minimal-toolchains
    assert_output_contains "zlib/1 app"
}

@test "a toolchain sets its compilers and flags, and needs no recipes once it is installed" {
    write_gompi_recipes "toolchainopts = { opt = true, pic = true, optarch = false, usempi = true, cstd = 'c99' }" \
        "postinstallcmds = { 'env >%(installdir)s/env' }"
    write_named_recipe zlib-1-GCCcore-13.eb zlib 1 "toolchain = { name = 'GCCcore', version = '13' }" \
        "postinstallcmds = { 'mkdir %(installdir)s/{include,lib}' }"
    eb-lite gompi-2023b.eb zlib-1-GCCcore-13.eb -r
    rm gompi* GCC* OpenMPI* zlib* binutils*
    eb-lite app-1-gompi-2023b.eb
    run -0 cat "$SOFTWARE/app/1-gompi-2023b/env"
    assert_output_contains $'\nCC=mpicc' "CC_SEQ=gcc" "MPICC=mpicc" "EBVARCFLAGS=-O3 -fno-math-errno -fPIC -std=c99" \
        "CPPFLAGS=-I$SOFTWARE/zlib/1-GCCcore-13/include" "LDFLAGS=-L$SOFTWARE/zlib/1-GCCcore-13/lib"
    run -0 run_with_module app/1-gompi-2023b 'module list'
    assert_output_contains gompi/2023b OpenMPI/4-GCC-13 zlib/1-GCCcore-13
}

@test "a dependency cycle is printed, including one through a toolchain" {
    write_recipe a 1 "dependencies = { { 'b', '1' } }"
    write_recipe b 1 "builddependencies = { { 'a', '1' } }"
    write_recipe top 1 "dependencies = { { 'a', '1' } }"
    run -31 eb-lite top-1.eb -r
    assert_output_contains "dependency cycle: a/1 -> b/1 -> a/1"
    write_recipe GCCcore 13 "builddependencies = { { 'm4', '1', '', { 'GCCcore', '13' } } }"
    write_named_recipe m4-1-GCCcore-13.eb m4 1 "toolchain = { name = 'GCCcore', version = '13' }"
    run -31 eb-lite GCCcore-13.eb -Dr
    assert_output_contains "GCCcore/13 -> m4/1-GCCcore-13 -> GCCcore/13"
}

@test "two versions in one environment are a conflict, reported with both dependency paths" {
    write_recipe z 1
    write_recipe z 2
    write_recipe left 1 "dependencies = { { 'z', '1' } }"
    write_recipe right 1 "dependencies = { { 'z', '2' } }"
    write_recipe top 1 "dependencies = { { 'left', '1' }, { 'right', '1' } }"
    run -31 eb-lite top-1.eb -r
    assert_output_contains "top/1 -> left/1 -> z/1" "top/1 -> right/1 -> z/2"
    eb-lite left-1.eb -r
    rm left-1.eb z-1.eb
    write_recipe top 1 "dependencies = { { 'left', '1' } }" "builddependencies = { { 'right', '1' } }"
    run -31 eb-lite top-1.eb -Dr
    assert_output_contains "to build top/1" "top/1 -> left/1 -> z/1" "top/1 -> right/1 -> z/2"
}

@test "build dependencies are not transitive, so a plan may contain two versions" {
    write_recipe z 1
    write_recipe z 2
    write_recipe left 1 "builddependencies = { { 'z', '1' } }" "postinstallcmds = { 'test \$EBVERSIONZ = 1' }"
    write_recipe top 1 "dependencies = { { 'left', '1' }, { 'z', '2' } }"
    run -0 eb-lite top-1.eb -r
    assert_output_contains "4 out of 4"
    run -1 run_with_module left/1 'printenv EBROOTZ'
}

@test "without -r a missing dependency is an error, unless it is also requested" {
    write_recipe a 1
    write_recipe b 1 "dependencies = { { 'a', '1' } }"
    run -31 eb-lite b-1.eb
    assert_output_contains "Missing modules for dependencies (use --robot?): a/1"
    run -0 eb-lite b-1.eb a-1.eb
    run -0 eb-lite b-1.eb
    assert_output_contains "b/1 is already installed (module found), skipping" "module load b/1"
}

@test "the error for a missing recipe contains its dependency path and the existing versions" {
    write_recipe a 1.9
    write_recipe b 1 "dependencies = { { 'a', '2' } }"
    run -31 eb-lite b-1.eb -r
    assert_output_contains "b/1 -> a/2" "a-1.9.eb"
    run -4 eb-lite A-1.8.eb
    assert_output_contains "One or more files not found: A-1.8.eb" "did you mean a-1.9.eb"
    write_named_recipe a-2.eb a 3
    run -5 eb-lite b-1.eb -r
    assert_output_contains "defines a/3, but its file name implies a/2"
}

@test "the dry run and the real run agree on an installed dependency whose recipe was deleted" {
    write_recipe low 1
    write_recipe a 1 "dependencies = { { 'low', '1' } }"
    write_recipe b 1 "dependencies = { { 'a', '1' } }"
    eb-lite a-1.eb -r
    rm a-1.eb
    echo "this is no longer a recipe" >low-1.eb
    run -0 eb-lite b-1.eb -Dr
    assert_output_contains "[x] $MODULES/a/1.lua (module: a/1)" "(module: low/1)"
    run -0 eb-lite b-1.eb -r
    assert_output_contains "1 out of 1"
    run_with_module b/1 'printenv EBROOTLOW'
}

@test "a deleted dependency of an installed module is rebuilt" {
    write_recipe low 1
    write_recipe a 1 "dependencies = { { 'low', '1' } }"
    write_recipe b 1 "dependencies = { { 'a', '1' } }"
    eb-lite a-1.eb -r
    rm -r "$MODULES/low" "$SOFTWARE/low"
    run -0 eb-lite b-1.eb -r
    assert_output_contains "[SUCCESS] low/1" "2 out of 2"
}

@test "Lua and Tcl modules on MODULEPATH satisfy dependencies, and external ones are only loaded" {
    mkdir -p "$TEST_ROOT"/site/{old,new,vendor}
    printf '%s\n' '#%Module' 'proc ModulesHelp { } {' 'puts stderr {' 'module load old/0' '}' '}' \
        'setenv OLD yes' >"$TEST_ROOT/site/old/1"
    echo 'setenv("NEW", "yes")' >"$TEST_ROOT/site/new/1.lua"
    echo 'setenv("VENDOR", "yes")' >"$TEST_ROOT/site/vendor/9.lua"
    module use "$TEST_ROOT/site"
    write_recipe a 1 "dependencies = { { 'old', '1' }, { 'new', '1' }, { 'vendor', EXTERNAL_MODULE } }" \
        "postinstallcmds = { 'test \$OLD\$NEW\$VENDOR = yesyesyes' }"
    run -0 eb-lite a-1.eb
    assert_equal "$(run_with_module a/1 'printenv OLD NEW VENDOR')" $'yes\nyes\nyes'
    write_recipe b 1 "dependencies = { { 'absent/1', EXTERNAL_MODULE } }"
    run -8 eb-lite b-1.eb -r
    assert_output_contains "cannot load absent/1"
}

@test "hidden modules load but are not listed, and share their files with the visible module" {
    write_script_recipe z 1 'date +%N >%(installdir)s/stamp'
    write_recipe a 1 "dependencies = { { 'z', '1' } }" "hiddendependencies = { { 'z', '1' } }"
    eb-lite a-1.eb -r
    run -0 module -t avail
    refute_output_contains $'\nz/'
    assert_equal "$(run_with_module a/1 'printenv EBROOTZ')" "$SOFTWARE/z/1"
    local stamp
    stamp=$(cat "$SOFTWARE/z/1/stamp")
    eb-lite z-1.eb
    assert_equal "$(cat "$SOFTWARE/z/1/stamp")" "$stamp"
    eb-lite z-1.eb --rebuild
    assert_equal "$(ls -A "$MODULES/z")" $'.1.lua\n1.lua'
}

@test "the robot searches EasyBuild's four locations, and -r DIR takes precedence" {
    mkdir -p a B c/C first
    write_named_recipe a/1.eb a 1
    write_named_recipe B/B-1.eb B 1
    write_named_recipe c/C/C-1.eb C 1
    write_named_recipe first/C-1.eb C 1
    write_recipe top 1 "dependencies = { { 'a', '1' }, { 'B', '1' }, { 'C', '1' } }"
    cd "$TEST_ROOT"
    run -0 eb-lite top-1.eb --dry-run -r
    assert_output_contains /a/1.eb /B/B-1.eb /c/C/C-1.eb
    run -0 eb-lite -r "$RECIPES/first" top-1.eb --dry-run
    assert_output_contains /first/C-1.eb
    run -0 eb-lite --robot="$RECIPES/first" top-1.eb --dry-run
    assert_output_contains /first/C-1.eb
}

@test "-S is case-insensitive, and lists versions in natural order" {
    local version
    for version in 1.10 1.9 2.0b1 2.0 v3 2023b 2023a 1.0+ 1.0; do
        write_recipe GTK+ "$version"
    done
    run -0 eb-lite -S '^gtk+-'
    assert_equal "${lines[0]}" "CFGS1=$RECIPES"
    assert_equal "$(sed -n 's/.*GTK+-\(.*\).eb/\1/p' <<<"$output" | xargs)" "1.0 1.0+ 1.9 1.10 2.0b1 2.0 v3 2023a 2023b"
    assert_equal "$(eb-lite --search '\d+b\.eb' --json | jq -r '.[]')" "$RECIPES/GTK+-2023b.eb"
    run -4 eb-lite -S nothing
    run -2 eb-lite -S '('
}

@test "-x shows the commands and the module, and changes nothing" {
    write_recipe a 1 "easyblock = 'ConfigureMake'" "sources = { SOURCE_TAR_GZ }" "configopts = '--with-x'" \
        "modextravars = { A = 'b' }" \
        "steps = { after_install = function(b) b:write('$TEST_ROOT/x', 'x'); b:run('touch $TEST_ROOT/x'); b:remove('$RECIPES/a-1.eb') end }"
    run -0 eb-lite a-1.eb -x
    assert_output_contains "*** DRY RUN using 'ConfigureMake' easyblock ***" \
        "./configure --prefix=$SOFTWARE/a/1 --with-x" '"make install"' "touch $TEST_ROOT/x" 'setenv("A", "b")'
    assert_path_absent "$TEST_ROOT/x"
    assert_path_absent "$PREFIX"
    [ -f a-1.eb ]
}

@test "a graph of 1,500 packages that each depend on the previous two is planned" {
    local i
    write_recipe p0 1
    write_recipe p1 1
    for ((i = 2; i < 1500; i++)); do
        echo "name='p$i' version='1' toolchain=SYSTEM dependencies={{'p$((i - 1))','1'},{'p$((i - 2))','1'}}" >"p$i-1.eb"
    done
    assert_equal "$(eb-lite p1499-1.eb -M --json | jq length)" 1500
}

@test "an unknown recipe name gets suggestions by module name, spelling, substring or version" {
    local argument suggestion version
    for version in {1..3}.{1..5}; do
        write_recipe many "$version"
    done
    while read -r argument suggestion; do
        run -4 eb-lite "$argument" --robot-paths "$RECIPES:"
        assert_output_contains "did you mean $suggestion"
    done <<'END'
OpenMPI/5.0.7 OpenMPI-5.0.7.eb?
OpenMPI-5.0.7 OpenMPI-5.0.7.eb?
zlbi zlib-1.3.1.eb?
osu OSU-Micro-Benchmarks-7.3-
OSU-Micro-Benchmark-7.3.eb OSU-Micro-Benchmarks-7.3-
pingpong demo-pingpong-1.0.eb?
Many-1.9.eb many-1.1.eb or
many many-2.5.eb or many-3.1.eb
END
}
