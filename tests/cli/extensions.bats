#!/usr/bin/env bats
# Components, extensions and --skip, with a small test easyblock.
# shellcheck disable=SC2016 # the quotes hold text for other shells
load ../support/helpers

setup_case() {
    mkdir blocks
    cat >blocks/Plugin.lua <<'LUA'
local function is_installed(b) return b:succeeds('test -f "$PLUGINS/' .. b.name .. '"') end
return {
    parameters = { word = { type = 'string', default = 'plain', help = '' } },
    steps = {
        install = function(b)
            b:mkdir(b.installdir .. '/plugins')
            b:run(('%s (cat text; echo %s; date +%%N) >"$PLUGINS/%s"'):format(b.params.preinstallopts, b.params.word, b.name))
        end,
        after_sanitycheck = function(b) if not is_installed(b) then b:fail('the plugin file is missing') end end,
    },
    is_installed = is_installed,
    module = function(b) return { variables = { PLUGINS = b.installdir .. '/plugins' } } end,
}
LUA
    export EBLITE_INCLUDE_EASYBLOCKS=$RECIPES/blocks
    create_archive one-1.tar.gz one-1/text=first
    create_archive two_2.tgz two/text=second
}

write_plugins_recipe() { # ENTRIES [LUA...]
    write_recipe a 1 "exts_defaultclass = 'Plugin'" "exts_list = { $1 }" "${@:2}"
}

@test "extensions are built in order, each with its own source, patch, options and templates" {
    printf '%s\n' '--- a/text' '+++ b/text' '@@ -1 +1 @@' '-second' '+patched' >two.patch
    write_plugins_recipe "{ 'one', '1' }, { 'two', '2', { source_tmpl = '%(name)s_%(version)s.tgz', patches = { 'two.patch' },
        preinstallopts = 'test -f \$PLUGINS/one &&', postinstallcmds = { 'touch %(installdir)s/after-%(name)s' } } }" \
        "exts_default_options = { word = 'of-%(name)s' }"
    run -0 eb-lite a-1.eb
    assert_output_contains "installing extension two 2 (2/2)"
    assert_equal "$(run_with_module a/1 'head -qn2 $PLUGINS/one $PLUGINS/two | xargs')" "first of-one patched of-two"
    [[ -f $SOFTWARE/a/1/after-two && -f $SOFTWARE/a/1/easybuild/two.patch ]]
    assert_equal "$(jq -r '.sources[].filename' "$SOFTWARE/a/1/easybuild/record.json" | xargs)" \
        "one-1.tar.gz two_2.tgz two.patch"
}

@test "a failure report names the extension, and no module is installed" {
    write_plugins_recipe "{ 'one', '1', { preinstallopts = 'echo broken; false &&' } }"
    run -18 eb-lite a-1.eb
    assert_output_contains "the extension one" broken
    write_plugins_recipe "{ 'one', '1', { checksums = { '$(printf %064d 0)' } } }"
    run -42 eb-lite a-1.eb
    write_plugins_recipe "'built-in', { 'one', '1' }"
    run -45 eb-lite a-1.eb
    assert_output_contains "the extension built-in: the plugin file is missing"
    assert_path_absent "$MODULES/a/1.lua"
}

@test "an invalid exts_list entry is rejected with its line number" {
    local case
    for case in "{ 'one', '1', { wrod = 'x' } }|did you mean 'word'" "{ 'one', 1 }|put the value in quotes" \
        "{ 'one', '1', { word = '%(nmae)s' } }|unknown template" \
        "{ 'one', '1', { dependencies = {} } }|cannot have a 'dependencies'" \
        "{ 'one', '1', {}, 4 }|must be { name, version[, options] }"; do
        write_plugins_recipe "${case%|*}"
        run -5 eb-lite -D a-1.eb
        assert_output_contains "a-1.eb:5:" "${case#*|}"
    done
}

@test "--skip adds only the missing extensions, and a failure leaves the old installation intact" {
    local before sandbox
    for sandbox in auto seccomp none; do
        export EBLITE_SANDBOX=$sandbox
        write_plugins_recipe "{ 'one', '1' }" "postinstallcmds = { 'mkdir %(installdir)s/once' }" \
            "steps = { install = function(b) b:mkdir(b.installdir .. '/made') end }"
        eb-lite a-1.eb --rebuild
        before=$(cat "$SOFTWARE/a/1/plugins/one")
        sed -i "s/{ 'one', '1' }/&, { 'two', '2', { sources = 'two_2.tgz', preinstallopts = 'false \&\&' } }/" a-1.eb
        run -18 eb-lite a-1.eb --skip
        eb-lite --verify a/1
        sed -i 's/false/true/' a-1.eb
        run -0 eb-lite a-1.eb --skip
        assert_output_contains "skipping extension one" "installing extension two"
        assert_equal "$(cat "$SOFTWARE/a/1/plugins/one")" "$before"
        [[ -f $SOFTWARE/a/1/plugins/two && -d $SOFTWARE/a/1/once ]]
        eb-lite --verify a/1
    done
}

@test "--skip builds everything if nothing is installed, and -x shows the extensions' commands" {
    write_plugins_recipe "{ 'one', '1' }"
    run -0 eb-lite a-1.eb -x
    assert_output_contains "installing extension one 1" "cat text"
    eb-lite a-1.eb --skip
    [[ -f $SOFTWARE/a/1/plugins/one ]]
}

@test "a component is built against the files that earlier components installed" {
    create_archive low-1.tar.gz "low-1/Makefile=all: ; $(print_library_snippet low | sed 's/\$/$$/g')
install: ; mkdir -p \$(P)/lib && cp liblow.so \$(P)/lib" low-1/LICENSE=text
    create_archive high-2.tar.gz \
        "high-2/src/Makefile=all: ; echo 'int answer(void); int main(void) { return answer() - 42; }' | cc -x c - -llow -o high
install: ; install -D high \$(P)/bin/high"
    printf '%s\n' "easyblock = 'Bundle'" "name, version, toolchain = 'a', '1', SYSTEM" \
        "default_easyblock = 'ConfigureMake'" \
        "default_component_specs = {'sources': [SOURCE_TAR_GZ], 'start_dir': '%(name)s-%(version)s', 'skip_steps': ['configure']}" \
        "installopts = 'P=%(installdir)s'" "sanity_check_all_components = True" \
        "components = [('low', '1', {}), ('high', '2', {'start_dir': 'high-2/src', 'sanity_check_commands': ['high']})]" >a-1.eb
    eb-lite a-1.eb
    env -i "$SOFTWARE/a/1/bin/high"
    [[ -f $SOFTWARE/a/1/share/licenses/a/LICENSE ]]
    sed -i "s/\['high'\]/['false']/" a-1.eb
    run -45 eb-lite a-1.eb --rebuild
    assert_output_contains "the component high"
}

@test "keeppreviousinstall starts a rebuild from the old files" {
    write_script_recipe a 1 'echo once >>%(installdir)s/count' "keeppreviousinstall = true"
    eb-lite a-1.eb
    eb-lite a-1.eb --rebuild
    assert_equal "$(wc -l <"$SOFTWARE/a/1/count")" 2
}

@test "an extension sees directories populated by earlier ones, and Lmod is called again only for those" {
    write_plugins_recipe "{ 'x', '1' }, { 'y', '1' }, { 'z', '1', { preinstallopts = 'mkdir %(installdir)s/bin && cp /bin/true %(installdir)s/bin/of-z &&' } },
        { 'last', '1', { preinstallopts = 'of-z &&' } }, { 'after', '1' }" \
        "exts_default_options = { source_tmpl = 'one-1.tar.gz' }"
    run -0 run_with_strace execve eb-lite a-1.eb --sandbox=none
    assert_equal "$(grep -c '"load", "eb-lite-partial/1"' calls)" 3
}

@test "--skip builds an extension whose version has changed, even if the module was rewritten" {
    create_archive one-2.tar.gz one-2/text=newer
    write_plugins_recipe "{ 'one', '1' }"
    eb-lite a-1.eb
    write_plugins_recipe "{ 'one', '2' }"
    eb-lite a-1.eb --module-only --rebuild
    run -0 eb-lite a-1.eb --skip --rebuild -x
    assert_output_contains "installing extension one 2"
    eb-lite a-1.eb --skip --rebuild
    assert_equal "$(head -1 "$SOFTWARE/a/1/plugins/one")" newer
    cp "$SOFTWARE/a/1/plugins/one" before
    eb-lite a-1.eb --skip --rebuild
    cmp before "$SOFTWARE/a/1/plugins/one"
}

@test "module parameters of components and extensions are merged, and the package's take precedence" {
    create_archive c-2.tar.gz c-2/deep/tool='#!/bin/sh' c-2/data-2/file=x
    write_plugins_recipe "{ 'one', '1', { modextravars = { FROM_EXTENSION = '%(name)s' }, modextrapaths = { DATA = 'plugins' } } }" \
        "modextravars = { SHARED = 'package' }" "modloadmsg = 'package message'" \
        "components = { { 'c', '2', { easyblock = 'Binary', sources = { 'c-2.tar.gz' }, extract_sources = true, prepend_to_path = { 'deep' },
            modextrapaths = { LIST = { paths = 'data-%(version)s', delimiter = ';', prepend = false } },
            modextravars = { SHARED = 'component', FROM_COMPONENT = '%(name)s-%(version)s' }, modaliases = { cc2 = 'tool -v' },
            modloadmsg = 'component message', modunloadmsg = 'goodbye', modluafooter = 'setenv(\"FOOTER\", \"1\")' } } }"
    eb-lite a-1.eb
    local root=$SOFTWARE/a/1
    LIST=first run -0 run_with_module a/1 'command -v tool; env; alias; module unload a'
    assert_output_contains "$root/deep/tool" "LIST=first;$root/data-2" \
        "DATA=$root/plugins" SHARED=package FROM_COMPONENT=c-2 FROM_EXTENSION=one "cc2='tool -v'" \
        $'component message\npackage message' goodbye FOOTER=1
    cp "$MODULES/a/1.lua" before
    eb-lite a-1.eb --module-only --rebuild
    diff before "$MODULES/a/1.lua"
}
