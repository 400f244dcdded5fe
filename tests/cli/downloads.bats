#!/usr/bin/env bats
# Downloads, checksums and the source cache.
load ../support/helpers

# Serves a-1.tar.gz, and sets SUM to its digest and CACHED to its path in the source cache.
serve_archive() { # http|https
    start_server "$1"
    create_archive "$TEST_ROOT/www/a-1.tar.gz" a-1/file=real "a-1/noise=$(head -c 30000 /dev/urandom | base64)"
    SUM=$(get_sha256 "$TEST_ROOT/www/a-1.tar.gz")
    CACHED=$PREFIX/sources/a/a/a-1.tar.gz
}

write_download_recipe() { # CHECKSUMS URL...
    local checksums=$1
    shift
    write_recipe a 1 "easyblock = 'Tarball'" "sources = { SOURCE_TAR_GZ }" "source_urls = { $(printf "'%s', " "$@") }" \
        "checksums = { $checksums }"
}

@test "mirrors are tried in order: a 404 and an HTML page are skipped, and never cached" {
    serve_archive http
    write_download_recipe "'$SUM'" "$URL/missing" "$URL/page" "$URL/moved"
    run -0 eb-lite a-1.eb
    assert_equal "$(cat "$SOFTWARE/a/1/file")" real
    assert_equal "$(ls -A "${CACHED%/*}")" a-1.tar.gz
    assert_equal "$(jq -r '.sources[0].sha256' "$SOFTWARE/a/1/easybuild/record.json")" "$SUM"
}

@test "an HTML page is skipped even if the source has no checksum" {
    serve_archive https
    write_download_recipe "" "$URL/page" "$URL/files"
    run -0 eb-lite a-1.eb --fetch
    assert_equal "$(get_sha256 "$CACHED")" "$SUM"
}

@test "when all mirrors fail, the error lists the reason for each" {
    serve_archive http
    write_download_recipe "'$SUM'" "$URL/missing" "${URL/\/\//\/\/user:secret@}/page"
    run -41 eb-lite a-1.eb
    assert_output_contains "a/1 failed in the fetch step" "404" "is a web page" "put the file at $CACHED"
    refute_output_contains secret
    assert_equal "$(ls -A "${CACHED%/*}")" ""
}

@test "a busy server is retried, and an interrupted transfer is resumed" {
    serve_archive http
    write_download_recipe "'$SUM'" "$URL/busy-once"
    run -0 eb-lite a-1.eb --fetch
    rm "$CACHED"
    write_download_recipe "'$SUM'" "$URL/cut-once"
    run -0 eb-lite a-1.eb --fetch
    grep -E '/cut-once/a-1.tar.gz from [1-9]' "$TEST_ROOT/http.log"
    assert_equal "$(get_sha256 "$CACHED")" "$SUM"
}

@test "a partial download from an earlier run is resumed, or discarded if that is impossible" {
    serve_archive http
    mkdir -p "${CACHED%/*}"
    local server_mode
    for server_mode in files no-ranges; do
        write_download_recipe "'$SUM'" "$URL/$server_mode"
        head -c 1000 "$TEST_ROOT/www/a-1.tar.gz" >"$CACHED.part"
        run -0 eb-lite a-1.eb --fetch
        rm "$CACHED"
    done
    grep '/files/a-1.tar.gz from 1000' "$TEST_ROOT/http.log"
    write_download_recipe "'$SUM'" "$URL/files"
    echo garbage >"$CACHED.part"
    run -0 eb-lite a-1.eb --fetch
    assert_equal "$(get_sha256 "$CACHED")" "$SUM"
}

@test "a stalled mirror times out, and the next one is tried" {
    serve_archive http
    write_download_recipe "'$SUM'" "$URL/stalled" "$URL/files"
    run -0 eb-lite a-1.eb --fetch --download-timeout 1
}

@test "the proxy in the environment is used" {
    serve_archive http
    write_download_recipe "'$SUM'" "http://127.0.0.1:1/files"
    http_proxy=$URL run -0 eb-lite a-1.eb --fetch
    grep http://127.0.0.1:1/files/a-1.tar.gz "$TEST_ROOT/http.log"
}

@test "several files are downloaded concurrently" {
    start_server https
    echo one | tee "$TEST_ROOT"/www/{1,2,3}.txt
    write_recipe a 1 "sources = { '1.txt', '2.txt', '3.txt' }" "source_urls = { '$URL/three-at-once' }"
    run -0 eb-lite a-1.eb --fetch
    assert_equal "$(grep -c three-at-once "$TEST_ROOT/https.log")" 3
}

@test "downloads run concurrently with builds" {
    serve_archive http
    write_recipe first 1
    write_download_recipe "'$SUM'" "$URL/blocked"
    echo "dependencies = { { 'first', '1' } }" >>a-1.eb
    run_in_background "$TEST_ROOT/out" eb-lite a-1.eb -r
    wait_until test -f "$MODULES/first/1.lua"
    wait_until grep -q blocked "$TEST_ROOT/http.log"
    touch "$TEST_ROOT/www/go"
    wait "$BACKGROUND_PID"
}

@test "an untrusted TLS certificate is rejected" {
    serve_archive https
    write_download_recipe "'$SUM'" "$URL/files"
    unset CURL_CA_BUNDLE
    run -41 eb-lite a-1.eb --fetch
    assert_output_contains certificate
}

@test "without a checksum, HTTP and FTP URLs and a redirect from HTTPS to HTTP are rejected" {
    serve_archive http
    local http_port=$PORT
    write_download_recipe "" "$URL/files" "ftp://127.0.0.1:$PORT/files"
    run -42 eb-lite a-1.eb
    assert_output_contains "the recipe has no checksum"
    start_server https
    write_download_recipe "" "$URL/to-port-$http_port"
    run -41 eb-lite a-1.eb
    assert_output_contains "rejected a redirect"
    assert_equal "$(cat "$TEST_ROOT/http.log")" "$http_port"
}

@test "an HTTPS source without a checksum is pinned to the digest of its first download" {
    serve_archive https
    write_download_recipe "" "$URL/files"
    run -0 eb-lite a-1.eb --fetch
    assert_output_contains "pinned to sha256 $SUM"
    create_archive "$TEST_ROOT/www/a-1.tar.gz" a-1/file=changed
    rm -r "$PREFIX/sources"
    run -42 eb-lite a-1.eb
    assert_output_contains "not $SUM" "has changed since"
    assert_path_absent "$CACHED"
}

@test "a new version does not reuse the old version's cached file of the same name" {
    start_server https
    echo one >"$TEST_ROOT/www/1"
    echo two >"$TEST_ROOT/www/2"
    local version
    for version in 1 2; do
        write_recipe a $version "easyblock = 'Tarball'" \
            "sources = { { filename = 'data', download_filename = '%(version)s' } }" "source_urls = { '$URL/files' }"
        eb-lite a-$version.eb
    done
    assert_equal "$(cat "$SOFTWARE"/a/{1,2}/data)" $'one\ntwo'
}

@test "an empty or truncated cached source is renamed and downloaded again, or is an error with --offline" {
    serve_archive https
    mkdir -p "${CACHED%/*}"
    local checksums size
    for checksums in "'$SUM'" ""; do
        for size in 0 9000; do
            write_download_recipe "$checksums" "$URL/files"
            rm -rf "$SOFTWARE"
            head -c $size "$TEST_ROOT/www/a-1.tar.gz" >"$CACHED"
            run -42 eb-lite a-1.eb --offline
            assert_output_contains "$CACHED" "run without --offline"
            run -0 eb-lite a-1.eb --fetch
            assert_output_contains "renamed to $CACHED.bad"
            assert_equal "$(get_sha256 "$CACHED") $(stat -c %s "$CACHED.bad")" "$SUM $size"
        done
    done
}

@test "--fetch builds nothing, and --offline then needs no server" {
    serve_archive http
    write_download_recipe "'$SUM'" "$URL/files"
    run -30 eb-lite a-1.eb --offline
    assert_output_contains "--offline forbids a download"
    run -0 eb-lite a-1.eb --fetch
    assert_path_absent "$MODULES"
    run -0 eb-lite a-1.eb --offline
    assert_equal "$(grep -c files "$TEST_ROOT/http.log")" 1
}

@test "--fetch populates a source path that suffices for an offline build, and lists every missing source" {
    git init -q "$TEST_ROOT/repository"
    echo tagged >"$TEST_ROOT/repository/file"
    git -C "$TEST_ROOT/repository" add file
    git_as_test_user -C "$TEST_ROOT/repository" commit -qm file
    git -C "$TEST_ROOT/repository" tag v1
    echo plain >"$TEST_ROOT/data"
    write_script_recipe tool 1 'cp data %(installdir)s' "sources = { 'data' }" "source_urls = { 'file://$TEST_ROOT' }"
    write_script_recipe a 1 'cp file %(installdir)s' "builddependencies = { { 'tool', '1' } }" \
        "sources = { { filename = 'a.tar.gz', git_config = { url = 'file://$TEST_ROOT', repo_name = 'repository', tag = 'v1' } } }"
    eb-lite tool-1.eb
    eb-lite a-1.eb -r --fetch --sourcepath="$TEST_ROOT/exported"
    rm -r "$TEST_ROOT"/{repository,data,prefix}
    mv "$TEST_ROOT"/{exported,imported}
    eb-lite a-1.eb -r --offline --sourcepath="$TEST_ROOT/imported"
    assert_equal "$(cat "$SOFTWARE"/{a/1/file,tool/1/data} | xargs)" "tagged plain"

    write_recipe low 1 "sources = { 's1', 's2', 's3', 's4', 's5', 's6' }" "source_urls = { 'file://$TEST_ROOT' }"
    write_recipe b 1 "sources = { 's7' }" "patches = { 's8.patch' }" "dependencies = { { 'low', '1' } }"
    run -41 eb-lite b-1.eb -r --fetch
    assert_output_contains "cannot get s"{1..6} "cannot find s"{7,8}
}

@test "a wrong checksum in the recipe does not delete the cached file" {
    serve_archive http
    write_download_recipe "'$SUM'" "$URL/files"
    eb-lite a-1.eb --fetch
    write_download_recipe "('0'):rep(64)" "$URL/files"
    run -42 eb-lite a-1.eb
    assert_output_contains "has the sha256 $SUM"
    assert_equal "$(ls -A "${CACHED%/*}")" a-1.tar.gz
}

@test "a checksum's key may omit the source's directory" {
    mkdir v1 && echo one >v1/one.txt
    write_recipe a 1 "sources = { 'v1/one.txt' }" "checksums = { { ['one.txt'] = '$(get_sha256 v1/one.txt)' } }"
    eb-lite a-1.eb --fetch
    echo two >v1/one.txt
    run -42 eb-lite a-1.eb --fetch
}

@test "every form of checksums is supported, and a wrong digest fails in each" {
    echo one >one.txt
    echo two >two.txt
    local one two md5 form wrong="('0'):rep(64)"
    one="'$(get_sha256 one.txt)'" two="'$(get_sha256 two.txt)'" md5="{ 'md5', '$(md5sum <one.txt | cut -c-32)' }"
    for form in "{ $one, @ }" "{ ${one^^}, { 'sha256', @ } }" "{ $md5, tuple { 'SHA256', @ } }" \
        "{ None, any_of { $wrong, @ } }" "{ { $md5, { 'size', 4 } }, { $two, @ } }" \
        "{ { ['two.txt'] = @ }, { ['one.txt'] = $one } }" "{ ['two.txt'] = @, ['one.txt'] = $one }" \
        "{ { ['two.txt'] = any_of { @, $wrong } }, $one }"; do
        write_recipe a 1 "sources = { 'one.txt', 'two.txt' }" "checksums = ${form/@/$two}"
        run -0 eb-lite a-1.eb --fetch
        write_recipe a 1 "sources = { 'one.txt', 'two.txt' }" "checksums = ${form/@/$one}"
        run -42 eb-lite a-1.eb --fetch
        assert_output_contains "wrong checksum: $RECIPES/two.txt"
    done
}

@test "the error for a source that needs a manual download includes download_instructions" {
    write_recipe a 1 "sources = { 'a.run' }" "download_instructions = 'Register first.'"
    run -30 eb-lite a-1.eb
    assert_output_contains "Register first." "put the file at $PREFIX/sources/a/a/a.run"
}

@test "one error lists the missing sources of all packages" {
    unset EBLITE_ROBOT_PATHS
    run -30 eb-lite OSU-Micro-Benchmarks-7.3-OpenMPI-5.0.0.eb -r --offline
    assert_output_contains "cannot find ucx-1.15.0.tar.gz" "cannot find openmpi-5.0.0.tar.bz2" \
        "cannot find osu-micro-benchmarks-7.3.tar.gz"
}

@test "--inject-checksums adds or replaces checksums, and preserves the rest of the recipe" {
    serve_archive https
    echo patch >fix.patch
    write_recipe a 1 "source_urls = { '$URL/files' }" "sources = {" "  SOURCE_TAR_GZ," "}" "patches = { 'fix.patch' }" \
        "-- the end"
    cp a-1.eb original
    run -0 eb-lite a-1.eb --inject-checksums
    cmp original a-1.eb.bak
    assert_equal "$(tail -5 a-1.eb)" "checksums = {
    { ['a-1.tar.gz'] = '$SUM' },
    { ['fix.patch'] = '$(get_sha256 fix.patch)' },
}
-- the end"
    run -1 eb-lite a-1.eb --inject-checksums
    echo changed >fix.patch
    run -0 eb-lite a-1.eb --inject-checksums --force
    assert_equal "$(grep -c checksums a-1.eb)" 1
    run -0 eb-lite a-1.eb --fetch
    write_recipe b 1 "sources = { 'fix.patch' }; checksums = { '$SUM' }; description = 'kept'"
    run -0 eb-lite b-1.eb --inject-checksums --force
    assert_equal "$(eb-lite --evaluate b-1.eb | jq -r '.description + .checksums[0]["fix.patch"]')" \
        "kept$(get_sha256 fix.patch)"
}

@test "a checksum map may be nested in a list or among alternatives" {
    echo one >one.txt
    local one form wrong="('0'):rep(64)"
    one="'$(get_sha256 one.txt)'"
    for form in "{ $one, { ['one.txt'] = @, other = $wrong } }" \
        "any_of { { ['one.txt'] = $wrong }, { ['one.txt'] = @ } }" "{ ['one.txt'] = { { ['one.txt'] = @ } } }"; do
        write_recipe a 1 "sources = { 'one.txt' }" "checksums = { ${form/@/$one} }"
        run -0 eb-lite a-1.eb --fetch
        write_recipe a 1 "sources = { 'one.txt' }" "checksums = { ${form/@/$wrong} }"
        run -42 eb-lite a-1.eb --fetch
    done
    write_recipe a 1 "sources = { 'one.txt' }" "checksums = { { $one, { other = $one } } }"
    run -5 eb-lite a-1.eb --fetch
    assert_output_contains "a map among the checksums of one.txt has entries only for other"
}

@test "an OpenSSL without SHA-256 is an error" {
    printf '%s\n' 'openssl_conf = init' '[init]' 'providers = providers' '[providers]' 'null = null' '[null]' \
        'activate = 1' >"$TEST_ROOT/openssl.cnf"
    write_recipe a 1
    OPENSSL_CONF=$TEST_ROOT/openssl.cnf run -40 eb-lite a-1.eb --lock a.lock -D
    assert_output_contains "OpenSSL does not offer sha256"
    assert_path_absent a.lock
    OPENSSL_CONF=$TEST_ROOT/openssl.cnf run -40 eb-lite a-1.eb
    assert_path_absent "$MODULES/a/1.lua"
}
