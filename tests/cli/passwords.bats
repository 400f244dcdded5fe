#!/usr/bin/env bats
# A password in a URL is used for the download, and is neither shown nor stored.
load ../support/helpers

setup_case() {
    start_server https
    mkdir "$TEST_ROOT/www/private"
    create_archive "$TEST_ROOT/www/private/a-1.tar.gz" a-1/file=content
    SECRET_URL=https://user:s3cr%40t@127.0.0.1:$PORT/private
    write_recipe a 1 "easyblock = 'Tarball'" "sources = { SOURCE_TAR_GZ }" "source_urls = { '$SECRET_URL' }" \
        "homepage = '$SECRET_URL'" "docurls = { '$SECRET_URL' }" "description = 'See $SECRET_URL'" \
        "postinstallcmds = { 'true $SECRET_URL' }"
}

@test "the software catalog hides passwords and tokens, including those that a recipe computes" {
    mkdir b
    echo "Get it from <$SECRET_URL>." >b/README.md
    write_named_recipe b/b-1.eb b 1 "local password = 's3cret'" \
        "source_urls = { 'ftp://me:' .. password .. '@host/b', 'https://s3crtoken@host/b' }" \
        "download_instructions = 'wget $SECRET_URL; git clone ssh://git@host/b'"
    eb-lite --library "$TEST_ROOT/site"
    run -1 grep -r s3cr "$TEST_ROOT/site"
    run -0 cat "$TEST_ROOT"/site/*/{a,b}.html
    assert_output_contains "https://user:***@127.0.0.1" "ssh://git@host/b" "Get it from"
}

@test "queries and errors hide passwords" {
    local options
    for options in -x "-x --json" --evaluate --show-ec \
        "--show-config --cache $SECRET_URL --extra-source-urls ${SECRET_URL/https/ftp}"; do
        # shellcheck disable=SC2086 # several words
        run -0 eb-lite a-1.eb --debug $options
        assert_output_contains "127.0.0.1:$PORT"
        refute_output_contains s3cr
    done
    write_recipe b 1 "sources = { '$SECRET_URL/missing' }"
    run -41 eb-lite b-1.eb
    refute_output_contains s3cr
    write_recipe b 1 "error('$SECRET_URL')"
    run -5 eb-lite b-1.eb --json
    refute_output_contains s3cr
}

@test "an installation, its module, its log and its lockfile contain no password" {
    run -0 eb-lite a-1.eb --lock "$TEST_ROOT/a.lock"
    refute_output_contains s3cr
    assert_equal "$(cat "$SOFTWARE/a/1/file")" content
    run -1 grep -rl s3cr "$PREFIX" "$TEST_ROOT/a.lock"
    run -0 eb-lite --sbom a/1
    refute_output_contains s3cr
    run -0 eb-lite --outdated
    refute_output_contains a/1
}
