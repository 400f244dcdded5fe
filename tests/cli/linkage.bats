#!/usr/bin/env bats
# The linkage audit.
# shellcheck disable=SC2016 # the quoted text is for the build's shell
load ../support/helpers

@test "a library that cannot be found fails the build, unless the recipe allows it" {
    write_script_recipe a 1 "$(print_library_snippet cuda); $(print_program_snippet '-L. -lcuda')"
    run -45 eb-lite a-1.eb --skip-sanity-check
    assert_output_contains "failed in the linkage step" \
        "bin/app needs libcuda.so, which cannot be found" allowed_libraries
    assert_path_absent "$MODULES/a"
    write_script_recipe a 1 "$(print_library_snippet cuda); $(print_program_snippet '-L. -lcuda')" \
        "allowed_libraries = { 'libcuda.so*' }"
    run -0 eb-lite a-1.eb
}

@test "a library in the build directory fails the build" {
    write_script_recipe a 1 "$(print_library_snippet left); $(print_program_snippet '-L. -lleft -Wl,-rpath,$PWD')"
    run -45 eb-lite a-1.eb
    assert_output_contains "needs libleft.so, which is in the build directory"
}

@test "a host library fails the build when a dependency provides it" {
    write_script_recipe maths 1 "mkdir %(installdir)s/lib; cd %(installdir)s/lib; $(print_library_snippet m)"
    write_script_recipe a 1 "$(print_program_snippet '-l:libm.so.6')" "dependencies = { { 'maths', '1' } }"
    run -45 eb-lite a-1.eb -r
    assert_output_contains "needs libm.so.6, which comes from the host" "a dependency has it in $SOFTWARE/maths/1/lib"
}

@test "host libraries are listed and recorded, but the installation's own are not, even through \$ORIGIN" {
    write_script_recipe a 1 \
        "mkdir %(installdir)s/own; cd %(installdir)s/own; $(print_library_snippet own); $(print_program_snippet '-lm -L. -lown -Wl,-rpath,\$ORIGIN/../own')
        printf '\177ELF damaged' >broken; head -c 200 libown.so >cut"
    run -0 eb-lite a-1.eb
    assert_output_contains "from the host: libc.so.6 libm.so.6"
    assert_equal "$(jq -r '.host_libraries[]' "$SOFTWARE/a/1/easybuild/record.json" | xargs -n1 basename | xargs)" \
        "libc.so.6 libm.so.6"
}

@test "a build dependency whose library is linked becomes a run-time dependency" {
    write_script_recipe low 1 "mkdir %(installdir)s/lib; cd %(installdir)s/lib; $(print_library_snippet low)"
    write_script_recipe a 1 "$(print_program_snippet -llow)" "builddependencies = { { 'low', '1' } }"
    eb-lite a-1.eb -r
    eb-lite --gc --yes
    "$SOFTWARE/a/1/bin/app"
    rm "$SOFTWARE/low/1/lib/liblow.so"
    run -45 eb-lite a-1.eb --sanity-check-only
}

@test "a compiler's own linker and -fuse-ld are used, and both receive the RPATH" {
    mkdir "$TEST_ROOT/own"
    local name
    for name in ld ld.bfd; do
        printf '#!/bin/sh\necho "$0" >>used\nexec /usr/bin/ld "$@"\n' >"$TEST_ROOT/own/$name"
        chmod +x "$TEST_ROOT/own/$name"
    done
    write_script_recipe a 1 \
        "cd %(installdir)s; $(print_program_snippet "-B$TEST_ROOT/own"); mv bin/app plain; $(print_program_snippet "-B$TEST_ROOT/own -fuse-ld=bfd")"
    eb-lite a-1.eb --sandbox-read="$TEST_ROOT/own"
    assert_equal "$(xargs -n1 basename <"$SOFTWARE/a/1/used" | xargs)" "ld ld.bfd"
    assert_equal "$(readelf -d "$SOFTWARE/a/1"/{plain,bin/app} | grep -cF "rpath: [$SOFTWARE/a/1/lib")" 2
}

# Prints a shell snippet that builds libupper.so, which links liblower.so, in the current directory.
print_library_pair_snippet() {
    echo "$(print_library_snippet lower); echo 'int upper;' | cc -shared -fPIC -x c - -Wl,--no-as-needed,-soname,libupper.so -L. -llower -o libupper.so"
}

@test "a library in the installation but outside the search path does not satisfy a program" {
    write_script_recipe a 1 \
        "mkdir %(installdir)s/private; cd %(installdir)s/private; $(print_library_snippet own); $(print_program_snippet '-L. -lown')"
    run -45 eb-lite a-1.eb
    assert_output_contains "bin/app needs libown.so, which cannot be found"
}

@test "a program's RPATH applies to its transitive libraries, and its RUNPATH does not" {
    local build
    build="mkdir %(installdir)s/private; cd %(installdir)s/private; $(print_library_pair_snippet)"
    write_script_recipe a 1 "$build; $(print_program_snippet '-L. -lupper -Wl,-rpath,$PWD,--disable-new-dtags')" \
        "toolchainopts = { rpath = false }"
    run -0 eb-lite a-1.eb
    refute_output_contains "linkage audit has warnings"
    "$SOFTWARE/a/1/bin/app"
    write_script_recipe a 1 "$build; $(print_program_snippet '-L. -lupper -Wl,-rpath,$PWD,--enable-new-dtags')" \
        "toolchainopts = { rpath = false }"
    run -45 eb-lite a-1.eb --rebuild
    assert_output_contains "bin/app needs liblower.so for $SOFTWARE/a/1/private/libupper.so, which cannot be found"
}

@test "a plug-in may rely on a program's RPATH; an unresolved library is a notice for a plug-in, and an error in lib" {
    local build
    build="mkdir %(installdir)s/{private,plugins}; cd %(installdir)s/private; $(print_library_pair_snippet); mv libupper.so ../plugins"
    write_script_recipe a 1 "$build; $(print_program_snippet '-Wl,-rpath,$PWD')"
    run -0 eb-lite a-1.eb
    refute_output_contains "linkage audit has warnings"
    write_script_recipe a 1 "$build"
    run -0 eb-lite a-1.eb --rebuild
    assert_output_contains "linkage audit has warnings" "plugins/libupper.so needs liblower.so, which cannot be found"
    write_script_recipe a 1 "$build; mv ../plugins ../lib"
    run -45 eb-lite a-1.eb --rebuild
    assert_output_contains "lib/libupper.so needs liblower.so, which cannot be found"
    write_script_recipe a 1 \
        "$build; mv ../plugins ../lib; echo 'int main(void) { return !dlopen(\"%(installdir)s/private/liblower.so\", RTLD_NOW) || !dlopen(\"libupper.so\", RTLD_NOW); }' |
        cc -include dlfcn.h -x c - -o ../launcher"
    run -0 eb-lite a-1.eb --rebuild
    "$SOFTWARE/a/1/launcher"
}

@test "a relative library path, a file that is not a shared object, and a missing loader fail the build" {
    write_script_recipe a 1 \
        "echo | cc -shared -x c - -o libplain.so; $(print_library_snippet text); $(print_program_snippet '-Wl,./libplain.so -L. -ltext -Wl,--dynamic-linker=/absent/ld.so')
        echo 'INPUT(-lm)' >%(installdir)s/bin/libtext.so"
    run -45 eb-lite a-1.eb
    assert_output_contains "needs ./libplain.so, which is a path relative to the working directory" \
        "needs libtext.so, which is not a shared object" \
        "needs /absent/ld.so, which is its program interpreter and does not exist"
}

@test "symlinks and interpreters in the build or temporary directory fail the build" {
    local long_name
    long_name=$(printf 'long%.0s' {1..40})
    write_script_recipe a 1 \
        "cp /bin/sh .; cp sh $long_name; build=\$PWD; cd %(installdir)s; mkdir bin share; ln -sr \$build/sh share/relative; ln -s \$TMPDIR share/temporary
        ln -s /bin/sh \$build/hop; ln -s \$build/hop share/through; ln -s ../absent bin/dangling
        echo \"#! \$build/sh -e\" >share/plain; echo \"#!\$build/$long_name\" >share/long; echo \"#!/usr/bin/env -S A=1 \$build/sh\" >share/env
        printf '#!/bin/sh\\n%s %s\\n' \"'''exec'\" \$build/sh >share/pip; chmod +x share/{plain,long,env,pip}"
    run -45 eb-lite a-1.eb
    local name
    for name in relative temporary through plain long env pip; do
        grep -E "share/$name (is a symlink to|needs the interpreter) .*, which is in the build directory" <<<"$output"
    done
    assert_output_contains "bin/dangling is a symlink to ../absent, which does not exist"
}

@test "in an upstream easyconfig, a symlink into the build directory is an error only in bin or lib" {
    printf '%s\n' "easyblock = 'Bundle'" "name = 'a'" "version = '1'" "homepage = 'https://example.org'" \
        "description = 'd'" "toolchain = SYSTEM" "# a comment in Python" \
        "postinstallcmds = ['mkdir %(installdir)s/share && ln -s %(builddir)s %(installdir)s/share/link']" >a-1.eb
    run -0 eb-lite a-1.eb
    assert_output_contains "linkage audit has warnings" "share/link is a symlink to"
    sed -i s/share/bin/g a-1.eb
    run -45 eb-lite a-1.eb --rebuild
    assert_output_contains "bin/link is a symlink to"
}

@test "a build dependency that a script or a symlink needs is kept by --gc" {
    local name
    for name in interpreter target unused; do
        write_script_recipe $name 1 "install -D /bin/sh %(installdir)s/bin/$name"
    done
    write_script_recipe a 1 \
        'cd %(installdir)s; mkdir bin; printf "#!$EBROOTINTERPRETER/bin/interpreter\necho script\n" >bin/script; chmod +x bin/script
        ln -s $EBROOTTARGET/bin/target bin/link' \
        "builddependencies = { { 'interpreter', '1' }, { 'target', '1' }, { 'unused', '1' } }"
    eb-lite a-1.eb -r
    eb-lite --gc --yes
    assert_path_absent "$SOFTWARE/unused"
    assert_equal "$(run_with_module a/1 'script; link -c "echo link"' | xargs)" "script link"
}

@test "an env shebang fails the build if only a build dependency provides its interpreter" {
    write_script_recipe low 1 "install -D /bin/sh %(installdir)s/bin/lowsh"
    local build='cd %(installdir)s; mkdir bin; echo "#!/usr/bin/env lowsh" >bin/script; chmod +x bin/script'
    write_script_recipe a 1 "$build" "builddependencies = { { 'low', '1' } }"
    run -45 eb-lite a-1.eb -r
    assert_output_contains "bin/script needs the interpreter lowsh, which only a build dependency provides"
    write_script_recipe a 1 "$build" "dependencies = { { 'low', '1' } }"
    run -0 eb-lite a-1.eb
    refute_output_contains "linkage audit has warnings"
    write_script_recipe a 1 "$build"
    run -0 eb-lite a-1.eb --rebuild
    refute_output_contains "linkage audit has warnings"
    grep -F "lowsh, which is not in the module's PATH" "$SOFTWARE/a/1/easybuild/build.log"
}

@test "pkg-config keeps the -I flag of a dependency, which a Fortran compiler needs" {
    write_script_recipe low 1 \
        'cd %(installdir)s; mkdir -p include lib/pkgconfig; echo "module low; end module" >$TMPDIR/low.f90; gfortran -fsyntax-only -Jinclude $TMPDIR/low.f90
        printf "Name: low\nDescription: d\nVersion: 1\nCflags: -I$PWD/include\n" >lib/pkgconfig/low.pc'
    write_script_recipe a 1 \
        'echo "use low; end" >a.f90; gfortran $(pkg-config --cflags low) a.f90 -o %(installdir)s/app' \
        "dependencies = { { 'low', '1' } }"
    eb-lite a-1.eb -r
    "$SOFTWARE/a/1/app"
}

@test "--gc keeps a build dependency whose root is the target of a symlink" {
    write_script_recipe low 1 "touch %(installdir)s/data"
    write_script_recipe a 1 'ln -s $EBROOTLOW %(installdir)s/low; touch %(installdir)s/file' \
        "builddependencies = { { 'low', '1' } }"
    eb-lite a-1.eb -r
    eb-lite --gc --yes
    ls "$SOFTWARE/a/1/low/data"
}
