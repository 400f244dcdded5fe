#!/usr/bin/env bats
# Archives, patches and git sources.
load ../support/helpers

write_tarball_recipe() { # LUA...
    write_recipe a 1 "easyblock = 'Tarball'" "$@"
}

create_repository() { # NAME
    git init -q -b main "$TEST_ROOT/git/$1"
    commit_text "$1" "$1 first"
}

commit_text() { # NAME TEXT
    echo "$2" >"$TEST_ROOT/git/$1/file"
    run_git "$1" add -A
    run_git "$1" commit -qm "$2"
}

run_git() { # NAME ARGUMENT...
    git_as_test_user -C "$TEST_ROOT/git/$1" "${@:2}"
}

write_git_recipe() { # LUA
    write_tarball_recipe "sources = { { filename = SOURCE_TAR_GZ, git_config = { url = 'file://$TEST_ROOT/git', repo_name = 'top', $1 } } }"
}

@test "each archive format is extracted, with its timestamps" {
    local name
    mkdir -p src/a-1
    echo content >src/a-1/fïle
    touch -d 2001-02-03 src/a-1/fïle
    (cd src && zip -qr ../a.zip a-1)
    for name in a.tar a.tar.gz a.tgz a.tar.bz2 a.tar.xz a.zip; do
        [[ $name == *.zip ]] || tar -caf "$name" -C src a-1
        write_tarball_recipe "sources = { '$name' }"
        eb-lite a-1.eb --rebuild --skip-sanity-check
        assert_equal "$(cat "$SOFTWARE/a/1/fïle") $(date -r "$SOFTWARE/a/1/fïle" +%Y)" "content 2001"
    done
    echo single | gzip >data.txt.gz
    write_tarball_recipe "sources = { 'data.txt.gz', { filename = 'a.tar', extract_cmd = 'tar tf %s >list' } }"
    eb-lite a-1.eb --rebuild
    assert_equal "$(cat "$SOFTWARE/a/1/data.txt")" single
    [ -s "$SOFTWARE/a/1/list" ]
}

@test "the build starts in the first archive's top directory, or else in the build directory" {
    create_archive one.tar.gz zebra/mark=one zebra/sub/mark=sub
    create_archive two.tar.gz aardvark/mark=two
    create_archive flat.tar.gz mark=flat dir/x=x
    local case
    for case in "'one.tar.gz', 'two.tar.gz'|one" "'two.tar.gz', 'one.tar.gz', 'flat.tar.gz'|two" \
        "'flat.tar.gz', 'one.tar.gz'|flat" "'one.tar.gz' }; start_dir = 'sub'; patches = {|sub"; do
        write_script_recipe a 1 'cp mark %(installdir)s' "sources = { ${case%|*} }"
        eb-lite a-1.eb --rebuild
        assert_equal "$(cat "$SOFTWARE/a/1/mark")" "${case#*|}"
    done
    write_tarball_recipe "sources = { 'one.tar.gz' }" "start_dir = 'gone'"
    run -14 eb-lite a-1.eb --rebuild
}

@test "an entry with .., an absolute path or a path through an escaping symlink is rejected" {
    mkdir -p src/real outside
    echo evil >src/real/x
    echo original >outside/kept
    ln -s "$RECIPES/outside" src/link
    ln -s "$RECIPES/outside/not-yet" src/dangling
    ln src/real/x src/real/hardlink
    tar -cPf up.tar -C src --transform "s|real|../../../../../recipes/outside|" real/x
    tar -cPf absolute.tar -C src --transform "s|real|$RECIPES/outside|" real/x
    tar -cf through.tar -C src --transform "s|real|link|" link real/x
    tar -cf dangling.tar -C src --transform "s|real|dangling|" dangling real/x
    tar -cf hard.tar -C src --transform "s|real/x|link/kept|RSh" link real/x real/hardlink
    tar -cf link.tar -C src link
    tar -cf later.tar -C src --transform "s|real|link|" real/x
    local sources
    for sources in up absolute through dangling hard "link.tar', 'later"; do
        write_tarball_recipe "sources = { '$sources.tar' }"
        run -43 eb-lite a-1.eb --sandbox=none
        assert_output_contains "rejected the entry"
    done
    assert_equal "$(ls outside) $(stat -c %h outside/kept)" "kept 1"
}

@test "an escaping symlink itself is accepted, as is a path through an internal symlink" {
    mkdir -p src/a/real src/more
    ln -s /etc/passwd src/a/out
    ln -s real src/a/in
    echo x >src/more/x
    tar -cf a.tar -C src --transform 's|more|a/in|' a more/x
    write_tarball_recipe "sources = { 'a.tar' }"
    eb-lite a-1.eb
    assert_equal "$(readlink "$SOFTWARE/a/1/out") $(cat "$SOFTWARE/a/1/real/x")" "/etc/passwd x"
}

@test "a corrupt archive is an error that contains its path" {
    create_archive complete.tar.gz "a/x=$(seq 20000)"
    head -c 9000 complete.tar.gz >a.tar.gz
    write_tarball_recipe "sources = { 'a.tar.gz' }"
    run -43 eb-lite a-1.eb
    assert_output_contains "cannot unpack $RECIPES/a.tar.gz"
}

@test "the strip level of a git-style patch that starts with a new file is detected from all entries" {
    create_archive a-1.tar.gz a-1/src/main.c=old a-1/b/keep=x
    printf '%s\n' 'diff --git a/NEW b/NEW' 'new file mode 100644' '--- /dev/null' '+++ b/NEW' '@@ -0,0 +1 @@' \
        '+added' >new.patch
    { cat new.patch && printf '%s\n' 'diff --git a/src/main.c b/src/main.c' '--- a/src/main.c' '+++ b/src/main.c' \
        '@@ -1 +1 @@' -old +new; } >both.patch
    write_tarball_recipe "sources = { SOURCE_TAR_GZ }" "patches = { 'both.patch' }"
    eb-lite a-1.eb
    assert_equal "$(cat "$SOFTWARE"/a/1/{NEW,src/main.c})" $'added\nnew'
    write_tarball_recipe "sources = { SOURCE_TAR_GZ }" "patches = { 'new.patch' }"
    eb-lite a-1.eb --rebuild
    assert_equal "$(cat "$SOFTWARE/a/1/NEW")" added
}

@test "a patch may have a strip level, a directory, a copy destination or CRLF line endings" {
    create_archive a-1.tar.gz a-1/src/f=0
    print_patch() { printf '%s\n' "--- $1.orig	2020-01-01" "+++ $1	2020-01-01" '@@ -1 +1 @@' "-$2" "+$3"; }
    print_patch src/f 0 1 >1.patch
    print_patch x/y/src/f 1 2 | sed 's/$/\r/' >2.patch
    print_patch q/src/f 2 3 >3.patch
    print_patch f 3 4 >4.patch
    echo extra >extra.h
    write_tarball_recipe "sources = { SOURCE_TAR_GZ }" \
        "patches = { '1.patch', '2.patch', { '3.patch', 1 }, { '4.patch', 'src' }, { 'extra.h', 'src' } }"
    eb-lite a-1.eb
    assert_equal "$(cat "$SOFTWARE"/a/1/src/*)" $'extra\n4'
    write_tarball_recipe "sources = { SOURCE_TAR_GZ }" "patches = { '3.patch' }"
    run -44 eb-lite a-1.eb --rebuild
    assert_output_contains "cannot apply 3.patch" ">> Hunk #1 FAILED"
}

@test "a pinned commit checks out the pinned content of nested submodules" {
    create_repository inner
    create_repository middle
    create_repository top
    run_git middle submodule -q add ../inner deps/inner
    commit_text middle "middle pinned"
    run_git top submodule -q add "$TEST_ROOT/git/middle" middle
    printf '#!/bin/sh\n' >"$TEST_ROOT/git/top/tool"
    chmod +x "$TEST_ROOT/git/top/tool"
    ln -s file "$TEST_ROOT/git/top/link"
    commit_text top "top pinned"
    write_git_recipe "commit = '$(run_git top rev-parse HEAD)', recursive = true"
    commit_text inner later
    commit_text middle later
    commit_text top later
    eb-lite a-1.eb
    assert_equal "$(cat "$SOFTWARE"/a/1/{link,middle/file,middle/deps/inner/file})" \
        $'top pinned\nmiddle pinned\ninner first'
    [ -x "$SOFTWARE/a/1/tool" ]
    rm -rf "$TEST_ROOT/git"
    run -0 eb-lite a-1.eb --rebuild --offline
}

@test "a changed tag under the same archive name never reuses the stale archive" {
    create_repository top
    run_git top tag v1
    commit_text top second
    run_git top tag -am annotated v2
    write_git_recipe "tag = 'v1'"
    eb-lite a-1.eb
    write_git_recipe "tag = 'v2'"
    mv "$TEST_ROOT"/git{,-absent}
    run -41 eb-lite a-1.eb --rebuild --offline
    mv "$TEST_ROOT"/git{-absent,}
    eb-lite a-1.eb --rebuild
    assert_equal "$(cat "$SOFTWARE/a/1/file")" second
    commit_text top third
    run_git top tag -f v2
    run -0 eb-lite a-1.eb --rebuild
    assert_output_contains "the tag v2 of file://$TEST_ROOT/git/top has moved"
    eb-lite a-1.eb --rebuild --offline
    assert_equal "$(cat "$SOFTWARE/a/1/file")" third
}

@test "a missing tag or commit is an error that identifies it" {
    create_repository top
    write_git_recipe "tag = 'v9'"
    run -30 eb-lite a-1.eb
    assert_output_contains "has no tag 'v9'"
    write_git_recipe "commit = '0123456789abcdef'"
    run -30 eb-lite a-1.eb
    assert_output_contains "has no commit 0123456789abcdef"
    assert_equal "$(find "$PREFIX/sources" -mindepth 3)" ""
}

@test "the system calls per extracted file do not grow with the depth of the build path" {
    mkdir -p "$TEST_ROOT/t/a"
    (cd "$TEST_ROOT/t/a" && touch {1..200} && ln 1 hard && tar -cf "$RECIPES/a.tar" -C .. a)
    write_script_recipe a 1 '[ 1 -ef hard ]' "sources = { 'a.tar' }"
    eb-lite a-1.eb
    # LeakSanitizer fails a worker that ends under strace.
    run_with_strace %file sh -c "eb-lite a-1.eb --rebuild --sandbox=none --buildpath $TEST_ROOT/deep/er || true"
    grep -q 'a/200", O_WRONLY' calls
    (($(grep -c '"deep"' calls) < 20))
}
