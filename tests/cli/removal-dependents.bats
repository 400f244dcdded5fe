#!/usr/bin/env bats
# Which modulefiles count as dependents, and so prevent --uninstall and --gc from removing a package.
# shellcheck disable=SC2016 # the quoted text is Lua or Tcl
# shellcheck disable=SC2030,SC2031 # each test has an environment of its own
load ../support/helpers

setup_case() {
    write_recipe base 1.2
    write_recipe other 1.2
    eb-lite base-1.2.eb other-1.2.eb
}

# Asserts that the modulefile protects base/1.2 and not other/1.2.
assert_protects_base() { # FILE TEXT
    write_site_module "app/$1" "$2"
    run eb-lite --uninstall base/1.2 -D
    [[ $status == 31 && $output == *"is needed by app/1.2"* ]] || fail "base/1.2 is not protected by: $2"
    eb-lite --uninstall other/1.2 -D >/dev/null || fail "other/1.2 is protected by: $2"
}

assert_protects_nothing() { # FILE TEXT
    write_site_module "app/$1" "$2"
    eb-lite --uninstall base/1.2 other/1.2 -D >/dev/null || fail "a package is protected by: $2"
}

@test "every Lua function that loads or requires a module protects it, anywhere in the file" {
    local text
    for text in {load,load_any,try_load,always_load,depends_on,depends_on_any,prereq,prereq_any}'("absent", "base/1.2")' \
        'if not isloaded("base/1.2") then load("base/1.2") end' 'if false then load "base/1.2" end' \
        'setenv("A", "--"); load[[base/1.2]]' $'depends_on(\n  "absent", -- )\n  \'base/1.2\'\n)' \
        'load("ba\115e\x2f1.2")' 'mgrload(true, { userName = "base/1.2" })' 'load(atleast("base", "1"))' \
        'prereq(between("base", "1", "2"))' 'load(latest("base"))' \
        'execute { cmd = "true && module load base/1.2", modeA = { "load" } }'; do
        assert_protects_base 1.2.lua "$text"
    done
}

@test "a module name that Lua computes protects every module that it can match" {
    local text
    for text in 'load(pathJoin("base", "1.2"))' 'local v = "1.2"; load("base/" .. v)' \
        'local n, v = "base", 1.2 load(n .. "/" .. v)' 'load(("%s/%s"):format("base", myModuleVersion()))' \
        'load("base/" .. os.getenv("VERSION"))' 'load(os.getenv("NAME") or "base/1.2")' \
        'for _, m in ipairs({ "absent", "base/1.2" }) do load(m) end' \
        'local t = {} table.insert(t, "base/1.2") load(table.unpack(t))' \
        'for n, v in pairs({ base = "1.2" }) do load(pathJoin(n, v)) end' 'local t = {} t.a = "base/1.2" load(t.a)' \
        'help("see other/1.2") local function need(n) load(n .. "/1.2") end need("base")' \
        'local f = depends_on f("base/1.2")' 'pcall(load, "base/1.2")' \
        'for m in ("absent base/1.2"):gmatch("%S+") do load(m) end' 'load("ba" .. os.getenv("REST"))'; do
        assert_protects_base 1.2.lua "$text"
    done
    echo 'load("base/1.2")' >"$TEST_ROOT/common.lua"
    assert_protects_base 1.2.lua "dofile('$TEST_ROOT/common.lua')"
}

@test "every Tcl command that loads or requires a module protects it" {
    local text
    echo 'module load base/1.2' >"$TEST_ROOT/common.tcl"
    for text in 'module '{load,add,try-load,load-any,'load --auto','swap other/1.2','switch other'}' base/1.2' \
        {depends-on,always-load,prereq,prereq-any}' absent base/1.2' \
        'if { ![is-loaded base/1.2] } { module load base/1.2 }' 'setenv A "#"; module load "base/1.2"' \
        $'module load absent \\\n  base/1.2' 'set failed [catch {module load base/1.2}]' \
        'set v 1.2; module load base/$v' 'set n base; module load ${n}/$env(VERSION)' \
        'module load [file join base 1.2]' 'foreach m {absent base/1.2} { module load $m }' \
        'lappend all base/1.2; eval module load $all' 'eval "module load base/1.2"' \
        'proc need {m} { module load $m }; need base/1.2' 'switch $x { a { module load base/1.2 } }' \
        'module load base/[file tail [module-info name]]' "source $TEST_ROOT/common.tcl"; do
        assert_protects_base 1.2 $'#%Module\n'"$text"
    done
}

@test "default versions, partial versions, paths, aliases and links protect their targets" {
    local name
    for name in base base/ base/default base/1 base/1.2.lua "$MODULES/base/1.2.lua"; do
        assert_protects_base 1.2.lua "load('$name')"
    done
    echo 'module_alias("stable", "base/1.2")' >"$HOME/.modulerc.lua"
    assert_protects_base 1.2.lua 'load("stable")'
    mv "$HOME/.modulerc.lua" "$TEST_ROOT/rc.lua"
    LMOD_MODULERCFILE=$TEST_ROOT/rc.lua assert_protects_base 1.2.lua 'load("stable")'

    ln -sf "$MODULES/base/1.2.lua" "$TEST_ROOT/site/app/1.2.lua"
    run -31 eb-lite --uninstall base/1.2 -D
    rm -r "$TEST_ROOT/site/app"
    write_site_module base/1.2.lua 'inherit()'
    run -31 eb-lite --uninstall base/1.2 -D
    rm -r "$TEST_ROOT/site/base"
    echo 'if true then module_version("base/" .. "1.2", "stable") end' >"$MODULES/base/.modulerc.lua"
    run -31 eb-lite --uninstall base/1.2 -D
    echo 'if true then module_version("base/1.2", "default") end' >"$MODULES/base/.modulerc.lua"
    eb-lite --uninstall base/1.2 -D
}

@test "comments, help text, other versions and names that cannot be determined protect nothing" {
    local text
    for text in '-- load("base/1.2")' $'--[==[\nload("base/1.2")\n]==]' $'help([[\nload("base/1.2")\n]])' \
        'conflict("base") unload("other")' 'load("base/2", "base/1.20")' 'local v = "2" load("base/" .. v)' \
        'whatis("base/1.2") load(os.getenv("NAME"))' 'load(os.getenv("NAME") .. "/1.2")' 'load((((("' \
        "load($(printf '{%.0s' {1..1000}))" "$(printf 'load(%.0s' {1..1000})"; do
        assert_protects_nothing 1.2.lua "$text"
    done
    for text in '# module load base/1.2' $'proc ModulesHelp { } {\n puts stderr "module load base/1.2"\n}' \
        'module unload base/1.2' 'module-whatis {module load base/1.2}' 'module load $env(NAME)' 'module load ["{'; do
        assert_protects_nothing 2 $'#%Module\n'"$text"
    done
}

@test "a name that another tree provides does not protect a package" {
    write_site_module base/1.lua ""
    assert_protects_nothing 1.2.lua 'load("base", "base/1")'
    write_recipe top 1 "dependencies = { { 'base', '1' } }"
    eb-lite top-1.eb
    eb-lite --uninstall base/1.2 -D
}

@test "a footer protects what it loads from --gc, in a hierarchy too" {
    eb-lite --uninstall base other --yes
    export EBLITE_MODULE_NAMING_SCHEME=HierarchicalMNS MODULEPATH=$MODULES/Core
    write_recipe top 1 "builddependencies = { { 'base', '1.2' }, { 'other', '1.2' } }" \
        "modluafooter = 'if true then load(\"base/1.2\") end'"
    eb-lite top-1.eb -r
    eb-lite --gc --yes
    assert_equal "$(cd "$MODULES/Core" && echo */*)" "base/1.2.lua top/1.lua"
    run -31 eb-lite --uninstall base --yes
    assert_output_contains "is needed by top/1"
}
