#!/usr/bin/env bats
# ccache, and what a default build must not skip. libtool.bats has the libtool shortcuts.
# shellcheck disable=SC2016,SC2030,SC2031 # the quoted text is for the build's shell; each test is a subshell
load ../support/helpers

# A package whose program prints ANSWER, from the header that the include path gives.
package() { # [PATH=TEXT...]
    create_archive a.tar.gz 'main.c=#include <stdio.h>
#include <answer.h>
int main(void) { return printf("%d\n", ANSWER) < 0; }' 'late/answer.h=#define ANSWER 1' 'Makefile=
app: ; $(BEFORE) $(CC) -g -Iearly -Ilate $(FLAGS) -c main.c && $(CC) main.o -o app' "$@"
}

package_recipe() { # [LUA...]
    write_recipe "${NAME:-a}" 1 "easyblock = 'MakeCp' sources = { 'a.tar.gz' } files_to_copy = { { { 'app' }, 'bin' } }" "$@"
}

answer() {
    eb-lite a-1.eb --rebuild "$@" >"$TEST_ROOT/output" && "$SOFTWARE/a/1/bin/app"
}

# Since the last call: direct hits, hits after preprocessing, and misses.
counts() {
    local cache
    cache=$(compgen -G "$TEST_ROOT/b/*/ccache/a-1-*")
    ccache -d "$cache" --print-stats | awk '{ n[$1] = $2 } END { print n["direct_cache_hit"], n["preprocessed_cache_hit"], n["cache_miss"] }'
    ccache -d "$cache" --zero-stats >/dev/null
}

contents() {
    (cd "$SOFTWARE/a/1" && find . -name easybuild -prune -o -type f -printf '%m ' -exec sha256sum {} ';' -o -printf '%p %l\n' | sort)
}

@test "by default a rebuild compiles again, so it sees a changed #embed file and a shadowing header" {
    local value
    for value in 1 2; do
        package "data=$value" 'late/answer.h=static const char data[] = {
#embed "../data"
};
#define ANSWER data[0] - 48'
        package_recipe "buildopts = 'FLAGS=-MMD'"
        assert_equal "$(answer)" $value
    done
    package 'late/answer.h=#include <Core>' 'late/Core=#define ANSWER 3'
    assert_equal "$(answer)" 3
    package 'late/answer.h=#include <Core>' 'late/Core=#define ANSWER 3' 'early/Core=#define ANSWER 4'
    assert_equal "$(answer)" 4
    assert_path_absent "$(compgen -G "$TEST_ROOT/b/*")/ccache"
}

@test "Automake tracks dependencies, so a header that make install regenerates reaches the program" {
    mkdir "$TEST_ROOT/a"
    printf '%s\n' 'AC_INIT([a], [1])' 'AM_INIT_AUTOMAKE([foreign])' AC_PROG_CC 'AC_CONFIG_FILES([Makefile])' AC_OUTPUT >"$TEST_ROOT/a/configure.ac"
    printf '%s\n' 'bin_PROGRAMS = app' 'BUILT_SOURCES = value.h' 'VALUE = 1' '.PHONY: always' 'value.h: always' \
        $'\techo "#define VALUE $(VALUE)" >$@.new; cmp -s $@.new $@ || mv $@.new $@' >"$TEST_ROOT/a/Makefile.am"
    printf '%s\n' '#include <stdio.h>' '#include "value.h"' 'int main(void) { printf("%d\n", VALUE); }' >"$TEST_ROOT/a/app.c"
    autoreconf -i "$TEST_ROOT/a"
    tar -czf a.tar.gz -C "$TEST_ROOT" a
    write_recipe a 1 "easyblock = 'ConfigureMake' sources = { 'a.tar.gz' } installopts = 'VALUE=2'"
    assert_equal "$(answer)" 2
}

@test "with --use-ccache a rebuild takes its objects from the cache under each sandbox" {
    require_backends namespace landlock seccomp
    package
    package_recipe
    answer --disable-shortcuts
    local expected sandbox
    expected=$(contents)
    answer --use-ccache
    assert_equal "$(counts)" "0 0 1"
    for sandbox in namespace landlock seccomp; do
        answer --use-ccache --sandbox=$sandbox
        assert_equal "$(counts) $(contents)" "1 0 0 $expected"
    done
    answer --use-ccache --disable-shortcuts
    EBLITE_USE_CCACHE=true answer --disable-use-ccache
    assert_equal "$(counts)" "0 0 0"
    EASYBUILD_USE_CCACHE=$TEST_ROOT/caches answer
    compgen -G "$TEST_ROOT/caches/*/ccache/a-1-*"
}

@test "a CMake build uses ccache, and can be resumed without it" {
    package 'CMakeLists.txt=cmake_minimum_required(VERSION 4.4)
project(a C)
include_directories(late)
add_executable(app main.c)
install(TARGETS app)'
    write_recipe a 1 "easyblock = 'CMakeMake' sources = { 'a.tar.gz' }"
    assert_equal "$(answer --use-ccache) $(counts | cut -d" " -f1)" "1 0"
    assert_equal "$(answer --use-ccache)" 1
    [[ $(counts) == [1-9]* ]] # CMake's own test compilations count too
    eb-lite a-1.eb --rebuild --use-ccache --stop configure
    assert_equal "$(answer --resume)" 1
    grep -F "resuming at the build step" "$TEST_ROOT/output"
}

@test "a build cannot write to another package's cache, and a damaged cache fails nothing" {
    require_backends namespace landlock seccomp
    export EBLITE_USE_CCACHE=true
    package
    package_recipe
    answer
    local sandbox cache
    cache=$(compgen -G "$TEST_ROOT/b/*/ccache/a-1-*")
    NAME=b package_recipe "prebuildopts = [[test -w \$CCACHE_DIR && ! touch $cache/foreign && ]]"
    for sandbox in namespace landlock seccomp; do
        run -0 eb-lite b-1.eb --rebuild --sandbox=$sandbox
    done
    assert_path_absent "$cache/foreign"
    find "$cache" -type f -exec sh -c 'echo damaged >"$0"' {} ';'
    assert_equal "$(answer)" 1
}

@test "--use-ccache gives a notice if ccache is not on PATH" {
    package
    package_recipe
    mkdir "$TEST_ROOT/bin"
    ln -s "$(command -v eb-lite)" "$TEST_ROOT/bin"
    PATH=$TEST_ROOT/bin eb-lite a-1.eb --use-ccache &>output
    grep -F "building without ccache: ccache is not on PATH" output
}

@test "a build that notes where its compiler is gets the real one's path" {
    export EBLITE_USE_CCACHE=true
    package
    package_recipe "buildopts = [[BEFORE='command -v cc >compiler;']] files_to_copy = { 'compiler' }"
    run -0 eb-lite a-1.eb
    assert_output_contains "again without shortcuts: $SOFTWARE/a/1/compiler contains the path of a ccache symlink"
    assert_equal "$(cat "$SOFTWARE/a/1/compiler")" "$(find_host_program cc)"
}

@test "a wrapper that calls the next compiler on PATH does not call itself" {
    export EBLITE_USE_CCACHE=true
    package 'wrap/cc=#!/bin/sh
exec "$(PATH=${PATH#*:} command -v cc)" "$@"'
    package_recipe "prebuildopts = 'PATH=\$PWD/wrap:\$PATH'"
    assert_equal "$(answer) $(counts)" "1 0 0 1"
}

@test "only the caches of the last 32 packages are kept, and none in memory" {
    export EBLITE_USE_CCACHE=true
    package
    package_recipe
    mkdir -p "$TEST_ROOT/b/eb-lite-$UID"/{ccache/old{1..40},old1}
    touch -d '1 day ago' "$TEST_ROOT/b/eb-lite-$UID"/ccache/old?
    answer
    local memory
    memory=$(mktemp -d /dev/shm/ebt.XXXXXX)
    run eb-lite a-1.eb --rebuild --buildpath="$memory" --stop=patch
    assert_output_contains "building without ccache: $memory/eb-lite-$UID is in memory"
    output=$(ls "$memory"/*) && rm -r "$memory"
    refute_output_contains ccache
    cd "$TEST_ROOT/b/eb-lite-$UID/ccache"
    assert_equal "$(find . -mindepth 1 -maxdepth 1 | wc -l) $(echo old?)" "32 old1"
}
