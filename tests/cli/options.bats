#!/usr/bin/env bats
# Flags, variables and config files.
load ../support/helpers

get_setting() { # NAME [FLAG...]
    eb-lite --show-config --json "${@:2}" | jq -r --arg name "$1" '.[$name] | .origin + " " + .value'
}

@test "precedence is flag, EBLITE_ variable, EASYBUILD_ variable, config file, default" {
    unset EBLITE_EXTRA_SOURCE_URLS EBLITE_GNU_MIRROR_URLS EBLITE_PYPI_INDEX_URL # their names would widen the column
    unset EBLITE_PREFIX
    assert_equal "$(get_setting prefix)" "D $HOME/.local/easybuild"
    mkdir -p ~/.config/{easybuild,eb-lite}
    printf '[config]\nprefix = /easybuild-file\nmodules-tool = Lmod\n' >~/.config/easybuild/config.cfg
    assert_equal "$(get_setting prefix)" "F /easybuild-file"
    echo 'prefix = ~/file' >~/.config/eb-lite/config.cfg
    assert_equal "$(get_setting prefix)" "F $HOME/file"
    export EASYBUILD_PREFIX=/easybuild
    assert_equal "$(get_setting prefix)" "E /easybuild"
    export EBLITE_PREFIX=/eblite
    assert_equal "$(get_setting sourcepath)" "E /eblite/sources"
    run -0 eb-lite --show-config --prefix flag/
    assert_output_contains "prefix         (C) = $RECIPES/flag"
}

@test "a config file may have a byte-order mark, CRLF, indentation, colons, quotes and long lines" {
    local long_path
    long_path=$(printf '/directory %s:' {1..60})
    printf '\357\273\277# comment\r\n[Basic]\r\n\tOffline: Yes\r\n  parallel=3 # three\r\nkeep_env = "A, B"\r\nsourcepath = %s' \
        "$long_path" >site.cfg
    unset EBLITE_PARALLEL
    assert_equal "$(get_setting offline --configfiles site.cfg)" "F True"
    assert_equal "$(get_setting offline --configfiles site.cfg --disable-offline)" "C False"
    assert_equal "$(get_setting parallel --configfiles site.cfg)" "F 3"
    assert_equal "$(get_setting keep-env --configfiles site.cfg)" "F A, B"
    long_path=${long_path%:}
    assert_equal "$(get_setting sourcepath --configfiles site.cfg)" "F ${long_path//:/, }"
}

@test "the error for an invalid option contains its name, its origin and the reason" {
    run -2 eb-lite --rebiuld x.eb
    assert_output_contains "no such option: --rebiuld" "did you mean '--rebuild'"
    run -2 eb-lite -Z
    assert_output_contains "no such option: -Z"
    run -2 eb-lite --prefix
    assert_output_contains "--prefix needs a value"
    run -2 eb-lite --parallel 0 x.eb
    assert_output_contains "--parallel: must be a whole number"
    run -2 eb-lite --stop configur x.eb
    assert_output_contains "must be one of"
    run -2 env EASYBUILD_OFFLINE=maybe eb-lite x.eb
    assert_output_contains "EASYBUILD_OFFLINE: must be true or false"
    printf '\nprefx = /a\n' >site.cfg
    run -2 eb-lite --configfiles site.cfg x.eb
    assert_output_contains "site.cfg:2: no such option: prefx" "did you mean 'prefix'"
    run -0 env EBLITE_PREFX=/a eb-lite --version
    assert_output_contains "did you mean EBLITE_PREFIX"
    run -2 eb-lite
    assert_output_contains "no recipe is given"
}

@test "--robot-paths replaces the bundled recipes, unless it has an empty entry" {
    run -4 eb-lite UCX-1.15.0.eb -D
    run -0 eb-lite UCX-1.15.0.eb -D --robot-paths "$RECIPES:"
}

@test "the path options set the software, module and repository directories" {
    write_recipe a 1 "postinstallcmds = { 'touch %(installdir)s/f' }"
    eb-lite a-1.eb --installpath-software "$TEST_ROOT/sw" --installpath-modules "$TEST_ROOT/mod" --repositorypath \
        "$TEST_ROOT/repo"
    ls "$TEST_ROOT/sw/a/1/f" "$TEST_ROOT/mod/all/a/1.lua" "$TEST_ROOT/repo/a/a-1.eb"
    eb-lite a-1.eb --installpath "$TEST_ROOT/inst"
    ls "$TEST_ROOT/inst/software/a/1/f" "$TEST_ROOT/inst/modules/all/a/1.lua"
    run -2 eb-lite a-1.eb --prefix "$TEST_ROOT/my prefix"
    assert_output_contains "contains white space"
}

@test "the default job count follows CPU affinity" {
    unset EBLITE_PARALLEL
    write_recipe a 1 "postinstallcmds = { 'echo %(parallel)s >%(installdir)s/jobs' }"
    taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" eb-lite a-1.eb
    assert_equal "$(cat "$SOFTWARE/a/1/jobs")" 1
}

@test "--help lists the options, and docs/reference/options-and-parameters.md is current" {
    run -0 eb-lite --help
    assert_output_contains "--robot-paths=DIRS" "--sanity-check-only"
    eb-lite --reference | diff - "$PROJECT/docs/reference/options-and-parameters.md"
}

@test "the module in modules/ puts eb-lite on PATH" {
    assert_equal "$(module use "$PROJECT/modules" && run_with_module eb-lite 'printenv PATH' | cut -d: -f1)" \
        "$PROJECT/build"
}
