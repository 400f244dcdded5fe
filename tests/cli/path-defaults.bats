#!/usr/bin/env bats
# Search path variables that have a built-in default while they are unset.
# shellcheck disable=SC2016 # the quoted text is for the shell that has the module loaded
load ../support/helpers

setup_case() {
    local name
    for name in a b; do
        write_script_recipe $name 1 \
            "cd %(installdir)s; mkdir -p bin etc share/man/man1; touch bin/$name etc/$name.lua share/man/man1/$name.1" \
            "modextrapaths = { XDG_CONFIG_DIRS = 'etc', INFOPATH = 'etc', LUA_PATH = { paths = 'etc', delimiter = ';' } }"
    done
    eb-lite a-1.eb b-1.eb
    unset XDG_DATA_DIRS XDG_CONFIG_DIRS MANPATH INFOPATH LUA_PATH __LMOD_REF_COUNT_MANPATH
}

# Prints the variables after the commands, with paths relative to the software directory.
print_paths() { # SHELL
    bash -c "$1"' && echo "$XDG_DATA_DIRS|$XDG_CONFIG_DIRS|$MANPATH|$INFOPATH|$LUA_PATH"' | sed "s#$SOFTWARE/##g"
}

@test "a search path's default is kept until the last module is unloaded, in either order" {
    assert_equal "$(print_paths 'module load a; module load b')" \
        "b/1/share:a/1/share:/usr/local/share:/usr/share|b/1/etc:a/1/etc:/etc/xdg|b/1/share/man:a/1/share/man::|b/1/etc:a/1/etc::|b/1/etc;a/1/etc;;"
    local names
    for names in a:b b:a; do
        assert_equal "$(print_paths "module load a b; module unload ${names%:*}" | sed "s#${names#*:}/1#ROOT#g")" \
            "ROOT/share:/usr/local/share:/usr/share|ROOT/etc:/etc/xdg|ROOT/share/man::|ROOT/etc::|ROOT/etc;;"
        run -0 bash -c "module load a b; module unload ${names%:*}; module unload ${names#*:}; env"
        ! grep -E '^(XDG_(DATA|CONFIG)_DIRS|MANPATH|INFOPATH|LUA_PATH)=|EBLITE_DEFAULT' <<<"$output" ||
            fail "a variable is still set"
    done
    assert_equal "$(run_with_module a/1 'unset PATH; module purge; unset PATH; module load a; echo $PATH')" \
        "$SOFTWARE/a/1/bin:/usr/local/bin:/usr/bin:/bin"
}

@test "a variable that the user has set gets no default, and is restored" {
    export XDG_DATA_DIRS=/mine:/usr/share XDG_CONFIG_DIRS=/mine MANPATH=/mine INFOPATH=/mine LUA_PATH='/mine/?.lua;;'
    assert_equal "$(print_paths 'module load a')" \
        "a/1/share:/mine:/usr/share|a/1/etc:/mine|a/1/share/man:/mine|a/1/etc:/mine|a/1/etc;/mine/?.lua;;"
    assert_equal "$(print_paths 'module load a b; module unload a b')" "$(print_paths true)"
}

@test "a variable in modextravars that extends itself keeps the default too" {
    write_recipe c 1 "modextravars = { XDG_DATA_DIRS = '/c:\$XDG_DATA_DIRS', LUA_PATH = '/c/?.lua;\$LUA_PATH' }"
    eb-lite c-1.eb
    assert_equal "$(print_paths 'module load c')" "/c:/usr/local/share:/usr/share||||/c/?.lua;;"
    assert_equal "$(print_paths 'module load c; module unload c')" "||||"
}

@test "the default of JULIA_DEPOT_PATH includes the user's own depot" {
    write_script_recipe c 1 'mkdir %(installdir)s/depot; touch %(installdir)s/depot/file' \
        "modextrapaths = { JULIA_DEPOT_PATH = 'depot' }"
    eb-lite c-1.eb
    unset JULIA_DEPOT_PATH
    assert_equal "$(run_with_module c/1 'echo "$JULIA_DEPOT_PATH"; module unload c; echo "${JULIA_DEPOT_PATH-unset}"')" \
        "$SOFTWARE/c/1/depot:$HOME/.julia::"$'\nunset'
}
