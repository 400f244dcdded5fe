#!/usr/bin/env bats
# --from-pr and --from-commit, against a local repository with GitHub-style pull request refs.
load ../support/helpers

run_git() {
    git_as_test_user -C "$TEST_ROOT/forge" "$@"
}

# Writes a recipe in the layout of EasyBuild's repository, and commits all changes.
commit_recipe() { # NAME VERSION [LUA...]
    mkdir -p "$TEST_ROOT/forge/easybuild/easyconfigs/${1:0:1}/$1"
    (cd "$TEST_ROOT/forge/easybuild/easyconfigs/${1:0:1}/$1" && write_recipe "$@")
    run_git add . && run_git commit -qm "$1"
}

# Pull request 7 changes lib, and adds app in a second commit. The develop branch has a later commit.
setup_case() {
    export EBLITE_PR_TARGET_URL=file://$TEST_ROOT/forge
    mkdir -p "$TEST_ROOT/forge/easybuild/easyconfigs/a/app"
    run_git init -q -b develop
    echo unchanged >"$TEST_ROOT/forge/easybuild/easyconfigs/a/app/data.txt"
    commit_recipe app 0
    commit_recipe lib 1
    commit_recipe gone 1
    run_git checkout -q --detach
    run_git rm -q easybuild/easyconfigs/g/gone/gone-1.eb
    commit_recipe lib 1 "modextravars = { FROM = 'pull request' }"
    touch "$TEST_ROOT/forge/easybuild/easyconfigs/a/app/new.patch"
    commit_recipe app 1 "dependencies = { { 'lib', '1' } }" "patches = { { 'data.txt', '.' } }"
    run_git update-ref refs/pull/7/head HEAD
    run_git checkout -q develop
    commit_recipe later 1
    write_recipe lib 1
}

@test "--from-pr builds the recipes that a pull request changes, with their sibling files" {
    run -0 eb-lite --from-pr 7
    assert_output_contains "Build succeeded for 2 out of 2"
    assert_equal "$(run_with_module app/1 'printenv FROM')" "pull request"
    assert_equal "$(cat "$PREFIX/ebfiles_repo/app/data.txt")" unchanged
}

@test "a pull request's recipes take precedence as dependencies, and an easystack can set from-pr" {
    write_recipe top 1 "dependencies = { { 'lib', '1' } }"
    printf 'easyconfigs:\n  - top-1:\n      options:\n        from-pr: 7\n' >stack.yml
    eb-lite --easystack stack.yml -r
    assert_equal "$(run_with_module top/1 'printenv FROM')" "pull request"
    assert_path_absent "$SOFTWARE/app"
}

@test "a pull request is fetched again when it is updated or merged, and cached for --offline" {
    run -4 eb-lite --from-pr 7 -D --offline --pr-target-url https://127.0.0.1:1/forge
    assert_equal "$(get_planned_modules --from-pr 7)" "lib/1 app/1"
    run_git checkout -q --detach refs/pull/7/head
    commit_recipe more 1
    run_git update-ref refs/pull/7/head HEAD
    run_git checkout -q develop
    run_git merge -q --no-ff -m merged refs/pull/7/head
    commit_recipe latest 1
    assert_equal "$(get_planned_modules --from-pr 7 --offline)" "lib/1 app/1"
    assert_equal "$(get_planned_modules --from-pr 7)" "lib/1 app/1 more/1"
}

@test "a change to only a patch applies to the recipe that uses it" {
    local directory=$TEST_ROOT/forge/easybuild/easyconfigs/a/app
    run_git checkout -q --detach refs/pull/7/head
    cp "$directory"/{app-1.eb,data.txt} .
    echo changed >"$directory/data.txt"
    run_git commit -qam patch
    cd "$TEST_ROOT"
    eb-lite app-1.eb -r --from-commit "$(run_git rev-parse HEAD)"
    assert_equal "$(cat "$PREFIX/ebfiles_repo/app/data.txt")" changed
}

@test "--from-commit selects the recipes that one commit changes, on a branch or not" {
    assert_equal "$(get_planned_modules --from-commit "$(run_git rev-parse --short develop)")" later/1
    assert_equal "$(get_planned_modules --from-commit "$(run_git rev-parse refs/pull/7/head^)")" lib/1
    assert_equal "$(get_planned_modules --from-commit "$(run_git rev-parse develop~3)" --pr-target-url "$TEST_ROOT/forge")" app/0
}

@test "--copy-ec copies a pull request's recipes and patches" {
    eb-lite --from-pr 7 --copy-ec "$TEST_ROOT/all"
    assert_equal "$(cd "$TEST_ROOT/all" && echo *)" "app-1.eb data.txt lib-1.eb new.patch"
    mkdir "$TEST_ROOT/one" && cd "$TEST_ROOT/one"
    eb-lite --from-pr 7 --copy-ec lib-1.eb
    grep 'pull request' lib-1.eb
    assert_equal "$(echo *)" lib-1.eb
}

@test "a missing pull request, commit or branch is an error that identifies it" {
    run -4 eb-lite --from-pr 8
    assert_output_contains "has no pull request 8"
    run -2 eb-lite --from-pr seven
    assert_output_contains "'seven' is not the number"
    run -4 eb-lite --from-commit 0123456789abcdef
    assert_output_contains "has no commit 0123456789abcdef"
    run -4 eb-lite --from-pr 7 --pr-target-branch none
    assert_output_contains "has no branch 'none'"
    echo text >"$TEST_ROOT/forge/README" && run_git add . && run_git commit -qm text
    run -4 eb-lite --from-commit "$(run_git rev-parse HEAD)"
    assert_output_contains "no recipe is added or changed by commit $(run_git rev-parse HEAD)"
    EBLITE_PR_TARGET_URL='' run -4 eb-lite --from-pr 7 --offline --pr-target-account site
    assert_output_contains "https://github.com/site/easybuild-easyconfigs.git#refs/pull/7/head"
}
