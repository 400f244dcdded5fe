#!/usr/bin/env bats
# Lockfiles, easystacks, and recipe repositories in git.
# shellcheck disable=SC2030,SC2031 # each test has an environment of its own
load ../support/helpers

write_dependency_chain() {
    write_recipe lib 1 "option('debug', { default = false, help = '' })"
    write_recipe tool 1
    write_recipe mid 1 "dependencies = { { 'lib', '>=1' } }" "builddependencies = { { 'tool', '>=1' } }"
    write_recipe app 1 "dependencies = { { 'mid', '1' } }"
}

@test "a lockfile reproduces versions and options in another prefix, even if newer recipes exist" {
    write_dependency_chain
    eb-lite app-1.eb -r --set lib:debug=true --lock app.lock
    write_recipe lib 2
    write_recipe tool 2
    cp app.lock "$TEST_ROOT/before"
    mv "$RECIPES" "$TEST_ROOT/moved"
    cd /
    export EBLITE_PREFIX=$TEST_ROOT/other MODULEPATH='' EBLITE_ROBOT_PATHS=$TEST_ROOT/moved
    assert_equal "$(get_planned_modules --lock "$TEST_ROOT/moved/app.lock")" \
        "tool/1 lib/1+debug mid/1+lib.debug app/1+lib.debug"
    run -0 eb-lite -r --lock "$TEST_ROOT/moved/app.lock"
    assert_output_contains "4 out of 4"
    cmp "$TEST_ROOT/before" "$TEST_ROOT/moved/app.lock"
}

@test "a lockfile of installed packages has the versions that they were installed with" {
    write_dependency_chain
    eb-lite app-1.eb -r
    write_recipe lib 2
    eb-lite lib-2.eb
    eb-lite app-1.eb -D --lock app.lock
    assert_equal "$(MODULEPATH='' get_planned_modules --lock app.lock --prefix "$TEST_ROOT/other")" \
        "tool/1 lib/1 mid/1 app/1"
}

@test "a lockfile rejects different options, changed recipes and conflicting installations" {
    write_dependency_chain
    eb-lite app-1.eb -Dr --lock app.lock
    run -31 eb-lite app-1.eb -r --lock app.lock --set lib:debug=true
    assert_output_contains "lib/1+debug is not in the lockfile"
    echo "description = 'new'" >>tool-1.eb
    run -31 eb-lite -r --lock app.lock
    assert_output_contains "the recipe of tool/1 has changed since the lockfile was written"
    write_recipe lib 2
    eb-lite mid-1.eb -r
    run -31 eb-lite -r --lock app.lock
    assert_output_contains "mid/1 is installed with lib/2, but the lockfile specifies lib/1"
    assert_path_absent "$SOFTWARE/app"
}

@test "a file that is not a lockfile is not overwritten, and a failed plan writes no lockfile" {
    write_dependency_chain
    echo 'my notes' >notes
    run -2 eb-lite app-1.eb -r --lock notes
    assert_output_contains "cannot read the lockfile $RECIPES/notes: line 1"
    assert_equal "$(cat notes)" "my notes"
    echo '{"format": 2}' >later
    run -2 eb-lite app-1.eb -r --lock later
    assert_output_contains "a later version"
    rm tool-1.eb
    run -31 eb-lite app-1.eb -r --lock app.lock
    assert_path_absent app.lock
}

@test "a lockfile of format 1 is still readable" {
    write_recipe lib 1
    write_recipe lib 2
    write_recipe app 1 "dependencies = { { 'lib', '>=1' } }"
    jq -n --arg lib "$(get_sha256 lib-1.eb | tr -d '\n' | get_sha256 /dev/stdin)" --arg app \
        "$(get_sha256 app-1.eb | tr -d '\n' | get_sha256 /dev/stdin)" '{
        format: 1, plans: [{ recipes: ["app-1.eb"], set: [], repositories: {},
            dependencies: { "app/1 needs lib": { version: "1", suffix: "", toolchain: ["system", "system"], hidden: false } },
            packages: { "lib/1": { recipe_hash: $lib, loads: [] }, "app/1": { recipe_hash: $app, loads: ["lib/1"] } } }] }' >old.lock
    assert_equal "$(get_planned_modules --lock old.lock)" "lib/1 app/1"
}

write_easystack() {
    write_dependency_chain
    write_recipe extra 1
    cat >stack.yaml <<'END'
# This file uses EasyBuild's easystack format.
easyconfigs:
  - tool-1.eb
  - extra-1
  - app-1.eb:
      options:
        robot: True
        set: [lib:debug=true]
        hide_deps: lib
END
}

@test "an easystack builds each entry with its own options" {
    write_easystack
    cd /
    run -0 eb-lite --easystack "$RECIPES/stack.yaml" -D
    assert_output_contains "(module: extra/1)" "(module: lib/.1+debug)"
    assert_path_absent "$SOFTWARE"
    run -0 eb-lite --easystack "$RECIPES/stack.yaml"
    assert_output_contains "2 out of 2" "3 out of 3"
    run_with_module app/1+lib.debug true
}

@test "an easystack works with a lockfile" {
    write_easystack
    eb-lite --easystack stack.yaml --lock stack.lock -D
    write_recipe lib 2
    eb-lite --easystack stack.yaml --lock stack.lock
    assert_equal "$(ls "$SOFTWARE/lib")" 1+debug
    run -2 eb-lite --lock stack.lock
    assert_output_contains --easystack
}

@test "a lockfile stays readable if --filter-ecs removes every recipe of a batch" {
    write_easystack
    eb-lite --easystack stack.yaml --lock stack.lock --filter-ecs 'tool-*,extra-*' -D
    assert_equal "$(jq -c '[.plans[].recipes | length]' stack.lock)" "[0,1]"
    run -0 eb-lite --easystack stack.yaml --lock stack.lock --filter-ecs 'tool-*,extra-*' -D
    assert_output_contains "(module: app/1+lib.debug)"
}

@test "an easystack stops at the first failure, and errors in its file are reported before any build" {
    write_easystack
    write_script_recipe tool 1 false
    run -18 eb-lite --easystack stack.yaml
    assert_path_absent "$SOFTWARE/lib"
    rm -rf "$PREFIX"
    echo '        form-pr: 123' >>stack.yaml
    run -2 eb-lite --easystack stack.yaml
    assert_output_contains "stack.yaml:10: no such option: form-pr"
    printf 'easyconfigs:\n\t- a.eb\n' >stack.yaml
    run -2 eb-lite --easystack stack.yaml
    assert_output_contains "stack.yaml:2:" "not tabs"
    printf 'easyconfigs:\n- a.eb:\n  options:\n    robot: true\n' >stack.yaml
    run -2 eb-lite --easystack stack.yaml
    assert_output_contains "indent \`options:\` further"
    printf 'easyconfigs: [a]\n---\neasyconfigs: [b]\n' >stack.yaml
    run -2 eb-lite --easystack stack.yaml
    assert_output_contains "one YAML document"
    assert_path_absent "$PREFIX"
}

commit_lib_version() { # VERSION
    mkdir -p "$TEST_ROOT/origin/easybuild/easyconfigs/l/lib"
    (
        cd "$TEST_ROOT/origin/easybuild/easyconfigs/l/lib" || exit
        write_recipe lib "$1"
        cd "$TEST_ROOT/origin" || exit
        git init -q -b main . && git add . && git_as_test_user commit -qm "$1" && git tag "v$1"
    )
}

@test "a git recipe repository is pinned to its commit until it is updated" {
    write_recipe app 1 "dependencies = { { 'lib', '>=1' } }"
    commit_lib_version 1
    export EBLITE_ROBOT_PATHS=$TEST_ROOT/none:file://$TEST_ROOT/origin:$RECIPES
    run -4 eb-lite app-1.eb -D --robot https://127.0.0.1:1/origin --offline
    assert_output_contains "--offline forbids"
    assert_equal "$(get_planned_modules app-1.eb --offline)" "lib/1 app/1"
    commit_lib_version 2
    assert_equal "$(get_planned_modules app-1.eb)" "lib/1 app/1"
    assert_equal "$(get_planned_modules app-1.eb --update-repositories)" "lib/2 app/1"
    unset EBLITE_ROBOT_PATHS
    assert_equal "$(get_planned_modules app-1.eb --robot "file://$TEST_ROOT/origin#v1")" "lib/1 app/1"
    rm -rf "$TEST_ROOT/origin"
    run -0 eb-lite app-1.eb --offline -r "file://$TEST_ROOT/origin"
    assert_output_contains "[SUCCESS] lib/2"
}

@test "--outdated compares with a repository's pinned commit" {
    commit_lib_version 1
    export EBLITE_ROBOT_PATHS=file://$TEST_ROOT/origin
    eb-lite lib-1.eb
    echo "description = 'new'" >>"$TEST_ROOT/origin/easybuild/easyconfigs/l/lib/lib-1.eb"
    commit_lib_version 2
    run -0 eb-lite --outdated
    assert_output_contains "Every installation matches"
    run -0 eb-lite --outdated --update-repositories
    assert_output_contains "lib/1: the recipe has changed"
}

@test "a lockfile restores its repositories at their recorded commits" {
    write_recipe app 1 "dependencies = { { 'lib', '>=1' } }"
    commit_lib_version 1
    eb-lite app-1.eb -D -r "file://$TEST_ROOT/origin" --lock app.lock
    rm "$TEST_ROOT"/origin/easybuild/easyconfigs/l/lib/*
    commit_lib_version 2
    rm -rf "$HOME/.cache"
    assert_equal "$(get_planned_modules --lock app.lock)" "lib/1 app/1"
}

@test "an insecure or unreachable repository is an error that does not contain the password" {
    run -42 eb-lite -S a --robot-paths http://user:secret@127.0.0.1:1/recipes.git
    assert_output_contains "http://127.0.0.1:1/recipes.git" "#COMMIT"
    refute_output_contains secret
    run -41 eb-lite -S a --robot-paths https://user:secret@127.0.0.1:1/recipes.git:/more
    refute_output_contains secret
    run -0 eb-lite --show-config \
        --robot-paths https://user:secret@127.0.0.1:1/recipes.git:git@example.org:site/recipes:/more
    assert_output_contains "= https://127.0.0.1:1/recipes.git, git@example.org:site/recipes, /more"
    commit_lib_version 1
    run -30 eb-lite -S a --robot-paths "file://$TEST_ROOT/origin#v9"
    assert_output_contains v9
}
