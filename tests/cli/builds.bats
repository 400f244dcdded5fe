#!/usr/bin/env bats
# Easyblocks, steps, checks and failure reports.
# shellcheck disable=SC2016 # the quoted text is for make, or for the build's shell
load ../support/helpers

LIBRARY='int answer(void) { return 42; }'
PROGRAM=$'#include <stdio.h>\nint answer(void);\nint main(void) { printf("%d\\n", answer()); }'
CONFIGURE='#!/bin/sh
for a; do case $a in --prefix=*) echo "prefix=${a#*=}" >config.mk ;; --enable-known) ;; *) bad="$bad${bad:+, }${a%%=*}" ;; esac; done
[ -z "$bad" ] || echo "configure: WARNING: unrecognized options: $bad" >&2'

write_library_recipe() { # DIRECTORY
    echo "$LIBRARY" >answer.c
    write_recipe answer 1 "easyblock = 'MakeCp'" "sources = { 'answer.c' }" \
        "build_cmd = 'cc -shared -fPIC answer.c -o libanswer.so'" "files_to_copy = { { { '*.so' }, '$1' } }" \
        "sanity_check_paths = { files = { 'lib/libanswer.so', 'lib64/libanswer.so' } }"
}

write_configure_recipe() { # LUA...
    create_archive app-1.tar.gz "app-1/configure=$CONFIGURE" "app-1/app.c=$PROGRAM" \
        $'app-1/Makefile=include config.mk\nLDLIBS=-lanswer\napp:\ncheck: ; test "$$(./app)" = $(EXPECTED)\ninstall: ; install -D app $(prefix)/bin/app'
    write_recipe app 1 "easyblock = 'ConfigureMake'" "sources = { SOURCE_TAR_GZ }" \
        "dependencies = { { 'answer', '1' } }" "$@"
}

# Asserts that the program runs with no module loaded, even with a wrong library in LD_LIBRARY_PATH.
assert_app_has_rpath() {
    echo 'int answer(void) { return 0; }' | cc -shared -fPIC -x c - -o "$TEST_ROOT/libanswer.so"
    assert_equal "$(LD_LIBRARY_PATH=$TEST_ROOT "$SOFTWARE/app/1/bin/app")" 42
    run -0 readelf -d "$SOFTWARE/app/1/bin/app"
    assert_output_contains "(RPATH)"
    refute_output_contains "$TEST_ROOT/b/"
}

@test "ConfigureMake builds against a library that is only in lib, or only in lib64" {
    local directory
    for directory in lib lib64; do
        rm -rf "$PREFIX"
        write_library_recipe $directory
        write_configure_recipe "runtest = 'check'" "testopts = 'EXPECTED=42'" \
            "postinstallcmds = { 'ls \$EBROOTANSWER/{lib,lib64}/libanswer.so' }"
        run -0 eb-lite app-1.eb -r
        assert_app_has_rpath
    done
}

@test "a mistyped configure option is an error that lists the option" {
    write_library_recipe lib
    write_configure_recipe "configopts = [[" "  --enable-known" "  --enable-knwon --with-x=1" "]]"
    run -15 eb-lite app-1.eb -r
    assert_output_contains "configure does not know --enable-knwon, --with-x"
    write_configure_recipe "configopts = '--with-x=1'" "unrecognized_configure_options = { '--with-x' }"
    run -0 eb-lite app-1.eb
}

@test "a failing test step fails the build, unless --skip-test-step is given" {
    write_library_recipe lib
    write_configure_recipe "runtest = true" "testopts = 'EXPECTED=41'"
    run -17 eb-lite app-1.eb -r
    run -0 eb-lite app-1.eb --skip-test-step
}

@test "CMakeMake and CMakeNinja build, test, keep the RPATH and reject unknown variables" {
    write_library_recipe lib
    create_archive app-1.tar.gz "app-1/src/app.c=$PROGRAM" 'app-1/src/CMakeLists.txt=cmake_minimum_required(VERSION 4.4)
        project(app C)
        find_library(ANSWER answer)
        add_executable(app app.c)
        target_link_libraries(app ${ANSWER})
        enable_testing()
        add_test(NAME runs COMMAND app)
        install(TARGETS app DESTINATION bin)'
    local easyblock
    for easyblock in CMakeMake CMakeNinja; do
        write_recipe app 1 "easyblock = '$easyblock'" "sources = { SOURCE_TAR_GZ }" \
            "dependencies = { { 'answer', '1' } }" "srcdir = 'src'" "runtest = true"
        run -0 eb-lite app-1.eb -r --rebuild
        grep -q '100% tests passed' "$SOFTWARE/app/1/easybuild/build.log"
        assert_app_has_rpath
    done
    echo "configopts = '-DWITH_TYPO=ON -DCMAKE_Fortran_FLAGS=-O'" >>app-1.eb
    run -15 eb-lite app-1.eb --rebuild
    assert_output_contains "CMake does not know WITH_TYPO"
    refute_output_contains CMAKE_Fortran
}

@test "MesonNinja builds, tests and keeps the RPATH" {
    write_library_recipe lib
    create_archive app-1.tar.gz "app-1/app.c=$PROGRAM" "app-1/meson.build=project('app', 'c')
        answer = meson.get_compiler('c').find_library('answer', dirs: '$SOFTWARE/answer/1/lib')
        test('runs', executable('app', 'app.c', dependencies: answer, install: true))"
    write_recipe app 1 "easyblock = 'MesonNinja'" "sources = { SOURCE_TAR_GZ }" "dependencies = { { 'answer', '1' } }" \
        "runtest = true" "configopts = '--buildtype=debug'"
    run -0 eb-lite app-1.eb -r
    assert_app_has_rpath
}

@test "the RPATH survives -rpath and --enable-new-dtags, is omitted from static programs, and can be disabled" {
    write_library_recipe lib
    echo "$PROGRAM" >app.c
    local build='mkdir %(installdir)s/bin; cc app.c -lanswer -Wl,-rpath,/elsewhere,--enable-new-dtags -o %(installdir)s/bin/app'
    write_script_recipe app 1 \
        "set -e; $build; echo 'int main(void) {}' >s.c; for mode in -static -static-pie; do cc \$mode s.c; ./a.out; done; cc -r s.c" \
        "sources = { 'app.c' }" "dependencies = { { 'answer', '1' } }"
    run -0 eb-lite app-1.eb -r
    assert_app_has_rpath
    write_script_recipe app 1 "$build" "sources = { 'app.c' }" "dependencies = { { 'answer', '1' } }" \
        "toolchainopts = { rpath = false }"
    eb-lite app-1.eb --rebuild
    run -0 readelf -d "$SOFTWARE/app/1/bin/app"
    refute_output_contains "$SOFTWARE"
}

@test "Binary copies a program unchanged, or runs install_cmd" {
    printf '#!/bin/sh\necho "ran $*"\n[ -z "$1" ] || cp "$0" "$1/installed"\n' >tool
    write_recipe a 1 "easyblock = 'Binary'" "sources = { 'tool' }"
    eb-lite a-1.eb
    assert_equal "$(run_with_module a/1 tool)" "ran "
    write_recipe b 1 "easyblock = 'Binary'" "sources = { 'tool' }" "install_cmd = './tool %(installdir)s'"
    eb-lite b-1.eb
    assert_equal "$(ls "$SOFTWARE/b/1")" $'easybuild\ninstalled'
}

@test "a recipe's steps replace, precede or follow the easyblock's, and can use the Lua build API" {
    create_archive a-1.tar.gz 'a-1/conf.h=#define N 1' a-1/x.txt=x a-1/y.txt=y
    write_recipe a 1 "easyblock = 'ConfigureMake'" "sources = { SOURCE_TAR_GZ }" "skipsteps = { 'configure' }" \
        "build_cmd = 'echo \$WORD >built'" 'steps = {
        before_build = function(b) b:setenv("WORD", "v%(version)s"); b:edit("conf.h", "N (%d)", "N %1%1") end,
        install = function(b)
            b:copy("*.txt", "%(installdir)s/texts")
            b:copy("conf.h", b.installdir .. "/include/")
            b:run({ "cp", "built", "%(installdir)s/a b;c" })
            b:chdir(b.installdir)
        end,
        after_install = function(b)
            b:remove("texts/y.*")
            b:symlink("texts", "link")
            b:mkdir("bin")
            b:write("bin/t", "#!/bin/sh\necho " .. #b:glob("texts/*") .. tostring(b:exists("no")) .. b:run("echo out", { capture = true }), { executable = true })
            b:notice(b:read("link/x.txt"))
        end }'
    run -0 eb-lite a-1.eb
    assert_output_contains "NOTICE: a/1: x"
    assert_equal "$(cd "$SOFTWARE/a/1" && cat include/conf.h 'a b;c' && bin/t)" $'#define N 11\nv1\n1falseout'
    write_recipe b 1 "sources = { 'a-1.tar.gz' }" 'steps = { build = function(b) b:edit("conf.h", "absent", "") end }'
    run -16 eb-lite b-1.eb
    assert_output_contains "b-1.eb:5: nothing in" "matches 'absent'"
}

@test "a list of buildopts runs one clean build per entry" {
    create_archive a-1.tar.gz a-1/x=x
    write_recipe a 1 "easyblock = 'ConfigureMake'" "sources = { SOURCE_TAR_GZ }" "skipsteps = { 'configure' }" \
        "build_cmd = 'touch'" "buildopts = { 'one', 'two' }" "install_cmd = 'echo * >>%(installdir)s/seen'"
    eb-lite a-1.eb
    assert_equal "$(cat "$SOFTWARE/a/1/seen")" $'one x\ntwo x'
}

@test "a failure report contains the package, step, command, first error and log path" {
    create_archive a-1.tar.gz $'a-1/bad.c=int fine;\nint broken = ;' \
        $'a-1/Makefile=all:\n\t@echo checking for error.h... no; seq 100\n\t@cc -c bad.c || { seq 1000 1100; false; }'
    write_recipe a 1 "easyblock = 'MakeCp'" "sources = { SOURCE_TAR_GZ }" "buildopts = 'all'"
    write_recipe b 1 "dependencies = { { 'a', '1' } }"
    run -16 eb-lite b-1.eb -r
    assert_output_contains "ERROR: a/1 failed in the build step" "command:   make all" ">> bad.c:2:14: error:" \
        "int broken" "[FAILED]  a/1" "[SKIPPED] b/1"
    refute_output_contains 1100
    refute_output_contains "module load"
    local log
    log=$(sed -n 's/^  log: *//p' <<<"$output")
    grep -q 1100 "$log"
    [ -f "${log%/*}/build/a-1/bad.c" ]
    assert_path_absent "$SOFTWARE/a"
    assert_path_absent "$MODULES/a"
    run -16 --separate-stderr eb-lite b-1.eb -r --json
    assert_equal "$(jq -c '[.success, (.packages[] | .result, .step)]' <<<"$output")" \
        '[false,"failed","build","skipped",null]'
}

@test "--json prints the installation result, and nothing else, on standard output" {
    write_recipe a 1
    run -0 --separate-stderr eb-lite a-1.eb --json
    assert_equal "$(jq -c '[.success, .packages[0].installdir, .commands[1]]' <<<"$output")" \
        "[true,\"$SOFTWARE/a/1\",\"module load a/1\"]"
    run -4 --separate-stderr eb-lite gone.eb --json
    assert_equal "$(jq .error.status <<<"$output")" 4
}

@test "the sanity check lists every missing path, and any_of accepts one of several" {
    local make='cd %(installdir)s; mkdir empty full; touch full/b'
    write_script_recipe a 1 "$make" \
        "sanity_check_paths = { files = { 'gone', 'full', any_of { 'x', 'y' } }, dirs = { 'empty' } }"
    run -45 eb-lite a-1.eb
    assert_output_contains "no file 'gone'" "no file 'full'" "no file 'x' or 'y'" "no non-empty directory 'empty'"
    write_script_recipe a 1 "$make" \
        "sanity_check_paths = { files = { any_of { 'full/a', 'full/b' } }, dirs = { 'full' } }"
    run -0 eb-lite a-1.eb
    create_archive b-1.tar.gz b-1/LICENSE=x
    write_recipe b 1 "easyblock = 'ConfigureMake'" "sources = { SOURCE_TAR_GZ }" \
        "skipsteps = { 'configure', 'build', 'install' }"
    run -45 eb-lite b-1.eb
    assert_output_contains "nothing was installed"
}

@test "the permission fix-up makes private files readable, tolerates a dangling symlink and follows no symlink" {
    (umask 077 && mkdir "$TEST_ROOT/outside" && touch "$TEST_ROOT/outside/private")
    write_script_recipe a 1 \
        "cd %(installdir)s; ln -s nowhere dangling; ln -s $TEST_ROOT/outside out; ln -s $TEST_ROOT/outside/private file
        mkdir restricted; touch restricted/data tool; chmod 600 restricted/data; chmod 4707 tool; chmod 500 restricted"
    run -0 eb-lite a-1.eb --sandbox=none
    assert_equal "$(stat -c %a "$SOFTWARE"/a/1/{restricted,restricted/data,tool} "$TEST_ROOT"/outside{,/private} | xargs)" \
        "755 644 755 700 600"
    assert_equal "$(jq -r .files.dangling "$SOFTWARE/a/1/easybuild/record.json")" link:nowhere
}

@test "installed scripts run under a prefix of any length" {
    local long_prefix
    long_prefix=$TEST_ROOT/$(printf 'directory%.0s' {1..20})/$(printf 'directory%.0s' {1..20})
    write_script_recipe a 1 'cd %(installdir)s; mkdir bin; cp /bin/bash bin/shell
        printf "%s\n" "#!%(installdir)s/bin/shell -u" "echo \$LINENO \$- \"\$@\" \$BASH" >bin/tool; chmod +x bin/tool' \
        "sanity_check_commands = { 'tool' }"
    run -0 eb-lite a-1.eb --prefix "$long_prefix"
    assert_equal "$("$long_prefix/software/a/1/bin/tool" 'a  b')" "2 huB a  b $long_prefix/software/a/1/bin/shell"
}

@test "--stop keeps the build directory and commits nothing, but installs the dependencies completely" {
    write_library_recipe lib
    write_configure_recipe
    run -0 eb-lite app-1.eb -r --stop configure
    assert_output_contains "Installation STOPPED successfully: app/1" "The build directory is kept at"
    marker_exists app-1/config.mk
    run -1 marker_exists app-1/app
    run -0 eb-lite app-1.eb --stop install
    assert_path_absent "$MODULES/app"
    assert_path_absent "$SOFTWARE/app"
    [ -f "$MODULES/answer/1.lua" ]
}
