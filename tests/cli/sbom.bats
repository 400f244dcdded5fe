#!/usr/bin/env bats
# --sbom. SPDX_VALIDATOR is the path of SPDX's pyspdxtools, and the optional SPDX_SCHEMA is that of its JSON schema.
# shellcheck disable=SC2016 # the quoted text is for jq
load ../support/helpers

setup_case() {
    start_server http
    create_archive "$TEST_ROOT/www/a-1.tar.gz" a/file=text
    create_archive x-2.tar.gz x/file=text
    write_site_module site_mpi/4.lua ""
    write_site_module bare.lua ""
    write_recipe tool 1 "license = 'Ask us; see <terms>'"
    write_script_recipe lib+ 1 "$(print_program_snippet -lm)" "license = '(MIT OR Apache-2.0) AND Zlib'" \
        "option('debug', { default = false, help = '' })"
    write_recipe a 1 "sources = { 'a-1.tar.gz' }" "source_urls = { '${URL/:\/\//://me:secret@}/files' }" \
        "checksums = { '$(get_sha256 "$TEST_ROOT/www/a-1.tar.gz")' }" "license = 'MIT'" \
        "homepage = 'https://example.org'" "description = 'A \"thing\".'" "builddependencies = { { 'tool', '1' } }" \
        "dependencies = { { 'lib+', '1' }, { 'site_mpi', '4' }, { 'bare', EXTERNAL_MODULE } }" \
        "exts_defaultclass = 'Tarball'" "exts_list = { { 'x', '2' } }"
    eb-lite a-1.eb -r --set lib+:debug=true
    rm ./*.eb
    eb-lite --sbom a >a.spdx.json
}

@test "--sbom lists an installation's sources, extensions and dependencies without needing the recipes" {
    run -0 jq -r '(.packages | map({(.SPDXID): .name}) | add) as $names |
        .relationships[] | "\($names[.spdxElementId]) \(.relationshipType) \($names[.relatedSpdxElement])"' a.spdx.json
    assert_output_contains "null DESCRIBES a" "a DEPENDS_ON lib+" "a DEPENDS_ON site_mpi" "a DEPENDS_ON bare" \
        "tool BUILD_DEPENDENCY_OF a" "a GENERATED_FROM a-1.tar.gz" "a CONTAINS x" "lib+ DYNAMIC_LINK libm.so.6"
    run -0 jq -r '.packages[] | [.name, .versionInfo, .licenseDeclared, .downloadLocation, .checksums[0].checksumValue] | join("|")' a.spdx.json
    assert_output_contains "a|1|MIT|$URL/files/a-1.tar.gz|" "lib+|1|(MIT OR Apache-2.0) AND Zlib|" \
        "tool|1|NOASSERTION|" "a-1.tar.gz|||$URL/files/a-1.tar.gz|$(get_sha256 "$TEST_ROOT/www/a-1.tar.gz")"
    run -1 grep secret a.spdx.json
    run -8 eb-lite --sbom absent/1
    assert_output_contains absent/1
}

@test "SPDX's validator accepts the output of --sbom" {
    [[ -n ${SPDX_VALIDATOR:-} ]] || skip_or_fail "SPDX_VALIDATOR is not set"
    # The validator rejects URLs whose host is an IP address.
    sed "s|$URL|https://example.org|" a.spdx.json >named.spdx.json
    "$SPDX_VALIDATOR" --infile named.spdx.json
    sed -i s/DEPENDS_ON/NEEDS/ named.spdx.json
    run ! "$SPDX_VALIDATOR" --infile named.spdx.json
    [[ -z ${SPDX_SCHEMA:-} ]] || jsonschema --instance a.spdx.json "$SPDX_SCHEMA"
}
