#!/usr/bin/env bats
# Relocation: restoring from a binary cache into a prefix other than the one used for the build.
# shellcheck disable=SC2016,SC2030,SC2031 # the quoted text is for the build's shell; each test is a subshell
load ../support/helpers
load ../support/cache

setup_case() {
    setup_binary_cache
}

# Pushes a/1, removes its prefix, and installs it in $OTHER_PREFIX.
push_and_restore() {
    push_to_cache a-1.eb -r
    rm -rf "$PREFIX"
    run -0 run_in_other_prefix a-1.eb -r
    RELOCATED=$OTHER_PREFIX/software/a/1
}

run_with_relocated_module() { # TEXT
    MODULEPATH=$OTHER_PREFIX/modules/all run_with_module a/1 "$1"
}

# Writes a recipe for a program that prints the file `data`, from $A_HOME or else from its compiled-in directory.
write_data_reader_recipe() { # [LUA...]
    write_script_recipe a 1 "mkdir %(installdir)s/bin; echo found >%(installdir)s/data
        echo 'int main(void) { char *home = getenv(\"A_HOME\"); chdir(home ? home : HOME); return system(\"cat ./data\") != 0; }' |
        cc -g -O2 -include stdlib.h -include unistd.h -DHOME='\"%(installdir)s\"' -x c - -o %(installdir)s/bin/app" "$@"
}

@test "RPATHs, text files, symlinks and shebangs are relocated to a shorter, longer or very long prefix" {
    write_script_recipe low 1 \
        "mkdir %(installdir)s/{lib,bin}; cp /bin/sh %(installdir)s/bin/lowsh; cd %(installdir)s/lib; $(print_library_snippet low)"
    echo 'echo %(installdir)s; %(module_commands)s' >example.sh
    write_script_recipe a 1 \
        'cd %(installdir)s; mkdir bin lib empty; echo "int answer(void); int main(void) { return answer() != 42; }" >$TMPDIR/a.c
        cc -g $TMPDIR/a.c -llow -no-pie -o bin/app; ln bin/app bin/hardlink; cc -g -c -fdebug-prefix-map=$TMPDIR=$PWD $TMPDIR/a.c; ar rc lib/liba.a a.o; rm a.o
        printf "#!$EBROOTLOW/bin/lowsh\necho script\n" >bin/script; chmod +x bin/script; ln -s $EBROOTLOW/lib link; touch ._odd $(printf "caf\351")
        echo "-I$PWD/include:$EBROOTLOW. /mirror$PWD ${PWD%/a/1}2" >text; ln text text2' \
        "dependencies = { { 'low', '1' } }" "example_scripts = { 'example.sh' }"
    local old_software=$SOFTWARE
    for OTHER_PREFIX in "$TEST_ROOT/p" "$OTHER_PREFIX" \
        "$TEST_ROOT/$(printf 'long%.0s' {1..50})/$(printf 'long%.0s' {1..30})"; do
        push_and_restore
        assert_output_contains "a/1: restored from" "low/1: restored from"
        env -i "$RELOCATED/bin/hardlink"
        assert_equal "$("$RELOCATED/bin/script") $(readlink "$RELOCATED/link")" \
            "script $OTHER_PREFIX/software/low/1/lib"
        assert_equal "$(<"$RELOCATED/text2")" \
            "-I$RELOCATED/include:$OTHER_PREFIX/software/low/1. /mirror$old_software/a/1 ${old_software}2"
        run -0 readelf -d "$RELOCATED/bin/app"
        assert_output_contains "(RPATH)" "[$RELOCATED/lib:$RELOCATED/lib64:" ":$OTHER_PREFIX/software/low/1/lib"
        run -1 grep -F "$PREFIX/" "$RELOCATED/examples/example.sh" "$OTHER_PREFIX/modules/all/a/1.lua"
        grep -F "module use $OTHER_PREFIX/modules/all" "$RELOCATED/examples/example.sh"
        ls -d "$RELOCATED/empty" "$RELOCATED/._odd" "$RELOCATED/$(printf 'caf\351')"
        run_in_other_prefix --verify
    done
}

@test "a symbol name that shares its string table suffix with the RPATH is preserved" {
    write_script_recipe a 1 \
        "mkdir %(installdir)s/lib; cd %(installdir)s/lib; echo 'int b64 = 7;' | cc -shared -fPIC -x c - -o libshared.so
        echo 'extern int b64; int main(void) { return b64 != 7; }' | cc -x c - -L. -lshared -o ../app"
    push_and_restore
    assert_output_contains "restored from"
    "$RELOCATED/app"
}

@test "a compiled-in path is padded for a shorter prefix, and the package is built for a longer one" {
    write_data_reader_recipe
    push_and_restore
    assert_output_contains "building from source, because the installation cannot be relocated safely: bin/app has $SOFTWARE compiled in, and the new path is longer"
    assert_equal "$(run_with_relocated_module app)" found
    OTHER_PREFIX=$TEST_ROOT/p
    push_and_restore
    assert_output_contains "restored from"
    assert_equal "$(run_with_relocated_module app)" found
    run -0 run_in_other_prefix a-1.eb --cache-push="$TEST_ROOT/second"
    assert_output_contains "not pushed, since its files were relocated from another prefix"
}

@test "prefix_variables allow relocation to a longer prefix, with no fallback to the old one" {
    write_data_reader_recipe "prefix_variables = { A_HOME = '' }" "sanity_check_commands = { 'app' }"
    push_to_cache a-1.eb
    assert_equal "$(run_with_module a/1 'echo "[$A_HOME]"')" "[]"
    run -0 run_in_other_prefix a-1.eb
    assert_output_contains "restored from"
    assert_equal "$(run_with_relocated_module 'app; echo $A_HOME' | xargs)" "found $OTHER_PREFIX/software/a/1"
    run -1 "$OTHER_PREFIX/software/a/1/bin/app"
    run_in_other_prefix a-1.eb --module-only --rebuild
    assert_equal "$(run_with_relocated_module app)" found
}

@test "insufficient prefix_variables cause a source build, and invalid ones are rejected" {
    write_data_reader_recipe "prefix_variables = { WRONG = '' }" "sanity_check_commands = { 'app' }"
    push_and_restore
    assert_output_contains "building from source, because Sanity check failed"
    assert_equal "$(run_with_relocated_module 'app; echo "[$WRONG]"' | xargs)" "found []"
    write_data_reader_recipe "prefix_variables = { A_HOME = '/usr' }"
    run -5 eb-lite --check a-1.eb
    assert_output_contains "A_HOME in prefix_variables must be a directory within the install"
}

@test "a path that the compiler split into immediates, or that is in a file of unknown format, is not relocated" {
    OTHER_PREFIX=$TEST_ROOT/p
    local flags
    for flags in -O2 '-O2 -mno-sse' -O0; do
        write_script_recipe a 1 "echo 'int main(void) { char path[99] = HOME; return puts(path) < 0; }' |
            cc $flags -include stdio.h -DHOME='\"%(installdir)s\"' -x c - -o %(installdir)s/app"
        rm -rf "$OTHER_PREFIX"
        push_and_restore
        assert_equal "$("$RELOCATED/app" | tr -s /)" "$RELOCATED"
    done
    write_script_recipe a 1 'printf "\0%s" %(installdir)s >%(installdir)s/blob'
    rm -rf "$OTHER_PREFIX"
    push_and_restore
    assert_output_contains "blob contains the old prefix, and is neither text nor compiled code"
}

@test "a package is restored when its dependency is in a different prefix than its own" {
    write_script_recipe low 1 "mkdir %(installdir)s/lib; cd %(installdir)s/lib; $(print_library_snippet low)"
    write_script_recipe a 1 "$(print_program_snippet -llow); echo \$EBROOTLOW %(installdir)s >%(installdir)s/text" \
        "dependencies = { { 'low', '1' } }"
    push_to_cache a-1.eb -r
    eb-lite --uninstall a/1 --yes
    run -0 eb-lite a-1.eb --prefix="$OTHER_PREFIX" --cache="$CACHE"
    assert_output_contains "a/1: restored from"
    assert_equal "$(<"$OTHER_PREFIX/software/a/1/text")" "$SOFTWARE/low/1 $OTHER_PREFIX/software/a/1"
    "$OTHER_PREFIX/software/a/1/bin/app"
}

@test "a symlinked prefix is relocated under both its paths" {
    mkdir "$TEST_ROOT/real" && ln -s real "$PREFIX"
    write_script_recipe a 1 'cd %(installdir)s; echo $PWD $(pwd -P) >text'
    push_and_restore
    assert_equal "$(<"$RELOCATED/text")" "$RELOCATED $RELOCATED"
}

@test "a path in wide strings or in compressed data is not restored with the old prefix" {
    OTHER_PREFIX=$TEST_ROOT/p
    local command expected
    while IFS='#' read -r expected command; do
        write_script_recipe a 1 "set -e; echo %(installdir)s/share >text; $command"
        rm -rf "$OTHER_PREFIX"
        push_and_restore </dev/null
        assert_output_contains "building from source, because the installation cannot be relocated safely: file $expected"
    done <<'END'
has the old prefix compiled in, as a wide string#echo 'const void *home = L"%(installdir)s";' | cc -shared -x c - -o %(installdir)s/file
has the old prefix compiled in, as a wide string#echo 'const void *home = u"%(installdir)s";' | cc -c -x c - -o %(installdir)s/file
contains the old prefix#iconv -t UTF-16BE text >%(installdir)s/file
has the old prefix in compressed data#gzip <text >%(installdir)s/file
has the old prefix in compressed data#bzip2 <text >%(installdir)s/file
has the old prefix in compressed data#iconv -t UTF-32 text | xz >%(installdir)s/file
has the old prefix in compressed data#sed 's/software/soft\r\n ware/' text >MANIFEST.MF; python3 -m zipfile -c a.jar MANIFEST.MF; tar czf %(installdir)s/file a.jar
has the old prefix in compressed data#python3 -m zipfile -c a.zip text; cat /bin/true a.zip >%(installdir)s/file
END
}

@test "compressed data without the old prefix is restored, even if it is corrupt" {
    write_script_recipe a 1 \
        'set -e; cd %(installdir)s; seq 9999 >text; gzip -k text; python3 -m zipfile -c a.jar text text.gz
        head -c 100 text.gz >cut.gz; head -c 100 a.jar >cut.jar'
    push_and_restore
    assert_output_contains "a/1: restored from"
}

@test "Python bytecode is removed if a constant contains the old prefix, and kept if only its file name does" {
    write_script_recipe a 1 'set -e; cd %(installdir)s; echo "home = \"$PWD\"" >literal.py
        echo "home = __file__" >plain.py; python3 -m compileall -q --invalidation-mode unchecked-hash "$PWD"'
    push_and_restore
    assert_output_contains "a/1: restored from"
    assert_equal "$(cd "$RELOCATED/__pycache__" && printf '%s\n' * | cut -d. -f1)" plain
    assert_equal "$(cd "$RELOCATED" && python3 -B -c 'import literal; print(literal.home)')" "$RELOCATED"
}

@test "Python bytecode with a constant folded from fragments of the old prefix is not restored" {
    write_script_recipe a 1 \
        'set -e; cd %(installdir)s; echo "home = \"${PWD:0:3}\" \"${PWD:3}\"" >folded.py; python3 -m compileall -q "$PWD"'
    push_and_restore
    assert_output_contains "building from source" "has the old prefix in a constant that is not in its source"
}
