#!/usr/bin/env bats
# A site's modules and hooks.
# shellcheck disable=SC2016 # the quoted text is for the build's shell
load ../support/helpers

@test "metadata and probing determine the name, prefix and version of an external module" {
    mkdir -p "$TEST_ROOT"/opt/{fftw/x86/include,hdf5,blas}
    write_site_module cray-fftw/3.3 '#%Module' "setenv FFTW_HOME $TEST_ROOT/opt/fftw"
    write_site_module cray-hdf5/1.12.lua "setenv('CRAY_HDF5_PREFIX', '$TEST_ROOT/opt/hdf5')" \
        "setenv('CRAY_HDF5_VERSION', '1.12.2')"
    write_site_module libsci/1.lua
    write_site_module GCC/1.lua
    printf '%s\n' '[cray-fftw]' 'name = FFTW' 'prefix = FFTW_HOME/x86' 'version = 0' '[cray-fftw/3.3]' \
        'version = 3.3.10' '[libsci/1]' 'name = BLAS,LAPACK' 'version = 3, 4' \
        "prefix = $TEST_ROOT/opt/blas" >metadata.cfg
    write_named_recipe a-1-GCC-1.eb a 1 "toolchain = { name = 'GCC', version = '1' }" \
        "postinstallcmds = { 'env >%(installdir)s/env' }" \
        "dependencies = { { 'cray-fftw', EXTERNAL_MODULE }, { 'cray-hdf5/1.12', EXTERNAL_MODULE }, { 'libsci/1', EXTERNAL_MODULE } }"
    chmod -R a-w "$TEST_ROOT/site"
    eb-lite a-1-GCC-1.eb --external-modules-metadata metadata.cfg
    run -0 cat "$SOFTWARE/a/1-GCC-1/env"
    assert_output_contains "EBROOTFFTW=$TEST_ROOT/opt/fftw/x86" EBVERSIONFFTW=3.3.10 \
        "EBROOTHDF5=$TEST_ROOT/opt/hdf5" EBVERSIONHDF5=1.12.2 "EBROOTLAPACK=$TEST_ROOT/opt/blas" EBVERSIONLAPACK=4 \
        "CPPFLAGS=-I$TEST_ROOT/opt/fftw/x86/include"
    printf '[a]\nprefx = /x\n' >metadata.cfg
    run -2 eb-lite a-1-GCC-1.eb -D --external-modules-metadata metadata.cfg
    assert_output_contains "metadata.cfg:2: unknown key 'prefx'" "did you mean 'prefix'?"
}

@test "Lmod loads each distinct set of modules only once" {
    write_site_module base/1.lua "setenv('SCRATCH', os.getenv('TMPDIR') .. '/x')"
    local name
    for name in a b c d; do
        write_script_recipe $name 1 'test $SCRATCH = $TMPDIR/x && test -d $HOME' \
            "dependencies = { { 'base/1', EXTERNAL_MODULE } }"
    done
    mkdir -p "$TEST_ROOT/lmod/libexec"
    printf '#!/bin/sh\n{ echo "$*" >>%s/calls; } 2>/dev/null\nexec %s "$@"\n' "$TEST_ROOT" \
        "$LMOD_CMD" >"$TEST_ROOT/lmod/libexec/lmod"
    chmod +x "$TEST_ROOT/lmod/libexec/lmod"
    LMOD_CMD=$TEST_ROOT/lmod/libexec/lmod eb-lite {a,b,c,d}-1.eb
    assert_equal "$(grep -c 'load base/1' "$TEST_ROOT/calls")" 1
}

write_mock_cray_modules() {
    write_site_module cray-mpich/8.lua "family('mpi')" "setenv('MPI', 'cray')"
    write_site_module cray-libsci/1 '#%Module' "setenv LIBSCI yes"
    write_recipe cpeGNU 1 "moduleclass = 'toolchain'" \
        "dependencies = { { 'cray-mpich/8', EXTERNAL_MODULE }, { 'cray-libsci', EXTERNAL_MODULE } }"
}

@test "unload_modules keeps a module out of the build and of the module's environment" {
    write_mock_cray_modules
    write_named_recipe ompi-1-cpeGNU-1.eb ompi 1 "toolchain = { name = 'cpeGNU', version = '1' }" \
        "unload_modules = { 'cray-mpich' }" "module_family = 'mpi'" \
        "postinstallcmds = { 'test -z \"\$MPI\" && test \$LIBSCI = yes' }"
    eb-lite ompi-1-cpeGNU-1.eb -r
    run -0 run_with_module cpeGNU/1 'module load ompi; module -t list'
    assert_equal "${output//$'\n'/ }" "cray-libsci/1 cpeGNU/1 ompi/1-cpeGNU-1"
}

@test "a site's toolchain module is used, and an example script does not load its components separately" {
    mkdir -p "$TEST_ROOT/compiler/cray-mpich"
    echo "family('mpi')" >"$TEST_ROOT/compiler/cray-mpich/8.lua"
    MODULEPATH+=:$TEST_ROOT/compiler
    write_site_module cpeGNU/1.lua 'if not isloaded("cray-mpich/8") then' '    load("cray-mpich/8")' end
    echo '%(module_commands)s' >job.sh
    write_named_recipe a-1-cpeGNU-1.eb a 1 "toolchain = { name = 'cpeGNU', version = '1' }" \
        "example_scripts = { 'job.sh' }" "dependencies = { { 'cray-mpich/8', EXTERNAL_MODULE } }"
    write_named_recipe ompi-1-cpeGNU-1.eb ompi 1 "toolchain = { name = 'cpeGNU', version = '1' }" \
        "unload_modules = { 'cray-mpich' }" "module_family = 'mpi'"
    eb-lite a-1-cpeGNU-1.eb ompi-1-cpeGNU-1.eb --stack-modules LUMI/1,partition/C
    assert_equal "$(paste -s -d ';' "$SOFTWARE/a/1-cpeGNU-1/examples/job.sh")" \
        "module --force purge;module load LUMI/1 partition/C;module use $TEST_ROOT/site;module use $MODULES;module load a/1-cpeGNU-1"
    run -0 run_with_module cpeGNU/1 'module load a; module unload a; module -t list'
    assert_output_contains cray-mpich/8
}

@test "special characters in a module name that a site's modulefile loads are not interpreted" {
    write_site_module 'odd&name/1.lua'
    write_site_module a/1.lua 'load("odd&name/1")' 'unload("gone(old)")' "setenv('EBROOTA', '$TEST_ROOT/site')"
    write_recipe a 1
    eb-lite a-1.eb --sanity-check-only
}

@test "a package that an external module loads can still be rebuilt" {
    write_labeled_recipe first
    eb-lite a-1.eb
    write_site_module vendor/1.lua 'load("a/1")'
    write_recipe top 1 "dependencies = { { 'vendor/1', EXTERNAL_MODULE } }"
    write_labeled_recipe second
    eb-lite top-1.eb a-1.eb --rebuild --parallel 1
    assert_install_complete second
}

@test "a recipe's own module commands work in every sandbox" {
    write_mock_cray_modules
    write_site_module extra/1.lua "setenv('EXTRA', 'yes')"
    write_named_recipe a-1-cpeGNU-1.eb a 1 "toolchain = { name = 'cpeGNU', version = '1' }" \
        "postinstallcmds = { 'module unload cray-mpich && module load extra && test \"\$MPI\$EXTRA\" = yes', 'test \$MPI = cray', '! module load none' }"
    local backend
    require_backends namespace landlock seccomp
    for backend in namespace landlock seccomp; do
        eb-lite a-1-cpeGNU-1.eb -r --rebuild --sandbox $backend
    done
}

@test "a vendor's libraries are not in the RPATH, so a program still runs after they move" {
    mkdir -p "$TEST_ROOT/vendor/1/lib"
    (cd "$TEST_ROOT/vendor/1/lib" && eval "$(print_library_snippet vendor)")
    write_site_module vendor/1.lua "prepend_path('LD_LIBRARY_PATH', '$TEST_ROOT/vendor/1/lib')" \
        "prepend_path('LIBRARY_PATH', '$TEST_ROOT/vendor/1/lib')"
    write_script_recipe own 1 "mkdir %(installdir)s/lib && cd %(installdir)s/lib && $(print_library_snippet own)"
    write_script_recipe a 1 "$(print_program_snippet '-lvendor -lown')" \
        "dependencies = { { 'vendor', EXTERNAL_MODULE }, { 'own', '1' } }"
    eb-lite a-1.eb -r
    run -0 readelf -d "$SOFTWARE/a/1/bin/app"
    assert_output_contains "$SOFTWARE/own/1/lib" libvendor.so
    refute_output_contains "$TEST_ROOT/vendor"
    mv "$TEST_ROOT/vendor/1" "$TEST_ROOT/vendor/2"
    sed -i s,vendor/1/,vendor/2/, "$TEST_ROOT/site/vendor/1.lua"
    run_with_module a/1 app
}

@test "hooks change recipes, steps and modules" {
    cat >"$HOME/hooks.lua" <<'END'
local contact = getenv('HELPDESK')
return {
    parse = function(recipe)
        recipe.site_contacts = contact
        if recipe.name == 'a' and not recipe.maxparallel then
            table.insert(recipe.dependencies, { 'license', EXTERNAL_MODULE })
        end
    end,
    before_install = function(b) b:run('echo before $LICENSE >>' .. b.installdir .. '/order') end,
    after_install = function(b) b:run('echo after >>' .. b.installdir .. '/order') end,
    module = function(b, text) return 'setenv("USED", "' .. b.name .. '")\n' .. text end,
}
END
    write_site_module license.lua "setenv('LICENSE', 'site')"
    write_script_recipe a 1 'echo install >>%(installdir)s/order'
    HELPDESK=help@example.org eb-lite a-1.eb --hooks ~/hooks.lua
    assert_equal "$(paste -s "$SOFTWARE/a/1/order")" $'before site\tinstall\tafter'
    run -0 run_with_module a/1 'echo used $USED; module help a/1'
    assert_output_contains "used a" "Site contact: help@example.org"
    eb-lite --uninstall a/1 --yes
}

@test "a hook can reject a recipe, and an invalid hooks file is an error with its line number" {
    write_recipe a 1
    echo "return { parse = function(recipe) error(recipe.name .. ' is not allowed here') end }" >hooks.lua
    run -5 eb-lite a-1.eb --hooks hooks.lua
    assert_output_contains "hooks.lua:1: a hook failed for a-1.eb: a is not allowed here"
    echo "return { parse = function(recipe) recipe.configopt = '' end }" >hooks.lua
    run -5 eb-lite a-1.eb --hooks hooks.lua
    assert_output_contains "hooks.lua:1: unknown parameter 'configopt'"
    echo "return { befor_build = function() end }" >hooks.lua
    run -2 eb-lite a-1.eb --hooks hooks.lua
    assert_output_contains "did you mean 'before_build'?"
    echo "function parse() end" >hooks.lua
    run -2 eb-lite a-1.eb --hooks hooks.lua
    assert_output_contains "the return value of a hooks file must be a map"
    assert_path_absent "$SOFTWARE/a"
}
