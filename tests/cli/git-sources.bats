#!/usr/bin/env bats
# Git sources must match the result of `git clone` and `git checkout`.
# shellcheck disable=SC2016,SC2030,SC2031 # quoted text is for another shell, and each test has its own environment
load ../support/helpers

setup_case() {
    unset "${!GIT_@}"
    export GIT_CONFIG_NOSYSTEM=1
    REPOSITORIES=$TEST_ROOT/git
    create_repository top
}

run_git() { # REPOSITORY ARGUMENT...
    git_as_test_user -C "$REPOSITORIES/$1" "${@:2}"
}

commit_all() { # REPOSITORY
    run_git "$1" add -A
    GIT_COMMITTER_DATE='1700000000 +0000' run_git "$1" commit -qm change
    run_git "$1" tag -f v1 >/dev/null
}

create_repository() { # NAME
    git init -q -b main "$REPOSITORIES/$1"
    echo "$1" >"$REPOSITORIES/$1/file"
    commit_all "$1"
}

write_git_recipe() { # URL GIT_CONFIG [LUA...]
    write_recipe a 1 "easyblock = 'Tarball'" \
        "sources = { { filename = 'a.tar', git_config = { url = '$1', repo_name = 'top', $2 } } }" "${@:3}"
}

add_attributes() {
    printf '%s\n' '*.bat text eol=crlf' 'id ident' 'ignored export-ignore' \
        'file export-subst' >"$REPOSITORIES/top/.gitattributes"
    echo line | tee "$REPOSITORIES"/top/{run.bat,ignored} >/dev/null
    echo '$Id$' >"$REPOSITORIES/top/id"
    commit_all top
}

add_lfs_files() { # REPOSITORY
    run_git "$1" lfs install --local >/dev/null
    run_git "$1" lfs track '*.bin' >/dev/null
    echo "large $1" | tee "$REPOSITORIES/$1"/{one,two}.bin >/dev/null
    commit_all "$1"
}

publish_private_repository() {
    start_server https
    git clone -q --bare "$REPOSITORIES/top" "$TEST_ROOT/www/private/top.git"
    git -C "$TEST_ROOT/www/private/top.git" update-server-info
}

@test ".gitattributes apply, the user's preferences and hooks do not, and the checksum is EasyBuild's" {
    add_attributes
    mkdir ~/hooks
    printf '#!/bin/sh\ntouch %s/hook-ran\n' "$TEST_ROOT" >~/hooks/post-checkout
    chmod +x ~/hooks/post-checkout
    git config --global core.hooksPath ~/hooks
    git config --global core.autocrlf true
    # The digest is that of the archive which EasyBuild 5.4 makes of this repository.
    write_git_recipe "file://$REPOSITORIES" "tag = 'v1'" \
        "checksums = { '237c905d4e62415aa1fac006af6b3730cfe5ff5241a3d67a401234d9650bb3d2' }"
    eb-lite a-1.eb
    assert_equal "$(cat "$SOFTWARE"/a/1/{run.bat,ignored,file})" $'line\r\nline\ntop'
    assert_equal "$(cat "$SOFTWARE/a/1/id")" "\$Id: $(run_git top rev-parse HEAD:id) \$"
    assert_path_absent "$TEST_ROOT/hook-ran"
}

@test "Git LFS files are installed, those of submodules too" {
    create_repository inner
    add_lfs_files inner
    add_lfs_files top
    run_git top submodule -q add ../inner
    commit_all top
    write_git_recipe "file://$REPOSITORIES" "commit = '$(run_git top rev-parse HEAD)', recursive = true"
    GIT_LFS_SKIP_SMUDGE=1 eb-lite a-1.eb --offline
    assert_equal "$(cat "$SOFTWARE"/a/1/{one.bin,inner/one.bin})" $'large top\nlarge inner'
}

@test "an unavailable LFS object is an error, unless extra_config_params excludes it" {
    add_lfs_files top
    write_git_recipe "file://$REPOSITORIES" "tag = 'v1', extra_config_params = { 'lfs.fetchinclude=one.bin' }"
    eb-lite a-1.eb
    assert_equal "$(head -qn1 "$SOFTWARE"/a/1/{one,two}.bin | cut -c-9 | xargs)" "large top version h"
    rm -r "$REPOSITORIES/top/.git/lfs/objects"
    write_git_recipe "file://$REPOSITORIES" "tag = 'v1'"
    run -41 eb-lite a-1.eb --rebuild
    assert_output_contains one.bin
    write_git_recipe "file://$REPOSITORIES" "tag = 'v1', extra_config_params = { 'core.sshCommand=true' }"
    run -5 eb-lite a-1.eb --rebuild
    assert_output_contains "extra_config_params may set only"
}

@test "a repository with LFS files is an error without git-lfs" {
    add_lfs_files top
    mkdir ~/bin
    ln -s "$(command -v git)" "$(command -v eb-lite)" ~/bin
    write_git_recipe "file://$REPOSITORIES" "tag = 'v1'"
    run -41 env PATH=~/bin eb-lite a-1.eb --fetch
    assert_output_contains "put git-lfs on PATH"
}

@test "recurse_submodules selects submodules, and one with update = none is skipped" {
    local name
    for name in one two unused; do
        create_repository $name
        run_git top submodule -q add ../$name
    done
    run_git top config -f .gitmodules submodule.unused.update none
    commit_all top
    write_git_recipe "file://$REPOSITORIES" "tag = 'v1', recurse_submodules = { 'two' }"
    eb-lite a-1.eb
    assert_equal "$(cat "$SOFTWARE"/a/1/*/file)" two
    write_git_recipe "file://$REPOSITORIES" "tag = 'v1', recursive = true"
    eb-lite a-1.eb --rebuild
    assert_equal "$(cat "$SOFTWARE"/a/1/*/file | xargs)" "one two"
}

@test "an archive that version 0.1.0 cached is used only if it has no .gitattributes" {
    local commit key
    cache_old_archive() {
        commit=$(run_git top rev-parse HEAD)
        key=$(printf %s "file://$REPOSITORIES/top $commit top 0" | sha256sum | cut -c-16)
        create_archive "$PREFIX/sources/a/a/a.tar.git-$key.tar" top/file=cached "$@"
        write_git_recipe "file://$REPOSITORIES" "commit = '$commit'"
    }
    mkdir -p "$PREFIX/sources/a/a"
    cache_old_archive
    eb-lite a-1.eb
    assert_equal "$(cat "$SOFTWARE/a/1/file")" cached
    add_attributes
    cache_old_archive top/.gitattributes=x
    eb-lite a-1.eb --rebuild
    assert_equal "$(cat "$SOFTWARE/a/1/file")" top
}

@test "a private repository is read with the user's credential helper" {
    publish_private_repository
    write_git_recipe "$URL/private" "tag = 'v1'"
    run -41 eb-lite a-1.eb
    assert_output_contains "could not read Username"
    git config --global credential.helper store
    echo "https://user:s3cr%40t@127.0.0.1:$PORT" >~/.git-credentials
    eb-lite a-1.eb
    assert_equal "$(cat "$SOFTWARE/a/1/file")" top
    printf '%s\n' "https://other:wrong@127.0.0.1:$PORT" "https://user:s3cr%40t@127.0.0.1:$PORT" >~/.git-credentials
    write_git_recipe "https://user@127.0.0.1:$PORT/private" "tag = 'v1'"
    run -0 eb-lite a-1.eb --fetch
}

@test "a password in a repository's URL is used, and is stored neither in .git nor by a helper" {
    publish_private_repository
    git config --global credential.helper store
    write_git_recipe "https://user:s3cr%40t@127.0.0.1:$PORT/private" "tag = 'v1', keep_git_dir = true"
    eb-lite a-1.eb --fetch
    tar -tf "$PREFIX"/sources/a/a/*.tar top/.git/config
    run -1 grep -r s3cr "$PREFIX" "$HOME"
}

@test "the user's ssh command and URL rewrites apply" {
    # A mock of ssh, which runs the remote command here.
    printf '#!/bin/bash\necho "$*" >>%s/ssh.log\nexec sh -c "${@: -1}"\n' "$TEST_ROOT" >~/ssh
    chmod +x ~/ssh
    git config --global core.sshCommand ~/ssh
    git config --global "url.git@forge.invalid:$REPOSITORIES/top.insteadOf" https://forge.invalid/top.git
    write_git_recipe https://forge.invalid "tag = 'v1'"
    eb-lite a-1.eb
    grep git@forge.invalid "$TEST_ROOT/ssh.log"
}

@test "an unresponsive git server times out, and an interrupt leaves no git process running" {
    # A mock of ssh, which never answers.
    printf '#!/bin/sh\necho $$ >%s/ssh.pid\nexec sleep 100\n' "$TEST_ROOT" >~/ssh
    chmod +x ~/ssh
    export GIT_SSH_COMMAND=~/ssh GIT_SSH_VARIANT=simple
    has_ssh_exited() { ! grep -qs '^State:.[RS]' "/proc/$(cat "$TEST_ROOT/ssh.pid")/status"; }
    write_git_recipe git@forge.invalid:group "tag = 'v1'"
    run -41 eb-lite a-1.eb --download-timeout 1
    assert_output_contains "did not respond for 4 seconds"
    wait_until has_ssh_exited
    rm "$TEST_ROOT/ssh.pid"
    run_in_background "$TEST_ROOT/out" eb-lite a-1.eb
    wait_until test -s "$TEST_ROOT/ssh.pid"
    kill "$BACKGROUND_PID"
    wait_until has_ssh_exited
}

@test "a remote repository's submodule cannot refer to a local path" {
    create_repository inner
    run_git top submodule -q add "$REPOSITORIES/inner"
    commit_all top
    publish_private_repository
    write_git_recipe "https://user:s3cr%40t@127.0.0.1:$PORT/private" "tag = 'v1', recursive = true"
    run -41 eb-lite a-1.eb
    assert_output_contains "transport 'file' not allowed"
}

@test "--offline reads a local repository, and contacts no server for its submodules or LFS objects" {
    start_server http
    create_repository inner
    run_git top submodule -q add ../inner
    run_git top config -f .gitmodules submodule.inner.url "$URL/tree/inner"
    commit_all top
    write_git_recipe "file://$REPOSITORIES" "tag = 'v1'"
    run -0 eb-lite a-1.eb --fetch --offline
    write_git_recipe "file://$REPOSITORIES" "tag = 'v1', recursive = true"
    run -41 eb-lite a-1.eb --fetch --offline
    run_git top config -f .lfsconfig lfs.url "$URL/tree/lfs"
    add_lfs_files top
    write_git_recipe "file://$REPOSITORIES" "commit = '$(run_git top rev-parse HEAD)'"
    run -41 eb-lite a-1.eb --fetch --offline
    assert_equal "$(cat "$TEST_ROOT/http.log")" "$PORT"
}
