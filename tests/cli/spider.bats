#!/usr/bin/env bats
# The spider cache, with the real Lmod. Its results are compared with those of --ignore_cache.
# shellcheck disable=SC2016,SC2030,SC2031 # quoted text is for another shell, and each test has its own environment
load ../support/helpers
load ../site/site

setup_case() {
    RC=$PROJECT/engine/module/spider/lmodrc.lua CACHE=$MODULES/.eb-lite-spider~
    export LMOD_RC=$RC
}

write_modulefile() { # MODULE [LUA...]
    mkdir -p "$(dirname "$MODULES/$1")"
    printf '%s\n' "whatis('Description: about $1')" "${@:2}" >"$MODULES/$1.lua"
}

# A file that changed in the current second is not cached.
wait_for_next_second() {
    sleep 1.02
}

# Installs the package `last`, which updates the cache with every other module. `last` itself may be omitted.
update_cache() { # [FLAG...]
    wait_for_next_second
    write_recipe last 1
    run -0 "$PROGRAMS/eb-lite" last-1.eb --rebuild --debug "$@"
    assert_output_contains "the spider cache contains"
}

count_cached_last() {
    grep -c $'^last\t' "$CACHE" || true
}

# Asserts the counts that an update printed, excluding `last`, which is cached only if a new second had begun.
assert_cache_counts() { # PACKAGE_COUNT REREAD_COUNT
    local last
    last=$(count_cached_last)
    assert_output_contains "contains $(($1 + last)) packages, $(($2 + last)) rescanned"
}

run_lmod() {
    "$LMOD_CMD" bash "$@" 2>&1 >/dev/null </dev/null | grep -v '^Rebuilding cache'
    echo "status ${PIPESTATUS[0]}"
}

# Prints the modules whose modulefiles `module spider` evaluates.
list_evaluated_modules() {
    local trace
    trace=$(LMOD_TRACING=yes run_lmod "$@" spider)
    [[ $trace == *"status 0" ]] || return 2
    sed -n 's/^ *Spider Loading: *\([^ ]*\) .*/\1/p' <<<"$trace" | grep -v ^last/ | LC_ALL=C sort -u | xargs
}

assert_matches_uncached() { # COMMAND...
    local command arguments
    for command; do
        read -ra arguments <<<"$command"
        diff <(run_lmod "${arguments[@]}") <(run_lmod --ignore_cache "${arguments[@]}") ||
            fail "module $command differs" || return
    done
}

get_loaded_modulefiles() { # [FLAG...] MODULE
    (module "${@:1:$#-1}" load "${!#}" &>/dev/null && echo "$_LMFILES_") || echo none
}

@test "Lmod evaluates no cached modulefile, and its output is unchanged" {
    write_recipe a 1 "description = 'The first.'" "module_family = 'letters'" "modextrapaths = { PATH = { '' } }"
    write_recipe a 2 "description = 'The second.'" "modloadmsg = 'Hello'" "modextravars = { A = 'b' }"
    write_recipe b 1 "dependencies = { { 'a', '1' } }" "module_depends_on = false" "unload_modules = { 'x' }" \
        "modluafooter = [[extensions('part/3'); add_property('arch', 'gpu')]]"
    write_recipe c 1 "dependencies = { { 'a', '2' } }" "hidden = true"
    run -0 eb-lite b-1.eb c-1.eb -r
    update_cache
    assert_equal "$(list_evaluated_modules)" ""
    assert_equal "$(list_evaluated_modules --ignore_cache)" "a/1 a/2 b/1 c/.1"
    assert_matches_uncached spider "spider a" "spider a/2" "spider part/3" "spider c" "--show_hidden spider" avail \
        "-t spider" "keyword second"
    assert_equal "$(cd "$PREFIX/modules" && find . -name '*spider*')" "./all/.eb-lite-spider~"
}

@test "only changed packages are reread, and a run that installs nothing does not touch the cache" {
    write_modulefile a/1 && write_modulefile b/1 && write_modulefile c/1
    update_cache
    assert_cache_counts 3 3
    write_modulefile b/2
    update_cache
    assert_cache_counts 3 1
    # The entry of `last` would change with each rebuild. A package with a non-Lua file never gets an entry.
    touch "$MODULES/last/notes~"
    update_cache
    assert_equal "$(count_cached_last)" 0
    local before
    before=$(stat -c '%i %z' "$CACHE")
    update_cache
    assert_cache_counts 3 0
    assert_equal "$(stat -c '%i %z' "$CACHE")" "$before"
    write_modulefile d/1
    wait_for_next_second
    run -0 eb-lite last-1.eb --debug
    refute_output_contains "spider cache"
    assert_equal "$(stat -c '%i %z' "$CACHE")" "$before"
}

@test "manual changes are visible immediately, even if a file's size and mtime are preserved" {
    write_modulefile a/1 && write_modulefile b/1 && write_modulefile b/2 && write_modulefile c/1 &&
        write_modulefile d/1 && write_modulefile e/1
    update_cache
    touch -r "$MODULES/a/1.lua" "$TEST_ROOT/time"
    echo "whatis('Description: other a/1')" >"$MODULES/a/1.lua"
    touch -r "$TEST_ROOT/time" "$MODULES/a/1.lua"
    rm -r "$MODULES/b/2.lua" "$MODULES/c"
    write_modulefile d/2 && write_modulefile f/1
    assert_equal "$(list_evaluated_modules)" "a/1 b/1 d/1 d/2 f/1"
    run -0 module spider
    assert_output_contains "other a/1" e/1
    assert_matches_uncached spider avail "spider c"
}

@test "a change in the same second as an update is detected" {
    write_recipe last 1
    local round
    for round in 1 2 3; do
        write_modulefile a/1
        run -0 eb-lite last-1.eb --rebuild
        echo "whatis('Description: round $round')" >"$MODULES/a/1.lua"
        run -0 module spider a/1
        assert_output_contains "round $round"
    done
}

@test "modulefiles that depend on external state are never cached, and the update does not evaluate them" {
    write_modulefile plain/1 'if not ( isloaded("path") ) then' '    load("path")' end
    write_modulefile env/1 "whatis('Description: ' .. (os.getenv('MESSAGE') or 'none'))"
    write_modulefile state/1 'if not isloaded("plain") then' '    load("plain")' '    help("alone")' end
    write_modulefile writer/1 "if not os.getenv('MESSAGE') then io.open('$TEST_ROOT/written', 'w') end"
    write_modulefile path/1 "help(myFileName())"
    write_modulefile broken/1 "help("
    write_modulefile tcl/1 && printf '#%%Module\nmodule-whatis "Description: $env(MESSAGE)"\n' >"$MODULES/tcl/2"
    write_modulefile linked/1 && ln -s ../plain/1.lua "$MODULES/linked/2.lua"
    write_modulefile deep/64/1
    write_modulefile endless/1 "while mode() == 'spider' do end"
    update_cache --sandbox=none
    assert_path_absent "$TEST_ROOT/written"
    rm -r "$MODULES/endless"
    export MESSAGE=today
    assert_equal "$(list_evaluated_modules)" \
        "broken/1 deep/64/1 env/1 linked/1 linked/2 path/1 state/1 tcl/1 tcl/2 writer/1"
    module load plain
    assert_matches_uncached spider avail "spider state/1" "spider env/1"
}

@test "special characters in module names and text are escaped in the cache" {
    write_recipe a 1 'description = "]] ]=] \" \\ \t \1 é\n\nend\n\" .. os.exit(3) .. \"\\"' \
        "usage = '$MODULES isn\\'t %%s'"
    run -0 eb-lite a-1.eb
    write_modulefile b/1 'help("\0\r\200")'
    write_modulefile 'c d/1' && write_modulefile 'e"]]/1"'
    update_cache
    assert_equal "$(list_evaluated_modules)" c
    assert_matches_uncached spider "spider a/1" "spider b/1"
}

@test "aliases, defaults and hidden versions reflect the current files" {
    write_recipe a 1.1 && write_recipe a 2
    write_recipe a 1 "easyblock = 'ModuleRC'" "dependencies = { { 'a', '1.1' } }"
    write_modulefile b/1 && write_modulefile b/2 && write_modulefile c/1
    run -0 eb-lite a-1.eb a-2.eb -r
    update_cache
    assert_matches_uncached avail spider "spider a/1"
    ln -s 1.lua "$MODULES/b/default"
    echo 'hide_version("c/1"); module_alias("bee", "b/2")' >"$MODULES/.modulerc.lua"
    assert_matches_uncached avail spider "spider c"
    assert_equal "$(LMOD_CACHED_LOADS=yes get_loaded_modulefiles b) $(LMOD_CACHED_LOADS=yes get_loaded_modulefiles bee)" \
        "$MODULES/b/1.lua $MODULES/b/2.lua"
}

@test "Lmod's user cache masks no change, and still serves other directories" {
    write_modulefile a/1 && write_modulefile b/1
    echo 'module_alias("gone", "a/1")' >"$MODULES/.modulerc.lua"
    write_site_module other/1.lua "whatis('Description: from the site')"
    update_cache
    LMOD_SHORT_TIME=0 module spider
    grep -q 'about b/1' "$(find ~ -name 'spiderT*.lua')"
    rm -r "$MODULES/b" "$MODULES/.modulerc.lua"
    write_modulefile c/1
    assert_equal "$(list_evaluated_modules)" c/1
    assert_matches_uncached spider avail
}

@test "a removal updates the cache, and removing the last package deletes it" {
    write_recipe a 1 && write_recipe a 2
    run -0 eb-lite a-1.eb a-2.eb
    update_cache
    write_site_module other/1.lua
    HOME=$TEST_ROOT/colleague LMOD_SHORT_TIME=0 module spider
    run -0 eb-lite --uninstall a/1 a/2 --yes --debug
    assert_output_contains "the spider cache contains"
    run -1 grep '^a' "$CACHE"
    HOME=$TEST_ROOT/colleague assert_matches_uncached spider
    run -0 eb-lite --uninstall last/1 --yes
    assert_path_absent "$CACHE"
    grep -rq last/1 "$TEST_ROOT/colleague"
    HOME=$TEST_ROOT/colleague assert_matches_uncached spider
}

@test "the site's own LMOD_RC and caches keep working, and are read once" {
    write_modulefile a/1
    write_site_module other/1.lua "whatis('Description: from the site')"
    update_cache
    mkdir "$TEST_ROOT/cache"
    { "$(dirname "$LMOD_CMD")/spider" -o spiderT "$MODULEPATH" &&
        echo "print('site cache')"; } >"$TEST_ROOT/cache/spiderT.lua"
    echo "scDescriptT = { { dir = '$TEST_ROOT/cache' } }" >"$TEST_ROOT/rc.lua"
    write_modulefile b/1
    for LMOD_RC in "$TEST_ROOT/rc.lua:$RC" "$RC:$RC:$TEST_ROOT/rc.lua"; do
        assert_equal "$(list_evaluated_modules)" b/1
        run -0 "$LMOD_CMD" bash spider
        assert_output_contains "from the site" a/1 b/1
        assert_equal "$(grep -c 'site cache' <<<"$output")" 1
    done
}

@test "a missing, corrupt or incompatible cache is ignored, and the next update repairs it" {
    write_modulefile a/1 && write_modulefile b/1
    update_cache
    cp "$CACHE" "$TEST_ROOT/good"
    local sed_script
    for sed_script in '$s/.\{20\}$//' '1s/cache 1/cache 2/' '1s/\t[0-9]/\t7/' '2s/return.*/os.exit(3)/' \
        '2s/return.*/return 7/' 's/\t/ /' d; do
        sed "$sed_script" "$TEST_ROOT/good" >"$CACHE"
        list_evaluated_modules | grep '[ab]/1'
        assert_matches_uncached spider
    done
    rm "$CACHE"
    assert_matches_uncached spider
    sed '2s/about/abut/' "$TEST_ROOT/good" >"$CACHE"
    touch "$MODULES/.draft-1~"
    update_cache
    assert_cache_counts 2 2
    assert_path_absent "$MODULES/.draft-1~"
    assert_equal "$(list_evaluated_modules)" ""
}

@test "a cache is valid for only one Lmod and one SitePackage" {
    write_modulefile a/1 && write_modulefile b/1
    update_cache
    mkdir "$TEST_ROOT/lmod"
    echo "sandbox_registration({ whatis = function(text) whatis(text .. ' here') end })" >"$TEST_ROOT/lmod/SitePackage.lua"
    export LMOD_PACKAGE_PATH=$TEST_ROOT/lmod
    assert_equal "$(list_evaluated_modules)" "a/1 b/1"
    write_modulefile c/1
    update_cache
    assert_equal "$(list_evaluated_modules)" ""
    run -0 module spider
    assert_output_contains "about a/1 here"
}

@test "an installation succeeds if the cache cannot be written" {
    mkdir -p "$CACHE"
    write_modulefile a/1 && write_recipe b 1
    run -0 eb-lite b-1.eb --debug
    assert_output_contains "the spider cache was not updated"
    assert_matches_uncached spider
}

@test "the cache follows the sharing policy, and contains nothing that its readers may not read" {
    mkdir -m 2770 "$PREFIX"
    write_recipe a 1
    (umask 077 && eb-lite a-1.eb)
    write_modulefile private/1 && chmod 600 "$MODULES/private/1.lua"
    (umask 077 && update_cache)
    assert_equal "$(stat -c %a "$CACHE")" 660
    assert_equal "$(list_evaluated_modules)" private/1
    run -1 grep private "$CACHE"
}

@test "the cache works through a symlink to the module tree" {
    write_modulefile a/1
    update_cache
    ln -s "$MODULES" "$TEST_ROOT/link"
    MODULEPATH=$TEST_ROOT/link/
    assert_equal "$(list_evaluated_modules)" ""
    assert_equal "$(LMOD_CACHED_LOADS=yes get_loaded_modulefiles a)" "$TEST_ROOT/link/a/1.lua"
}

@test "in a hierarchy each level has a cache, and modules that extend MODULEPATH are still evaluated" {
    export EBLITE_MODULE_NAMING_SCHEME=HierarchicalMNS MODULEPATH=$MODULES/Core
    write_gompi_recipes "description = 'On top.'"
    run -0 eb-lite app-1-gompi-2023b.eb -r
    update_cache
    assert_equal "$(list_evaluated_modules)" "GCC/13 GCCcore/13 OpenMPI/4"
    assert_matches_uncached spider "spider app/1" "spider zlib/1" avail
    LMOD_SHORT_TIME=0 module spider
    write_modulefile MPI/GCC/13/OpenMPI/4/new/1
    mv "$MODULES/Compiler/GCC/13/OpenMPI/4.lua" "$MODULES/Compiler/GCC/13/OpenMPI/5.lua"
    assert_matches_uncached spider "spider app/1" "spider new/1"
    MODULEPATH=$MODULES assert_matches_uncached spider
}

@test "eb-lite-user enables the cache for every partition" {
    unset LMOD_RC
    setup_mock_site --modules-only
    write_recipe tool 1 "description = 'A tool of mine.'"
    local partition
    for partition in G C; do
        module -q load LUMI/23.09 "partition/$partition" eb-lite-user
        run -0 "$PROGRAMS/eb-lite" tool-1.eb
        update_cache
    done
    output=$(list_evaluated_modules) && refute_output_contains tool/1
    output=$(list_evaluated_modules --ignore_cache) && assert_output_contains tool/1
    assert_matches_uncached spider "spider tool/1" avail
    LMOD_SHORT_TIME=0 module spider
    rm -r "$EBU_USER_PREFIX/modules/LUMI/23.09/partition/G/tool"
    assert_matches_uncached "spider tool/1"
    module unload eb-lite-user
    assert_equal "${LMOD_RC:-}" ""
}

@test "an installation into a large tree prints how to enable the cache, unless it is enabled" {
    local i
    LMOD_RC='' update_cache
    refute_output_contains LMOD_RC
    for i in {1..50}; do write_modulefile "p$i/1"; done
    LMOD_RC=/site/rc.lua update_cache
    assert_output_contains "export LMOD_RC=\"\$LMOD_RC\":$RC"
    MODULEPATH=$PROJECT/modules:$MODULEPATH
    unset LMOD_RC
    module load eb-lite
    run -0 "$PROGRAMS/eb-lite" last-1.eb --rebuild
    refute_output_contains LMOD_RC
}

apply_random_change() { # STEP
    local name=p$((RANDOM % 4)) version=$((RANDOM % 2 + 1)) other=p$((RANDOM % 4)) kill_at=$((RANDOM % 60 + 1))
    local file=$name-$version.eb
    write_recipe "$name" "$version" "description = 'Revision $1.'" "modluafooter = [[extensions('part$1/1')]]"
    case $((RANDOM % 12)) in
    0 | 1) eb-lite "$file" --rebuild ;;
    2) eb-lite "$file" --module-only --rebuild ;;
    3) eb-lite --uninstall "$name/$version" --yes ;;
    4) eb-lite --gc --yes ;;
    5) run_with_kill_at "$kill_at" eb-lite "$file" --rebuild ;;
    6)
        write_recipe "$other" 3
        eb-lite "$other-3.eb" --rebuild --hidden &
        eb-lite "$file" --rebuild
        wait $!
        ;;
    7) write_modulefile "$name/$version" "help('Revision $1.')" ;;
    8) rm "$MODULES/$name/$version.lua" ;;
    9) mv -T "$MODULES/$name" "$MODULES/$other" ;;
    10) ln -s "$version.lua" "$MODULES/$name/default" || rm "$MODULES/$name/default" ;;
    11) LMOD_SHORT_TIME=0 module spider ;;
    esac
    CHANGED=$name/$version
}

@test "a seeded sequence of changes never leaves the cache stale" {
    RANDOM=${SEED:-1}
    write_modulefile p0/1 && write_modulefile p1/2 && write_modulefile p2/1 && write_modulefile untouched/1
    local step
    for ((step = 0; step < (${FULL_RUN:-0} ? 24 : 12); step++)); do
        ((step % 4)) || update_cache
        apply_random_change "$step" &>>"$TEST_ROOT/log" || true
        echo "seed ${SEED:-1}, step $step"
        assert_matches_uncached "--show_hidden spider" "spider $CHANGED" avail
        assert_equal "$(LMOD_CACHED_LOADS=yes get_loaded_modulefiles "${CHANGED%/*}")" \
            "$(get_loaded_modulefiles --ignore_cache "${CHANGED%/*}")"
    done
    output=$(list_evaluated_modules) && refute_output_contains untouched
}
