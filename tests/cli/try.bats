#!/usr/bin/env bats
# The --try-* options.
# shellcheck disable=SC2016 # quoted text is for another shell
load ../support/helpers

# Writes an easyconfig in Python whose source file name contains its version.
write_app_easyconfig() { # [PYTHON...]
    create_archive app-1.tar.gz app/file=one
    create_archive app-2.tar.gz app/file=two
    printf -- '--- /dev/null\n+++ b/added\n@@ -0,0 +1 @@\n+added\n' >add.patch
    printf '%s\n' "easyblock = 'Tarball'" "name = 'app'" "version = '1'" "homepage = 'https://example.org'" \
        "description = 'Version %s' % version" "toolchain = SYSTEM" "sources = [name + '-' + version + '.tar.gz']" \
        "patches = [('add.patch', 1)]" "checksums = ['$(get_sha256 app-1.tar.gz)', '$(get_sha256 add.patch)']" \
        "sanity_check_paths = {'files': ['file'], 'dirs': []}" "$@" >app-1.eb
}

# Writes empty recipes for one toolchain generation: GCCcore, GCC with its binutils, gompi and foss.
write_toolchain_generation() { # VERSION GCC BINUTILS
    local core="toolchain = { name = 'GCCcore', version = '$2' }" gcc="toolchain = { name = 'GCC', version = '$2' }"
    local components="{ 'GCC', '$2' }, { 'OpenMPI', '4', '', { 'GCC', '$2' } }"
    write_recipe GCCcore "$2" "moduleclass = 'compiler'"
    write_named_recipe "binutils-$3-GCCcore-$2.eb" binutils "$3" "$core"
    write_recipe GCC "$2" "moduleclass = 'compiler'" \
        "dependencies = { { 'GCCcore', '$2' }, { 'binutils', '$3', '', { 'GCCcore', '$2' } } }"
    write_named_recipe "OpenMPI-4-GCC-$2.eb" OpenMPI 4 "$gcc" "moduleclass = 'mpi'"
    write_named_recipe "FlexiBLAS-3-GCC-$2.eb" FlexiBLAS 3 "$gcc" "moduleclass = 'lib'"
    write_recipe gompi "$1" "moduleclass = 'toolchain'" "dependencies = { $components }"
    write_recipe foss "$1" "moduleclass = 'toolchain'" \
        "dependencies = { $components, { 'FlexiBLAS', '3', '', { 'GCC', '$2' } } }"
}

write_two_generations() {
    write_toolchain_generation 2023b 13 2
    write_toolchain_generation 2024a 14 3
    local core="toolchain = { name = 'GCCcore', version = '13' }"
    write_named_recipe lib-1-GCCcore-13.eb lib 1 "$core" "builddependencies = { { 'binutils', '2' } }"
    write_named_recipe tool-1-GCCcore-13.eb tool 1 "$core"
    write_recipe data 1
    write_named_recipe app-1-gompi-2023b.eb app 1 "toolchain = { name = 'gompi', version = '2023b' }" \
        "dependencies = { { 'lib', '1' }, { 'tool', '1', '', { 'GCCcore', '13' } }, { 'data', '1', '', SYSTEM } }"
}

get_plan_after_gompi() {
    get_planned_modules app-1-gompi-2023b.eb "$@" | sed 's/.* gompi[^ ]* //'
}

@test "--try-software-version builds the other version's source, and archives the recipe with its base" {
    write_app_easyconfig
    run -0 eb-lite app-1.eb --try-software-version 2
    assert_equal "$(cat "$SOFTWARE"/app/2/{file,added})" $'two\nadded'
    run -0 module whatis app/2
    assert_output_contains "Version 2"
    rm -r "$TEST_ROOT/b"
    run -0 eb-lite --outdated
    assert_output_contains "Every installation matches"
    rm app-1.eb add.patch
    eb-lite "$PREFIX/ebfiles_repo/app/app-2.eb" --rebuild
}

@test "a patch keeps its checksum, and a source without one requires HTTPS" {
    start_server http
    write_app_easyconfig "source_urls = ['$URL']"
    mv app-2.tar.gz "$TEST_ROOT/www"
    run -42 eb-lite app-1.eb --try-software-version 2
    assert_output_contains "a URL that is not HTTPS requires a checksum"
    mv "$TEST_ROOT/www/app-2.tar.gz" .
    echo >>add.patch
    run -42 eb-lite app-1.eb --try-software-version 2
    assert_output_contains "wrong checksum" add.patch
}

@test "a source whose name has no version is not reused from the old version's cache" {
    local URL=file://$TEST_ROOT/www
    mkdir -p "$TEST_ROOT"/www/{1,2}
    create_archive "$TEST_ROOT/www/1/app.tar.gz" app/file=one
    create_archive "$TEST_ROOT/www/2/app.tar.gz" app/file=two
    write_recipe app 1 "easyblock = 'Tarball'" "sources = { 'app.tar.gz' }" "source_urls = { '$URL/%(version)s' }" \
        "checksums = { '$(get_sha256 "$TEST_ROOT/www/1/app.tar.gz")' }" \
        "sanity_check_paths = { files = { 'file' }, dirs = {} }"
    eb-lite app-1.eb
    eb-lite app-1.eb --try-software-version 2
    assert_equal "$(cat "$SOFTWARE"/app/{1,2}/file)" $'one\ntwo'
    run -0 eb-lite app-1.eb --try-software-version 2 --try-amend "source_urls=$URL/1" -D
    assert_output_contains "app.tar.gz has the same name in app 1 and 2"
}

@test "--try-update-deps selects the nearest newer version" {
    local version
    for version in 1.2.3 1.2.9 1.5.0 2.0.0; do write_recipe near "$version"; done
    for version in 1 3; do write_recipe far "$version"; done
    write_recipe old 1
    write_recipe app 1 "dependencies = { { 'near', '1.2.3' }, { 'far', '1' }, { 'old', '1' } }"
    assert_equal "$(get_planned_modules app-1.eb --try-update-deps)" "near/1.2.9 far/3 old/1 app/1"
}

@test "an extension with the package's own name gets the new version, without its checksum" {
    write_app_easyconfig "exts_list = [('other', '1', {'checksums': ['$(get_sha256 /dev/null)']}), ('app', '1', {'checksums': ['$(get_sha256 /dev/null)']})]"
    run -0 eb-lite app-1.eb --try-software-version 2 --evaluate
    assert_equal "$(jq -c '.exts_list | map([.[0], .[1], (.[2].checksums | length)])' <<<"$output")" \
        '[["other","1",1],["app","2",0]]'
}

@test "--try-amend sets values, and replaces or adds to lists" {
    write_recipe app 1 "postinstallcmds = { 'old' }" "docurls = { 'old' }" "docpaths = { 'old' }"
    run -0 eb-lite app-1.eb --evaluate --try-amend versionsuffix=-x --try-amend postinstallcmds=,new \
        --try-amend docurls=new, --try-amend docpaths=a,b --try-amend maxparallel=2 --try-amend hidden=True \
        --try-amend "configopts=A='\"\\ ]]"
    assert_equal "$(jq -c '[.module, .postinstallcmds, .docurls, .docpaths, .maxparallel]' <<<"$output")" \
        '["app/.1-x",["old","new"],["new","old"],["a","b"],2]'
    assert_equal "$(jq -r .configopts <<<"$output")" "A='\"\\ ]]"
    eb-lite app-1.eb --try-amend 'postinstallcmds=touch %(installdir)s/amended'
    ls "$SOFTWARE/app/1/amended"
}

@test "--try-toolchain maps each subtoolchain, and applies to the dependencies" {
    write_two_generations
    local expected="lib/1-GCCcore-14 tool/1-GCCcore-14 data/1 app/1-gompi-2024a"
    assert_equal "$(get_plan_after_gompi --try-toolchain foss,2024a)" "$expected"
    assert_equal "$(get_plan_after_gompi --try-toolchain-version 2024a)" "$expected"
    write_named_recipe tool-1-GCCcore-14.eb tool 1 "toolchain = { name = 'GCCcore', version = '14' }" \
        "modextravars = { REAL = 'yes' }"
    run -31 eb-lite app-1-gompi-2023b.eb --try-toolchain foss,2024a
    eb-lite app-1-gompi-2023b.eb --try-toolchain foss,2024a -r
    assert_equal "$(run_with_module app/1-gompi-2024a 'echo $REAL $EBVERSIONLIB')" "yes 1"
    assert_equal "$(ls "$SOFTWARE/binutils")" 3-GCCcore-14
}

@test "a toolchain that is missing a capability is rejected, unless mapping is disabled" {
    write_two_generations
    run -1 eb-lite app-1-gompi-2023b.eb --try-toolchain GCC,13 -D
    assert_output_contains "GCC/13 cannot replace gompi/2023b: GCC does not provide MPI" --disable-map-toolchains
    run -0 eb-lite app-1-gompi-2023b.eb --try-toolchain GCC,13 --disable-map-toolchains -D
    assert_output_contains "(module: app/1-GCC-13)"
    run -0 eb-lite app-1-gompi-2023b.eb --try-toolchain-name foss --disable-map-toolchains -D
    assert_output_contains "(module: app/1-foss-2023b)"
    run -0 eb-lite data-1.eb --try-toolchain foss,2024a -D
    assert_output_contains "(module: data/1-GCC-14)"
}

@test "with no recipe argument, the recipe of the nearest version is used" {
    for version in 1 3 5; do write_recipe app "$version" "description = 'from $version'"; done
    assert_equal "$(eb-lite --try-software app,4 --evaluate | jq -r '.module + " " + .description')" "app/4 from 3"
    assert_equal "$(get_planned_modules app-1.eb --try-software-name other)" other/1
    run -4 eb-lite --try-software none,1
    assert_output_contains "no recipe of none"
}

@test "--copy-ec saves a tweaked recipe in a self-contained form" {
    write_app_easyconfig
    eb-lite app-1.eb --try-software-version 2 --copy-ec "$TEST_ROOT/mine/"
    cp app-2.tar.gz "$TEST_ROOT/mine"
    EBLITE_ROBOT_PATHS=$TEST_ROOT/none eb-lite "$TEST_ROOT/mine/app-2.eb"
    ls "$SOFTWARE/app/2/added"
    write_two_generations
    eb-lite app-1-gompi-2023b.eb --try-toolchain-version 2024a --copy-ec -r --terse "$TEST_ROOT/all"
    assert_equal "$(cd "$TEST_ROOT/all" && echo *.eb)" "app-1-gompi-2024a.eb lib-1-GCCcore-14.eb tool-1-GCCcore-14.eb"
}

@test "invalid --try-* arguments are rejected with the reason" {
    write_recipe app 1
    run -2 eb-lite app-1.eb --try-toolchain foss
    assert_output_contains "--try-toolchain takes NAME,VERSION"
    run -2 eb-lite app-1.eb --try-software-version ../2
    run -2 eb-lite app-1.eb --try-amend 'a b'
    assert_output_contains "takes PARAMETER=VALUE"
    run -5 eb-lite app-1.eb --try-amend confgopts=x
    assert_output_contains "cannot apply the --try-* options to app-1.eb" "did you mean 'configopts'"
    run -2 eb-lite app-1.eb --try-software-version 2 --lock a.lock
    assert_output_contains --copy-ec
}
