#!/usr/bin/env bats
# Evaluating and checking recipes.
load ../support/helpers

@test "--evaluate prints one JSON line per recipe, with its module name" {
    write_recipe Tool 1.2.3 "versionsuffix = '-x%(version_major)s'" "sources = { SOURCELOWER_TAR_GZ }" \
        "modextravars = {}" "postinstallcmds = { 'ls %(installdir)s' }"
    write_recipe other 2
    run -0 eb-lite --evaluate Tool-1.2.3.eb other-2.eb
    assert_equal "${#lines[@]}" 2
    assert_equal "$(jq -c '[.name, .module, .sources, .toolchain.name, .modextravars, .postinstallcmds]' <<<"${lines[0]}")" \
        '["Tool","Tool/1.2.3-x1",["tool-1.2.3.tar.gz"],"system",{},["ls %(installdir)s"]]'
}

@test "--evaluate continues after an invalid recipe, and fails at the end" {
    write_recipe bad 1 "nonsense ="
    write_recipe good 1
    run -5 --separate-stderr eb-lite --evaluate bad-1.eb good-1.eb
    assert_equal "$(jq -r .module <<<"$output")" good/1
}

@test "templates expand exactly once, and a bare % is preserved" {
    write_recipe a 1.0 "versionsuffix = '-s'" \
        "description = '100% of %(name)s%, %s %% %%(name)s %%%(version)s %%%%(x)s 5%(approx)'"
    assert_equal "$(query_recipe a-1.0.eb .description)" '100% of a%, %s %% %(name)s %1.0 %%(x)s 5%(approx)'
    write_script_recipe b 1 "echo '%%(name)s %(name)s 50%' >%(installdir)s/out" \
        "postinstallcmds = { 'echo \"%%(version)s\" >>%(installdir)s/out' }" "modextravars = { V = '%%(name)s' }"
    eb-lite b-1.eb
    assert_equal "$(cat "$SOFTWARE/b/1/out")" $'%(name)s b 50%\n%(version)s'
    assert_equal "$(run_with_module b/1 'printenv V')" '%(name)s'
}

@test "templates provide the version's components and the dependencies' versions" {
    write_recipe a 3.14.1 "dependencies = { { 'Python', '3.11.5' } }" \
        "description = '%(version_major_minor)s %(version_patch)s %(pyshortver)s %(pyminver)s %(nameletter)s'"
    assert_equal "$(query_recipe a-3.14.1.eb .description)" '3.14 1 3.11 11 a'
    write_recipe b 3 "description = '%(version_minor)s'"
    run -5 eb-lite --evaluate b-3.eb
    assert_output_contains "b-3.eb:4:" "too few components"
}

@test "a misspelled parameter, constant or template is reported with file, line and the nearest name" {
    write_recipe a 1 "" "dependecies = {" "}"
    run -5 eb-lite a-1.eb
    assert_output_contains "a-1.eb:5: unknown parameter 'dependecies'" "did you mean 'dependencies'"
    write_recipe a 1 "sources = { SOURCE_TARGZ }"
    run -5 eb-lite a-1.eb
    assert_output_contains "a-1.eb:4:" "did you mean 'SOURCE_TAR_GZ'"
    write_recipe a 1 "postinstallcmds = {" "'true'," "'ls %(instaldir)s'," "}"
    run -5 eb-lite a-1.eb
    assert_output_contains "a-1.eb:6: unknown template %(instaldir)s" "did you mean %(installdir)s"
    write_recipe a 1 "configopts = '--x=%(installdir)/lib'"
    run -5 eb-lite a-1.eb
    assert_output_contains "is missing its final s"
    write_recipe a 1 "files_to_copy = {}"
    run -5 eb-lite a-1.eb
    assert_output_contains "another easyblock: CMakeMakeCp, CmdCp, MakeCp"
    write_recipe a 1 "easyblock = 'ConfigMake'"
    run -6 eb-lite a-1.eb
    assert_output_contains "did you mean 'ConfigureMake'"
}

@test "a typo in a step or an example script is detected before any build starts" {
    write_recipe first 1
    write_recipe a 1 "dependencies = { { 'first', '1' } }" \
        "steps = { after_install = function(b) b:run('ls %(instaldir)s') end }"
    run -5 eb-lite a-1.eb -r
    assert_output_contains "a-1.eb:5: unknown template"
    write_recipe a 1 "dependencies = { { 'first', '1' } }" "steps = { install = function(b) b:rnu('ls') end }"
    run -5 eb-lite a-1.eb -r
    assert_output_contains "did you mean 'run'"
    write_recipe a 1 "dependencies = { { 'first', '1' } }" "steps = { after_instal = function(b) end }"
    run -5 eb-lite a-1.eb -r
    assert_output_contains "did you mean 'after_install'"
    printf 'true\necho %%(verison)s\n' >run.sh
    write_recipe a 1 "dependencies = { { 'first', '1' } }" "example_scripts = { 'run.sh' }"
    run -5 eb-lite a-1.eb -r
    assert_output_contains "run.sh:2: unknown template"
    assert_path_absent "$SOFTWARE/first"
}

@test "values of the wrong type or form are rejected with the cause" {
    local case
    for case in "version = 1.10|put the value in quotes" "dependencies = { 'zlib', '1' }|braces of its own" \
        "sources = { 'a', nil, 'b' }|write None" "sources = { 'a', x = 1 }|mixes" \
        "toolchain = { name = 'gompy', version = '1' }|did you mean 'gompi'" \
        "toolchainopts = { pci = true }|unknown key 'pci'" "name = '../x'|may contain only" \
        "version = '1 2'|may contain only" "sources = { 'a' }; checksums = { 'abc' }|not a valid sha256" \
        "sanity_check_paths = { file = {} }|did you mean 'files'" "modextravars = { ['A;B'] = 'x' }|may contain only" \
        "moduleclass = 'libs'|did you mean 'lib'" "sources = { '../x.tar' }|no '..'" \
        "toolchain = nil|does not set 'toolchain'" "hidden = True|did you mean 'true'" \
        "local x = ['a']|looks like Python" 'description = “x”|typographic' \
        "local t = {}; t[1] = t; sources = t|contains itself" \
        "sources = { 'a-2.tar' }; checksums = { ['a-1.tar'] = ('0'):rep(64) }|none for a-2.tar"; do
        write_recipe a 1 "${case%|*}"
        run -5 eb-lite --evaluate a-1.eb
        assert_output_contains "a-1.eb:4:" "${case#*|}"
    done
}

@test "recipe evaluation has no access to files, processes or the network" {
    local code
    for code in "io.open('$TEST_ROOT/x', 'w')" "os.execute('touch $TEST_ROOT/x')" "require('os')" "dofile('x')" \
        "load('return 1')" "_G.os = 1" "debug.getregistry()" "package.loadlib('x', 'y')" "getmetatable('')"; do
        write_recipe a 1 "$code"
        run -5 eb-lite --evaluate a-1.eb
        assert_output_contains "a-1.eb:4:"
    done
    assert_path_absent "$TEST_ROOT/x"
}

@test "a byte-order mark, CRLF, tabs, non-ASCII text and no final newline change nothing" {
    write_recipe a 1 "description = [[Grüße" "  日本語]]" "sources	=	{ 'x' } -- ü"
    local expected
    expected=$(eb-lite --evaluate a-1.eb)
    assert_equal "$(jq -r .description <<<"$expected")" $'Grüße\n  日本語'
    { printf '\357\273\277' && sed 's/$/\r/' a-1.eb | head -c -2; } >saved.eb
    assert_equal "$(eb-lite --evaluate saved.eb)" "$expected"
    tr '\n' '\r' <a-1.eb >saved.eb
    assert_equal "$(eb-lite --evaluate saved.eb)" "$expected"
}

@test "a recipe that is not UTF-8 is rejected with an encoding error" {
    write_recipe a 1 "description = 'Grüße'"
    iconv -f utf-8 -t latin1 a-1.eb >latin.eb
    run -5 eb-lite --evaluate latin.eb
    assert_output_contains "latin.eb:4: the file is not UTF-8"
    iconv -f utf-8 -t utf-16 a-1.eb >wide.eb
    run -5 eb-lite --evaluate wide.eb
    assert_output_contains "UTF-16"
}

@test "extends starts from another recipe, and its templates use the new version" {
    write_recipe a 1 "sources = { SOURCE_TAR_GZ }" "configopts = '--one'"
    printf '%s\n' "extends 'a-1.eb'" "version = '2'" "configopts = configopts .. ' --two'" \
        "table.insert(patches, 'p.patch')" >a-2.eb
    assert_equal "$(query_recipe a-2.eb '[.module, .sources, .configopts, .patches]')" \
        '["a/2",["a-2.tar.gz"],"--one --two",["p.patch"]]'
    printf '%s\n' "version = '3'" "extends 'a-1.eb'" >a-3.eb
    run -5 eb-lite --evaluate a-3.eb
    assert_output_contains "a-3.eb:2: extends must come first"
    echo "extends 'y.eb'" >x.eb
    echo "extends 'x.eb'" >y.eb
    run -5 eb-lite --evaluate x.eb
    assert_output_contains "x.eb -> y.eb -> x.eb"
}

@test "pairs iterates in sorted order, and ordered preserves the recipe's order" {
    write_recipe a 1 "for k in pairs({ q = 1, b = 1, z = 1, a = 1 }) do description = description .. k end" \
        "modextravars = ordered { { 'Z', '1' }, { 'A', '2' } }"
    assert_equal "$(query_recipe a-1.eb '[.description, .modextravars]')" '["abqz",{"Z":"1","A":"2"}]'
}

@test "--check passes every bundled recipe with no warning" {
    run -0 eb-lite --check "$PROJECT/easyconfigs"
    assert_output_contains "UCX-1.15.0.eb: OK"
    refute_output_contains WARNING
}

@test "--check warns about omissions, and fails on errors" {
    write_named_recipe wrong.eb a 1 "sources = { 'a.tar.gz' }"
    run -0 eb-lite --check wrong.eb
    assert_output_contains "must be named a-1.eb" "no description" "wrong.eb:4: a.tar.gz has no checksum"
    write_recipe b 1 "example_scripts = { 'gone.sh' }"
    run -5 eb-lite --check b-1.eb --json
    assert_equal "$(jq -c '[.ok, .error.line]' <<<"$output")" '[false,4]'
}
