#!/usr/bin/env bats
# The easyblocks' parameters, in Lua recipes.
# shellcheck disable=SC2016 # the quoted text is for make, CMake or the build's shell
load ../support/helpers

PROGRAM=$'#include <stdio.h>\nint main(void) { puts("hello"); }'

list_package_files() { # NAME
    (cd "$SOFTWARE/$1/1" && find . -path ./easybuild -prune -o -type l -printf '%P@\n' -o -type f -printf '%P\n' |
        LC_ALL=C sort | xargs)
}

write_archive_recipe() { # EASYBLOCK LUA...
    write_recipe a 1 "easyblock = '$1'" "sources = { SOURCE_TAR_GZ }" "${@:2}"
}

write_gcccore_recipe() { # LUA...
    write_site_module GCCcore/1.lua
    write_named_recipe a-1-GCCcore-1.eb a 1 "toolchain = { name = 'GCCcore', version = '1' }" \
        "sources = { SOURCE_TAR_GZ }" "$@"
}

@test "ConfigureMake passes the build and host types, and may only warn about an unknown option" {
    create_archive a-1.tar.gz \
        $'a-1/configure=#!/bin/sh\necho "$* $am_cv_prog_tar_ustar" >seen; echo "configure: WARNING: unrecognized options: --odd"' \
        $'a-1/Makefile=all:\ninstall: ; cp seen $(TO)'
    write_archive_recipe ConfigureMake "build_type = 'b-linux'" "host_type = false" "tar_config_opts = true" \
        "installopts = 'TO=%(installdir)s'" "unrecognized_configure_options = 'warn'"
    run -0 eb-lite a-1.eb
    assert_output_contains "NOTICE: a/1: configure does not know --odd"
    assert_equal "$(cat "$SOFTWARE/a/1/seen")" "--prefix=$SOFTWARE/a/1 --build=b-linux untested"
}

@test "CMake receives the toolchain's options, the library directory and the dependencies' paths" {
    write_script_recipe Python 3.9 \
        'cd %(installdir)s; mkdir -p bin include/deep; touch bin/python include/deep/found.h' \
        "modextrapaths = { CPATH = 'include/deep' }"
    create_archive a-1.tar.gz 'a-1/CMakeLists.txt=cmake_minimum_required(VERSION 4.4)
        project(a C)
        include(GNUInstallDirs)
        find_path(HEADERS found.h)
        file(WRITE ${CMAKE_BINARY_DIR}/seen "${CMAKE_BUILD_TYPE} ${CMAKE_POSITION_INDEPENDENT_CODE} ${Python3_EXECUTABLE} ${HEADERS} ${CMAKE_BINARY_DIR}")
        install(FILES ${CMAKE_BINARY_DIR}/seen DESTINATION ${CMAKE_INSTALL_LIBDIR})'
    write_gcccore_recipe "easyblock = 'CMakeMake'" "toolchainopts = { pic = true, debug = true }" \
        "dependencies = { { 'Python', '3.9', '', SYSTEM } }" "install_libdir = 'lib/own'" \
        "install_target_subdir = 'sub'" "separate_build_dir = 'objects'" "abs_path_compilers = true"
    eb-lite a-1-GCCcore-1.eb -r
    run -0 cat "$SOFTWARE/a/1-GCCcore-1/sub/lib/own/seen"
    assert_output_contains "RelWithDebInfo ON $SOFTWARE/Python/3.9/bin/python $SOFTWARE/Python/3.9/include/deep " /build/objects
    grep -q -e '-DCMAKE_C_COMPILER=/.*/gcc' "$SOFTWARE/a/1-GCCcore-1/easybuild/build.log"
}

@test "CMake 4 builds a project that was written for CMake 2" {
    create_archive a-1.tar.gz "a-1/app.c=$PROGRAM" \
        $'a-1/CMakeLists.txt=cmake_minimum_required(VERSION 2.8)\nproject(a C)
        add_executable(app app.c)\ninstall(TARGETS app)'
    write_archive_recipe CMakeMake
    eb-lite a-1.eb
    assert_equal "$(run_with_module a/1 app)" hello
}

@test "a custom configure_cmd receives only configopts, and CMakeMakeCp copies from the source and build trees" {
    create_archive a-1.tar.gz "a-1/app.c=$PROGRAM" a-1/README=text \
        $'a-1/setup=#!/bin/sh\necho "$*" >seen; cmake "${0%/*}"' \
        $'a-1/CMakeLists.txt=cmake_minimum_required(VERSION 4.4)\nproject(a C)\nadd_executable(app app.c)'
    write_archive_recipe CMakeMakeCp "configure_cmd = '%(start_dir)s/setup'" "configopts = '--fast'" \
        "files_to_copy = { { { 'app' }, 'bin' }, 'README', 'seen' }"
    eb-lite a-1.eb
    assert_equal "$(list_package_files a) $(cat "$SOFTWARE/a/1/seen") $(run_with_module a/1 app)" \
        "README bin/app seen --fast hello"
}

@test "Meson receives the toolchain's optimization level or a build type, and runtest may be a command" {
    create_archive a-1.tar.gz "a-1/meson.build=project('a', 'c')
        values = '@0@ @1@'.format(get_option('optimization'), get_option('b_ndebug'))
        configure_file(output: 'seen', command: ['echo', values], capture: true, install_dir: get_option('libdir'))
        test('fails', find_program('false'))"
    write_gcccore_recipe "easyblock = 'MesonNinja'" "toolchainopts = { lowopt = true }"
    eb-lite a-1-GCCcore-1.eb
    assert_equal "$(cat "$SOFTWARE/a/1-GCCcore-1/lib/seen")" "1 true"
    write_archive_recipe MesonNinja "build_type = 'debug'" "ndebug = false" "runtest = 'meson test'"
    run -17 eb-lite a-1.eb
    eb-lite a-1.eb --skip-test-step
    assert_equal "$(cat "$SOFTWARE/a/1/lib/seen")" "0 false"
}

@test "MakeCp renames files, falls back to the source root, and follows symlinks if keepsymlinks is false" {
    mkdir -p a-1/src/data
    touch a-1/README a-1/src/{tool.x,other.x,data/file}
    ln -s file a-1/src/data/link
    tar czf a-1.tar.gz a-1
    local common=("start_dir = 'src'" "skipsteps = { 'build' }")
    write_archive_recipe MakeCp "${common[@]}" \
        "files_to_copy = { 'README', 'data', { { { 'tool.*', 'tool' } }, 'bin' } }"
    eb-lite a-1.eb
    assert_equal "$(list_package_files a)" "README bin/tool data/file data/link@"
    write_archive_recipe MakeCp "${common[@]}" "files_to_copy = { 'data' }" "keepsymlinks = false"
    eb-lite a-1.eb --rebuild
    assert_equal "$(list_package_files a)" "data/file data/link"
    write_archive_recipe MakeCp "${common[@]}" "files_to_copy = { { { { '*.x', 'tool' } }, 'bin' } }"
    run -18 eb-lite a-1.eb --rebuild
    assert_output_contains "renames *.x to tool, but 2 files match"
}

@test "CmdCp runs, for each source, the first command whose regular expression matches" {
    echo "$PROGRAM" | tee one-1.c >two.cc
    touch notes.txt
    local sources="sources = { 'one-1.c', 'two.cc', 'notes.txt' }"
    write_recipe a 1 "easyblock = 'CmdCp'" "$sources" "files_to_copy = { { { 'one-1', 'two' }, 'bin' }, 'seen' }" \
        "cmds_map = {
        { [[[a-z]+-%(version)s\\.c$]], 'cc %(source)s -o %(target)s' },
        { [[(?:one|two)\\.(cpp|cc?)$]], 'cc -x c %%(source)s -o %%(target)s' },
        { [[\\w+.txt]], 'printf %s %(name)s:%(target)s >seen' } }"
    eb-lite a-1.eb
    assert_equal "$(run_with_module a/1 'one-1; two; cat $EBROOTA/seen')" $'hello\nhello\na:notes'
    write_recipe a 1 "easyblock = 'CmdCp'" "$sources" "cmds_map = { { '.*c$', 'true' } }"
    run -16 eb-lite a-1.eb --rebuild
    assert_output_contains "no entry of cmds_map matches notes.txt"
    write_recipe a 1 "easyblock = 'CmdCp'" "$sources" "cmds_map = { { '(?=o)', 'true' } }"
    run -16 eb-lite a-1.eb --rebuild
    assert_output_contains "the regular expression '(?=o)' is invalid or not supported"
}

@test "PackedBinary, BinariesTarball, Tarball and JAR install prebuilt files" {
    create_archive a-1.tar.gz $'a-1/tool=#!/bin/sh\necho ran' a-1/plain=text a-1/doc/page=text
    touch extra.jar
    write_recipe a 1 "easyblock = 'PackedBinary'" "sources = { SOURCE_TAR_GZ, 'extra.jar' }"
    eb-lite a-1.eb
    assert_equal "$(list_package_files a) $(run_with_module a/1 tool)" "doc/page extra.jar plain tool ran"
    write_archive_recipe BinariesTarball
    eb-lite a-1.eb --rebuild
    assert_equal "$(list_package_files a)" "bin/plain bin/tool"
    [ -x "$SOFTWARE/a/1/bin/plain" ]
    write_archive_recipe Tarball "preinstallopts = 'rm plain && '" "preinstall_cmd = 'rm tool'" \
        "install_type = 'subdir'"
    eb-lite a-1.eb --rebuild
    assert_equal "$(list_package_files a)" a/doc/page
    write_recipe j 1 "easyblock = 'JAR'" "sources = { 'extra.jar' }"
    eb-lite j-1.eb
    assert_equal "$(run_with_module j/1 'printenv CLASSPATH')" "$SOFTWARE/j/1/extra.jar:."
}

@test "with staged_install, the installer receives a staging directory" {
    printf '#!/bin/sh\necho "$1" >"$1/where"\n' >setup
    write_recipe a 1 "easyblock = 'Binary'" "sources = { 'setup' }" "install_cmd = './setup %(installdir)s'" \
        "staged_install = true"
    eb-lite a-1.eb
    run -0 cat "$SOFTWARE/a/1/where"
    assert_output_contains /build/staged
}

@test "SCons and Waf receive their prefix and options (with mocks that log their arguments)" {
    local tool=$'#!/bin/sh\necho "$*" | sed "s/-j [0-9]*/-j/" >>seen'
    create_archive a-1.tar.gz "a-1/waf=$tool" "a-1/scons=$tool"
    local common=("buildopts = 'B=1'" "installopts = '&& cp seen %(installdir)s'" "steps = { before_build = function(b) b:setenv('PATH', '.:/usr/bin:/bin') end }")
    write_archive_recipe SCons "${common[@]}" "prefix_arg = 'to='" "runtest = 'check'"
    eb-lite a-1.eb
    assert_equal "$(cat "$SOFTWARE/a/1/seen")" "-j B=1 to=$SOFTWARE/a/1"$'\ncheck\n'"to=$SOFTWARE/a/1 install"
    write_archive_recipe Waf "${common[@]}"
    eb-lite a-1.eb --rebuild
    assert_equal "$(cat "$SOFTWARE/a/1/seen")" "configure --prefix=$SOFTWARE/a/1"$'\nbuild -j B=1\ninstall'
}

@test "altroot and altversion make a Bundle export a dependency's root and version" {
    write_recipe core 13.2
    write_recipe My-CC 1 "dependencies = { { 'core', '13.2' } }" "altroot = 'core'" "altversion = 'core'"
    eb-lite My-CC-1.eb -r
    eb-lite My-CC-1.eb --module-only --rebuild
    assert_equal "$(run_with_module My-CC/1 'echo $EBROOTMYMINCC $EBVERSIONMYMINCC')" "$SOFTWARE/core/13.2 13.2"
    write_recipe b 1 "altroot = 'core'"
    run -46 eb-lite b-1.eb
    assert_output_contains "names core, which none of the dependencies loads"
}

@test "SystemCompilerGCC provides the host's GCC, and checks its version" {
    write_recipe GCCcore system "easyblock = 'SystemCompilerGCC'"
    eb-lite GCCcore-system.eb
    local gcc
    gcc=$(find_host_program gcc)
    assert_equal "$(run_with_module GCCcore/system 'echo $EBROOTGCCCORE $EBVERSIONGCCCORE $PATH')" \
        "${gcc%/bin/gcc} $("$gcc" -dumpfullversion) $PATH"
    write_recipe GCC 1.0 "easyblock = 'SystemCompiler'"
    run -46 eb-lite GCC-1.0.eb
    assert_output_contains "the host's gcc has the version" "not 1.0"
}

@test "with a BuildEnv module, a user compiles with the toolchain's flags and gets an RPATH" {
    write_script_recipe low 1 "mkdir %(installdir)s/lib; cd %(installdir)s/lib; $(print_library_snippet low)"
    write_gcccore_recipe "easyblock = 'BuildEnv'" "sources = {}" "toolchainopts = { pic = true }" \
        "dependencies = { { 'low', '1', '', SYSTEM } }"
    eb-lite a-1-GCCcore-1.eb -r
    echo "$PROGRAM" >app.c
    run -0 run_with_module a/1-GCCcore-1 'echo $CC $CFLAGS; $CC $CFLAGS app.c $LDFLAGS -llow && readelf -d a.out'
    assert_output_contains "gcc -O2" -fPIC "Library rpath: [$SOFTWARE/low/1/lib"
}
