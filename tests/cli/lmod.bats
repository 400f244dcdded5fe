#!/usr/bin/env bats
# Lmod optimizations: preloaded bytecode, and no listing of unrelated modules. Neither may change a result.
# shellcheck disable=SC2016 # the quotes hold text for other shells
load ../support/helpers

write_prefix_module() { # FILE LINE...
    mkdir -p "$(dirname "$MODULES/$1")"
    printf '%s\n' "${@:2}" >"$MODULES/$1"
}

write_site_package() { # LINE...
    mkdir "$TEST_ROOT/hooks"
    printf '%s\n' "$@" >"$TEST_ROOT/hooks/SitePackage.lua"
    export LMOD_PACKAGE_PATH=$TEST_ROOT/hooks
}

@test "Lmod's Lua source is read once per run, and Lmod lists no unrelated module" {
    write_prefix_module other/1.lua "setenv('OTHER', '1')"
    write_recipe a 1
    write_recipe b 1 "dependencies = { { 'a', '1' } }"
    write_recipe c 1 "dependencies = { { 'b', '1' } }"
    run -0 run_with_strace openat,open,execve eb-lite c-1.eb -r --sandbox=none
    sed -n 's/^\([0-9]*\) *execve(.*"--ignore_cache", "load".*/^\1 /p' calls >loads
    assert_equal "$(wc -l <loads)" 5
    grep -f loads calls >load-calls
    grep -q "$MODULES/a/1.lua" load-calls
    run -1 grep -E "/FrameStk.lua|$MODULES/other|/bin/sh" load-calls
}

@test "Lmod produces the same environment with and without the preload" {
    write_recipe a 1 "modextravars = { ODD = 'é \\1 it\\'s' }" "modluafooter = [[pushenv('PUSHED', 'abcabcab')]]"
    write_script_recipe b 1 'env | grep -vE "^(LUA_INIT|_)=" | sort >%(installdir)s/env' \
        "dependencies = { { 'a', '1' } }"
    run -0 eb-lite b-1.eb -r
    mv "$SOFTWARE/b/1/env" preloaded-env
    LUA_INIT='' run -0 eb-lite b-1.eb -f --keep-env LUA_INIT
    grep -q ^_ModuleTable001_= preloaded-env
    diff preloaded-env "$SOFTWARE/b/1/env"
}

@test "a module whose name is computed at load time is still found" {
    write_prefix_module other/1.lua "setenv('OTHER', 'own')"
    write_site_module other/1.lua "setenv('OTHER', 'site')"
    write_prefix_module optional/1.lua "setenv('OPTIONAL', 'yes')"
    write_recipe a 1 "modluafooter = [[load('oth' .. 'er')]]" "sanity_check_commands = { 'test \$OTHER = own' }"
    write_recipe b 1 "modluafooter = [[try_load('opt' .. 'ional')]]" \
        "sanity_check_commands = { 'test \$OPTIONAL = yes' }"
    run -0 eb-lite a-1.eb b-1.eb
}

@test "an alias that an unrelated directory defines is still resolved" {
    write_prefix_module other/1.lua "setenv('OTHER', 'own')"
    write_prefix_module other/.modulerc.lua "module_alias('nickname', 'other/1')"
    write_recipe a 1 "modluafooter = [[try_load('nick' .. 'name')]]" "sanity_check_commands = { 'test \$OTHER = own' }"
    run -0 eb-lite a-1.eb
}

@test "the site's hooks run for the dependencies and for the new module, and can reject it" {
    write_site_package "require('Hook').register('load', function(t)" \
        "  if t.modFullName == 'banned/1' then LmodError('not at this site') end" \
        "  setenv('HOOKED', t.modFullName .. (os.getenv('LUA_INIT') or ''))" "end)"
    write_recipe a 1
    write_script_recipe b 1 'test $HOOKED = a/1' "dependencies = { { 'a', '1' } }" \
        "sanity_check_commands = { 'test \$HOOKED = b/1' }"
    run -0 eb-lite b-1.eb -r
    write_recipe banned 1
    run -45 eb-lite banned-1.eb
    assert_output_contains "not at this site"
    assert_path_absent "$MODULES/banned/1.lua"
}

@test "the preload is invisible to a build, which keeps the user's LUA_INIT" {
    write_recipe a 1
    write_script_recipe b 1 'env >%(installdir)s/env; ls -l /proc/$$/fd >>%(installdir)s/env' \
        "dependencies = { { 'a', '1' } }"
    run -0 eb-lite b-1.eb -r
    run -1 grep -E 'LUA_INIT|LMOD_PRELOAD|LMOD_TERM_WIDTH|LMOD_IGNORE_CACHE|memfd' "$SOFTWARE/b/1/env"
    LUA_INIT='local mine' run -0 eb-lite b-1.eb -f --keep-env LUA_INIT
    grep -x 'LUA_INIT=local mine' "$SOFTWARE/b/1/env"
}

@test "the Lmod bytecode that builds share is read-only" {
    write_script_recipe a 1 \
        'code=$(find /proc/$PPID/fd -lname "/memfd:lmod*"); test -s "$code" && ! echo garbage >>"$code" && ! echo garbage 1<>"$code"'
    run -0 eb-lite a-1.eb --sandbox=none
}
