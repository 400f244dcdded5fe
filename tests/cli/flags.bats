#!/usr/bin/env bats
# EasyBuild's commonly used flags.
# shellcheck disable=SC2016 # quoted text is for another shell
load ../support/helpers

@test "--terse and --search-filename print machine-readable lines" {
    write_recipe a 1
    write_recipe b 1 "dependencies = { { 'a', '1' } }"
    assert_equal "$(eb-lite b-1.eb -M --terse)" $'a-1.eb\nb-1.eb'
    eb-lite a-1.eb
    assert_equal "$(eb-lite b-1.eb -Dr --terse)" "x $RECIPES/a-1.eb"$'\n'"- $RECIPES/b-1.eb"
    assert_equal "$(eb-lite --search-filename ^a)" " * a-1.eb"
    assert_equal "$(eb-lite -S ^a --terse)" "$RECIPES/a-1.eb"
    assert_equal "$(eb-lite --search-filename ^zlib --terse --search-paths "$PROJECT/easyconfigs")" zlib-1.3.1.eb
}

@test "--show-ec prints a recipe, and --debug prints the paths in use" {
    write_recipe a 1
    assert_equal "$(eb-lite --show-ec a-1.eb)" "== Contents of $RECIPES/a-1.eb:"$'\n'"$(cat a-1.eb)"
    run -0 eb-lite a-1.eb -d
    assert_output_contains "DEBUG: robot path: $RECIPES" "DEBUG: a/1: required by the command line; recipe: $RECIPES/a-1.eb" \
        "DEBUG: a/1: log: $TEST_ROOT/b/"
}

@test "--copy-ec copies recipes with their patches and base recipes" {
    write_recipe a 1 "patches = { 'a-%(version)s.patch' }"
    echo "extends 'a-1.eb'; versionsuffix = '-x'" >a-1-x.eb
    touch a-1.patch other.patch
    write_recipe b 1
    mkdir "$TEST_ROOT/here" && cd "$TEST_ROOT/here"
    run -0 eb-lite --copy-ec a-1.eb
    assert_output_contains "$RECIPES/a-1.eb copied to $PWD"
    assert_equal "$(echo *)" "a-1.eb a-1.patch"
    eb-lite --copy-ec a-1.eb
    cmp a-1.eb "$RECIPES/a-1.eb"
    eb-lite --copy-ec b-1.eb renamed.eb
    cmp renamed.eb "$RECIPES/b-1.eb"
    run -0 eb-lite --copy-ec a-1-x.eb b-1.eb two
    assert_output_contains "2 file(s) copied to two"
    assert_equal "$(cd two && echo * */*)" "a-1-x.eb a-1.patch b-1.eb extends extends/a-1.eb"
    run -4 eb-lite --copy-ec none-1.eb
    echo '{"source": null}' >"$RECIPES/checksums.json"
    echo '{"destination": null}' >two/checksums.json
    eb-lite --copy-ec b-1.eb two
    assert_equal "$(jq -c keys two/checksums.json)" '["destination","source"]'
}

@test "--dep-graph includes installed packages, and marks build dependencies" {
    write_recipe a 1
    write_recipe tool 1
    write_recipe b 1 "dependencies = { { 'a', '1' } }" "builddependencies = { { 'tool', '1' } }"
    write_recipe c 1 "dependencies = { { 'b', '1' }, { 'site/2', EXTERNAL_MODULE } }"
    eb-lite b-1.eb -r
    run -0 eb-lite c-1.eb --dep-graph g.dot
    assert_output_contains "Wrote dependency graph for 4 easyconfigs to g.dot"
    run cat g.dot
    assert_output_contains '"c" -> "b";' '"b" -> "a";' '"b" -> "tool" [arrowhead=diamond, color=blue, style=dotted];' \
        '"c" -> "site/2 (EXT)";'
    assert_path_absent "$SOFTWARE/c"
    write_recipe tool 2
    eb-lite c-1.eb tool-2.eb --dep-graph g.dot
    grep '"b/1" -> "tool/1"' g.dot
    run -40 env PATH="$PROGRAMS" eb-lite c-1.eb --dep-graph g.svg
    assert_output_contains Graphviz
}

@test "--dep-graph runs Graphviz (a mock) for other output formats" {
    write_recipe a 1
    printf '#!/bin/sh\necho "$1"; head -1\n' >./dot
    chmod +x dot
    PATH=$PWD:$PATH eb-lite a-1.eb --dep-graph g.svg
    assert_equal "$(cat g.svg)" $'-Tsvg\ndigraph graphname {'
}

@test "--last-log prints the log path of the last failed build" {
    assert_equal "$(eb-lite --last-log)" "(none)"
    write_script_recipe a 1 'echo first; false'
    write_script_recipe b 1 'echo second; false'
    run -18 eb-lite b-1.eb
    run -18 eb-lite a-1.eb
    grep -x first "$(eb-lite --last-log)"
}

@test "after a failure, packages that do not depend on the failed one are still built" {
    write_script_recipe a 1 false
    write_recipe b 1 "dependencies = { { 'a', '1' } }"
    write_recipe c 1
    run -18 eb-lite a-1.eb b-1.eb c-1.eb --parallel 1
    assert_output_contains "[FAILED]  a/1" "[SKIPPED] b/1" "[SUCCESS] c/1"
}

@test "--ignore-checksums accepts a wrong checksum, and --enforce-checksums rejects a missing one" {
    create_archive a.tar.gz a/file=text
    write_recipe a 1 "sources = { 'a.tar.gz' }"
    run -42 eb-lite a-1.eb --enforce-checksums
    assert_output_contains "a.tar.gz has no checksum"
    write_recipe a 1 "sources = { 'a.tar.gz' }" "checksums = { '$(get_sha256 /dev/null)' }"
    run -42 eb-lite a-1.eb
    run -0 eb-lite a-1.eb --ignore-checksums --enforce-checksums
    assert_output_contains "NOTICE" "wrong checksum"
}

@test "the dependency and toolchain flags change the plan" {
    write_gompi_recipes
    write_named_recipe zlib-1-GCC-13.eb zlib 1 "toolchain = { name = 'GCC', version = '13' }"
    get_plan_tail() { get_planned_modules app-1-gompi-2023b.eb "$@" | cut -d' ' -f5-; }
    assert_equal "$(get_plan_tail)" "gompi/2023b zlib/1-GCC-13 app/1-gompi-2023b"
    assert_equal "$(get_plan_tail --minimal-toolchains)" "gompi/2023b zlib/1-GCCcore-13 app/1-gompi-2023b"
    assert_equal "$(get_plan_tail --filter-deps 'x,zlib=[1:2[')" "gompi/2023b app/1-gompi-2023b"
    assert_equal "$(get_plan_tail --hide-toolchains gompi)" "gompi/.2023b zlib/1-GCC-13 app/1-gompi-2023b"
    eb-lite zlib-1-GCC-13.eb -r
    run -0 get_planned_modules app-1-gompi-2023b.eb --minimal-toolchains --use-existing-modules
    assert_output_contains zlib/1-GCC-13
    assert_equal "$(eb-lite zlib-*.eb --filter-ecs '*core*' -D --terse)" "x $RECIPES/zlib-1-GCC-13.eb"
}

write_easyconfig() { # NAME [PYTHON...]
    printf '%s\n' "name = '$1'" "version = '1'" "homepage = 'https://example.org'" \
        "description = 'In Python.'  # a comment" "toolchain = SYSTEM" "${@:2}" >"$1-1.eb"
}

@test "every unbuildable package is listed before any build starts" {
    write_recipe fine 1
    write_easyconfig special
    write_easyconfig odd "easyblock = 'Bundle'" "dependencies = [('fine', '1'), ('special', '1')]" "unheard_of = 1"
    for flag in -r -xr; do
        run -6 eb-lite odd-1.eb "$flag"
        assert_output_contains "2 packages cannot be built" "* special/1: " EB_special "* odd/1: " unheard_of
    done
    assert_path_absent "$SOFTWARE/fine"
    run -0 --separate-stderr eb-lite odd-1.eb -M
    assert_output_contains "3 out of 3 required modules missing"
    refute_output_contains cannot
    # shellcheck disable=SC2154 # bats sets it
    output=$stderr assert_output_contains "WARNING: special/1 cannot be built" "WARNING: odd/1 cannot be built"
    assert_equal "$(eb-lite odd-1.eb -Dr --json | jq -c 'map(.obstacle.status)')" "[null,6,5]"
    eb-lite odd-1.eb -r --fetch
}

@test "osdependencies are checked, unless --ignore-osdeps is given" {
    write_easyconfig a "easyblock = 'Bundle'" \
        "osdependencies = ['bash', ('none-such', 'libc6', 'glibc'), ('no-one', 'no-other')]"
    run -32 eb-lite a-1.eb
    assert_output_contains "were not found: no-one or no-other"$'\n'
    eb-lite a-1.eb --ignore-osdeps
}

@test "--ignore-test-failure continues the build, with a notice" {
    write_recipe a 1 "steps = { test = function(b) b:run('false') end }"
    run -17 eb-lite a-1.eb
    run -0 eb-lite a-1.eb --ignore-test-failure
    assert_output_contains NOTICE
}

@test "--skip-extensions omits the extensions, and --skip adds them later" {
    mkdir blocks
    cat >blocks/Mark.lua <<'END'
return {
    description = 'Leaves a file.',
    is_installed = function(b) return b:succeeds('test -e ' .. b.installdir .. '/' .. b.name) end,
    steps = { install = function(b) b:run('touch ' .. b.installdir .. '/' .. b.name) end },
}
END
    export EBLITE_INCLUDE_EASYBLOCKS=blocks
    write_easyconfig a "easyblock = 'Bundle'" "exts_defaultclass = 'Mark'" \
        "exts_list = [('more', '1', {'nosource': True})]"
    eb-lite a-1.eb --skip-extensions
    assert_path_absent "$SOFTWARE/a/1/more"
    touch "$SOFTWARE/a/1/kept"
    eb-lite a-1.eb -k --read-only-installdir
    eb-lite a-1.eb -k
    ls "$SOFTWARE"/a/1/{more,kept}
}

@test "--accept-eula-for accepts a license agreement" {
    write_recipe vendor-tool 1 "steps = { install = function(b) b:require_eula() end }"
    run -2 eb-lite vendor-tool-1.eb --accept-eula-for tool
    assert_output_contains --accept-eula-for=vendor-tool
    eb-lite vendor-tool-1.eb --accept-eula-for 'other,vendor-.*'
}

@test "--cuda-compute-capabilities sets the CUDA templates, and is required by a recipe that uses them" {
    write_recipe a 1 "postinstallcmds = { 'echo \"%(cuda_cc_semicolon_sep)s\" >%(installdir)s/gpus' }"
    run -5 eb-lite a-1.eb
    assert_output_contains "a/1 cannot be built" --cuda-compute-capabilities
    run -2 eb-lite a-1.eb --cuda-compute-capabilities 80
    assert_output_contains "'80' is not a compute capability"
    eb-lite a-1.eb --cuda-compute-capabilities 8.0,9.0a
    assert_equal "$(cat "$SOFTWARE/a/1/gpus")" "8.0;9.0a"
    sed -i s/cuda_cc/amdgcn_cc/ a-1.eb
    eb-lite a-1.eb --rebuild --amdgcn-capabilities gfx90a,gfx942
    assert_equal "$(cat "$SOFTWARE/a/1/gpus")" "gfx90a;gfx942"
}

@test "--skip-test-cases skips the scripts in the tests parameter" {
    write_recipe a 1 "tests = { '/bin/false' }"
    run -45 eb-lite a-1.eb
    assert_output_contains /bin/false "a/1 failed"
    eb-lite a-1.eb --skip-test-cases
}

@test "a dry-run flag or a query prevents --job-cancel from cancelling" {
    local flag
    for flag in -D --dry-run -x; do
        run -0 eb-lite --job-cancel "$flag"
        assert_equal "$output" "== Dry run: would cancel 0 jobs"
    done
    run -2 eb-lite --job-cancel -M
    assert_output_contains "no recipe is given"
}
