#!/usr/bin/env bats
# The files that --library writes. tests/browser checks them in a browser.
load ../support/helpers

@test "a second run replaces the website and deletes stale pages, but never a file that it did not write" {
    write_recipe a 1
    write_recipe b 1
    run -0 eb-lite --library "$TEST_ROOT/site"
    assert_output_contains "2 recipes of 2 packages"
    echo mine >"$TEST_ROOT/site/packages/mine.html"
    rm b-1.eb
    eb-lite --library "$TEST_ROOT/site"
    assert_equal "$(cd "$TEST_ROOT/site" && echo * packages/*)" \
        "index.html packages site.js style.css packages/a.html packages/mine.html"
    echo mine >"$TEST_ROOT/site/index.html"
    run -1 eb-lite --library "$TEST_ROOT/site"
    assert_output_contains "index.html already exists"
    assert_equal "$(cat "$TEST_ROOT/site/index.html")" mine
}

@test "an invalid recipe is reported and skipped, and an unbuildable one is marked on its page" {
    write_recipe a 1 "dependencies = { { 'a', '1' }, { 'b', '1' } }"
    write_recipe b 1 "dependencies = { { 'a', '1' } }"
    write_recipe invalid 1 "nmae = 1"
    printf '%s\n' "name = 'own'" "version = '1'" "toolchain = SYSTEM # Python" >own-1.eb
    run -5 eb-lite --library "$TEST_ROOT/site" .
    assert_output_contains invalid-1.eb:4 "3 recipes of 3 packages; 1 skipped"
    grep "cannot build this recipe as it is: there is no easyblock EB_own" "$TEST_ROOT/site/packages/own.html"
}

@test "notes with a byte-order mark and CRLF are rendered; shared READMEs, escaping symlinks and host paths are not" {
    mkdir -p a/a b/b flat
    (cd a/a && write_recipe a 1 "example_scripts = { 'run.sh' }")
    (cd b/b && write_recipe b 1)
    (cd flat && write_recipe c 1 && write_recipe d 1)
    printf '\xef\xbb\xbf# Title\r\n\r\n## Caf\xc3\xa9\r\n\r\n!!! Note "Mind"\r\n    this *box*' >a/a/USER.md
    echo 'about all' >flat/README.md
    echo secret >"$HOME/private"
    ln -s "$HOME/private" a/a/README.md
    ln -s "$HOME/private" a/a/run.sh
    ln -s ../../a/a/USER.md b/b/USER.md
    run -0 eb-lite --library "$TEST_ROOT/site"
    assert_output_contains "README.md is skipped" "run.sh is skipped"
    run -0 cat "$TEST_ROOT/site/packages/b.html"
    assert_output_contains "<h3>Café</h3>" "<blockquote>" "<strong>Mind</strong>" "<em>box</em>"
    run -1 grep -r -e secret -e 'about all' -e "$TEST_ROOT" "$TEST_ROOT/site"
}

@test "dependency links point to the modules that a plan would select" {
    write_gompi_recipes "builddependencies = { { 'tool', '<3', '', SYSTEM } }"
    write_recipe tool 2
    write_recipe tool 3
    eb-lite --library "$TEST_ROOT/site"
    assert_equal "$(grep -o 'href="[^"]*html#[^"]*' "$TEST_ROOT/site/packages/app.html" | sed 's/href="//; s|.html#|/|' | sort | xargs)" \
        "$(eb-lite app-1-gompi-2023b.eb -Dr --json | jq -r '.[:-1][].module' | sort | xargs)"
}
