#!/usr/bin/env bats
# builddependencies with one list for each pass.
# shellcheck disable=SC2016 # the quoted text is for the build's shell
load ../support/helpers

# Each pass appends the versions of the loaded tools to the installed file `seen`.
write_pass_recipe() { # [LUA...]
    write_script_recipe a 1 \
        'test $EBVERSIONTOOL != "$(cat '"$TEST_ROOT"'/signals/fail)" && echo $EBVERSIONTOOL${EBVERSIONEXTRA:++extra} >>%(installdir)s/seen' \
        "builddependencies = { { { 'tool', '1' }, { 'extra', '1' } }, { { 'tool', '2' } } }" "$@"
}

setup_case() {
    mkdir "$TEST_ROOT/signals"
    export EBLITE_SANDBOX_READ=$TEST_ROOT/signals
    write_recipe tool 1
    write_recipe tool 2
    write_recipe extra 1
}

@test "each pass loads its own list, the module loads none, and a lockfile keeps both versions" {
    write_pass_recipe
    assert_equal "$(get_planned_modules a-1.eb)" "tool/1 extra/1 tool/2 a/1"
    eb-lite a-1.eb -r --lock a.lock
    assert_equal "$(xargs <"$SOFTWARE/a/1/seen")" "1+extra 2"
    assert_equal "$(run_with_module a/1 'echo $LOADEDMODULES')" a/1
    eb-lite a-1.eb -r --lock a.lock --rebuild
    assert_equal "$(xargs <"$SOFTWARE/a/1/seen")" "1+extra 2"
}

@test "an upstream easyconfig can have one list per pass, including an empty list" {
    cat >a-1.eb <<'END'
easyblock = 'ConfigureMake'
name = 'a'
version = '1'
homepage = 'https://example.org'
description = "a"
toolchain = SYSTEM
builddependencies = [[('tool', '1')], [], [('tool', '2')]]
skipsteps = ['configure', 'build']
install_cmd = 'echo ${EBVERSIONTOOL:-none}'
installopts = [word + ' >>%(installdir)s/seen' for word in ['a', 'b', 'c']]
sanity_check_paths = {'files': ['seen'], 'dirs': []}
END
    eb-lite a-1.eb -r
    assert_equal "$(xargs <"$SOFTWARE/a/1/seen")" "1 a none b 2 c"
}

@test "--resume continues with the failed pass's modules, unless an earlier pass's module was rebuilt" {
    write_pass_recipe
    local expected
    for expected in "resuming at the install step" "starting from scratch: the module"; do
        echo 2 >"$TEST_ROOT/signals/fail"
        run -18 eb-lite a-1.eb -r --rebuild
        rm "$TEST_ROOT/signals/fail"
        [[ $expected == resuming* ]] || eb-lite extra-1.eb --rebuild
        run -0 eb-lite a-1.eb -r --rebuild --resume
        assert_output_contains "$expected"
        assert_equal "$(xargs <"$SOFTWARE/a/1/seen")" "1+extra 2"
    done
}

@test "a conflict within one pass, a different pass count and a mix of list forms are errors" {
    write_pass_recipe "dependencies = { { 'tool', '1' } }"
    run -31 eb-lite a-1.eb -r
    assert_output_contains "two versions of tool"
    write_pass_recipe "configopts = { 'a', 'b', 'c' }"
    run -5 eb-lite a-1.eb -r
    assert_output_contains "builddependencies lists 2 passes through the build, but another parameter lists 3"
    write_recipe a 1 "builddependencies = { { { 'tool', '1' } }, { 'tool', '2' } }"
    run -5 eb-lite a-1.eb -r
    assert_output_contains "each of its items must be such a list"
}
