#!/usr/bin/env bats
# --resume and --shell, under the backend in SANDBOX, which may be `none`.
# shellcheck disable=SC2016 # the quoted text is for the build's shell
load ../support/helpers
load backend

# Writes a recipe whose steps append their names to a file in the build directory, which is then installed.
write_step_logging_recipe() { # [LUA...]
    create_archive a.tar.gz $'a/configure=#!/bin/sh\necho configure >>done' \
        $'a/Makefile=all:\n\techo build >>done; $(CHECK)\ninstall:\n\techo install >>done; cp done $(TO)'
    write_recipe a 1 "easyblock = 'ConfigureMake'" "sources = { 'a.tar.gz' }" "installopts = 'TO=%(installdir)s'" "$@"
}

append_to_recipe() { # LUA
    echo "$1" >>a-1.eb
}

get_completed_steps() {
    xargs <"$SOFTWARE/a/1/done"
}

@test "--resume continues from the failed step, with a later step's new options and the earlier steps' state" {
    write_step_logging_recipe "buildopts = [[CHECK='test -e retry || ! touch retry']]" "steps = {" \
        "after_configure = function(b) b:setenv('KEPT', 'variable') b:run('echo file >\$TMPDIR/kept') end," \
        "before_build = function(b) b:edit('done', '^configure', 'edited') end," \
        "after_build = function(b) b:run('echo \$KEPT \$(cat \$TMPDIR/kept) >>done') end }"
    run -16 eb-lite a-1.eb
    append_to_recipe "preinstallopts = 'true &&' description = 'new'"
    run -0 eb-lite a-1.eb --resume
    assert_output_contains "resuming at the build step"
    refute_output_contains unpacking
    assert_equal "$(get_completed_steps)" "edited build build variable file install"
    assert_equal "$(grep -c '^== building' "$SOFTWARE/a/1/easybuild/build.log")" 2
    assert_equal "$(jq -c '[.resumed, .key]' "$SOFTWARE/a/1/easybuild/record.json")" '[true,null]'
    assert_equal "$(find "$TEST_ROOT/b" -name build.log)" ""
}

@test "after a failed check, the staged files are saved outside the prefix, and commands are not repeated" {
    write_step_logging_recipe "postinstallcmds = { 'echo first >>%(installdir)s/done', 'false' }" \
        "sanity_check_paths = { files = { 'late' } }"
    run -21 eb-lite a-1.eb
    assert_path_absent "$SOFTWARE/a"
    append_to_recipe "postinstallcmds[2] = 'echo second >>%(installdir)s/done'"
    run -45 eb-lite a-1.eb --resume
    assert_output_contains "resuming at postinstall command 2"
    assert_path_absent "$SOFTWARE/a"
    append_to_recipe "postinstallcmds[3] = 'touch %(installdir)s/late'"
    eb-lite a-1.eb --resume
    assert_equal "$(get_completed_steps)" "configure build install first second"
    eb-lite --verify
}

@test "a resumed rebuild checks its own files, and the old installation works until it succeeds" {
    write_labeled_recipe old
    eb-lite a-1.eb
    write_labeled_recipe new "" "sanity_check_commands = { 'false' }"
    run -45 eb-lite a-1.eb --rebuild
    assert_install_complete old
    run -45 eb-lite a-1.eb --rebuild --resume
    assert_install_complete old
    assert_equal "$(echo 'cat $EBROOTA/label' | eb-lite a-1.eb --shell 2>/dev/null)" new
    assert_install_complete old
    append_to_recipe "sanity_check_commands = { 'grep new %(installdir)s/label' }"
    run -0 eb-lite a-1.eb --rebuild --resume
    assert_output_contains resuming
    assert_install_complete new
}

@test "--resume continues from the failed extension, whose source is extracted again" {
    local name
    for name in x y z; do
        create_archive $name-1.tar.gz \
            $name/Makefile=$'install:\n\ttest ! -e dirty\n\ttouch dirty; $(CHECK)\n\techo '$name$' >>$(TO)/done'
    done
    write_recipe a 1 "exts_defaultclass = 'ConfigureMake'" "installopts = 'TO=%(installdir)s'" \
        "exts_default_options = { skipsteps = { 'configure', 'build' } }" \
        "exts_list = { { 'x', '1' }, { 'y', '1', { preinstallopts = 'CHECK=false' } }, { 'z', '1' } }"
    run -18 eb-lite a-1.eb
    append_to_recipe "exts_list[2][3] = nil"
    run -0 eb-lite a-1.eb --resume
    assert_output_contains "resuming at the extension y"
    refute_output_contains "extension x"
    assert_equal "$(get_completed_steps)" "x y z"
}

@test "a stopped build resumes after a manual change in --shell" {
    write_step_logging_recipe
    eb-lite a-1.eb --stop configure
    echo 'echo manual >>done' | eb-lite a-1.eb --shell
    eb-lite a-1.eb --resume --stop install
    assert_path_absent "$SOFTWARE/a"
    eb-lite a-1.eb --resume
    assert_equal "$(get_completed_steps)" "configure manual build install"
}

@test "--shell runs in the sandbox, with the failed command, its directory and its environment" {
    write_site_module tool/1.lua "setenv('FROM_MODULE', 'yes')"
    write_step_logging_recipe "buildopts = 'CHECK=false'" "dependencies = { { 'tool', '1' } }"
    write_recipe top 1 "dependencies = { { 'a', '1' } }"
    run -1 eb-lite top-1.eb --shell
    assert_output_contains "no failed or stopped build"
    run -16 eb-lite top-1.eb -r
    SECRET=word run -2 eb-lite top-1.eb -r \
        --shell <<<'echo "${PWD##*/} $FROM_MODULE ${SECRET-none}"; touch '"$HOME"'/x; eval "$FAILED_COMMAND"'
    assert_output_contains "a/1: opening a shell in the sandbox of the build step" "a yes none" "make CHECK=false" \
        "Error 1"
    [[ $SANDBOX == none ]] || assert_path_absent "$HOME/x"
    assert_path_absent "$SOFTWARE/a"
}
