#!/usr/bin/env bats
# Easyconfigs in EasyBuild's Python, and --convert.
# shellcheck disable=SC2016,SC1111 # the quotes hold text for other programs
load ../support/helpers

# Writes a-1.eb. The given Python starts on line 5.
write_easyconfig() { # LINE...
    printf '%s\n' "easyblock = 'Bundle'" "name = 'a'" "version = '1'" \
        "toolchain = {'name': 'system', 'version': 'system'}" "$@" >a-1.eb
}

query_easyconfig() { # JQ
    eb-lite --evaluate a-1.eb | jq -c "$1"
}

@test "random programs produce Python's result or fail as in Python, before and after --convert" {
    local program_count=${PROGRAM_COUNT:-$((${FULL_RUN:-0} ? 500 : 150))}
    python3 "$PROJECT/tests/support/python_programs.py" "${SEED:-1}" "$program_count" . >expected
    local file match_count=0
    eb-lite --evaluate ./*.eb >results 2>errors || true
    jq -r 'select(.fails_at) | .file' expected | while read -r file; do
        grep -q "/${file#./}:[0-9]*: " errors || fail "$(cat "$file") fails only in Python"
    done
    while IFS=$'\t' read -r file result; do
        if grep -q "/${file#./}:[0-9]*: " errors; then
            grep -Eq "/${file#./}:.*(is outside the Python|key that is not a string)" errors ||
                fail "$(cat "$file" && grep "/${file#./}:" errors)"
            continue
        fi
        eb-lite --convert "$file" >lua.eb
        assert_equal "$(eb-lite --evaluate "$file" lua.eb | jq -cS .result | uniq)" "$result" ||
            fail "$(cat "$file" lua.eb)"
        match_count=$((match_count + 1))
    done < <(jq -cS 'select(.result) | .file, .result' expected | sed 's/^"\(.*\)"$/\1/' | paste - -)
    ((match_count > program_count * 2 / 5))
}

@test "a loop target may contain tuples" {
    write_easyconfig "_all = {'x': ('1', ['2', '3'])}" \
        "docurls = [_k + _a + _c for _k, (_a, (_b, _c)) in _all.items() if _b]" "for _k, (_a, _rest) in _all.items():" \
        "    docurls += [_a] + _rest"
    assert_equal "$(query_easyconfig .docurls)" '["x13","1","2","3"]'
    eb-lite --convert a-1.eb >lua.eb
    assert_equal "$(eb-lite --evaluate lua.eb | jq -c .docurls)" '["x13","1","2","3"]'
    write_easyconfig "docurls = [_a for _k, (_a, _b) in [('x', 'abc')]]"
    run -5 eb-lite --evaluate a-1.eb
    assert_output_contains a-1.eb:5:
}

@test "an upstream easyconfig builds, with tuples, dict order and alternative parameter names" {
    create_archive a-1.tar.gz 'a-1/Makefile=install: ; mkdir -p $(P)/lib && echo $(WORD) >$(P)/lib/a.txt'
    write_easyconfig "easyblock = 'ConfigureMake'" "sources = [SOURCE_LOWER_TAR_GZ]" \
        "checksums = [('$(printf %064d 0)', '$(get_sha256 a-1.tar.gz)')]" "skip_steps = ['configure', 'build']" \
        "install_opts = 'P=%%(install_dir)s ' \\" "    'WORD=%s' % name.upper()" \
        "sanity_check_paths = {'files': [('lib/none', 'lib/a.txt')], 'dirs': []}" \
        "env_mod_extra_vars = {'Z': 'last', 'A': '%(ver_maj)s'}" "env_mod_category = 'lib'"
    assert_equal "$(query_easyconfig '.modextravars | keys_unsorted')" '["Z","A"]'
    eb-lite a-1.eb
    assert_equal "$(run_with_module a/1 'echo $Z $A $(cat $EBROOTA/lib/a.txt)')" "last 1 A"
    cmp a-1.eb "$SOFTWARE/a/1/easybuild/a-1.eb"
}

@test "Python outside the supported subset is rejected with the construct and line number" {
    local case
    for case in 'def f(): pass|`def`' 'x = lambda: 1|`lambda`' 'while True: pass|`while`' \
        'import subprocess|importing subprocess' "x = open('f')|the function \`open\`" \
        "x = name.title()|the method \`title\`" 'x = 1 / 2|the operator `/`' 'x = name[::2]|a slice with a step' \
        "x = b'a'|a bytes literal" 'x = 1 < 2 < 3|a chain of comparisons' "x = 'é'.upper()|not ASCII" \
        'x = {1, 2}|a set' 'import os; os.system("true")|the function `os.system`' 'x = (y for y in name)|a generator' \
        'x = 9223372036854775807 + 1|64 bits' "x = name.split(sep='a')|the keyword argument \`sep\`" \
        'x = name.__class__|`__class__`'; do
        write_easyconfig "${case%|*}"
        run -5 eb-lite --evaluate a-1.eb
        assert_output_contains "a-1.eb:5:" "${case#*|}" "outside the Python"
    done
}

@test "errors have the original line number and Python's exception names" {
    local case
    for case in "x = 'a' + 1|TypeError" "x = versoin|NameError: name 'versoin'" "x = [1][1]|IndexError" \
        "x = {'a': 1}['b']|KeyError: 'b'" "x = '%(name)s %s' % name|%%(...)s" \
        "x = name.append(1)|'str' object has no attribute 'append'" "x = [1 2]|SyntaxError" \
        "x = 'open|unterminated string literal" "x = “a”|typographic" "  x = 1|indented" \
        "x = configopts|NameError" "x = string|NameError" "hidden = []|True or False" \
        "dependencies = ['zlib']|[('zlib', '1.3.1')]" "version = 1.10|put the value in quotes" \
        "x = local_late|NameError"; do
        write_easyconfig 'description = """' 'two"""' "if name == 'b':" "    local_late = 1" "for y in []: pass" \
            "${case%|*}"
        run -5 eb-lite --evaluate a-1.eb
        assert_output_contains "a-1.eb:10:" "${case#*|}"
    done
}

@test "a syntax error in a Lua recipe is reported as a Lua error" {
    write_recipe a 1 "-- it's Lua" "sources = { 'a' 'b' 3 }"
    run -5 eb-lite --evaluate a-1.eb
    assert_output_contains "a-1.eb:5:" "'}' expected"
}

@test "a byte-order mark, CRLF, tabs and no final newline change nothing" {
    write_easyconfig 'description = """Grüße' '  日本語"""' "if name:" "	whatis = ['x', \\" " 'y']  # ü"
    local expected
    expected=$(query_easyconfig .)
    printf '\xef\xbb\xbf%s' "$(sed 's/$/\r/' a-1.eb | head -c -2)" >saved && mv saved a-1.eb
    assert_equal "$(query_easyconfig .)" "$expected"
}

@test "environment variables that a recipe reads are inputs of its installation, with the same values in the build" {
    write_easyconfig "import os as local_os" "from os import getenv" \
        "modextravars = {'SEEN': local_os.environ['WORD'] + getenv('UNSET', default='!') + str(getenv('UNSET'))}"
    run -5 eb-lite a-1.eb
    assert_output_contains "a-1.eb:7:" "WORD is not set"
    WORD=one eb-lite a-1.eb
    assert_equal "$(run_with_module a/1 'echo $SEEN')" 'one!None'
    assert_equal "$(jq -c .environment "$SOFTWARE/a/1/easybuild/record.json")" '["WORD"]'
    WORD=one run -0 eb-lite --outdated
    assert_output_contains "Every installation matches"
    WORD=two run -0 eb-lite --outdated
    assert_output_contains "a/1: the recipe has changed"
}

@test "unknown parameters, templates and easyblocks evaluate, and are rejected before a build" {
    local case
    for case in "with_magic = True|5|unknown parameter 'with_magic'" \
        "configopt = 'a'; configopt += 'b'|5|did you mean 'configopts'" \
        "postinstallcmds = ['echo %(magic)s']|5|unknown template" "easyblock = 'EB_Magic'|6|no easyblock EB_Magic"; do
        IFS='|' read -r line status message <<<"$case"
        write_easyconfig "$line"
        assert_equal "$(query_easyconfig .module)" '"a/1"'
        run "-$status" eb-lite a-1.eb
        assert_output_contains "a-1.eb:5:" "$message"
        assert_path_absent "$SOFTWARE/a"
    done
    write_easyconfig "zlib_release = '1.3'" "description = 'with zlib ' + zlib_release"
    eb-lite a-1.eb
}

@test "--convert keeps comments and order, and declares locals" {
    write_easyconfig "" "## Who wrote it" "local_tag = 'v' + version  # upstream's" "dependencies = [" \
        "    # none yet" "    ('b', local_tag),  #[[ why" "]" "if ARCH != 'none':" \
        "    description = f'{name} %s' % local_tag" "else:" "    description = '''two" "lines'''" "# the end"
    run -0 eb-lite --convert a-1.eb
    assert_equal "$(tail -n +8 <<<"$output")" "--- Who wrote it
local tag = 'v' .. version -- upstream's
dependencies = {
    -- none yet
    { 'b', tag }, -- [[ why
}
if ARCH ~= 'none' then
    description = py.format(name .. ' %s', tag)
else
    description = [[two
lines]]
end
-- the end"
    echo "$output" >lua.eb
    assert_equal "$(eb-lite --evaluate lua.eb)" "$(eb-lite --evaluate a-1.eb)"
    assert_equal "$(eb-lite --convert lua.eb)" "$output"
}

@test "a Lua recipe extends an upstream easyconfig, and its overrides apply to what the base computes" {
    write_easyconfig "sources = ['a-%s.tar.gz' % version.replace('.', '_')]"
    printf '%s\n' "extends('a-1.eb', { version = '2.5' })" "description = sources[1]" >a-2.5.eb
    assert_equal "$(eb-lite --evaluate a-2.5.eb | jq -c '[.module, .description]')" '["a/2.5","a-2_5.tar.gz"]'
}

@test "--inject-checksums writes Python into an upstream easyconfig, including its components" {
    create_archive a-1.tar.gz a/x=1 && create_archive c-2.tar.gz c/x=2
    write_easyconfig "sources = [SOURCE_TAR_GZ]" \
        "components = [('c', '2', {'easyblock': 'Tarball', 'sources': [SOURCE_TAR_GZ]})]"
    eb-lite --inject-checksums a-1.eb
    grep -qxF "    {'c-2.tar.gz': '$(get_sha256 c-2.tar.gz)'}," a-1.eb
    python3 -c 'import ast; ast.parse(open("a-1.eb").read())'
    create_archive c-2.tar.gz c/x=3
    run -42 eb-lite a-1.eb
}

@test "the version of a site's Python comes from its metadata" {
    write_easyconfig "versionsuffix = '-py%(pyshortver)s'" "dependencies = [('site-python', EXTERNAL_MODULE)]"
    run -5 eb-lite -D a-1.eb
    assert_output_contains "a-1.eb:5:" "--external-modules-metadata"
    printf '[site-python]\nname = Python\nversion = 3.9.12\n' >metadata.cfg
    write_site_module site-python/1.lua ''
    eb-lite a-1.eb --external-modules-metadata metadata.cfg
    [[ -f $MODULES/a/1-py3.9.lua ]]
}

@test "Python that exceeds the size, depth or memory limit is rejected" {
    local case text limit
    for case in "x = $(printf '[%.0s' {1..200})|90 levels" "x = 'a' * 1000000000|64 MiB" \
        "x = [0 for i in range(100000000)]|64 MiB" "x = []; x.append(x); y = str(x)|64 levels" \
        "x = [$(printf '1,%.0s' {1..210000})]|400000"; do
        IFS='|' read -r text limit <<<"$case" # bash's own trimming takes a minute on the longest
        write_easyconfig "$text"
        run -5 eb-lite --evaluate a-1.eb
        assert_output_contains "$limit"
    done
    write_easyconfig "$(for i in {1..400}; do echo "local_v$i = '$i'"; done)" \
        "description = ($(printf "'a'\n%.0s" {1..400})) + local_v1 + local_v400"
    assert_equal "$(query_easyconfig '.description | length')" 404
}
