#!/usr/bin/env bats
# Retries, fallback mirrors and PyPI's index. All servers are on loopback.
# shellcheck disable=SC2030,SC2031 # each test has its own environment
load ../support/helpers

setup_case() {
    start_server https
    mkdir -p "$TEST_ROOT/www/tree"
    echo content >"$TEST_ROOT/www/data"
    SUM=$(get_sha256 "$TEST_ROOT/www/data")
    CACHED=$PREFIX/sources/a/a/data
}

write_recipe_with_urls() { # URL...
    write_recipe a 1 "sources = { 'data' }" "checksums = { '$SUM' }" "source_urls = { $(printf "'%s', " "$@") }"
}

publish_file() { # PATH
    install -D "$TEST_ROOT/www/data" "$TEST_ROOT/www/tree/$1"
}

count_requests() { # TEXT
    awk -v text="$1" 'index($0, text) { count++ } END { print count + 0 }' "$TEST_ROOT/https.log"
}

@test "a transient error is retried up to six times, and a 404 is not" {
    write_recipe_with_urls "$URL/missing" "$URL/fail-503-5"
    run -0 eb-lite a-1.eb --fetch
    assert_equal "$(count_requests /missing/) $(count_requests /fail-503-5/)" "1 6"
    rm "$CACHED"
    write_recipe_with_urls "$URL/fail-500-9"
    run -41 eb-lite a-1.eb --fetch --download-attempts 2
    assert_output_contains "500 (2 attempts)"
    assert_equal "$(count_requests /fail-500-9/)" 2
}

@test "HTTP 429 is retried after the delay in Retry-After" {
    write_recipe_with_urls "$URL/retry-after-3"
    run -0 eb-lite a-1.eb --fetch
    assert_output_contains "HTTP status 429 with Retry-After: 3; retrying in 3 s"
    assert_equal "$(count_requests /retry-after-3/)" 2
    rm "$CACHED"
    write_recipe_with_urls "$URL/fail-429-1"
    run -0 eb-lite a-1.eb --fetch
    assert_equal "$(get_sha256 "$CACHED")" "$SUM"
}

@test "a long Retry-After does not delay the next URL, and one of a day ends the attempts" {
    write_recipe_with_urls "$URL/retry-after-500" "$URL/files"
    run -0 eb-lite a-1.eb --fetch
    refute_output_contains retrying
    rm "$CACHED"
    write_recipe_with_urls "$URL/retry-after-86400"
    run -41 eb-lite a-1.eb --fetch
    assert_output_contains "Retry-After: 86400"
}

@test "a redirector is retried when its mirror is down or does not have the file" {
    write_recipe_with_urls "$URL/redirector"
    run -0 eb-lite a-1.eb --fetch
    assert_equal "$(count_requests /redirector/)" 3
}

@test "a server that sends four bytes a second times out" {
    write_recipe_with_urls "$URL/slow"
    run -41 eb-lite a-1.eb --fetch --download-timeout 1
    assert_output_contains "too slow"
    assert_output_contains "(2 attempts)"
}

@test "--new retries transient errors" {
    create_archive "$TEST_ROOT/www/b-1.tar.gz" b-1/configure=x
    run -0 eb-lite --new "$URL/fail-503-3/b-1.tar.gz"
    grep "$(get_sha256 "$TEST_ROOT/www/b-1.tar.gz")" b-1.eb
}

@test "a file that is missing on one GNU mirror is tried on the others" {
    publish_file second/a/data
    write_recipe_with_urls "$URL/tree/first/a"
    run -0 eb-lite a-1.eb --fetch --gnu-mirror-urls "$URL/tree/first|$URL/tree/second"
    assert_equal "$(get_sha256 "$CACHED")" "$SUM"
}

@test "by default, -x lists GNU's other host and EasyBuild's source mirror" {
    unset EBLITE_EXTRA_SOURCE_URLS EBLITE_GNU_MIRROR_URLS
    local url
    for url in https://ftpmirror.gnu.org/gnu/a http://ftpmirror.gnu.org/a https://ftp.gnu.org/pub/gnu/a; do
        write_recipe_with_urls "$url"
        run -0 eb-lite a-1.eb -x --fetch --offline
        assert_output_contains "from $url/data" "from https://ftp.gnu.org/gnu/a/data" \
            "from https://sources.easybuild.io/a/a/data"
    done
}

@test "--extra-source-urls serves sources, renamed sources, patches and extensions" {
    export EBLITE_EXTRA_SOURCE_URLS="$URL/tree/empty|$URL/tree/mirror"
    local file
    for file in data upstream-name renamed-2 fix.patch extensions/e-1.tar.gz; do
        publish_file "mirror/a/Abc/$file"
    done
    write_recipe Abc 1 "source_urls = { '$URL/missing' }" "patches = { 'fix.patch' }" \
        "checksums = { '$SUM', '$SUM', '$SUM', '$SUM' }" \
        "sources = { 'data', { filename = 'renamed-1', download_filename = 'upstream-name' }, { filename = 'renamed-2', download_filename = 'x' } }" \
        "exts_defaultclass = 'Tarball'" "exts_list = { { 'e', '1', { checksums = { '$SUM' } } } }"
    run -0 eb-lite Abc-1.eb --fetch
    assert_equal "$(cd "$PREFIX/sources/a/Abc" && echo *)" "data e-1.tar.gz fix.patch renamed-1 renamed-2"
}

@test "a fallback mirror is not used without a checksum, and its file must match" {
    export EBLITE_EXTRA_SOURCE_URLS=$URL/tree/mirror EBLITE_GNU_MIRROR_URLS="$URL/missing|$URL/tree/mirror/a/a"
    publish_file mirror/a/a/data
    local checksums
    for checksums in "" "{ 'size', 8 }"; do
        write_recipe a 1 "sources = { 'data' }" "source_urls = { '$URL/missing' }" "checksums = { $checksums }"
        run -41 eb-lite a-1.eb --fetch
    done
    write_recipe_with_urls "$URL/missing"
    run -41 eb-lite a-1.eb --inject-checksums --force
    assert_equal "$(count_requests /mirror/)" 0
    echo changed >"$TEST_ROOT/www/tree/mirror/a/a/data"
    run -42 eb-lite a-1.eb --fetch --ignore-checksums
    assert_path_absent "$CACHED"
}

@test "a source without a URL is tried on the mirrors, and the error includes download_instructions" {
    export EBLITE_EXTRA_SOURCE_URLS=$URL/tree/mirror
    write_recipe a 1 "sources = { 'data' }" "checksums = { '$SUM' }" "download_instructions = 'Register first.'"
    run -30 eb-lite a-1.eb --fetch
    assert_output_contains "Register first." "$URL/tree/mirror/a/a/data"
    publish_file mirror/a/a/data
    run -0 eb-lite a-1.eb --fetch
}

@test "no slash is appended to a source URL that ends in =" {
    publish_file get
    write_recipe_with_urls "$URL/tree/get?name="
    run -0 eb-lite a-1.eb --fetch
    assert_equal "$(count_requests "/tree/get?name=data ")" 1
}

@test "--offline reads file:// sources and mirrors, and contacts no server" {
    write_recipe_with_urls "$URL/files" "file://$TEST_ROOT/www"
    run -0 eb-lite a-1.eb --fetch --offline
    rm "$CACHED"
    write_recipe_with_urls "$URL/files"
    publish_file mirror/a/a/data
    run -0 eb-lite a-1.eb --fetch --offline --extra-source-urls "$URL/tree/mirror|file://$TEST_ROOT/www/tree/mirror"
    assert_equal "$(count_requests data)" 0
}

write_index_page() { # PROJECT LINK...
    mkdir -p "$TEST_ROOT/www/tree/simple/$1"
    printf '<a data-requires-python="&gt;=3.8"\n href="%s#sha256=00">file</a><br>\n' \
        "${@:2}" >"$TEST_ROOT/www/tree/simple/$1/index.html"
}

@test "files from PyPI are looked up in the simple index" {
    # The proxy is a closed port, so that a failed lookup cannot reach PyPI itself.
    export EBLITE_PYPI_INDEX_URL=$URL/tree/simple https_proxy=http://127.0.0.1:1 no_proxy=127.0.0.1
    publish_file packages/12/my_tool-1+cpu.whl
    publish_file packages/34/my_tool-1.tar.gz
    write_index_page my-tool ../../packages/00/my_tool-1.1.tar.gz ../../packages/00/not_my_tool-1.tar.gz \
        "$URL/tree/packages/34/my_tool-1.tar.gz" "../../packages/12/my_tool-1%2Bcpu.whl"
    mv "$TEST_ROOT"/www/tree/packages/12/my_tool-1{+,%2B}cpu.whl # the test server does not decode URLs
    write_recipe My.Tool 1 "source_urls = { PYPI_SOURCE }" "sources = { 'my_tool-1+cpu.whl', SOURCE_TAR_GZ }" \
        "checksums = { '$SUM', '$SUM' }"
    run -0 eb-lite My.Tool-1.eb --fetch
    assert_equal "$(cat "$PREFIX"/sources/m/My.Tool/{my_tool-1+cpu.whl,My.Tool-1.tar.gz} | xargs)" "content content"
}

@test "a server with PyPI's layout has its own index, whose links are checked" {
    publish_file packages/12/a-1.whl
    write_index_page a /tree/packages/12/a-1.whl "http://127.0.0.1:$PORT/a-2.whl" "file://$TEST_ROOT/www/a-3.whl"
    local case version expected_status expected_text
    for case in "1|0|pinned to sha256 $SUM" "2|42|no checksum" "3|41|link to a local file" \
        "4|41|the index has no link to a-4.whl"; do
        IFS='|' read -r version expected_status expected_text <<<"$case"
        write_recipe a "$version" "source_urls = { '$URL/tree/packages/source/a/a' }" "sources = { 'a-$version.whl' }"
        run "-$expected_status" eb-lite "a-$version.eb" --fetch
        assert_output_contains "$expected_text"
    done
}

@test "an upstream easyconfig gets EasyBuild's URLs for a crate and for an extension on GitHub" {
    printf '%s\n' "easyblock = 'CargoPythonBundle'" "name = 'Parent'" "version = '1'" \
        "homepage = 'https://example.org'" "description = 'd'" "toolchain = SYSTEM" \
        "crates = [('c', '1'), ('g', '2', 'https://example.org/r.git', '0123456789abcdef')]" \
        "exts_list = [('e', '1', {'source_urls': [GITHUB_SOURCE]}), ('f', '1', {'source_urls': [GITHUB_SOURCE], 'github_account': 'own'})]" >Parent-1.eb
    run -0 eb-lite Parent-1.eb -x --fetch --offline
    assert_output_contains https://crates.io/api/v1/crates/c/1/download g-2-01234567.tar.xz https://github.com/parent/e/archive/e-1.tar.gz https://github.com/own/f/archive/f-1.tar.gz
}
