#!/usr/bin/env bats
# The build behavior that upstream easyconfigs rely on, and EasyBuild's less common parameters.
# shellcheck disable=SC2016 # the quoted text is for make, CMake or the build's shell
load ../support/helpers

write_easyconfig() { # EASYBLOCK PYTHON...
    printf '%s\n' "easyblock = '$1'" "name = 'a'" "version = '1'" "toolchain = SYSTEM" "dependencies = []" \
        "${@:2}" >a-1.eb
}

write_tarball_easyconfig() { # PYTHON...
    write_easyconfig Tarball "sources = [SOURCE_TAR_GZ]" "$@"
}

run_git() { # ARGUMENT...
    git_as_test_user -C "$TEST_ROOT/top" "$@"
}

write_git_easyconfig() { # FILENAME GIT_CONFIG MORE_KEYS PYTHON...
    write_easyconfig Tarball \
        "sources = [{'filename': '$1', 'git_config': {'url': 'file://$TEST_ROOT', 'repo_name': 'top', $2}, $3}]" \
        "${@:4}"
}

create_repository() {
    local long_name
    long_name=$(printf 'long%.0s' {1..30})
    mkdir -p "$TEST_ROOT/top/a" "$TEST_ROOT/top/$long_name"
    echo text | tee "$TEST_ROOT/top/a/file" >"$TEST_ROOT/top/a-b"
    touch "$TEST_ROOT/top/$long_name/empty"
    chmod +x "$TEST_ROOT/top/a-b"
    ln -s "$long_name" "$TEST_ROOT/top/link"
    run_git init -q -b main
    run_git add -A
    run_git commit -qm first
    run_git tag v1
}

@test "the build starts in the innermost single subdirectory, and paths may repeat its name" {
    create_archive a-1.tar.gz a-1/.hidden=x a-1/inner/file=old a-1/inner/src/main.c=old
    printf '%s\n' '--- main.c' '+++ main.c' '@@ -1 +1 @@' -old +new | gzip >fix.patch.gz
    echo copied >more.diff
    write_tarball_easyconfig "start_dir = 'inner'" \
        "patches = [{'name': 'fix.patch.gz', 'sourcepath': 'inner/src'}, ('more.diff', '%(builddir)s/a-1/inner/src')]"
    eb-lite a-1.eb
    assert_equal "$(cat "$SOFTWARE"/a/1/{file,src/main.c,src/more.diff})" $'old\nnew\ncopied'
}

@test "unpack_options are passed to tar, or appended to the source's extract_cmd" {
    create_archive a-1.tar.gz a-1/skipped/file=1 a-1/skipped/other=2
    write_tarball_easyconfig "unpack_options = '--strip-components=3'" "buildininstalldir = True"
    eb-lite a-1.eb
    assert_equal "$(ls "$SOFTWARE/a/1")" $'easybuild\nfile\nother'
    write_easyconfig Tarball \
        "sources = [{'filename': SOURCE_TAR_GZ, 'extract_cmd': 'test -f %s -a -d %(builddir)s && printf 5%%s'}]" \
        "unpack_options = 'th >file'"
    eb-lite a-1.eb --rebuild
    assert_equal "$(cat "$SOFTWARE/a/1/file")" 5th
}

@test "CC is set on the system toolchain, a build command gets -j, and runtest = True adds no target" {
    create_archive a-1.tar.gz $'a-1/Makefile=all: ; echo $(CC) $(origin CC) >>seen' \
        $'a-1/build=#!/bin/sh\necho "$* [$MAKEFLAGS]" >>seen'
    write_easyconfig MakeCp "sources = [SOURCE_TAR_GZ]" "build_cmd = './build'" "runtest = True" \
        "files_to_copy = ['seen']"
    eb-lite a-1.eb
    assert_equal "$(cat "$SOFTWARE/a/1/seen")" $'-j 2 []\ngcc environment'
}

@test "only a plain make command gets the jobserver, so a make run by a script in prebuildopts stays serial" {
    create_archive a-1.tar.gz $'a-1/Makefile=all: ; echo "make $(filter -j%,$(MAKEFLAGS))" >>seen' \
        $'a-1/generate=#!/bin/sh\necho "script [$MAKEFLAGS]" >>seen'
    write_easyconfig MakeCp "sources = [SOURCE_TAR_GZ]" "prebuildopts = './generate &&'" "files_to_copy = ['seen']"
    eb-lite a-1.eb
    assert_equal "$(cat "$SOFTWARE/a/1/seen")" $'script []\nmake -j2'
    write_easyconfig MakeCp "sources = [SOURCE_TAR_GZ]" "buildopts = 'A=\"$CC b\"'" "files_to_copy = ['seen']"
    eb-lite a-1.eb --rebuild
    assert_equal "$(cat "$SOFTWARE/a/1/seen")" 'make -j'
}

@test "an unused CMake variable is not an error, but CUDA requires compute capabilities" {
    create_archive a-1.tar.gz $'a-1/CMakeLists.txt=cmake_minimum_required(VERSION 4.4)\nproject(a NONE)
        file(WRITE ${CMAKE_INSTALL_PREFIX}/seen "${CMAKE_CUDA_ARCHITECTURES}")\ninstall(CODE "")'
    write_site_module CUDA/12.lua "setenv('EBROOTCUDA', '$TEST_ROOT/cuda')"
    write_easyconfig CMakeMake "sources = [SOURCE_TAR_GZ]" "configopts = '-DUNUSED=1'" "dependencies = [('CUDA', '12')]"
    run -15 eb-lite a-1.eb
    assert_output_contains --cuda-compute-capabilities
    eb-lite a-1.eb --cuda-compute-capabilities 8.0,9.0a
    assert_equal "$(cat "$SOFTWARE/a/1/seen")" "80;90a"
}

@test "the GPU and host templates expand" {
    write_easyconfig Bundle "cuda_compute_capabilities = ['7.0', '8.6']" "amdgcn_capabilities = ['gfx90a', 'gfx942']" \
        "modextravars = {'A': '%(cuda_cc_cmake)s %(cuda_sm_comma_sep)s %(cuda_cc_nvhpc)s %(cuda_cc_space_sep)s %(amdgcn_cc_semicolon_sep)s [%(sysroot)s] %(rpath_enabled)s'}"
    eb-lite a-1.eb
    assert_equal "$(run_with_module a/1 'printenv A')" "70;86 sm_70,sm_86 cc70,cc86 7.0 8.6 gfx90a;gfx942 [] true"
    write_easyconfig Bundle "postinstallcmds = ['echo %(cuda_int_comma_sep)s >%(installdir)s/seen']"
    run -5 eb-lite a-1.eb --rebuild
    assert_output_contains "%(cuda_int_comma_sep)s has no value" --cuda-compute-capabilities
    eb-lite a-1.eb --rebuild --cuda-compute-capabilities 9.0
    assert_equal "$(cat "$SOFTWARE/a/1/seen")" 90
}

@test "post-install patches, messages and shebang fixes are applied" {
    create_archive a-1.tar.gz $'a-1/bin/one=#!/opt/old/python2.7 -u\nprint()' \
        $'a-1/bin/shell=#!/bin/sh\ntrue' a-1/bin/bare.pl=print a-1/conf=old
    printf '%s\n' '--- a/conf' '+++ b/conf' '@@ -1 +1 @@' -made +patched >late.patch
    write_tarball_easyconfig "postinstallcmds = ['echo made >%(installdir)s/conf', 'cp /bin/true %(installdir)s/bin/true.pl']" \
        "postinstallpatches = ['late.patch']" "checksums = [None, '$(get_sha256 late.patch)']" \
        "postinstallmsgs = ['Done with %(name)s']" "build_info_msg = 'Slow'" \
        "fix_python_shebang_for = ['bin/one', 'bin/shell', 'none/*']" "fix_perl_shebang_for = 'bin/*.pl'"
    run -0 eb-lite a-1.eb
    assert_output_contains "NOTICE: a/1: Slow" "NOTICE: a/1: Done with a"
    cd "$SOFTWARE/a/1"
    assert_equal "$(cat conf bin/{one,shell,bare.pl} | xargs)" \
        "patched #!/usr/bin/env python print() #!/bin/sh true #!/usr/bin/env perl print"
    cmp /bin/true bin/true.pl
    [ -x bin/one ]
}

@test "every form of sanity command, tests, and a list of alternative paths are supported" {
    create_archive a-1.tar.gz $'a-1/bin/a=#!/bin/sh\necho "called with $*"' a-1/README=text
    write_tarball_easyconfig "sanity_check_commands = [True, ('a', '--version'), (None, '-x')]" \
        "sanity_check_paths = {'files': [['absent', 'bin/a']], 'dirs': []}" "tests = ['%(installdir)s/bin/a']"
    eb-lite a-1.eb
    assert_equal "$(sed -n 's/^called with/>/p' "$SOFTWARE/a/1/easybuild/build.log" | xargs)" "> -h > --version > -x >"
}

@test "enhance_sanity_check adds to the easyblock's checks" {
    echo "return { parent = 'Bundle', parameters = { sanity_check_paths = { type = 'map', help = '', default = { files = { '%(name)s.txt' } } } } }" >Strict.lua
    write_easyconfig Strict "sanity_check_paths = {'files': ['own'], 'dirs': []}" \
        "postinstallcmds = ['touch %(installdir)s/own']"
    eb-lite a-1.eb --include-easyblocks Strict.lua
    echo "enhance_sanity_check = True" >>a-1.eb
    run -45 eb-lite a-1.eb --include-easyblocks Strict.lua --rebuild
    assert_output_contains "no file 'a.txt'"
}

@test "the linkage audit fails an upstream easyconfig only for a missing library in bin or lib" {
    local build
    build="$(print_library_snippet gone); $(print_program_snippet '-L. -lgone')"
    write_easyconfig Bundle "postinstallcmds = ['''$build''']"
    run -45 eb-lite a-1.eb
    write_easyconfig Bundle "postinstallcmds = ['''$build; mv %(installdir)s/{bin,libexec}''']"
    run -0 eb-lite a-1.eb
    assert_output_contains "the linkage audit has warnings" "libexec/app needs libgone.so"
    echo "bin_lib_subdirs = ['libexec']" >>a-1.eb
    run -45 eb-lite a-1.eb --rebuild
    write_easyconfig Binary "install_cmd = '''$build'''"
    run -0 eb-lite a-1.eb --rebuild
}

@test "allow_system_deps and unwanted_env_vars change the build's environment" {
    write_easyconfig Bundle "allow_system_deps = [('Perl', '5.1')]" "unwanted_env_vars = ['CXX']" \
        "postinstallcmds = ['echo \$EBROOTPERL \$EBVERSIONPERL \$CC [\$CXX] >%(installdir)s/seen']"
    eb-lite a-1.eb
    assert_equal "$(cat "$SOFTWARE/a/1/seen")" "Perl 5.1 gcc []"
}

@test "the module has EasyBuild's paths, without empty directories or the license directory" {
    create_archive a-1.tar.gz a-1/{LICENSE,bin/x,sbin/x,tcl/x,include/deep/x,lib/python3.9/site-packages/x,scripts/deep/x}=text
    write_tarball_easyconfig "modextrapaths = {MODULE_LOAD_ENV_HEADERS: 'include/deep', 'GONE': 'gone', 'PATH': 'scripts',
        'TCLLIBPATH': {'paths': 'tcl', 'delimiter': ' '}, 'LAST': {'paths': ['tcl'], 'prepend': False}}" \
        "modextravars = {'KEPT': {'value': '\$HOME', 'resolve_env_vars': False, 'pushenv': True}}" \
        "modtclfooter = 'puts x'" "modluafooter = 'setenv(\"F\", \"1\")'"
    eb-lite a-1.eb
    local root=$SOFTWARE/a/1
    export PATH=/usr/bin:/bin TCLLIBPATH=first LAST=first KEPT=before
    assert_equal "$(run_with_module a/1 'printenv CPATH TCLLIBPATH LAST PYTHONPATH KEPT; echo "$GONE$XDG_DATA_DIRS$PATH"; module unload a; echo $KEPT')" \
        "$root/include/deep:$root/include
$root/tcl first
first:$root/tcl
$root/lib/python3.9/site-packages
\$HOME
$root/scripts:$root/sbin:$root/bin:$PATH
before"
    assert_equal "$(run_with_module a/1 'printenv EBDEVELA')" "$root/easybuild/a-1-easybuild-devel"
    [ -f "$root/easybuild/a-1-easybuild-devel" ]
}

@test "the module resolves symlinks in a relative path, but not in Python's package path" {
    write_easyconfig Bundle \
        "postinstallcmds = ['cd %(installdir)s; mkdir -p real/python3.9/site-packages; touch real/python3.9/site-packages/x; ln -s real lib']" \
        "modextrapaths = {'RELATIVE': 'lib', 'ABSOLUTE': '%(installdir)s/lib'}"
    eb-lite a-1.eb
    assert_equal "$(run_with_module a/1 'printenv RELATIVE ABSOLUTE PYTHONPATH' | sed "s|$SOFTWARE/a/1/||" | xargs)" \
        "real lib lib/python3.9/site-packages"
}

@test "an unsupported parameter is rejected before any build starts" {
    local line
    for line in "multi_deps = {'Python': ['2', '3']}" "group = 'staff'" "dontcreateinstalldir = True" \
        "tests = ['relative.sh']" "modaltsoftname = 'b'" "onlytcmod = True"; do
        write_easyconfig Bundle "$line"
        run -5 eb-lite a-1.eb
        assert_output_contains "a-1.eb:6:" "${line%% *}"
        assert_path_absent "$SOFTWARE/a"
    done
}

@test "a sibling checksums.json applies to sources that have no checksum in the recipe" {
    create_archive a-1.tar.gz a-1/file=text
    write_tarball_easyconfig
    echo "{\"a-1.tar.gz\": \"$(get_sha256 a-1.eb)\"}" >checksums.json
    run -42 eb-lite a-1.eb
    echo '{"a-1.tar.gz": ' >checksums.json
    run -5 eb-lite a-1.eb
    assert_output_contains "checksums.json must map each file name to a digest"
    echo "{\"a-1.tar.gz\": \"$(get_sha256 a-1.tar.gz)\"}" >checksums.json
    run -0 eb-lite a-1.eb
}

@test "the module lists its extensions, and a Tarball among them is checked by exts_filter" {
    create_archive one-2.tar.gz one-2/one.txt=text
    create_archive two-3.tar.gz two-3/two.txt=text
    write_easyconfig Bundle "exts_defaultclass = 'Tarball'" "exts_filter = ('test -f %(ext_name)s.txt', '')" \
        "exts_list = [('two', '3'), ('one', '2')]"
    eb-lite a-1.eb
    assert_equal "$(run_with_module a/1 'printenv EBEXTSLISTA')" two-3,one-2
    run -0 module spider one/2
    assert_output_contains a/1
    echo "exts_default_options = {'modulename': 'other'}" >>a-1.eb
    run -45 eb-lite a-1.eb --rebuild
    assert_output_contains "the extension two"
}

@test "alt_location finds a file under another package's name" {
    mkdir -p "$PREFIX/sources/o/Other"
    create_archive "$PREFIX/sources/o/Other/shared.tar.gz" top/file=text
    write_easyconfig Tarball "sources = [{'filename': 'shared.tar.gz', 'alt_location': 'Other'}]"
    eb-lite a-1.eb
    assert_equal "$(cat "$SOFTWARE/a/1/file")" text
}

@test "a git source is verified against the checksum of the archive that EasyBuild creates" {
    create_repository
    local wrong sum=a9432810e7e7a1064bb29ba3fca4ebb376d51036f15fb07b938cf05e1222c5f4 # computed by EasyBuild 5
    wrong=$(printf '0%.0s' {1..64})
    write_git_easyconfig a-1.tar.xz "'tag': 'v1'" "" "checksums = ['$wrong']"
    run -42 eb-lite a-1.eb
    write_git_easyconfig a-1.tar.xz "'commit': '$(run_git rev-parse HEAD)'" "" "checksums = ['$wrong']"
    run -0 eb-lite a-1.eb
    assert_output_contains "the commit ID identifies the content"
    write_git_easyconfig a-1.tar.xz "'tag': 'v1'" "" "checksums = ['$sum']"
    rm -r "$PREFIX/sources"
    eb-lite a-1.eb --rebuild
    assert_equal "$(get_sha256 "$PREFIX/sources/a/a/a-1.tar.xz")" $sum
    rm -rf "$TEST_ROOT/top"
    run -0 eb-lite a-1.eb --rebuild
}

@test "keep_git_dir produces a clean checkout, and extract_cmd gets the compression that the file name implies" {
    create_repository
    write_git_easyconfig a-1.tar.gz "'commit': 'v1', 'keep_git_dir': True" "'extract_cmd': 'gunzip <%s | tar x'" \
        "preinstall_cmd = 'git describe --tags --dirty >seen'"
    eb-lite a-1.eb
    assert_equal "$(cat "$SOFTWARE/a/1/seen")" v1
}
