#!/usr/bin/env bats
# When --resume must restart from scratch. tests/conformance/resume.bats tests the builds that resume.
load ../support/helpers

setup_case() {
    mkdir "$TEST_ROOT/signals"
    export EBLITE_SANDBOX_READ=$TEST_ROOT/signals
    CHECK="test -e $TEST_ROOT/signals/go"
}

# Builds a recipe whose build step fails until the file `go` exists.
run_failing_build() { # [LUA...]
    create_archive a.tar.gz $'a/configure=#!/bin/sh\necho "$2" >>done' \
        $'a/Makefile=all:\ninstall:\n\tcat done >>$(TO)/done'
    write_recipe a 1 "easyblock = 'ConfigureMake'" "sources = { 'a.tar.gz' }" "installopts = 'TO=%(installdir)s'" \
        "prebuildopts = '$CHECK &&'" "$@"
    run -16 eb-lite a-1.eb -r
}

@test "a change to an input of a completed step is reported, and the build restarts from scratch" {
    local change
    printf '%s\n' '--- /dev/null' '+++ b/new' '@@ -0,0 +1 @@' '+text' >new.patch
    write_recipe tool 1
    while IFS='|' read -r change name; do
        run_failing_build "local word = 'a'" "dependencies = { { 'tool', '1' } }" "local_more = 'a'" \
            "local function note(b) b:write('word', word .. local_more) end" "steps = {" \
            "after_configure = function(b) note(b) end }" "local flags = ''"
        local flags=()
        eval "$change"
        run -16 eb-lite a-1.eb --resume "${flags[@]}"
        assert_output_contains "starting from scratch: $name" configuring
    done <<'END'
echo "configopts = 'x'" >>a-1.eb|configopts has changed, and is used before the build step
create_archive a.tar.gz a/Makefile= $'a/configure=#!/bin/sh'|a.tar.gz has changed
echo "patches = { 'new.patch' }" >>a-1.eb|patches has changed
echo "word = 'b'" >>a-1.eb|steps.after_configure has changed
echo "local_more = 'b'" >>a-1.eb|steps.after_configure has changed
sed -i 's/b:write(.word./b:write("other"/' a-1.eb|steps.after_configure has changed
eb-lite tool-1.eb --rebuild|the module
flags=(--disable-rpath)|a setting
flags=(--optarch=GENERIC)|a setting
flags=(--keep-env=HOME)|the environment
END
}

@test "a comment, a change to a later step's function and --skip-test-step do not prevent resuming" {
    run_failing_build "runtest = 'none'" "steps = {" "after_configure = function(b) b:write('x', '') end," \
        "after_install = function(b) b:run('false') end," "}"
    sed -i "1i -- A comment.
        s/b:run('false')/b:run('true')/" a-1.eb
    touch "$TEST_ROOT/signals/go"
    run -17 eb-lite a-1.eb --resume
    assert_output_contains "resuming at the build step"
    run -0 eb-lite a-1.eb --resume --skip-test-step
    assert_output_contains "resuming at the test step"
}

@test "a build whose steps keep state in Lua, or whose source is partly patched, restarts from scratch" {
    run_failing_build "local found" "steps = {" "after_configure = function() found = 'it' end," \
        "after_install = function(b) b:write(b.installdir .. '/found', found) end }"
    touch "$TEST_ROOT/signals/go"
    run -0 eb-lite a-1.eb --resume
    assert_output_contains "starting from scratch: its steps keep values in Lua variables"
    assert_equal "$(cat "$SOFTWARE/a/1/found")" it

    printf '%s\n' '--- a/done' '+++ b/done' '@@ -1 +1 @@' '-absent' '+text' >bad.patch
    echo "patches = { { 'bad.patch', 1 } }" >>a-1.eb
    run -44 eb-lite a-1.eb --rebuild
    run -44 eb-lite a-1.eb --rebuild --resume
    assert_output_contains "starting from scratch: its source was not ready"
}

@test "--resume continues in the pass that failed" {
    run_failing_build "configopts = { 'one', 'two', 'three' }" "prebuildopts = { '', '$CHECK &&', '' }"
    touch "$TEST_ROOT/signals/go"
    echo "configopts[3] = 'last'" >>a-1.eb
    run -0 eb-lite a-1.eb --resume
    assert_output_contains "resuming at the build step"
    assert_equal "$(xargs <"$SOFTWARE/a/1/done")" "one two last"
}

@test "--resume continues after a SIGKILL, unless the staged files were lost" {
    local parameter expected
    for parameter in prebuildopts postinstallcmds; do
        run_failing_build
        echo "prebuildopts = '' $parameter = [==[$CHECK || { $(print_hang_snippet); } && true]==] .. (${#parameter} == 12 and ';' or '')" >>a-1.eb
        run_in_background "$TEST_ROOT/log" eb-lite a-1.eb --rebuild
        wait_until marker_exists a/hanging
        kill -KILL "$BACKGROUND_PID"
        wait_until locks_are_closed
        touch "$TEST_ROOT/signals/go"
        [[ $parameter == prebuildopts ]] || rm -r "$TEST_ROOT"/b/*/a-1-*/install
        run -0 eb-lite a-1.eb --resume
        [[ $parameter == prebuildopts ]] && expected="resuming at the build step" || expected="could not be saved"
        assert_output_contains "$expected"
        eb-lite --uninstall a/1 --yes
        rm "$TEST_ROOT/signals/go"
    done
}

@test "with the build path on another file system, the staged files are saved and restored by copying" {
    require_backends namespace
    mkdir "$TEST_ROOT/b"
    write_script_recipe a 1 'cd %(installdir)s; mkdir bin; echo "echo works" >bin/a; chmod +x bin/a; ln -s a bin/b' \
        "sanity_check_commands = { 'b', '$CHECK' }"
    run -0 bwrap --dev-bind / / --tmpfs "$TEST_ROOT/b" bash -c \
        "eb-lite a-1.eb; touch $TEST_ROOT/signals/go; eb-lite a-1.eb --resume"
    assert_output_contains resuming
    assert_equal "$(run_with_module a/1 b) $(readlink "$SOFTWARE/a/1/bin/b")" "works a"
}

@test "--resume without a saved build builds normally, and a resumed build is never pushed to a cache" {
    write_recipe b 1
    run -0 eb-lite b-1.eb --resume
    refute_output_contains NOTICE
    run_failing_build
    touch "$TEST_ROOT/signals/go"
    openssl genpkey -algorithm ed25519 -out key.pem
    run -0 eb-lite a-1.eb --resume --cache-push "$TEST_ROOT/cache" --cache-key key.pem
    assert_output_contains "not pushed, since its build was resumed"
}

@test "after a change of buildopts, objects that were compiled with the old flags are not installed" {
    create_archive a.tar.gz \
        $'a/Makefile=app: main.o\n\t$(LINKER) main.o -o app\nmain.o:\n\tcc -DVALUE=$(VALUE) -c main.c' \
        $'a/main.c=#include <stdio.h>\nint main(void) { printf("%d\\n", VALUE); }'
    write_recipe a 1 "easyblock = 'MakeCp' sources = { 'a.tar.gz' } files_to_copy = { { { 'app' }, 'bin' } }" \
        "buildopts = 'VALUE=1 LINKER=false'"
    run -16 eb-lite a-1.eb
    # This attempt modifies no file, but the first attempt's object file still exists.
    run -16 eb-lite a-1.eb --resume
    assert_output_contains "resuming at the build step"
    echo "buildopts = 'VALUE=2 LINKER=cc'" >>a-1.eb
    run -0 eb-lite a-1.eb --resume
    assert_output_contains "starting from scratch: buildopts has changed, and the build step has left partial results"
    assert_equal "$("$SOFTWARE/a/1/bin/app")" 2
}

@test "a failed step or item whose input has changed is repeated in place only if it modified no file" {
    create_archive a.tar.gz 'a/configure=#!/bin/sh' $'a/Makefile=all install check:'
    cp a.tar.gz x-1.tar.gz
    local name template title command
    while IFS='|' read -r name title template; do
        for command in "touch %(builddir)s/stale %(installdir)s/stale; false" "false"; do
            [[ $command != false || $name != preconfigopts ]] || continue # nothing is lost by a restart
            write_recipe a 1 \
                "easyblock = 'ConfigureMake' sources = { 'a.tar.gz' } runtest = 'check' exts_defaultclass = 'ConfigureMake'" \
                "installopts = '&& touch %(installdir)s/file' sanity_check_paths = { files = { 'file' } }" \
                "${template/COMMAND/"$command"}"
            [[ $title == *extension* || $title == post* ]] || sed -i 's| %(installdir)s/stale||' a-1.eb
            run ! eb-lite a-1.eb --rebuild
            sed -i '$d' a-1.eb
            echo "${template/COMMAND/test ! -e %(builddir)s/stale -a ! -e %(installdir)s/stale}" >>a-1.eb
            run -0 eb-lite a-1.eb --rebuild --resume
            if [[ $command == false ]]; then
                assert_output_contains "resuming at $title"
            else
                assert_output_contains "starting from scratch: $name has changed, and $title has left partial results"
            fi
        done
    done <<'END'
preconfigopts|the configure step|preconfigopts = 'COMMAND &&'
pretestopts|the test step|pretestopts = 'COMMAND &&'
preinstallopts|the install step|preinstallopts = 'COMMAND &&'
steps.after_build|the build step|steps = { after_build = function(b) b:run('COMMAND') end }
postinstallcmds|postinstall command 2|postinstallcmds = { 'touch %(installdir)s/first', 'COMMAND' }
the extension x|the extension x|exts_list = { { 'x', '1', { prebuildopts = 'COMMAND &&' } } }
END
}

@test "after --stop, the next step's inputs can change" {
    run_failing_build
    run -0 eb-lite a-1.eb --stop configure
    echo "prebuildopts = ''" >>a-1.eb
    run -0 eb-lite a-1.eb --resume
    assert_output_contains "resuming at the build step"
}

@test "the summary mentions --ignore-test-failure, and a failed test produces a notice" {
    run_failing_build "runtest = 'missing'"
    touch "$TEST_ROOT/signals/go"
    run -0 eb-lite a-1.eb --ignore-test-failure
    assert_output_contains "the tests of a failed" "== Build succeeded (with --ignore-test-failure) for 1 out of 1"
}
