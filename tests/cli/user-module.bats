#!/usr/bin/env bats
# modules/eb-lite-user and the LUMI hooks, on the modules of the mock site.
# shellcheck disable=SC2016,SC2030,SC2031 # quoted text is for another shell, and each test has its own environment
load ../support/helpers
load ../site/site

setup_case() {
    setup_mock_site --modules-only
    USER_PREFIX=$EBU_USER_PREFIX
    USER_REPO=$USER_PREFIX/UserRepo/easybuild
}

# The module puts the plain build first on PATH, but the tests may be running the sanitized build.
eb-lite() {
    "$PROGRAMS/eb-lite" "$@"
}

load_lumi_stack() { # [PARTITION]
    module -q load LUMI/23.09 "partition/${1:-C}" eb-lite-user
}

write_tool_recipe() { # [LUA...]
    write_script_recipe tool 1 'touch %(installdir)s/file' "description = 'A tool of mine.'" "$@"
}

print_environment() {
    env | grep -vE '^(_ModuleTable|__LMOD_|_=|BATS_)' | sort
}

@test "eb-lite-user puts eb-lite on PATH" {
    PATH=/usr/bin:/bin
    module load eb-lite-user
    assert_equal "$(type -P eb-lite)" "$PROJECT/build/eb-lite"
}

@test "a first installation uses LUMI's layout, and module spider and load find it immediately" {
    load_lumi_stack
    run module spider tool
    write_tool_recipe
    run -0 eb-lite tool-1.eb
    [ -f "$USER_PREFIX/SW/LUMI-23.09/C/tool/1/file" ]
    [ -f "$USER_PREFIX/ebfiles_repo/LUMI-23.09/LUMI-C/tool/tool-1.eb" ]
    assert_equal "$(cd "$USER_PREFIX/modules" && find . -name '*.lua')" ./LUMI/23.09/partition/C/tool/1.lua
    run -0 module spider tool/1
    assert_output_contains "A tool of mine." "LUMI/23.09  partition/C"
    refute_output_contains eb-lite-user
    assert_equal "$(run_with_module tool/1 'echo "$EBROOTTOOL"')" "$USER_PREFIX/SW/LUMI-23.09/C/tool/1"
}

@test "all created files are group-writable, and the user's umask is unchanged" {
    umask 077
    load_lumi_stack
    write_tool_recipe
    run -0 eb-lite tool-1.eb
    assert_equal "$(find "$USER_PREFIX" ! -type l ! -perm -g+rw)" ""
    assert_equal "$(umask)" 0077
}

@test "installations follow a change of stack or partition, and module spider lists each" {
    load_lumi_stack
    write_tool_recipe
    run -0 eb-lite tool-1.eb
    module -q load partition/G
    run -1 module is-avail tool/1
    run -0 eb-lite tool-1.eb
    module is-avail tool/1
    module -q load LUMI/24.03 partition/L
    run -0 eb-lite tool-1.eb
    assert_equal "$(cd "$USER_PREFIX/SW" && echo */*/tool)" "LUMI-23.09/C/tool LUMI-23.09/G/tool LUMI-24.03/L/tool"
    run -0 module spider tool/1
    assert_output_contains "A tool of mine."
    assert_equal "$(grep -o 'LUMI/[0-9.]* *partition/.*' <<<"$output" | sort | xargs)" \
        "LUMI/23.09 partition/C LUMI/23.09 partition/G LUMI/24.03 partition/L"
}

@test "installations follow a change of EBU_USER_PREFIX" {
    load_lumi_stack
    write_tool_recipe
    EBU_USER_PREFIX=$TEST_ROOT/other run -0 eb-lite tool-1.eb
    [ -f "$TEST_ROOT/other/SW/LUMI-23.09/C/tool/1/file" ]
    assert_path_absent "$USER_PREFIX/SW"
    EBU_USER_PREFIX='' run -8 eb-lite tool-1.eb
    assert_output_contains "EBU_USER_PREFIX is empty"
}

@test "a setting changed after loading the module persists across a change of partition" {
    unset EBLITE_BUILDPATH
    load_lumi_stack
    export EBLITE_BUILDPATH=$TEST_ROOT/mine EBLITE_OPTARCH=x86-genoa
    module -q load partition/G
    run -0 eb-lite --show-config
    assert_output_contains "$TEST_ROOT/mine" x86-genoa "$USER_PREFIX/SW/LUMI-23.09/G"
}

@test "each partition sets its target CPU, and container and CrayEnv install outside the stacks" {
    local partition
    for partition in C:milan G:trento L:rome common:rome; do
        load_lumi_stack "${partition%:*}"
        assert_equal "$EBLITE_OPTARCH" "CPE:x86-${partition#*:}"
    done
    write_tool_recipe
    for partition in CrayEnv container; do
        load_lumi_stack "$partition"
        run -0 eb-lite tool-1.eb
        [ -f "$USER_PREFIX/SW/$partition/tool/1/file" ]
        [ -f "$USER_PREFIX/modules/$partition/tool/1.lua" ]
        [ -f "$USER_PREFIX/ebfiles_repo/$partition/tool/tool-1.eb" ]
    done
}

@test "a package in partition/common is available in the other partitions" {
    load_lumi_stack common
    write_tool_recipe
    run -0 eb-lite tool-1.eb
    rm tool-1.eb
    load_lumi_stack G
    write_recipe top 1 "dependencies = { { 'tool', '1' } }"
    run -0 eb-lite top-1.eb -r
    assert_equal "$(run_with_module top/1 'echo "$EBROOTTOOL"')" "$USER_PREFIX/SW/LUMI-23.09/common/tool/1"
}

@test "UserRepo's recipes come before the bundled ones, and its easyblocks and toolchains are found" {
    load_lumi_stack
    run -0 eb-lite --evaluate demo-stats-1.0.eb
    refute_output_contains "my own"
    (cd "$USER_REPO/easyconfigs" && write_recipe demo-stats 1.0 "description = 'my own'")
    run -0 eb-lite --evaluate demo-stats-1.0.eb
    assert_output_contains "my own"

    mkdir -p "$USER_REPO/easyblocks/m" "$USER_REPO/toolchains"
    echo "return { description = 'My easyblock.' }" >"$USER_REPO/easyblocks/m/Mine.lua"
    echo "return { description = 'My toolchain.' }" >"$USER_REPO/toolchains/mine.lua"
    run -0 eb-lite --list-easyblocks
    assert_output_contains "My easyblock."
    run -0 eb-lite --list-toolchains
    assert_output_contains "My toolchain."
}

@test "the site's sources are used, and its tree is not modified" {
    chmod u+w "$SITE"
    mkdir -p "$SITE/sources/easybuild/t/tool"
    create_archive "$SITE/sources/easybuild/t/tool/tool-1.tar.gz" tool-1/README=hello
    chmod -R a-w "$SITE"
    load_lumi_stack
    write_tool_recipe 'sources = { SOURCE_TAR_GZ }'
    run -0 eb-lite tool-1.eb --offline
}

@test "a toolchain of another stack is rejected, and the site's own hooks run too" {
    echo "return { parse = function(r) r.description = 'hooked' end }" >"$TEST_ROOT/hooks.lua"
    export EBLITE_HOOKS=$TEST_ROOT/hooks.lua
    load_lumi_stack
    run -0 eb-lite --evaluate cpeGNU-23.09.eb OSU-Micro-Benchmarks-7.3-cpeGNU-23.09.eb
    assert_output_contains hooked
    module -q load LUMI/24.03
    run -5 eb-lite OSU-Micro-Benchmarks-7.3-cpeGNU-23.09.eb -D
    assert_output_contains "cpeGNU/23.09 belongs to LUMI/23.09, but LUMI/24.03 is loaded"
    run -5 eb-lite cpeGNU-23.09.eb -D
    assert_output_contains "cpeGNU/23.09 belongs to LUMI/23.09, but LUMI/24.03 is loaded"
}

@test "a login node builds in XDG_RUNTIME_DIR, except in a job or if EBU_WORKDIR is set" {
    unset EBLITE_BUILDPATH
    export XDG_RUNTIME_DIR=$TEST_ROOT/session TMPDIR=$TEST_ROOT/tmp
    mkdir "$XDG_RUNTIME_DIR" "$TMPDIR"
    load_lumi_stack
    write_script_recipe where 1 'echo %(builddir)s >%(installdir)s/where'
    get_build_root() {
        eb-lite where-1.eb --rebuild >&2 && cut -d/ -f1-4 "$USER_PREFIX/SW/LUMI-23.09/C/where/1/where"
    }
    assert_equal "$(get_build_root)" "$XDG_RUNTIME_DIR"
    assert_equal "$(SLURM_JOB_ID=7 get_build_root)" "$TMPDIR"
    assert_equal "$(EBU_WORKDIR=$TEST_ROOT/work get_build_root)" "$TEST_ROOT/work"
}

@test "outside LUMI, eb-lite-user sets a plain prefix, which defaults to ~/EasyBuild" {
    unset EBU_USER_PREFIX
    module load eb-lite-user
    write_tool_recipe
    run -0 eb-lite tool-1.eb
    [ -f "$HOME/EasyBuild/modules/all/tool/1.lua" ]
    assert_equal "$(run_with_module tool/1 'echo "$EBROOTTOOL"')" "$HOME/EasyBuild/software/tool/1"
}

@test "outside LUMI, a module hierarchy starts at Core" {
    export EBLITE_MODULE_NAMING_SCHEME=HierarchicalMNS
    module load eb-lite-user
    write_tool_recipe
    run -0 eb-lite tool-1.eb
    assert_equal "$(run_with_module tool/1 'echo "$_LMFILES_"' | grep -o "$USER_PREFIX/.*")" \
        "$USER_PREFIX/modules/all/Core/tool/1.lua"
}

@test "unloading restores the environment, even if every variable that the module read has changed" {
    local before
    export EBLITE_PREFIX=/mine EBLITE_OPTARCH=mine PATH=/usr/bin:/bin
    mkdir -p "$USER_PREFIX/modules"
    module -q load LUMI/23.09 partition/C
    before=$(print_environment)
    module load eb-lite-user
    (
        export EBU_USER_PREFIX='' SLURM_JOB_ID=7 LUMI_STACK_PARTITION=system
        unset LUMI_STACK_VERSION
        module unload eb-lite-user
        export EBU_USER_PREFIX=$USER_PREFIX LUMI_STACK_VERSION=23.09 LUMI_STACK_PARTITION=C
        unset SLURM_JOB_ID
        assert_equal "$(print_environment)" "$before"
    )

    module -q --force purge
    before=$(print_environment)
    module load eb-lite-user
    EBU_USER_PREFIX=/elsewhere LUMI_STACK_VERSION=23.09 LUMI_STACK_PARTITION=C module unload eb-lite-user
    assert_equal "$(print_environment)" "$before"
}

@test "shell metacharacters in the prefix are not interpreted" {
    export EBU_USER_PREFIX="$TEST_ROOT/it's a [b] \$(touch ran) \`touch ran\`"
    load_lumi_stack
    [ -d "$EBU_USER_PREFIX/modules/LUMI/23.09/partition/C" ]
    assert_equal "$EBLITE_INSTALLPATH_SOFTWARE" "$EBU_USER_PREFIX/SW/LUMI-23.09/C"
    mkdir "$EBU_USER_PREFIX/UserRepo/easybuild/toolchains"
    echo "return { description = 'My toolchain.' }" >"$EBU_USER_PREFIX/UserRepo/easybuild/toolchains/mine.lua"
    run -0 eb-lite --list-toolchains
    assert_output_contains "My toolchain."
    assert_path_absent ran
}

@test "eb-lite-user rejects a prefix or partition that cannot be installed into" {
    export LMOD_TERM_WIDTH=500
    EBU_USER_PREFIX='' run -1 module load eb-lite-user
    assert_output_contains "EBU_USER_PREFIX is empty"
    EBU_USER_PREFIX=relative run -1 module load eb-lite-user
    assert_output_contains "must be an absolute path"
    EBU_USER_PREFIX=$TEST_ROOT/a:b run -1 module load eb-lite-user
    assert_output_contains "cannot contain a colon"
    EBU_USER_PREFIX=$SITE/mine run -1 module load eb-lite-user
    assert_output_contains "Cannot make $SITE/mine/"
    run -1 module load LUMI/23.09 partition/system eb-lite-user
    assert_output_contains "takes no user installs"
    module -q load LUMI/23.09
    module -q --force unload partition
    run -1 module load eb-lite-user
    assert_output_contains "has no partition loaded"
}

@test "module help, show and spider create no files" {
    module -q load LUMI/23.09 partition/C
    run -0 module help eb-lite-user
    assert_output_contains EBU_USER_PREFIX
    run -0 module show eb-lite-user
    assert_output_contains "$USER_PREFIX/SW/LUMI-23.09/C"
    run -0 module spider eb-lite-user
    assert_path_absent "$USER_PREFIX"
}

@test "recipes are searched in UserRepo, then in the recipe archive, then in the contributed repository" {
    load_lumi_stack
    local contrib=$USER_PREFIX/LUMI-EasyBuild-contrib/easybuild/easyconfigs
    find_tool_recipe() { eb-lite tool-1.eb -D --terse | cut -c3-; }
    write_tool_recipe
    mkdir -p "$contrib" "$USER_PREFIX/ebfiles_repo/LUMI-23.09/LUMI-common/tool"
    mv tool-1.eb "$contrib"
    module -q load eb-lite-user
    assert_equal "$(find_tool_recipe)" "$contrib/tool-1.eb"
    cp "$contrib/tool-1.eb" "$USER_PREFIX/ebfiles_repo/LUMI-23.09/LUMI-common/tool"
    assert_equal "$(find_tool_recipe)" "$USER_PREFIX/ebfiles_repo/LUMI-23.09/LUMI-common/tool/tool-1.eb"
    eb-lite tool-1.eb
    assert_equal "$(find_tool_recipe)" "$USER_PREFIX/ebfiles_repo/LUMI-23.09/LUMI-C/tool/tool-1.eb"
    cp "$contrib/tool-1.eb" "$USER_REPO/easyconfigs"
    assert_equal "$(find_tool_recipe)" "$USER_REPO/easyconfigs/tool-1.eb"
}

@test "eb-lite-user coexists with a mock of EasyBuild-user, but not with the user's own Python easyblock" {
    mkdir python
    touch python/{hooks,cpegnu,scheme}.py
    printf '[config]\nmodule-syntax=Lua\nmodule-depends-on=False\n[override]\ncheck-ebroot-env-vars=ignore\n' >site.cfg
    export EASYBUILD_HOOKS=$PWD/python/hooks.py EASYBUILD_CONFIGFILES=$PWD/site.cfg EASYBUILD_SUFFIX_MODULES_PATH='' \
        EASYBUILD_INCLUDE_TOOLCHAINS="$PWD/python/cpe*.py" EASYBUILD_INCLUDE_MODULE_NAMING_SCHEMES="$PWD/python/s*.py" \
        EASYBUILD_REPOSITORY=FileRepository EASYBUILD_PACKAGEPATH=$USER_PREFIX/packages EASYBUILD_TMPDIR=$TEST_ROOT/tmp
    load_lumi_stack
    write_tool_recipe
    run -0 eb-lite tool-1.eb
    refute_output_contains WARNING
    [ -f "$USER_PREFIX/modules/LUMI/23.09/partition/C/tool/1.lua" ]
    mkdir -p "$USER_REPO/easyblocks/generic"
    echo 'class Bundle(EasyBlock): pass' >"$USER_REPO/easyblocks/generic/bundle.py"
    run -2 eb-lite tool-1.eb --rebuild
    assert_output_contains "replaces the easyblock Bundle"
}
