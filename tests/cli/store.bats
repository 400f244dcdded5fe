#!/usr/bin/env bats
# Installation records, queries on them, and removal.
load ../support/helpers

@test "an installation contains its record, log and recipe, and the archived recipe is self-contained" {
    write_recipe low 1
    echo 'echo hi' >run.sh
    write_script_recipe base 1 'echo x >%(installdir)s/x' "dependencies = { { 'low', '1' } }" \
        "example_scripts = { 'run.sh' }"
    printf '%s\n' "extends 'base-1.eb'" "name = 'a'" >a-1.eb
    eb-lite a-1.eb -r
    assert_equal "$(jq -c '[.format, .module, .dependencies, .requested, .files.x, (.input_hash | length)]' "$SOFTWARE/a/1/easybuild/record.json")" \
        "[1,\"a/1\",[\"low/1\"],true,\"$(get_sha256 "$SOFTWARE/a/1/x")\",64]"
    grep -q 'echo x' "$SOFTWARE/a/1/easybuild/build.log"
    rm ./*
    run -0 eb-lite "$PREFIX/ebfiles_repo/a/a-1.eb" --rebuild
    run -0 eb-lite "$SOFTWARE/a/1/easybuild/a-1.eb" --rebuild
}

@test "unmanaged files in the installation directory are an error, and --rebuild preserves them" {
    mkdir -p "$SOFTWARE/a/1"
    echo mine >"$SOFTWARE/a/1/user-file"
    write_labeled_recipe new
    run -1 eb-lite a-1.eb
    assert_output_contains "contains files that eb-lite did not install"
    [ -f "$SOFTWARE/a/1/user-file" ]
    eb-lite a-1.eb --rebuild
    assert_equal "$(<"$SOFTWARE/a/1/user-file")" mine
    rm "$SOFTWARE/a/1/user-file"
    assert_install_complete new
}

@test "an unwritable prefix is an error that contains its path" {
    mkdir "$PREFIX"
    chmod 555 "$PREFIX"
    write_recipe a 1
    run -1 eb-lite a-1.eb
    assert_output_contains "$SOFTWARE: Permission denied"
}

@test "a killed rebuild is rolled back even if its lock was deleted manually" {
    install_and_kill_rebuild
    rm -r "$SOFTWARE/.locks"
    run -0 eb-lite a-1.eb
    assert_install_complete old
}

install_dependency_chain() {
    write_script_recipe low 1 'echo low >%(installdir)s/file'
    write_recipe tool 1
    write_recipe mid 1 "dependencies = { { 'low', '1' } }" "builddependencies = { { 'tool', '1' } }"
    write_recipe top 1 "dependencies = { { 'mid', '1' } }"
    eb-lite top-1.eb -r
}

list_installed_modules() {
    eb-lite --list-installed-software --json | jq -r 'map(.module) | join(" ")'
}

@test "an installation's file count and size are reported and listed" {
    write_script_recipe a 1 'cd %(installdir)s; mkdir d; head -c 3000000 /dev/zero >d/big'
    run -0 eb-lite a-1.eb
    local count
    count=$(find "$SOFTWARE/a/1" | wc -l)
    assert_output_contains "a/1: $count files, 2.9 MiB"
    run -0 eb-lite --list-installed-software
    assert_output_contains "* a/1  requested" "1 installation: $count files, 2.9 MiB"
}

@test "--why prints the dependency chains to the requested packages" {
    install_dependency_chain
    run -0 eb-lite --why low/1
    assert_output_contains "was installed as a dependency" "* mid/1 -> low/1" "* top/1 -> mid/1 -> low/1 (asked for)"
    run -0 eb-lite --why tool
    assert_output_contains "nothing needs it to run" "used to build: mid/1"
    run -8 eb-lite --why lwo/1
    assert_output_contains "did you mean 'low/1'"
}

@test "--outdated detects a change in a recipe, its base or its example script" {
    echo true >run.sh
    write_recipe base 1 "example_scripts = { 'run.sh' }"
    printf '%s\n' "extends 'base-1.eb'" "name = 'a'" >a-1.eb
    write_recipe b 1
    eb-lite a-1.eb b-1.eb
    run -0 eb-lite --outdated
    assert_output_contains "Every installation matches"
    local file
    for file in a-1.eb base-1.eb run.sh; do
        echo "" >>$file
        assert_equal "$(eb-lite --outdated --json | jq -r 'map(.module + " " + .reason)[]')" \
            "a/1 the recipe has changed"
        eb-lite a-1.eb --rebuild
    done
    rm b-1.eb
    run -0 eb-lite --outdated
    assert_output_contains "b/1: the recipe no longer exists"
}

@test "--verify lists each changed, missing and added file" {
    write_script_recipe a 1 "cd %(installdir)s; echo 1 | tee one two \$'odd\\377'; ln -s one link"
    write_recipe b 1
    eb-lite a-1.eb b-1.eb
    run -0 eb-lite --verify
    assert_output_contains "a/1: OK" "b/1: OK"
    (cd "$SOFTWARE/a/1" && echo 2 >one && rm two && touch three .nfs0001 && ln -sf two link)
    run -1 eb-lite --verify a/1
    assert_equal "$output" \
        $'a/1: DIFFERS\n  changed: link\n  changed: one\n  missing: two\n  added: three\n  damaged: its file two is missing'
    run -0 eb-lite --verify b/1
}

@test "--uninstall rejects a package that has dependents, including third-party modules" {
    install_dependency_chain
    run -31 eb-lite --uninstall low/1 --yes
    assert_output_contains "low/1 is needed by mid/1"
    mkdir -p "$TEST_ROOT/other/external"
    printf '#%%Module\nmodule load top/1\n' >"$TEST_ROOT/other/external/2"
    MODULEPATH=$TEST_ROOT/other run -31 eb-lite --uninstall top/1 --yes
    assert_output_contains "needed by external/2"
    run -0 eb-lite --uninstall low/1 top mid-1.eb --yes
    assert_equal "$(list_installed_modules)" tool/1
    assert_equal "$(cd "$PREFIX" && find software modules -path '*low*')" ""
}

@test "--uninstall lists the packages and asks for confirmation, and -D only lists them" {
    install_dependency_chain
    run -0 eb-lite --uninstall top/1 -D --yes
    assert_output_contains "would be removed" "* top/1"
    run -1 eb-lite --uninstall top/1 </dev/null
    assert_output_contains "* top/1" "Remove? [y/N]" "nothing was removed"
    run -1 eb-lite --uninstall top/1 <<<"n"
    assert_equal "$(list_installed_modules)" "low/1 mid/1 tool/1 top/1"
    run -0 eb-lite --uninstall top/1 <<<"Yes"
    run -1 module spider top
}

@test "--uninstall and --gc never remove files that eb-lite did not install" {
    mkdir -p "$SOFTWARE/external/1" "$MODULES/external" "$TEST_ROOT/outside"
    touch "$SOFTWARE/external/1/file" "$MODULES/external/1.lua" "$TEST_ROOT/outside/file"
    run -8 eb-lite --uninstall external/1 --yes
    write_script_recipe a 1 \
        "cd %(installdir)s; mkdir data swapped; touch data/ours swapped/file; ln -s $TEST_ROOT/outside out"
    eb-lite a-1.eb
    touch "$SOFTWARE/a/1/data/results"
    rm -r "$SOFTWARE/a/1/swapped"
    ln -s "$TEST_ROOT/outside" "$SOFTWARE/a/1/swapped"
    run -0 eb-lite --uninstall a/1 --yes
    assert_output_contains "still contains files that eb-lite did not install"
    eb-lite --gc --yes
    assert_equal "$(cd "$SOFTWARE" && find a external ! -type d | sort | xargs)" \
        "a/1/data/results a/1/swapped external/1/file"
    [ -f "$TEST_ROOT/outside/file" ]
}

@test "--gc removes what no requested package depends on, and keeps a dependency that was requested later" {
    install_dependency_chain
    run -0 eb-lite --gc -D
    assert_output_contains "* tool/1" "1 installation:"
    eb-lite --gc --yes
    assert_equal "$(list_installed_modules)" "low/1 mid/1 top/1"
    eb-lite low-1.eb
    eb-lite --uninstall top/1 --yes
    eb-lite --gc --yes
    assert_equal "$(list_installed_modules)" low/1
}

@test "--gc keeps the dependencies of an installation in progress" {
    write_recipe low 1
    write_script_recipe top 1 "touch waiting; $(print_wait_snippet "$TEST_ROOT/go")" \
        "builddependencies = { { 'low', '1' } }"
    run_in_background "$TEST_ROOT/out" eb-lite top-1.eb -r --sandbox-read "$TEST_ROOT"
    wait_until marker_exists waiting
    run -0 eb-lite --gc --yes
    assert_output_contains "nothing to remove"
    run -31 eb-lite --uninstall low/1 --yes
    assert_output_contains "needed by an installation in progress"
    touch "$TEST_ROOT/go"
    wait "$BACKGROUND_PID"
}

@test "a record of a later format is reported, and its dependencies are not removed" {
    install_dependency_chain
    echo '{"format": 2}' >"$SOFTWARE/top/1/easybuild/record.json"
    run -0 eb-lite --gc --yes
    assert_equal "$(list_installed_modules)" "low/1 mid/1 top/1"
    run -0 eb-lite --list-installed-software
    assert_output_contains "top/1/easybuild/record.json: a later version"
}

@test "a damaged record is reported, affects no other installation, and its removal loses no file" {
    write_script_recipe a 1 'cd %(installdir)s; seq 300 | xargs touch'
    write_recipe b 1
    eb-lite a-1.eb b-1.eb
    local record=$SOFTWARE/a/1/easybuild/record.json
    cp "$record" original
    truncate -s -100 "$record"
    run -0 eb-lite --list-installed-software
    assert_output_contains "* a/1  damaged: cannot read $record" "* b/1  requested"
    sed 's/"299":/"299"/' original >"$record"
    run -1 eb-lite --verify
    assert_output_contains "damaged: cannot read $record" "b/1: OK"
    run -0 eb-lite --uninstall b/1 a/1 --yes
    assert_output_contains "moved the old installation to $SOFTWARE/a/.1~saved-1"
    assert_equal "$(list_installed_modules)" ""
    [ -f "$SOFTWARE/a/.1~saved-1/299" ]
}

@test "a record's meaning does not depend on its key order or formatting" {
    write_recipe low 1
    write_script_recipe a 1 'cd %(installdir)s; seq 300 | xargs touch' "dependencies = { { 'low', '1' } }"
    eb-lite a-1.eb -r
    local record=$SOFTWARE/a/1/easybuild/record.json before filter
    before=$(eb-lite --list-installed-software --json)
    cp "$record" original
    for filter in tojson '{format, bytes, files} + .' '{format, bytes, files} + del(.toolchain) + {toolchain}' \
        '{note: ("x" * 20000)} + .' '{note: ("x" * 600000)} + .' '{inner: {files}} + .'; do
        jq -r --indent 1 "$filter" original >"$record"
        assert_equal "$(eb-lite --list-installed-software --json)" "$before"
        run -0 eb-lite --verify
    done
}

# Simulates many installations with COUNT copies of NAME/1, which form dependency chains of CHAIN-LENGTH.
clone_installation() { # NAME COUNT CHAIN-LENGTH
    local i
    for ((i = 1; i <= $2; i++)); do
        mkdir "$SOFTWARE/p$i" "$MODULES/p$i"
        cp -r "$SOFTWARE/$1/1" "$SOFTWARE/p$i/1"
        cp "$MODULES/$1/1.lua" "$MODULES/p$i/1.lua"
        (((i - 1) % $3 == 0)) || echo "depends_on(\"p$((i - 1))/1\")" >>"$MODULES/p$i/1.lua"
    done
    sed -i 's/"requested": true/"requested": false/' "$SOFTWARE"/p*/1/easybuild/record.json
}

@test "a listing reads only the start of each record, and --verify reads only the requested installation" {
    write_script_recipe a-b 1 'cd %(installdir)s; seq 1000 | xargs touch'
    write_recipe a 1
    write_recipe a-b 2
    eb-lite a-b-1.eb a-b-2.eb a-1.eb
    run_with_strace read,pread64 eb-lite --list-installed-software
    (($(awk '/record.json/ { sum += $NF } END { print sum }' calls) < 12000))
    local name
    for name in a-b/1 a-b/.1 a-b-1.eb ./a-b-1.eb; do
        run -0 run_with_strace %file eb-lite --verify $name
        assert_equal "$output" "a-b/1: OK"
        assert_equal "$(grep -o '[^"]*record.json"' calls | sort -u)" "$SOFTWARE/a-b/1/easybuild/record.json\""
        (($(grep -c "\"$SOFTWARE/a-b/1/" calls) < 2020)) # for its digest, and for its RPATH
    done
    run -2 eb-lite --verify a-b
    assert_output_contains "a-b has several versions: a-b/1, a-b/2"
    run -8 eb-lite --verify b-b/2
    assert_output_contains "did you mean 'a-b/2'"
}

@test "many installations and files are reported in sorted order" {
    write_script_recipe a 1 "cd %(installdir)s; for i in {1..200}; do echo \$i >\$i; done"
    eb-lite a-1.eb
    (cd "$SOFTWARE/a/1" && jq -r '.files | to_entries[] | "\(.value)  \(.key)"' easybuild/record.json |
        sha256sum --quiet -c)
    clone_installation a 120 1
    echo other | tee "$SOFTWARE"/p{7,99}/1/{10,150,new}
    run -1 eb-lite --verify
    assert_equal "$(grep -o '^[^ ]*/1' <<<"$output" | xargs)" "$(printf '%s\n' a/1 p{1..120}/1 | LC_ALL=C sort | xargs)"
    assert_equal "$(grep -v OK <<<"$output")" \
        "$(printf '%s: DIFFERS\n  changed: 10\n  changed: 150\n  added: new\n' p7/1 p99/1)"
}

@test "a bulk removal that fails leaves every remaining package with all its dependencies" {
    write_script_recipe a 1 'touch %(installdir)s/file'
    eb-lite a-1.eb
    clone_installation a 80 4
    chmod a-w "$MODULES/p7"
    run -1 eb-lite --gc --yes
    assert_output_contains "cannot remove p7/1"
    ls "$MODULES"/p{5,6}/1.lua
    assert_path_absent "$MODULES/p8"
    chmod u+w "$MODULES/p7"
    run -0 eb-lite --gc --yes
    assert_equal "$(ls "$SOFTWARE") $(ls "$MODULES") $(ls -A "$SOFTWARE/.locks")" "a a "
}

@test "an unreadable module directory does not hide the dependents after it" {
    write_recipe a 1
    eb-lite a-1.eb
    write_site_module unreadable/1.lua ""
    write_site_module external/1.lua 'load("a/1")'
    chmod 0 "$TEST_ROOT/site/unreadable"
    run -31 eb-lite --uninstall a/1 --yes
    assert_output_contains "needed by external/1"
}

@test "a first installation and a removal each call fsync on the journal once" {
    write_recipe a 1
    run_with_strace fsync --detach-on=execve eb-lite a-1.eb --sandbox=none
    assert_equal "$(grep -c 'fsync(.*/.locks/' calls)" 1
    run_with_strace fsync --detach-on=execve eb-lite --uninstall a/1 --yes
    assert_equal "$(grep -c 'fsync(.*/.locks/' calls)" 1
}
