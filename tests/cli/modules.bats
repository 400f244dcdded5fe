#!/usr/bin/env bats
# Modulefiles, through real Lmod.
# shellcheck disable=SC2016 # the quoted text is for Lua, or for the shell that has the module loaded
load ../support/helpers

@test "a module has EasyBuild's variables, paths, help, whatis, dependencies and conflict" {
    write_recipe low 1
    write_script_recipe My-Tool++.x 2.1 \
        'cd %(installdir)s; mkdir -p bin sbin include lib/pkgconfig share/man/man1; touch bin/t include/t.h lib/libt.so lib/pkgconfig/t.pc share/man/man1/t.1' \
        "description = 'Does things.'" "homepage = 'https://example.org'" "usage = 'Run t.'" "license = 'MIT'" \
        "moduleclass = 'tools'" "dependencies = { { 'low', '1' } }" "modaliases = { tt = 't -v' }" \
        "modloadmsg = 'Hello'"
    run -0 eb-lite My-Tool++.x-2.1.eb -r
    assert_output_contains "module use $MODULES" "module load My-Tool++.x/2.1"
    local root=$SOFTWARE/My-Tool++.x/2.1
    run -0 run_with_module My-Tool++.x/2.1 'env; alias'
    assert_output_contains "EBROOTMYMINTOOLPLUSPLUSX=$root" "EBVERSIONMYMINTOOLPLUSPLUSX=2.1" "EBROOTLOW=" \
        "PATH=$root/bin:" "CPATH=$root/include" "LD_LIBRARY_PATH=$root/lib" "MANPATH=$root/share/man" \
        "PKG_CONFIG_PATH=$root/lib/pkgconfig" "CMAKE_PREFIX_PATH=$root" "tt='t -v'" Hello
    refute_output_contains "$root/sbin"
    refute_output_contains "$root/lib64"
    run -0 module spider My-Tool++.x/2.1
    assert_output_contains "Does things." "Run t." "Licence: MIT"
    run -0 module whatis My-Tool++.x/2.1
    assert_output_contains "Homepage: https://example.org"
    grep -qF 'conflict("My-Tool++.x")' "$PREFIX/modules/tools/My-Tool++.x/2.1.lua"
}

@test "special characters are escaped: help and environment get the same bytes, and nothing is executed" {
    local text='a ]] b ]==] "c" '\''d'\'' {e} [f] \ \n %s $(touch ran) `touch ran` ; ! ü	tab'
    local multiline="$text"$'\ntouch ran\n\n")os.execute("touch ran")--\ndepends_on("nonexistent/1")'
    write_recipe a 1 "description = [====[$multiline]====]" "modloadmsg = description" \
        "modextravars = { ONE = [====[$text]====], MANY = description }"
    eb-lite a-1.eb
    assert_equal "$(run_with_module a/1 'printenv ONE' 2>/dev/null)" "$text"
    assert_equal "$(run_with_module a/1 'printenv MANY' 2>/dev/null)" "$multiline"
    run -0 module help a/1
    assert_output_contains "$multiline"
    run -0 module spider a/1
    run -1 run_with_module a/1 'module unload a; printenv MANY'
    assert_output_contains "$multiline"
    run -0 eb-lite a-1.eb -Dr
    refute_output_contains nonexistent
    assert_equal "$(find "$TEST_ROOT" -name ran)" ""
}

@test "variables that refer to other variables are expanded on load, and restored on unload" {
    write_recipe a 1 'modextravars = { A = "$Z/a", Z = "${EBROOTA}/z", SELF = "new:$SELF", OUTER = "$GIVEN/x", TEXT = "$$Z costs 5$ $UNSET" }'
    eb-lite a-1.eb
    export SELF=old GIVEN=given
    assert_equal "$(run_with_module a/1 'printenv A Z SELF OUTER TEXT')" "$SOFTWARE/a/1/z/a
$SOFTWARE/a/1/z
new:old
given/x
\$Z costs 5\$ \$UNSET"
    local show='env | grep -Ev "^(_|SHLVL|LOADEDMODULES=$)" | sort'
    assert_equal "$(run_with_module a/1 "module unload a; $show")" "$(bash -c "module purge; $show")"
}

@test "an extra path that is empty or missing gets a notice" {
    write_script_recipe a 1 'cd %(installdir)s; mkdir empty full-1; touch full-1/x' \
        "modextrapaths = { EXTRA = { 'empty', 'gone', 'full-*' }, ROOT = '' }"
    run -0 eb-lite a-1.eb
    assert_output_contains "NOTICE: a/1: modextrapaths puts 'empty' in EXTRA, but that path is empty" \
        "'gone' in EXTRA, but that path is missing"
    refute_output_contains "full-"
    assert_equal "$(run_with_module a/1 'printenv EXTRA ROOT')" \
        "$SOFTWARE/a/1/full-1:$SOFTWARE/a/1/gone:$SOFTWARE/a/1/empty
$SOFTWARE/a/1"
}

@test "module spider finds a new module immediately, despite a stale cache" {
    write_recipe old 1
    write_recipe new 1
    eb-lite old-1.eb
    export LMOD_SHORT_TIME=0 # so that Lmod caches even a quick walk
    module spider old
    local cache
    cache=$(find ~ -name 'spiderT*.lua' | head -1)
    [ -f "$cache" ]
    mkdir -p ~/.cache/lmod ~/.lmod.d/.cache
    cp "$cache" ~/.cache/lmod/spiderT.other.lua
    cp "$cache" ~/.lmod.d/.cache/spiderT.other.lua
    eb-lite new-1.eb
    assert_equal "$(find ~ -name 'spiderT*')" ""
    run -0 module spider new
    assert_output_contains new/1
}

@test "modules of one family replace each other" {
    write_recipe a 1 "module_family = 'mpi'"
    write_recipe b 1 "module_family = 'mpi'"
    eb-lite a-1.eb b-1.eb
    assert_equal "$(run_with_module a/1 'module load b/1; echo $LOADEDMODULES' 2>/dev/null)" b/1
}

@test "sanity commands run with the real module loaded, and without build dependencies" {
    write_recipe tool 1
    write_script_recipe a 1 \
        'mkdir %(installdir)s/bin; printf "#!/bin/sh\necho \$GREETING" >%(installdir)s/bin/greet; chmod +x %(installdir)s/bin/greet' \
        "builddependencies = { { 'tool', '1' } }" \
        "modluafooter = 'setenv(\"GREETING\", \"from \" .. myModuleFullName())'" \
        "sanity_check_commands = { 'test \"\$(greet)\" = \"from a/1\"', 'test -z \"\$EBROOTTOOL\"' }"
    run -0 eb-lite a-1.eb -r
}

@test "a module that fails to load is never installed" {
    write_recipe a 1 "modluafooter = 'this is not Lua'"
    run -45 eb-lite a-1.eb
    assert_output_contains "the module a/1 does not work"
    assert_path_absent "$MODULES/a"
}

@test "license files are installed by default, and license_files overrides the selection" {
    create_archive a-1.tar.gz a-1/COPYING=gpl a-1/license.md=mit a-1/NOTICE=n a-1/LICENSES/x.txt=x a-1/license.c=code a-1/doc/TERMS=t
    create_archive extra.tar.gz extra/COPYING=other
    write_recipe a 1 "sources = { SOURCE_TAR_GZ, 'extra.tar.gz' }"
    eb-lite a-1.eb
    assert_equal "$(cd "$SOFTWARE/a/1/share/licenses/a" && find . -type f | LC_ALL=C sort | xargs)" \
        "./COPYING ./LICENSES/x.txt ./NOTICE ./extra-COPYING ./license.md"
    echo terms >EULA
    write_recipe a 1 "sources = { SOURCE_TAR_GZ }" "license_files = { 'doc/T*', 'EULA' }"
    eb-lite a-1.eb --rebuild
    assert_equal "$(ls "$SOFTWARE/a/1/share/licenses/a")" $'EULA\nTERMS'
    write_recipe a 1 "sources = { SOURCE_TAR_GZ }" "license_files = { 'GONE' }"
    run -21 eb-lite a-1.eb --rebuild
    assert_output_contains "a-1.eb:5: the license file 'GONE'"
}

@test "example scripts are expanded and executable, even with a byte-order mark and CRLF" {
    printf '\357\273\277#!/bin/sh\r\necho %%(module_name)s 100%% %%(modulepath)s' >run.sh
    write_recipe a 1 "example_scripts = { 'run.sh' }"
    eb-lite a-1.eb
    assert_equal "$("$SOFTWARE/a/1/examples/run.sh")" "a/1 100% $MODULES"
}

@test "--module-only writes a module for existing files, and --sanity-check-only checks them" {
    write_script_recipe a 1 'touch %(installdir)s/built' "sanity_check_paths = { files = { 'built' } }"
    run -45 eb-lite a-1.eb --module-only
    assert_output_contains "there is no installation"
    run -8 eb-lite a-1.eb --sanity-check-only
    eb-lite a-1.eb
    write_script_recipe a 1 'false' "sanity_check_paths = { files = { 'built' } }" "modextravars = { NEW = 'yes' }" \
        "sanity_check_commands = { '! touch %(installdir)s/written' }"
    eb-lite a-1.eb --module-only --rebuild
    assert_equal "$(run_with_module a/1 'printenv NEW')" yes
    run -0 eb-lite a-1.eb --sanity-check-only
    rm "$SOFTWARE/a/1/built"
    run -45 eb-lite a-1.eb --sanity-check-only
    assert_output_contains "no file 'built'"
    [ -f "$MODULES/a/1.lua" ]
}

@test "the script of make demo builds and runs the demo on the host's MPI" {
    unset EBLITE_ROBOT_PATHS
    run -0 "$PROJECT/tests/support/demo.sh" "$PREFIX"
    assert_output_contains "3 out of 3" "pingpong on 2 ranks" "1048576"
}
