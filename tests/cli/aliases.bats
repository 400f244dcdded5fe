#!/usr/bin/env bats
# Module aliases: those that the ModuleRC easyblock installs, and those that a site defines.
# shellcheck disable=SC2030,SC2031 # each test has an environment of its own
load ../support/helpers

write_alias_recipe() { # VERSION TARGET [LUA...]
    write_recipe jdk "$1" "easyblock = 'ModuleRC'" "dependencies = { { 'jdk', '$2' } }" "moduleclass = 'lang'" "${@:3}"
}

setup_case() {
    write_recipe jdk 11.0.2
    write_recipe jdk 17.0.1
    write_alias_recipe 11 11.0.2
    write_alias_recipe 17 17.0.1
    write_recipe app 1 "dependencies = { { 'jdk', '11' } }" "postinstallcmds = { 'test \$EBVERSIONJDK = 11.0.2' }"
}

@test "an alias loads its target, has no modulefile, and needs no recipe once it is installed" {
    eb-lite jdk-11.eb -r
    assert_equal "$(run_with_module jdk/11 'printenv LOADEDMODULES')" jdk/11.0.2
    assert_path_absent "$MODULES/jdk/11.lua"
    grep -qx 'module_version("jdk/11.0.2", "11")' "$MODULES/jdk/.modulerc.lua"
    cmp "$MODULES/jdk/.modulerc.lua" "$PREFIX/modules/lang/jdk/.modulerc.lua"
    run -0 eb-lite jdk-11.eb
    assert_output_contains "already installed"
    eb-lite jdk-11.eb --sanity-check-only
    rm jdk-*
    eb-lite app-1.eb
    assert_equal "$(run_with_module app/1 'printenv LOADEDMODULES')" jdk/11.0.2:app/1
}

@test "an alias does not conflict with its target, but the target conflicts with another version" {
    write_recipe both 1 "dependencies = { { 'app', '1' }, { 'jdk', '11.0.2' } }"
    write_recipe wrong 1 "dependencies = { { 'app', '1' }, { 'jdk', '17' } }"
    run -31 eb-lite wrong-1.eb -r
    assert_output_contains "jdk/11 -> jdk/11.0.2" "jdk/17 -> jdk/17.0.1"
    eb-lite both-1.eb -r
    run -31 eb-lite wrong-1.eb -r
    assert_output_contains "jdk/11 -> jdk/11.0.2"
}

@test "aliases share .modulerc.lua with each other and with third-party lines, and uninstall cleanly" {
    mkdir -p "$MODULES/jdk"
    printf 'hide_version("jdk/1")' >"$MODULES/jdk/.modulerc.lua"
    eb-lite jdk-11.eb jdk-17.eb -r
    assert_equal "$(run_with_module jdk/17 'printenv EBVERSIONJDK') $(run_with_module jdk/11 'printenv EBVERSIONJDK')" \
        "17.0.1 11.0.2"
    run -0 eb-lite --list-installed-software
    assert_output_contains "jdk/11 " "jdk/17 "
    eb-lite --verify
    run -31 eb-lite --uninstall jdk/11.0.2 --yes
    assert_output_contains "is needed by jdk/11"
    eb-lite --uninstall jdk/11 --yes
    eb-lite --gc --yes
    assert_path_absent "$SOFTWARE/jdk/11.0.2"
    assert_equal "$(run_with_module jdk/17 'printenv EBVERSIONJDK')" 17.0.1
    eb-lite --uninstall jdk/17 jdk/17.0.1 --yes
    assert_equal "$(cat "$MODULES/jdk/.modulerc.lua")" 'hide_version("jdk/1")'
}

@test "--gc keeps an alias that is in use, and completely removes an unused one" {
    eb-lite app-1.eb -r
    run -0 eb-lite --gc --yes
    assert_output_contains "nothing to remove"
    eb-lite --uninstall app --yes
    eb-lite --gc --yes
    assert_equal "$(find "$SOFTWARE" "$PREFIX/modules" ! -type d)" ""
}

@test "a rebuild points the alias at its new target" {
    eb-lite jdk-11.eb -r
    write_recipe jdk 11.0.3
    write_alias_recipe 11 11.0.3
    eb-lite jdk-11.eb -r --rebuild
    assert_equal "$(run_with_module jdk/11 'printenv EBVERSIONJDK')" 11.0.3
    assert_equal "$(grep -c module_version "$MODULES/jdk/.modulerc.lua")" 1
}

@test "an alias is added to an existing Tcl .modulerc, whose default version stays in effect" {
    eb-lite jdk-11.0.2.eb jdk-17.0.1.eb
    printf '%s\n' '#%Module' 'module-version jdk/11.0.2 default' >"$MODULES/jdk/.modulerc"
    eb-lite jdk-17.eb
    assert_equal "$(run_with_module jdk 'printenv EBVERSIONJDK') $(run_with_module jdk/17 'printenv EBVERSIONJDK')" \
        "11.0.2 17.0.1"
}

# Runs RESET and COMMAND repeatedly, killing COMMAND at a later file system change each time, until it completes.
kill_at_each_change() { # RESET COMMAND...
    local point status=137
    for ((point = 0; status == 137; point += ${KILL_STEP:-4})); do
        $1 >/dev/null
        status=0
        output=$(run_with_kill_at "$point" "${@:2}" 2>&1) || status=$?
        wait_until locks_are_closed
        eb-lite --gc --yes >/dev/null
        assert_equal "$point $(grep -c '"11"' "$MODULES/jdk/.modulerc.lua")" \
            "$point $(eb-lite --list-installed-software | grep -c 'jdk/11 ')"
        assert_equal "$(grep -c '"17"' "$MODULES/jdk/.modulerc.lua")$(ls -A "$SOFTWARE/.locks")" 1
    done
    assert_equal "$status $((point > 8))" "0 1"
}

@test "after a SIGKILL, the next run makes .modulerc.lua consistent with the installed aliases" {
    export EBLITE_SANDBOX=none
    eb-lite jdk-11.0.2.eb jdk-17.eb -r
    install_alias() { eb-lite jdk-11.eb; }
    uninstall_alias() { [[ ! -e $SOFTWARE/jdk/11 ]] || eb-lite --uninstall jdk/11 --yes; }
    kill_at_each_change uninstall_alias eb-lite jdk-11.eb
    kill_at_each_change install_alias eb-lite --uninstall jdk/11 --yes
}

@test "an invalid alias recipe is rejected before any build starts" {
    write_alias_recipe 12 11.0.2
    run -5 eb-lite jdk-12.eb -r
    assert_output_contains "version 12 is not a prefix of 11.0.2" check_version
    write_alias_recipe 12 11.0.2 "dependencies = { { 'app', '1' } }"
    run -5 eb-lite jdk-12.eb -r
    assert_output_contains "exactly one dependency, on another version of jdk"
    assert_path_absent "$SOFTWARE/jdk"
    write_alias_recipe 12 11.0.2 "check_version = false"
    eb-lite jdk-12.eb -r
    assert_equal "$(run_with_module jdk/12 'printenv EBVERSIONJDK')" 11.0.2
}

@test "a site's alias satisfies a dependency, in each of Lmod's forms" {
    write_site_module jdk/11.0.2.lua 'setenv("EBVERSIONJDK", "11.0.2")'
    rm jdk-*
    local form
    for form in 'jdk/.modulerc.lua=module_version("jdk/11.0.2", "lts", "11")' \
        'jdk/.modulerc=module-version /11.0.2 11' 'jdk/.modulerc=module-alias jdk/11 jdk/11.0.2' \
        '.modulerc.lua=module_version("jdk/11.0.2", "11")'; do
        run -31 eb-lite app-1.eb --rebuild
        { [[ $form == *.lua=* ]] || echo '#%Module'; } >"$TEST_ROOT/site/${form%%=*}"
        echo "${form#*=}" >>"$TEST_ROOT/site/${form%%=*}"
        run -0 eb-lite app-1.eb --rebuild
        rm "$TEST_ROOT/site/${form%%=*}"
    done
    echo 'module_version("jdk/11.0.2", "11")' >"$TEST_ROOT/site/rc.lua"
    LMOD_MODULERCFILE=$TEST_ROOT/site/rc.lua eb-lite app-1.eb --rebuild
}

@test "a dangling or circular alias does not count as installed" {
    write_site_module jdk/.modulerc.lua 'module_version("jdk/11.9", "11")' 'module_version("jdk/11", "11.9")'
    run -31 eb-lite app-1.eb
    assert_output_contains "Missing modules for dependencies (use --robot?): jdk/11"
}

@test "a third-party alias blocks the removal of its target" {
    eb-lite jdk-11.0.2.eb
    echo 'module_version("jdk/11.0.2", "11")' >"$MODULES/jdk/.modulerc.lua"
    run -31 eb-lite --uninstall jdk --yes
    assert_output_contains "is needed by jdk/.modulerc"
}

@test "an alias works in a module hierarchy and as a hidden module" {
    export EBLITE_MODULE_NAMING_SCHEME=HierarchicalMNS MODULEPATH=$MODULES/Core
    eb-lite app-1.eb -r --hide-deps jdk
    assert_equal "$(run_with_module app/1 'printenv LOADEDMODULES')" jdk/.11.0.2:app/1
    eb-lite jdk-11.eb -r
    assert_equal "$(run_with_module jdk/11 'printenv LOADEDMODULES')" jdk/11.0.2
    assert_equal "$(run_with_module app/1 'printenv LOADEDMODULES')" jdk/.11.0.2:app/1
}
