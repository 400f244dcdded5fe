#!/usr/bin/env bats
# --new. Each generated recipe is built.
# shellcheck disable=SC2016 # the quoted text is for make
load ../support/helpers

PROGRAM='#include <stdio.h>
int main(void) { puts("it works"); }'

assert_builds_and_runs() { # MODULE PROGRAM
    eb-lite "${1/\//-}.eb" "${@:3}"
    assert_equal "$(run_with_module "$1" "$2")" "it works"
}

@test "--new URL detects the name, version, checksum, build system and license, and caches the download" {
    start_server https
    create_archive "$TEST_ROOT/www/tool-1.2.3.tar.gz" "tool-1.2.3/tool.c=$PROGRAM" \
        "tool-1.2.3/LICENSE=$(cat "$PROJECT/LICENSE")" 'tool-1.2.3/CMakeLists.txt=cmake_minimum_required(VERSION 3.20)
project(tool
    DESCRIPTION "Does one thing" HOMEPAGE_URL https://example.org/tool LANGUAGES C)
add_executable(tool tool.c)
install(TARGETS tool)'
    run -0 eb-lite --new "$URL/files/tool-1.2.3.tar.gz"
    assert_output_contains "sources = { 'tool-%(version)s.tar.gz' }" "Wrote tool-1.2.3.eb"
    assert_equal "$(query_recipe tool-1.2.3.eb '[.easyblock, .license, .description, .homepage, .checksums[0]] | join("|")')" \
        "CMakeMake|MIT|Does one thing|https://example.org/tool|$(get_sha256 "$TEST_ROOT/www/tool-1.2.3.tar.gz")"
    run -0 eb-lite --check tool-1.2.3.eb
    refute_output_contains WARNING
    assert_builds_and_runs tool/1.2.3 tool --offline
    assert_builds_and_runs tool/1.2.3 tool --prefix "$TEST_ROOT/other"
}

@test "an archive named only by its tag is renamed, and the URL's password is omitted" {
    start_server http
    create_archive "$TEST_ROOT/www/v2.0.tar.gz" "repo-2.0/a.c=$PROGRAM" \
        $'repo-2.0/meson.build=project(\'repo\', \'c\')\nexecutable(\'a\', \'a.c\', install: true)'
    run -0 eb-lite --new "${URL/:\/\//://me:secret@}/files/v2.0.tar.gz"
    assert_output_contains "filename = 'repo-%(version)s.tar.gz', download_filename = 'v%(version)s.tar.gz'" \
        "without https"
    refute_output_contains secret
    assert_builds_and_runs repo/2.0 a --sourcepath "$TEST_ROOT/empty"
}

@test "--new FILE handles Autoconf, a Makefile with or without PREFIX, and prebuilt files" {
    mkdir "$TEST_ROOT/my downloads"
    create_archive "$TEST_ROOT/my downloads/auto.tar.xz" "auto/a.c=$PROGRAM" $'auto/Makefile.am=bin_PROGRAMS = a' \
        $'auto/configure.ac=AC_INIT([auto], [0.5])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CC\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT'
    eb-lite --new "$TEST_ROOT/my downloads/auto.tar.xz"
    assert_builds_and_runs auto/0.5 a
    create_archive made-1.0.tgz "made/src/a.c=$PROGRAM" \
        $'made/src/Makefile=PREFIX = /usr\na:\ninstall: a\n\tinstall -D a $(PREFIX)/bin/a'
    eb-lite --new made-1.0.tgz
    assert_builds_and_runs made/1.0 a
    create_archive bare-1.0.tgz "a.c=$PROGRAM" Makefile=a: $'script=#!/bin/sh'
    run -0 eb-lite --new bare-1.0.tgz
    assert_output_contains "cannot install to a prefix"
    assert_builds_and_runs bare/1.0 a
    assert_equal "$(ls "$SOFTWARE/bare/1.0/bin")" a
    create_archive ready-1.0.tar $'ready/bin/a=#!/bin/sh\necho it works'
    eb-lite --new ready-1.0.tar >ready-1.0.eb
    assert_builds_and_runs ready/1.0 a
}

@test "the name and version are parsed from common archive file names" {
    local file expected
    while read -r file expected; do
        create_archive "$file" README=
        assert_equal "$(basename "$(eb-lite --new "$file" --json | jq -r .recipe)")" "$expected.eb"
    done <<'END'
hdf5-1.14.3.tar.gz hdf5-1.14.3
boost_1_82_0.tar.bz2 boost-1.82.0
tcl8.6.13-src.tar.gz tcl-8.6.13
libjpeg-turbo-v3.0rc1.tar.xz libjpeg-turbo-3.0rc1
lib-2d-engine-4.1.tgz lib-2d-engine-4.1
hello_2.10.orig.tar.gz hello-2.10
ncbi-blast-2.14.0+-src.tar.gz ncbi-blast-2.14.0+
less-643.tar.gz less-643
END
    create_archive nameless.tar README=
    run -1 eb-lite --new nameless.tar
    assert_output_contains "cannot detect the version" --try-software
    run -0 eb-lite --new nameless.tar --try-software Named,3
    assert_output_contains "Wrote Named-3.eb"
}

@test "licenses are detected from their text, and GNU variants from the source's notice" {
    local file notice expected
    while IFS='|' read -r file notice expected; do
        [ -f "/usr/share/common-licenses/$file" ] || skip_or_fail "this host has no common licenses"
        create_archive a-1.0.tar "a/COPYING=$(cat "/usr/share/common-licenses/$file")" "a/a.c=$notice"
        eb-lite --new a-1.0.tar --force
        assert_equal "$(query_recipe a-1.0.eb .license)" "$expected"
    done <<'END'
GPL-2|version 2|GPL-2.0-only
GPL-3|or (at your option) any later version|GPL-3.0-or-later
LGPL-2.1||LGPL-2.1-only
LGPL-3||LGPL-3.0-only
Apache-2.0||Apache-2.0
MPL-2.0||MPL-2.0
BSD||BSD-3-Clause
GFDL-1.3||null
END
}

@test "an archive's metadata is escaped, its symlinks are not followed, and no recipe is overwritten" {
    local text=$'it\'s %(name)s \\ ]] \' .. error() .. \' \e[2J\xff'
    echo 'Name: secret' >"$HOME/private"
    mkdir a-1.0
    printf 'Title: %s\r\n' "$text" >a-1.0/DESCRIPTION
    ln -s "$HOME/private" a-1.0/PKG-INFO
    tar -cf a-1.0.tar a-1.0
    run -0 eb-lite --new a-1.0.tar
    refute_output_contains secret
    assert_equal "$(query_recipe a-1.0.eb .description)" "${text%?}?"
    echo '-- mine' >>a-1.0.eb
    run -1 eb-lite --new a-1.0.tar
    assert_output_contains "a-1.0.eb already exists"
    grep mine a-1.0.eb
    assert_equal "$(find "$TEST_ROOT/b" -mindepth 2)" ""
}

@test "input that is not an archive is rejected with the cause" {
    start_server http
    run -41 eb-lite --new "$URL/page/a-1.tar.gz"
    assert_output_contains "is a web page"
    run -41 eb-lite --new "$URL/missing/a-1.tar.gz"
    assert_output_contains 404
    run -2 eb-lite --new "$URL/files/a-1.tar.gz" --offline
    run -30 eb-lite --new absent.tar.gz
    echo text >a-1.tar.gz
    run -43 eb-lite --new a-1.tar.gz
    assert_output_contains "cannot unpack a-1.tar.gz"
}
