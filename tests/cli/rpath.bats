#!/usr/bin/env bats
# The linker wrapper, and the removal of unsafe RPATH entries.
# shellcheck disable=SC2016 # the quoted text is for the build's shell, or for the loader
load ../support/helpers

setup_case() {
    ROOT=$SOFTWARE/a/1
    DEFAULT_RPATH=$ROOT/lib:$ROOT/lib64:'$ORIGIN:$ORIGIN/../lib:$ORIGIN/../lib64'
    MAIN='int answer(void); int main(void) { return answer() != 42; }'
}

# Prints [ENTRIES] for each RPATH or RUNPATH of the file.
get_rpath() { # FILE
    readelf -d "$1" | sed -n 's/.*Library r[un]*path: //p'
}

assert_rpath_is_safe() { # FILE
    local rpath
    rpath=$(get_rpath "$1")
    [[ $rpath =~ ^\[((/|\$ORIGIN)[^:]*(:|\]$))+$ && $rpath != *"$TEST_ROOT/b/"* ]] || fail "$1 has the RPATH $rpath"
}

write_dependency_recipe() {
    write_script_recipe low 1 \
        "mkdir -p %(installdir)s/{lib,'odd name'}; cd %(installdir)s/lib; $(print_library_snippet low); cd '../odd name'; $(print_library_snippet odd)"
}

@test "the RPATH has the installation's directories, the \$ORIGIN entries and then the dependencies" {
    write_dependency_recipe
    write_script_recipe a 1 \
        "mkdir %(installdir)s/bin; cd %(installdir)s/bin; $(print_library_snippet own); $(print_program_snippet '-L. -lown -llow')" \
        "dependencies = { { 'low', '1' } }"
    eb-lite a-1.eb -r
    [[ $(get_rpath "$ROOT/bin/app") == "[$DEFAULT_RPATH:"*"$SOFTWARE/low/1/lib"* ]] ||
        fail "$(get_rpath "$ROOT/bin/app")"
    env -i "$ROOT/bin/app"
}

@test "nested response files with quotes are read, for every linker and sandbox" {
    write_dependency_recipe
    cat >build.sh <<'END'
set -e
echo 'int answer(void); int main(void) { return answer() != 42; }' | cc -c -fPIC -x c - -o main.o
printf '%s\n' "-L \"$EBROOTLOW\"/odd\\ 'name'" -lodd >inner
echo 'main.o @inner' >outer
for linker in bfd gold lld; do
    cc @outer -fuse-ld=$linker -o "$1/$linker"
done
cc main.o -Wl,@inner -o "$1/forwarded"
echo "-shared @outer -o $1/direct.so" >all
ld @all
echo '-r main.o -o partial.o' >relocatable
ld @relocatable
echo '-static-pie' >static
echo 'int main(void) {}' | cc -x c - @static -o "$1/static"
echo @cycle >cycle
! ld @cycle main.o
END
    write_script_recipe a 1 'bash build.sh %(installdir)s' "sources = { 'build.sh' }" \
        "dependencies = { { 'low', '1' } }"
    local backend file
    for backend in namespace landlock seccomp; do
        require_backends $backend
        eb-lite a-1.eb -r --rebuild --sandbox=$backend
        for file in bfd gold lld forwarded static; do
            env -i "$ROOT/$file"
        done
        readelf -p .comment "$ROOT/lld" | grep LLD
        readelf -SW "$ROOT/gold" | grep gold
        get_rpath "$ROOT/direct.so" | grep -F ":$SOFTWARE/low/1/odd name"
    done
}

@test "CMake and Meson programs that link their own library ignore the working directory" {
    create_archive a-1.tar.gz "a-1/main.c=$MAIN" 'a-1/own.c=int answer(void) { return 42; }' \
        'a-1/CMakeLists.txt=cmake_minimum_required(VERSION 4.4)
        project(a C)
        add_library(own SHARED own.c)
        add_executable(app main.c)
        target_link_libraries(app own)
        install(TARGETS app own)' \
        "a-1/meson.build=project('a', 'c')
        executable('app', 'main.c', link_with: shared_library('own', 'own.c', install: true), install: true)"
    echo 'int answer(void) { return 0; }' | cc -shared -fPIC -x c - -o libown.so
    local easyblock
    for easyblock in CMakeMake MesonNinja; do
        write_recipe a 1 "easyblock = '$easyblock'" "sources = { SOURCE_TAR_GZ }"
        eb-lite a-1.eb --rebuild
        assert_rpath_is_safe "$ROOT/bin/app"
        env -i "$ROOT/bin/app"
    done
}

@test "unsafe entries are removed from prebuilt files, whichever step installs them" {
    cat >build.sh <<'END'
set -e
link() { echo 'int main(void) {}' | cc -x c - -o "$1" -Xlinker -rpath -Xlinker "$2" "${@:3}"; }
link "$1/first" ':.:/kept'
link "$1/middle" "/one::lib:$PWD/lib:\$ORIGIN/x:\$ORIGINAL:\${ORIGIN}" -Wl,--disable-new-dtags
link "$1/last" "/kept:$TMPDIR:"
link "$1/only" "$PWD"
link "$1/empty" ''
ln -s / exit
link "$1/indirect" "$PWD/exit/opt:/kept"
echo | as --32 -o empty.o
ld -m elf_i386 -shared empty.o -rpath 'lib:/kept:' -o "$1/i386.so"
END
    write_script_recipe a 1 'bash build.sh %(installdir)s' "sources = { 'build.sh' }" \
        "toolchainopts = { rpath = false }" "postinstallcmds = { 'cp %(installdir)s/{first,postinstall}' }" \
        "steps.after_postproc = function(b) b:run('cp %(installdir)s/{first,hook}; cp %(installdir)s/first \$TMPDIR') end" \
        "sanity_check_commands = { 'cp \$TMPDIR/first %(installdir)s/sanity' }"
    eb-lite a-1.eb
    local file
    for file in first last indirect postinstall hook sanity i386.so; do
        assert_equal "$(get_rpath "$ROOT/$file")" '[/kept]'
    done
    assert_equal "$(get_rpath "$ROOT/middle")" '[/one:$ORIGIN/x:${ORIGIN}]'
    assert_equal "$(get_rpath "$ROOT/only")$(get_rpath "$ROOT/empty")" ''
    for file in first middle last only empty; do
        "$ROOT/$file"
    done
    grep -F "removed from the RPATH of first: '', '.'" "$ROOT/easybuild/build.log"
    eb-lite --verify
}

@test "a symbol name that shares its string table suffix with a removed or kept entry is preserved" {
    write_script_recipe a 1 'set -e; cd %(installdir)s; echo "int b64 = 7;" | cc -shared -fPIC -x c - -o libshared.so
        link() { echo "extern int b64; int main(void) { return b64 != 7; }" | cc -x c - -L. -lshared -Wl,-rpath,"$2" -o $1; }
        link removed "$PWD:lib64"; link kept ".:$PWD:/lib64"' "toolchainopts = { rpath = false }"
    eb-lite a-1.eb
    assert_equal "$(get_rpath "$ROOT/removed") $(get_rpath "$ROOT/kept")" "[$ROOT] [$ROOT:/lib64]"
    "$ROOT/removed"
    "$ROOT/kept"
}

@test "read-only and hard-linked files are cleaned, and a link outside the installation is not changed" {
    echo 'int main(void) {}' | cc -x c - -Wl,-rpath,.:/kept -o outside
    chmod 555 outside
    write_script_recipe a 1 \
        "set -e; cd %(installdir)s; ln $PWD/outside shared; ln shared shared2; cp shared own; ln own own2"
    eb-lite a-1.eb --sandbox=none
    assert_equal "$(get_rpath outside) $(get_rpath "$ROOT/shared2") $(get_rpath "$ROOT/own2")" \
        '[.:/kept] [/kept] [/kept]'
    [[ $ROOT/shared -ef $ROOT/shared2 && $ROOT/own -ef $ROOT/own2 ]] || fail "a hard link was broken"
    "$ROOT/shared"
}

@test "libtool relinks a library and a program at installation, with no build directory in the RPATH" {
    mkdir "$TEST_ROOT/a-1"
    echo "$MAIN" >"$TEST_ROOT/a-1/app.c"
    echo 'int get_base(void) { return 41; }' >"$TEST_ROOT/a-1/base.c"
    echo 'int get_base(void); int answer(void) { return get_base() + 1; }' >"$TEST_ROOT/a-1/own.c"
    printf '%s\n' 'AC_INIT([a], [1])' 'AM_INIT_AUTOMAKE([foreign])' 'LT_INIT([disable-static])' \
        'AC_CONFIG_FILES([Makefile])' AC_OUTPUT >"$TEST_ROOT/a-1/configure.ac"
    printf '%s\n' 'pkglib_LTLIBRARIES = libbase.la libown.la' 'libbase_la_SOURCES = base.c' \
        'libown_la_SOURCES = own.c' 'libown_la_LIBADD = libbase.la' \
        'libown_la_LDFLAGS = -Wl,-rpath,$(abs_builddir)/.libs' 'bin_PROGRAMS = app' \
        'app_LDADD = libown.la' >"$TEST_ROOT/a-1/Makefile.am"
    autoreconf -i "$TEST_ROOT/a-1"
    tar -czf a-1.tar.gz -C "$TEST_ROOT" a-1
    write_recipe a 1 "easyblock = 'ConfigureMake'" "sources = { SOURCE_TAR_GZ }"
    eb-lite a-1.eb
    grep -q relink "$ROOT/easybuild/build.log"
    assert_rpath_is_safe "$ROOT/lib/a/libown.so"
    assert_rpath_is_safe "$ROOT/bin/app"
    env -i "$ROOT/bin/app"
}

@test "--verify and --sanity-check-only report unsafe entries and change nothing; a rebuild removes them" {
    write_script_recipe a 1 "$(print_program_snippet ''); echo \$PWD >%(installdir)s/build-directory"
    eb-lite a-1.eb
    local build_directory
    build_directory=$(<"$ROOT/build-directory")
    assert_path_absent "$build_directory"
    # As if a version without the clean-up had installed this file.
    patchelf --set-rpath ":lib:$build_directory:\$ORIGIN" "$ROOT/bin/app"
    jq --arg digest "$(get_sha256 "$ROOT/bin/app")" '.files["bin/app"] = $digest' \
        "$ROOT/easybuild/record.json" >record.json
    cp record.json "$ROOT/easybuild/record.json"
    run -0 eb-lite a-1.eb --sanity-check-only
    assert_output_contains "bin/app: RUNPATH entry 'lib' is relative"
    run -1 eb-lite --verify a/1
    assert_output_contains "bin/app: RUNPATH entry '' is empty" "'lib' is relative" \
        "'$build_directory' is in the build directory" --rebuild
    refute_output_contains ORIGIN
    assert_equal "$(eb-lite --verify --json | jq -c '.[0] | [.changed, (.unsafe_rpaths | length)]')" '[[],3]'
    eb-lite a-1.eb --rebuild
    eb-lite --verify
}
