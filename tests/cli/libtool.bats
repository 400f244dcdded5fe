#!/usr/bin/env bats
# The libtool wrapper produces the same bytes as the real libtool script, or delegates the call to it.
# shellcheck disable=SC2016,SC2030,SC2031 # the quoted text is for another shell; each test is a subshell
load ../support/helpers

setup_file() {
    mkdir -p "$BATS_FILE_TMPDIR/a/sub"
    cd "$BATS_FILE_TMPDIR/a" || return
    printf '%s\n' 'AC_INIT([a], [1])' 'AM_INIT_AUTOMAKE([foreign subdir-objects])' AC_PROG_CXX LT_INIT \
        'AC_CONFIG_FILES([Makefile])' AC_OUTPUT >configure.ac
    cat >Makefile.am <<'END'
AM_CPPFLAGS = -DWORDS='"it is $$0 ~ *"'
lib_LTLIBRARIES = liba.la
liba_la_SOURCES = one.c sub/two.cc
liba_la_LIBADD = libthree.la libfour.la
noinst_LTLIBRARIES = libthree.la libfour.la
libthree_la_SOURCES = three.c
libfour_la_SOURCES = four.c
bin_SCRIPTS = libtool
pkgdata_DATA = libtool.gz intermediate.sums
libtool.gz: ; gzip -nc libtool >$@
intermediate.sums: liba.la ; sha256sum *.lo sub/*.lo *.la .libs/*.a >$@
END
    local name
    for name in one.c sub/two.cc three.c four.c; do
        echo "const char *$(basename "${name%.*}")(void) { return WORDS; }" >$name
    done
    autoreconf -i
    tar -czf ../a.tar.gz -C .. a
    ./configure -q
    make -s one.lo sub/two.lo liba.la
}

# Lists each entry of the working directory with its mode, and its digest or symlink target.
list_files() {
    find . -name easybuild -prune -o -type f -exec sha256sum {} + -printf '%p %m\n' -o -printf '%p %l\n' | sort
}

enter_configured_tree() {
    cp -a "$BATS_FILE_TMPDIR/a" "$TEST_ROOT/tree"
    cd "$TEST_ROOT/tree" || return
}

run_wrapper() { # ARGUMENT...
    run "$PROGRAMS/libexec/eb-lite-libtool-wrapper" --libtool "$TEST_ROOT/recordings" "$BASH" \
        "$TEST_ROOT/tree/libtool" "$@"
}

# Runs the wrapper and then libtool in identical copies of $TEST_ROOT/initial, and compares all files.
# Sets WRAPPER_OUTPUT, which is "declined" if the wrapper delegated the call to libtool.
assert_matches_libtool() { # ARGUMENT...
    local actual actual_status initial
    echo "libtool $*"
    cd "$TEST_ROOT" && rm -rf work && cp -a initial work && cd work || return
    initial=$(list_files | grep -v '\.libs $')
    run_wrapper "$@"
    WRAPPER_OUTPUT=$output
    if ((status == 125)); then
        WRAPPER_OUTPUT=declined
        assert_equal "$(list_files | grep -v '\.libs $')" "$initial"
        return
    fi
    actual=$(list_files) actual_status=$status
    cd "$TEST_ROOT" && rm -rf work && cp -a initial work && cd work || return
    run "$BASH" "$TEST_ROOT/tree/libtool" "$@"
    assert_equal "$actual_status $actual" "$status $(list_files)"
}

# A mock compiler. Its object file is the list of its arguments and its environment.
write_mock_compiler() {
    mkdir -p "$TEST_ROOT/initial/sub"
    cat >"$TEST_ROOT/cc" <<'END'
#!/bin/bash
[[ $* != *-DFAIL* ]] || exit 3
{ printf '<%s>' "$@"; env | grep -Ev '^(SHLVL|BATS_.*)=' | sort; } >"${@: -1}"
echo "compiled ${*: -1}" >&2
END
    chmod +x "$TEST_ROOT/cc"
}

@test "an Automake package installs identical files with the libtool wrapper, intermediate files included" {
    cp "$BATS_FILE_TMPDIR/a.tar.gz" .
    write_recipe a 1 "easyblock = 'ConfigureMake' sources = { 'a.tar.gz' } maxparallel = 1" \
        "buildopts = 'SHELL=/bin/bash'"
    eb-lite a-1.eb --disable-shortcuts
    local expected
    expected=$(cd "$SOFTWARE/a/1" && list_files)
    assert_equal "$(grep -c 'libtool: link: .* ln -s "../lib\(three\|four\).la"' "$SOFTWARE/a/1/easybuild/build.log")" 2
    eb-lite a-1.eb --rebuild
    assert_equal "$(cd "$SOFTWARE/a/1" && list_files)" "$expected"
    # A replayed archive call makes the symlink without ln.
    assert_equal "$(grep -c 'libtool: link: .* ln -s "../lib\(three\|four\).la"' "$SOFTWARE/a/1/easybuild/build.log")" 1
}

@test "compile mode: arguments, environment, output and .lo file match libtool's on seeded command lines" {
    enter_configured_tree
    write_mock_compiler
    local options=(--tag=CC --tag=CXX '--tag=CC --tag=disable-static' '--tag=CC --tag=disable-shared' '--silent --tag=CC')
    local compiler_flags=(-O2 '-DA="b c"' "-DB='\$x'" '-I*' '' '~' '-DC=\n' -fPIC '`id`' -static -shared '-Wc,-a,-b' -prefer-pic
        -prefer-non-pic -no-suppress -fPIE -Xcompiler $'-DD=a\nb' -DFAIL -DÄ)
    local objects=(x.lo sub/y.lo ./z.lo "$TEST_ROOT/work/sub/a.b.lo" x.o) sources=(one.c ../two.cc f.f90 'a b.c')
    local replay_count=0 arguments object setting
    export CC=overridden-by-libtool CDPATH=/nowhere
    RANDOM=${SEED:-1}
    for setting in pic_mode=default pic_mode=yes pic_mode=no build_old_libs=no; do
        sed -i "0,/^${setting%=*}=.*/s//$setting/" "$TEST_ROOT/tree/libtool"
        for _ in {1..10}; do
            read -ra arguments <<<"${options[RANDOM % 5]} --mode=compile $TEST_ROOT/cc"
            object=${objects[RANDOM % 5]}
            arguments+=("${compiler_flags[RANDOM % 20]}" "${compiler_flags[RANDOM % 20]}" -MT "$object" -MF .deps/x.Tpo -c -o "$object" "${sources[RANDOM % 4]}")
            assert_matches_libtool "${arguments[@]}"
            [[ $WRAPPER_OUTPUT != declined ]] || continue
            assert_equal "$WRAPPER_OUTPUT" "$output"
            replay_count=$((replay_count + 1))
        done
    done
    ((replay_count >= 20))
}

@test "compile mode: one recording serves all file names, and a changed flag, variable or script needs a new one" {
    enter_configured_tree
    write_mock_compiler
    local name
    for name in first second; do
        assert_matches_libtool --tag=CC --mode=compile "$TEST_ROOT/cc" -MT $name.lo -MF .deps/$name.Tpo -c -o $name.lo \
            $name.c
    done
    assert_equal "$(find "$TEST_ROOT/recordings" -type f | wc -l)" 1
    sed -i \
        's/^\( *\)func_infer_tag \$base_compile$/&; case $base_compile in *-O3*) pic_flag="$pic_flag $EXTRA";; esac/' \
        "$TEST_ROOT/tree/libtool"
    for name in -O2:-DA -O3:-DA -O3:-DB; do
        EXTRA=${name#*:} assert_matches_libtool --tag=CC --mode=compile "$TEST_ROOT/cc" "${name%:*}" -c -o x.lo x.c
        [[ $WRAPPER_OUTPUT != declined ]]
    done
    grep -F '<-DB>' .libs/x.o
}

@test "compile mode: the wrapper delegates to libtool for an existing output, a lock file or a script with side effects" {
    enter_configured_tree
    write_mock_compiler
    local edit
    for edit in '0,/^compiler_c_o=.*/s//compiler_c_o=no/' \
        's/^ *func_write_libtool_object "\$libobj".*/&; touch extra/' \
        's/^ *func_write_libtool_object "\$libobj".*/&; echo more >>$obj/'; do
        sed "$edit" "$BATS_FILE_TMPDIR/a/libtool" >"$TEST_ROOT/tree/libtool"
        assert_matches_libtool --tag=CC --mode=compile "$TEST_ROOT/cc" -c -o x.lo x.c
        assert_equal "$WRAPPER_OUTPUT" declined
    done
    cp "$BATS_FILE_TMPDIR/a/libtool" "$TEST_ROOT/tree"
    assert_matches_libtool --tag=CC --debug --mode=compile "$TEST_ROOT/cc" -c -o x.lo x.c
    assert_equal "$WRAPPER_OUTPUT" declined
    touch "$TEST_ROOT/initial/x.lo"
    assert_matches_libtool --tag=CC --mode=compile "$TEST_ROOT/cc" -c -o x.lo x.c
    assert_equal "$WRAPPER_OUTPUT" declined
}

copy_objects() {
    mkdir "$TEST_ROOT/initial"
    ./libtool --silent --tag=CC --mode=compile gcc -DWORDS=0 -c -o sub/one.lo one.c
    ./libtool --silent --tag=CC --mode=compile gcc -DWORDS=0 -static -c -o static.lo one.c
    cp -a --parents {one,static}.{lo,o} .libs/one.o sub "$TEST_ROOT/initial"
}

@test "link mode: the archive, .la file and symlink match libtool's on seeded command lines" {
    enter_configured_tree
    copy_objects
    local flags=('' -lm "-module $PWD/liba.la" -static "-L$PWD/sub -lm -pthread" '-rpath /nowhere' -L. "$PWD/libthree.la")
    local objects=(one.lo 'one.lo sub/two.lo' static.lo) replay_count=0 arguments flag library
    RANDOM=${SEED:-1}
    for flag in "${flags[@]}"; do
        # The first call records, and the others can replay.
        for library in "libx.la one.lo" "sub/liby-1.2.la sub/two.lo one.lo" "libz.la ${objects[RANDOM % 3]}"; do
            read -ra arguments <<<"--tag=CC --mode=link gcc -O2 -o $library $flag"
            [[ $library == sub/* ]] || arguments=(--silent "${arguments[@]}")
            assert_matches_libtool "${arguments[@]}"
            [[ $WRAPPER_OUTPUT != *ranlib* || $WRAPPER_OUTPUT == *"ln -s"* ]] || replay_count=$((replay_count + 1))
        done
    done
    assert_matches_libtool --tag=CC --mode=link gcc -O2 -o libx.la one.lo sub/one.lo
    assert_equal "$WRAPPER_OUTPUT" declined
    ((replay_count >= 3))
}

@test "link mode: a new or changed .la file in a search directory or the working directory is detected" {
    enter_configured_tree
    copy_objects
    mkdir "$TEST_ROOT/lib"
    local arguments=(--tag=CC --mode=link gcc -o libx.la one.lo "-L$TEST_ROOT/lib" -la) change
    for change in : "sed \"s|^libdir=.*|libdir='$TEST_ROOT/lib'|\" $PWD/.libs/liba.lai >$TEST_ROOT/lib/liba.la" \
        "sed -i \"s/^dependency_libs=.*/dependency_libs=' -lrt'/\" $TEST_ROOT/lib/liba.la"; do
        eval "$change"
        assert_matches_libtool "${arguments[@]}"
        assert_output_contains "ln -s"
        assert_matches_libtool "${arguments[@]}"
        [[ $WRAPPER_OUTPUT == *ranlib* && $WRAPPER_OUTPUT != *"ln -s"* ]]
    done
    grep -F -- -lrt libx.la
    touch "$TEST_ROOT/initial/liba.so"
    assert_matches_libtool "${arguments[@]}"
    assert_equal "$WRAPPER_OUTPUT" declined
}
