#!/usr/bin/env bats
# EasyBuild's variables, config files and options: each is supported, ignored or rejected.
# shellcheck disable=SC2016,SC2030,SC2031 # quoted text is for another shell, and each test has its own environment
load ../support/helpers

setup_case() {
    write_script_recipe a 1 'mkdir %(installdir)s/bin; touch %(installdir)s/bin/a'
    mkdir -p ~/.config/{easybuild,eb-lite}
    UPSTREAM_CONFIG=~/.config/easybuild/config.cfg LITE_CONFIG=~/.config/eb-lite/config.cfg
}

get_setting() { # NAME
    eb-lite --show-config --json | jq -r --arg name "$1" '.[$name].value'
}

@test "options without effect, and values that match eb-lite's behavior, are accepted" {
    printf '[config]\nmodule-syntax = Lua\nmodules-tool = Lmod\n[override]\nzip-logs = bzip2\nset-default-module = False\n' >"$UPSTREAM_CONFIG"
    EASYBUILD_GITHUB_USER=me EASYBUILD_DISABLE_TRACE=1 run -0 eb-lite a-1.eb
    refute_output_contains WARNING
    run -0 eb-lite a-1.eb -T --color never --module-syntax Lua --repository FileRepository --disable-job
    assert_output_contains "--trace has no effect" "--color has no effect" "already installed"
    run -0 eb-lite --list-installed-software=detailed
    assert_output_contains a/1
    run -2 eb-lite a-1.eb --inject-checksums=md5
    assert_output_contains "takes sha256, not 'md5'"
}

@test "each unsupported setting that would change the result is rejected, with its origin and a hint" {
    printf '[config]\n\nmodule-syntax = Tcl\n' >"$UPSTREAM_CONFIG"
    export EASYBUILD_SYSROOT=/compat EASYBUILD_DISABLE_LIB64_LIB_SYMLINK=1
    run -2 eb-lite a-1.eb
    assert_output_contains "config.cfg:3: module-syntax: eb-lite does not support 'Tcl'" \
        "EASYBUILD_SYSROOT: eb-lite does not support '/compat'" "does not support disabling this option" \
        "EBLITE_IGNORE_EASYBUILD_SETTINGS=sysroot"
    assert_path_absent "$SOFTWARE/a"
    run -0 eb-lite --show-config
    assert_output_contains "WARNING: EASYBUILD_SYSROOT"
    eb-lite --help
    eb-lite -S '^a-1'
    eb-lite --list-installed-software
    echo 'ignore-easybuild-settings = sysroot' >"$LITE_CONFIG"
    EBLITE_IGNORE_EASYBUILD_SETTINGS=lib64-lib-symlink eb-lite a-1.eb --module-syntax=Lua
}

@test "unsupported flags and easystack options are rejected by name" {
    run -2 eb-lite a-1.eb --pretend
    assert_output_contains "--pretend: eb-lite does not support this option" "use --installpath"
    run -2 eb-lite --software-name a
    assert_output_contains "--try- form"
    printf 'easyconfigs:\n  - a-1:\n      options:\n        trace: true\n        sysroot: /x\n' >stack.yml
    run -2 eb-lite --easystack stack.yml
    assert_output_contains "stack.yml:5: sysroot: eb-lite does not support '/x'"
    assert_path_absent "$SOFTWARE/a"
}

@test "a value that only EasyBuild supports does not break --help, and can be overridden" {
    export EASYBUILD_MODULE_NAMING_SCHEME=CategorizedHMNS
    eb-lite --help
    eb-lite --show-config
    run -2 eb-lite a-1.eb
    assert_output_contains "EASYBUILD_MODULE_NAMING_SCHEME: must be one of"
    EBLITE_MODULE_NAMING_SCHEME=EasyBuildMNS eb-lite a-1.eb
    EASYBUILD_MODULE_NAMING_SCHEME='' EASYBUILD_OF_THE_FUTURE=1 run -0 eb-lite a-1.eb
    assert_output_contains "WARNING: EASYBUILD_OF_THE_FUTURE is not an option"
}

@test "--show-config and --doctor use the default in place of a rejected value" {
    local default_parallel
    unset EBLITE_PARALLEL EBLITE_SANDBOX
    default_parallel=$(get_setting parallel)
    export EASYBUILD_MAX_PARALLEL=many EASYBUILD_SANDBOX=chroot
    assert_equal "$(get_setting parallel)" "$default_parallel"
    assert_equal "$(eb-lite --show-config --json | jq -c .sandbox)" '{"value":"auto","origin":"D"}'
    run -40 eb-lite --doctor
    assert_output_contains "EASYBUILD_SANDBOX: must be one of" "builds use"
}

@test "Python hooks from any configuration source are an error, unless they are overridden or ignored" {
    run -2 eb-lite a-1.eb --hooks hooks.py
    assert_output_contains "--hooks: the hooks in $PWD/hooks.py are Python"
    EASYBUILD_HOOKS=hooks.py run -2 eb-lite a-1.eb -D
    assert_output_contains "EASYBUILD_HOOKS: the hooks in" "an empty EBLITE_HOOKS"
    EASYBUILD_HOOKS=hooks.py EBLITE_HOOKS='' eb-lite a-1.eb -D
    printf '[config]\nhooks = /site/hooks.py\n' >"$UPSTREAM_CONFIG"
    run -2 eb-lite a-1.eb
    assert_output_contains "config.cfg:2: hooks: the hooks in /site/hooks.py"
    echo 'hooks =' >"$LITE_CONFIG"
    EASYBUILD_CONFIGFILES=$UPSTREAM_CONFIG eb-lite a-1.eb -D
    echo 'ignore-easybuild-settings = hooks' >"$LITE_CONFIG"
    EASYBUILD_HOOKS=hooks.py eb-lite a-1.eb
}

@test "a Python easyblock blocks builds, unless it only defines new names or has a Lua version" {
    mkdir blocks
    export EASYBUILD_INCLUDE_EASYBLOCKS="$PWD/blocks/*.py"
    printf '"""\nFor x.\nclass Bundle is its parent.\n"""\ntry:\n    import os\nexcept ImportError:\n    pass\nLIMIT = 3\n\nclass EB_x(Bundle):\n    pass\n' >blocks/x.py
    eb-lite a-1.eb -D
    printf '%s\n' "# Python" "easyblock = 'Bundle'" "name = 'b'" "version = '1'" "toolchain = SYSTEM" \
        "exts_defaultclass = 'Tarball'" "exts_list = [('x', '1')]" >b-1.eb
    run -6 eb-lite b-1.eb
    assert_output_contains "no easyblock EB_x"
    echo 'Bundle.install_step = None' >>blocks/x.py
    run -2 eb-lite a-1.eb -D
    assert_output_contains "x.py is Python, and may change any easyblock"
    echo 'class Bundle(EasyBlock): pass' >blocks/x.py
    run -2 eb-lite a-1.eb -D
    assert_output_contains "x.py replaces the easyblock Bundle"
    echo "return { description = 'Ported.' }" >blocks/Bundle.lua
    eb-lite a-1.eb -D --include-easyblocks blocks
}

@test "Python toolchains and naming schemes are rejected" {
    touch sitecc.py
    EASYBUILD_INCLUDE_TOOLCHAINS='*.py' run -2 eb-lite a-1.eb
    assert_output_contains "the toolchain in $PWD/sitecc.py is Python"
    echo "return { description = 'Ported.', like = 'GCCcore' }" >SiteCC.lua
    eb-lite a-1.eb -D --include-toolchains 'sitecc.py,SiteCC.lua'
    EASYBUILD_INCLUDE_MODULE_NAMING_SCHEMES='*.py' run -2 eb-lite a-1.eb
    assert_output_contains "the naming scheme in $PWD/sitecc.py"
}

@test "EasyBuild's config files support constants, references, sections and continuation lines" {
    unset EBLITE_ROBOT_PATHS EBLITE_BUILDPATH
    mkdir -p "$TEST_ROOT"/eb/{bin,easybuild/easyconfigs}
    install /dev/null "$TEST_ROOT/eb/bin/eb"
    cat >"$UPSTREAM_CONFIG" <<'END'
[basic]
robot-paths = %(HOME)s/mine:%(DEFAULT_ROBOT_PATHS)s
[config]
buildpath = %(sourcepath)s/100%%
sourcepath = /scratch/%(USER)s
repositorypath = /archive,sub
tmpdir =
[override]
hide-deps = one,
    two
download-timeout = 12.5
disable-rpath = 1
[laptop]
hide-deps = other
END
    assert_equal "$(PATH=$TEST_ROOT/eb/bin:$PATH get_setting robot-paths)" \
        "$HOME/mine, $TEST_ROOT/eb/easybuild/easyconfigs, $PROJECT/easyconfigs"
    assert_equal "$(get_setting buildpath) $(get_setting repositorypath)" "/scratch/$(id -un)/100% /archive/sub"
    assert_equal "$(get_setting hide-deps) $(get_setting download-timeout) $(get_setting rpath)" "one, two 12 False"
    assert_equal "$(EASYBUILD_IGNORECONFIGFILES=$UPSTREAM_CONFIG get_setting rpath)" null
    printf '[config]\nbuildpath = %%(buildpath)s/x\n' >"$UPSTREAM_CONFIG"
    run -2 eb-lite a-1.eb
    assert_output_contains "config.cfg:2: buildpath: %(buildpath)s refers to itself"
}

@test "the user's recipes take precedence over bundled recipes of the same name" {
    unset EBLITE_ROBOT_PATHS
    write_recipe zlib 1.3.1
    write_recipe app 1 "dependencies = { { 'zlib', '1.3.1' } }"
    mkdir "$TEST_ROOT/elsewhere"
    cp app-1.eb "$TEST_ROOT/elsewhere"
    cd "$TEST_ROOT/elsewhere"
    get_first_planned_recipe() { eb-lite "$@" -D --terse | head -1; }
    assert_equal "$(get_first_planned_recipe app-1.eb -r)" "- $PROJECT/easyconfigs/z/zlib/zlib-1.3.1.eb"
    assert_equal "$(get_first_planned_recipe app-1.eb -r "$RECIPES")" "- $RECIPES/zlib-1.3.1.eb"
    assert_equal "$(EASYBUILD_ROBOT_PATHS=$RECIPES: get_first_planned_recipe app-1.eb -r)" "- $RECIPES/zlib-1.3.1.eb"
    assert_equal "$(get_first_planned_recipe "$RECIPES/app-1.eb" -r)" "- $RECIPES/zlib-1.3.1.eb"
}

@test "the names of software/, modules/ and all/ can be changed" {
    EASYBUILD_SUBDIR_SOFTWARE=apps EASYBUILD_SUBDIR_MODULES=mf eb-lite a-1.eb --suffix-modules-path every
    ls "$PREFIX/apps/a/1/bin/a" "$PREFIX/mf/every/a/1.lua"
    EASYBUILD_SUFFIX_MODULES_PATH='' eb-lite a-1.eb
    ls "$PREFIX/modules/a/1.lua"
    run -2 eb-lite a-1.eb --subdir-software /apps
    assert_output_contains "must be a relative path"
}

@test "a read-only installation can be requested again, rebuilt and removed" {
    write_recipe b 1 "dependencies = { { 'a', '1' } }"
    export EASYBUILD_READ_ONLY_INSTALLDIR=1 EASYBUILD_SET_GID_BIT=1 EASYBUILD_STICKY_BIT=1
    eb-lite b-1.eb -r
    run -0 eb-lite a-1.eb
    refute_output_contains WARNING
    assert_equal "$(find "$SOFTWARE/a/1" -perm /222 -o -type d ! -perm -3000)" ""
    assert_equal "$(stat -c %a "$SOFTWARE/a")" 3755
    eb-lite a-1.eb --rebuild
    eb-lite --verify
    eb-lite --uninstall b/1 --uninstall a/1 -y
    assert_path_absent "$SOFTWARE/a"
}

@test "--max-parallel limits the default parallelism, and --tmpdir sets a build's TMPDIR" {
    unset EBLITE_PARALLEL
    write_script_recipe a 1 'touch $TMPDIR/x; echo %(parallel)s $TMPDIR >%(installdir)s/seen'
    eb-lite a-1.eb --max-parallel 1 --tmpdir "$TEST_ROOT/t"
    run cat "$SOFTWARE/a/1/seen"
    assert_output_contains "1 $TEST_ROOT/t/"
}

@test "--disable-rpath links without an RPATH" {
    write_script_recipe a 1 "$(print_program_snippet '')"
    eb-lite a-1.eb
    readelf -d "$SOFTWARE/a/1/bin/app" | grep RPATH
    EASYBUILD_RPATH=0 eb-lite a-1.eb --rebuild
    run -0 readelf -d "$SOFTWARE/a/1/bin/app"
    refute_output_contains RPATH
}

@test "a site's module header, footer, variable filter and module classes apply to modulefiles" {
    echo 'setenv("ORDER", "header")' >header.lua
    echo 'append_path("ORDER", "footer")' >footer.lua
    write_script_recipe a 1 'mkdir %(installdir)s/{bin,lib}; touch %(installdir)s/{bin,lib}/a' "moduleclass = 'local'" \
        "modextravars = { NOISE = '1' }"
    run -5 eb-lite a-1.eb
    EASYBUILD_FILTER_ENV_VARS=LD_LIBRARY_PATH,NOISE eb-lite a-1.eb --modules-header header.lua \
        --modules-footer footer.lua --moduleclasses local
    assert_equal "$(LD_LIBRARY_PATH='' LIBRARY_PATH='' run_with_module a/1 'echo $ORDER $LIBRARY_PATH $LD_LIBRARY_PATH $NOISE')" \
        "header:footer $SOFTWARE/a/1/lib"
    ls "$PREFIX/modules/local/a/1.lua"
    run -2 eb-lite a-1.eb --modules-footer none.lua
    assert_output_contains --modules-footer none.lua
}

@test "without depends_on, a dependency stays loaded unless unloading is recursive" {
    write_recipe b 1 "dependencies = { { 'a', '1' } }"
    list_modules_before_and_after_unload() { run_with_module b/1 \
        'echo $LOADEDMODULES; module unload b; echo ${LOADEDMODULES:-none}' | xargs; }
    export EASYBUILD_MODULE_DEPENDS_ON=0
    eb-lite b-1.eb -r
    assert_equal "$(list_modules_before_and_after_unload)" "a/1:b/1 a/1"
    assert_equal "$(get_planned_modules b-1.eb)" "a/1 b/1"
    eb-lite b-1.eb --rebuild --recursive-module-unload
    assert_equal "$(list_modules_before_and_after_unload)" "a/1:b/1 none"
    assert_equal "$(get_planned_modules b-1.eb)" "a/1 b/1"
}

@test "--disable-module-extensions omits extensions() from the modulefile" {
    printf '%s\n' "# Python" "easyblock = 'Bundle'" "name = 'b'" "version = '1'" "toolchain = SYSTEM" \
        "exts_defaultclass = 'Bundle'" "exts_list = [('x', '1', {'nosource': True})]" >b-1.eb
    eb-lite b-1.eb
    grep '^ *extensions(' "$MODULES/b/1.lua"
    eb-lite b-1.eb --rebuild --disable-module-extensions
    run -1 grep '^ *extensions(' "$MODULES/b/1.lua"
}

@test "eb-lite's easyblock is not substituted for a site's software-specific Python easyblock" {
    mkdir blocks
    echo 'class EB_bzip2(ConfigureMake): pass' >blocks/bzip2.py
    printf '%s\n' "# Python" "name = 'bzip2'" "version = '1'" "toolchain = SYSTEM" >bzip2-1.eb
    eb-lite bzip2-1.eb -x
    export EASYBUILD_INCLUDE_EASYBLOCKS="$PWD/blocks/*.py"
    eb-lite a-1.eb -D
    run -6 eb-lite bzip2-1.eb -x
    assert_output_contains "no easyblock EB_bzip2 except your site's, which is written in Python"
    printf '%s\n' "-- Lua" "name, version, toolchain = 'bzip2', '2', SYSTEM" \
        "homepage, description = 'h', 'd'" >bzip2-2.eb
    run -6 eb-lite bzip2-2.eb -x
    assert_output_contains "no easyblock EB_bzip2 except your site's, which is written in Python"
}

@test "an inline comment of any length ends a value, except inside quotes" {
    local comment long line
    comment=$(printf 'word %.0s' {1..60}) long=$(printf 'd%.0s' {1..220})
    for line in "/p ; $comment|/p" "/p	# $comment|/p" "/$long ; $comment|/$long" "/a;b#c ; x|/a;b#c" \
        "'/a ; b # c' ; $comment|/a ; b # c" "\"/$long ; b\" # 'x'|/$long ; b"; do
        printf '[config] ; %s\n; %s\nprefix = %s\n' "$comment" "$comment" "${line%|*}" >"$LITE_CONFIG"
        assert_equal "$(EBLITE_PREFIX='' get_setting prefix)" "${line#*|}"
    done
    printf '[config]\nhide-deps = one, ; first\n  two # second,\n  filter-deps = three\n' >"$LITE_CONFIG"
    assert_equal "$(get_setting hide-deps)|$(get_setting filter-deps)" "one, two|three"
}

@test "--show-config prints an empty list as empty" {
    printf '[config]\nfilter-deps =\nhooks = ; none\nrobot = true\nuse-ccache = false\n' >"$LITE_CONFIG"
    assert_equal "$(get_setting filter-deps)|$(get_setting hooks)|$(get_setting robot)|$(get_setting use-ccache)" \
        "||True|False"
}

@test "--extra-source-urls takes a list in which an empty entry is the default" {
    unset EBLITE_EXTRA_SOURCE_URLS
    EASYBUILD_EXTRA_SOURCE_URLS='file:///a/||file:///b' run -0 get_setting extra-source-urls
    assert_equal "$output" "file:///a, https://sources.easybuild.io, file:///b"
    run -0 eb-lite --show-config --json --disable-extra-source-urls
    assert_equal "$(jq -r '.["extra-source-urls"].value' <<<"$output")" False
    run -2 eb-lite --show-config --extra-source-urls=/a
    assert_output_contains "'/a' is not a URL"
}
