#!/usr/bin/env bats
# Binary caches: cache keys, signatures, and the handling of invalid entries.
# shellcheck disable=SC2016,SC2030,SC2031 # the quoted text is for the build's shell; each test is a subshell
load ../support/helpers
load ../support/cache

setup_case() {
    setup_binary_cache
    write_script_recipe low 1 'echo $RANDOM$RANDOM >%(installdir)s/stamp' \
        "option('fast', { default = false, help = 'Faster.' })"
    write_script_recipe a 1 'echo $RANDOM$RANDOM >%(installdir)s/stamp' "dependencies = { { 'low', '1' } }"
}

# Installs into an empty prefix, and prints the modules that were restored from the cache.
# If eb-lite fails, also prints its exit status, so that the caller's assertion fails.
get_restored_modules() { # ARGUMENT...
    rm -rf "$OTHER_PREFIX"
    run_in_other_prefix "$@" -r --json 2>"$TEST_ROOT/messages" >"$TEST_ROOT/result" ||
        echo "eb-lite exited with status $?"
    <"$TEST_ROOT/result" jq -r '[.packages[] | select(.restored_from) | .module] | join(" ")'
}

@test "a pushed package is restored in another prefix without its sources, under each sandbox backend" {
    require_backends namespace landlock seccomp
    create_archive a.tar.gz data=hello
    write_script_recipe a 1 'cp data %(installdir)s; echo $RANDOM$RANDOM >%(installdir)s/stamp' \
        "dependencies = { { 'low', '1' } }" "sources = { 'a.tar.gz' }" "checksums = { '$(get_sha256 a.tar.gz)' }"
    run -0 push_to_cache a-1.eb -r
    assert_output_contains "Pushed 2 to $CACHE, which had 0 already"
    run -0 file "$CACHE"/a/1/*.tar.zst
    assert_output_contains Zstandard
    rm a.tar.gz
    local sandbox
    for sandbox in namespace landlock seccomp none; do
        assert_equal "$(get_restored_modules a-1.eb --sandbox=$sandbox)" "low/1 a/1"
        cmp "$SOFTWARE/a/1/stamp" "$OTHER_PREFIX/software/a/1/stamp"
    done
    run_in_other_prefix --verify
    assert_equal "$(jq -c '[.key, .sources, .requested]' "$OTHER_PREFIX/software/a/1/easybuild/record.json")" \
        "$(jq -c '[.key, .sources, .requested]' "$SOFTWARE/a/1/easybuild/record.json")"
    assert_equal "$(MODULEPATH=$OTHER_PREFIX/modules/all run_with_module a/1 'echo $EBROOTLOW')" \
        "$OTHER_PREFIX/software/low/1"
}

@test "an existing installation is pushed with its build dependencies, and only once" {
    write_script_recipe a 1 'touch %(installdir)s/x' "builddependencies = { { 'low', '1' } }"
    eb-lite a-1.eb -r
    echo private >"$SOFTWARE/a/1/notes"
    run -0 push_to_cache a-1.eb
    assert_output_contains "Pushed 2 to"
    run -0 push_to_cache a-1.eb
    assert_output_contains "Pushed 0 to $CACHE, which had 2 already"
    assert_equal "$(get_restored_modules a-1.eb)" "low/1 a/1"
    assert_path_absent "$OTHER_PREFIX/software/a/1/notes"
}

@test "an installation is not pushed if it was modified or its build used the network" {
    eb-lite a-1.eb -r
    echo more >>"$SOFTWARE/a/1/stamp"
    run -1 push_to_cache a-1.eb
    assert_output_contains "cannot push a/1: stamp has changed since it was installed" "Pushed 1 to"
    assert_equal "$(find "$CACHE/a" -type f)" ""
    write_script_recipe low 1 'touch %(installdir)s/x' "network = true"
    run -0 push_to_cache low-1.eb a-1.eb --rebuild
    assert_output_contains "low/1: not pushed, since its build used the network" "a/1: not pushed"
}

@test "a package built on a modified dependency is neither pushed nor restored" {
    push_to_cache a-1.eb -r
    local modification
    for modification in "echo edited >$SOFTWARE/low/1/stamp" "touch $SOFTWARE/low/1/extra.h" \
        "echo 'setenv(\"A\", \"1\")' >>$MODULES/low/1.lua"; do
        rm -r "$PREFIX"
        eb-lite low-1.eb --cache="$CACHE"
        eval "$modification"
        run -0 eb-lite a-1.eb --cache="$CACHE"
        refute_output_contains "restored from"
        eb-lite low-1.eb --module-only --rebuild
        run push_to_cache a-1.eb
        assert_output_contains "a/1: not pushed, since it was built on low/1, whose files or modulefile had been modified"
    done
}

@test "an installation is not pushed if its tests failed, it used ccache, or it is outdated" {
    write_script_recipe low 1 'echo $RANDOM$RANDOM >%(installdir)s/stamp' "steps.test = function(b) b:run('false') end"
    run -0 push_to_cache a-1.eb -r --ignore-test-failure
    assert_output_contains "low/1: not pushed, since its tests failed" "a/1: not pushed" "Pushed 0 to"
    touch data
    write_script_recipe low 1 'echo $RANDOM$RANDOM >%(installdir)s/stamp' "sources = { 'data' }"
    run -0 push_to_cache low-1.eb --rebuild --use-ccache
    assert_output_contains "low/1: not pushed, since it was built with --use-ccache"
    eb-lite low-1.eb a-1.eb --rebuild
    eb-lite low-1.eb --rebuild
    run -0 push_to_cache a-1.eb
    assert_output_contains "a/1: not pushed, since its dependency low/1 has changed" "Pushed 1 to"
}

@test "a change to any input changes the cache key of the package and of its dependents" {
    mkdir blocks
    echo "return { description = 'x', parent = 'Bundle', steps = { build = require('lib.own') } }" >blocks/Own.lua
    mkdir blocks/lib && echo 'return function() end' >blocks/lib/own.lua
    export EBLITE_INCLUDE_EASYBLOCKS=$RECIPES/blocks EBLITE_KEEP_ENV=BUILD_SETTING BUILD_SETTING=1
    write_site_module vendor/1.lua "setenv('V', '1')"
    echo one >data
    printf '%s\n' '--- /dev/null' '+++ new' '@@ -0,0 +1 @@' '+one' >fix.patch
    write_script_recipe low 1 'cp data new %(installdir)s' "easyblock = 'Own'" "sources = { 'data' }" \
        "patches = { { 'fix.patch', 0 } }" "dependencies = { { 'vendor/1', EXTERNAL_MODULE } }"
    push_to_cache a-1.eb -r
    assert_equal "$(get_restored_modules a-1.eb)" "low/1 a/1"
    local file
    for file in low-1.eb data fix.patch blocks/Own.lua blocks/lib/own.lua "$TEST_ROOT/site/vendor/1.lua"; do
        cp "$file" "$TEST_ROOT/saved"
        echo >>"$file"
        assert_equal "$file: $(get_restored_modules a-1.eb)" "$file: "
        cp "$TEST_ROOT/saved" "$file"
    done
    echo 'return {}' >hooks.lua
    assert_equal "$(get_restored_modules a-1.eb --hooks=hooks.lua)$(get_restored_modules a-1.eb --optarch=GENERIC)$(get_restored_modules a-1.eb --disable-rpath)$(BUILD_SETTING=2 get_restored_modules a-1.eb)" \
        ""
    echo >>a-1.eb
    assert_equal "$(get_restored_modules a-1.eb)" low/1
}

@test "option values are part of the cache key, and --rebuild builds the requested recipe from source" {
    push_to_cache a-1.eb -r
    assert_equal "$(get_restored_modules a-1.eb --set low:fast=true)" ""
    push_to_cache a-1.eb -r --set low:fast=true
    assert_equal "$(get_restored_modules a-1.eb --set low:fast=true)" "low/1+fast a/1+low.fast"
    assert_equal "$(get_restored_modules a-1.eb --rebuild)" low/1
}

@test "a build for another CPU is not restored" {
    require_backends namespace seccomp
    push_to_cache a-1.eb -r
    local edit
    for edit in 's/^model\t.*/model\t\t: 999/' 's/^flags.*/& avx9000/' 's/^flags.*/& new_mitigation/'; do
        sed "$edit" /proc/cpuinfo >"$TEST_ROOT/cpuinfo" # a mock of another node's CPU
        rm -rf "$OTHER_PREFIX"
        MODULEPATH='' run -0 bwrap --dev-bind / / --ro-bind "$TEST_ROOT/cpuinfo" /proc/cpuinfo eb-lite a-1.eb -r \
            --prefix="$OTHER_PREFIX" --cache="$CACHE" --sandbox=seccomp
        awk '/restored from/ { count++ } END { print count + 0 }' <<<"$output" >>counts
    done
    assert_equal "$(xargs <counts)" "0 0 2"
}

@test "a dependency with the same name but different inputs causes a cache miss" {
    push_to_cache a-1.eb -r
    cp low-1.eb "$TEST_ROOT/saved"
    echo '-- edited' >>low-1.eb
    run_in_other_prefix low-1.eb
    cp "$TEST_ROOT/saved" low-1.eb
    run -0 run_in_other_prefix a-1.eb -r
    refute_output_contains "restored from"
}

@test "an unsigned, altered, truncated or misplaced entry is rejected with a notice, and the package is built" {
    push_to_cache a-1.eb -r
    cp -r "$CACHE" "$TEST_ROOT/good"
    generate_key_pair untrusted
    local entry archive case
    entry=$(echo "$CACHE"/a/1/*.entry) archive=$(echo "$CACHE"/a/1/*.zst)
    for case in "unsigned or truncated|sed -i 2d $entry" "unsigned or truncated|truncate -s -9 $entry" \
        "unsigned or truncated|truncate -s 0 $entry" "the entry was altered|sed -i 1s/bytes..../bytes\\\":9/ $entry" \
        "signed for another build|cp $CACHE/low/1/*.entry $entry" "archive is truncated|truncate -s -1 $archive" \
        "archive was altered|echo >>$archive" "cannot get the entry's archive|rm $archive" \
        "archive was altered|printf XXXX | dd of=$archive seek=20 bs=1 conv=notrunc" \
        "cannot get the entry's archive|rm $archive; mkfifo $archive" \
        "not trusted|EBLITE_CACHE_KEY=$TEST_ROOT/untrusted.pem push_to_cache a-1.eb && cp -r $TEST_ROOT/good/low $CACHE"; do
        rm -r "$CACHE" && cp -r "$TEST_ROOT/good" "$CACHE"
        eval "${case#*|}"
        assert_equal "$case: $(get_restored_modules a-1.eb)" "$case: low/1"
        output=$(<"$TEST_ROOT/messages")
        assert_output_contains "NOTICE: a/1: the cache entry in $CACHE is rejected" "${case%%|*}" "[SUCCESS] a/1"
    done
    assert_equal "$(get_restored_modules a-1.eb --cache-trust="$TEST_ROOT/site.pub,$TEST_ROOT/untrusted.pub")" \
        "low/1 a/1"
    push_to_cache a-1.eb
    assert_equal "$(get_restored_modules a-1.eb)" "low/1 a/1"
}

@test "a static HTTP server works as a cache, and an unreachable one is skipped" {
    push_to_cache a-1.eb -r --set low:fast=true
    run_in_background "$TEST_ROOT/web.log" python3 -u -m http.server --bind 127.0.0.1 --directory "$TEST_ROOT" 0
    wait_until grep -q port "$TEST_ROOT/web.log"
    local url
    url=$(grep -o 'http://[^/]*' "$TEST_ROOT/web.log")
    mkdir "$TEST_ROOT/empty"
    CACHE=$url/empty,${url/\/\//\/\/me:secret@}/cache/
    assert_equal "$(get_restored_modules a-1.eb --set low:fast=true)" "low/1+fast a/1+low.fast"
    run -1 grep -r 'secret\|NOTICE' "$TEST_ROOT/messages" "$OTHER_PREFIX"
    assert_equal "$(get_restored_modules a-1.eb --set low:fast=true --offline)" ""
    kill "$BACKGROUND_PID" && wait "$BACKGROUND_PID" || true
    CACHE=$url/cache
    assert_equal "$(get_restored_modules a-1.eb) $(grep -c 'skipping the cache' "$TEST_ROOT/messages")" " 1"
    grep -F '[SUCCESS] a/1' "$TEST_ROOT/messages"
}

@test "a source without a checksum is fetched first, and its digest is part of the cache key" {
    echo one >"$TEST_ROOT/data"
    write_script_recipe low 1 'cp data %(installdir)s' "sources = { 'data' }" "source_urls = { 'file://$TEST_ROOT' }"
    push_to_cache a-1.eb -r
    assert_equal "$(get_restored_modules a-1.eb)" "low/1 a/1"
    echo two >"$TEST_ROOT/data"
    assert_equal "$(get_restored_modules a-1.eb) $(<"$OTHER_PREFIX/software/low/1/data")" " two"
}

@test "the sanity check runs after every restore, and a failure falls back to a source build" {
    echo data >data
    write_script_recipe low 1 'echo %(installdir)s | rev >%(installdir)s/home' "sources = { 'data' }" \
        "sanity_check_commands = { 'rev \$EBROOTLOW/home | grep -Fx \$EBROOTLOW' }"
    push_to_cache a-1.eb -r
    assert_equal "$(get_restored_modules a-1.eb --skip-sanity-check)" a/1
    grep 'low/1: building from source, because Sanity check failed' "$TEST_ROOT/messages"
    assert_equal "$(rev "$OTHER_PREFIX/software/low/1/home")" "$OTHER_PREFIX/software/low/1"
}

@test "a missing or older host library prevents a restore" {
    mkdir "$TEST_ROOT/host"
    (cd "$TEST_ROOT/host" && eval "$(print_library_snippet host)" && mv libhost.so libhost.so.1.5 &&
        ln -s libhost.so.1.5 libhost.so)
    export EBLITE_SANDBOX_READ=$TEST_ROOT/host
    write_script_recipe a 1 \
        "test -e $TEST_ROOT/host/libhost.so || exec touch %(installdir)s/plain; $(print_program_snippet "-L$TEST_ROOT/host -lhost")"
    push_to_cache a-1.eb
    cd "$TEST_ROOT/host"
    mv libhost.so.1.5 libhost.so.1.10 && ln -sf libhost.so.1.10 libhost.so
    assert_equal "$(get_restored_modules a-1.eb)" a/1
    mv libhost.so.1.10 libhost.so.1.4 && ln -sf libhost.so.1.4 libhost.so
    assert_equal "$(get_restored_modules a-1.eb)" ""
    grep 'the cached build used libhost.so.1.5, and this host has the older' "$TEST_ROOT/messages"
    rm libhost.so
    assert_equal "$(get_restored_modules a-1.eb)" ""
    grep "the cached build links $TEST_ROOT/host/libhost.so, which is missing on this host" "$TEST_ROOT/messages"
}

@test "missing or unusable signing keys are rejected before any build starts" {
    EBLITE_CACHE_TRUST='' run -2 run_in_other_prefix a-1.eb -r
    assert_output_contains "--cache needs --cache-trust"
    EBLITE_CACHE_KEY='' run -2 push_to_cache a-1.eb -r
    assert_output_contains "--cache-push needs --cache-key"
    run -2 run_in_other_prefix a-1.eb -r --cache="$TEST_ROOT/typo"
    assert_output_contains "typo is not a directory"
    run -2 push_to_cache a-1.eb -r --cache-key="$TEST_ROOT/site.pub"
    assert_output_contains "is a public key"
    run -2 run_in_other_prefix a-1.eb -r --cache-trust="$TEST_ROOT/site.pem"
    assert_output_contains "is a private key"
    openssl genpkey -algorithm ec -pkeyopt ec_paramgen_curve:prime256v1 -out ec.pem
    run -2 push_to_cache a-1.eb -r --cache-key=ec.pem
    assert_output_contains "is not a private Ed25519 key" "openssl genpkey"
    openssl genpkey -algorithm ed25519 -aes256 -pass pass:word -out encrypted.pem
    run -2 push_to_cache a-1.eb -r --cache-key=encrypted.pem
    assert_output_contains "has a passphrase"
    chmod a+r "$TEST_ROOT/site.pem"
    run -2 push_to_cache a-1.eb -r
    assert_output_contains "the private key $TEST_ROOT/site.pem is world-readable"
    assert_path_absent "$SOFTWARE/low"
}
