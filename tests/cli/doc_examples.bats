#!/usr/bin/env bats
# Runs the examples in the README and in docs/. Mocks replace the software that the tests cannot download.
# shellcheck disable=SC2016 # single-quoted text is expanded by another shell
load ../support/helpers
load ../support/doc_examples

setup_case() {
    EBLITE_ROBOT_PATHS+=:
    export EBLITE_SOURCEPATH=$TEST_ROOT/sources
    mkdir "$TEST_ROOT/sources" "$TEST_ROOT/work"
    cd "$TEST_ROOT/work" || return
}

# Overrides the bundled OSU recipe with one that builds the mock source against the host's OpenMPI.
write_mock_osu_recipe() {
    write_site_module OpenMPI/5.0.0.lua ""
    tar -czf "$TEST_ROOT/sources/osu-mock.tar.gz" -C "$PROJECT/tests/support" osu-mock
    printf '%s\n' "extends 'OSU-Micro-Benchmarks-7.3-OpenMPI-5.0.0.eb'" "sources = { 'osu-mock.tar.gz' } checksums = {}" \
        >"$RECIPES/OSU-Micro-Benchmarks-7.3-OpenMPI-5.0.0.eb"
}

# Creates a source archive that installs bin/example, and that writes its configure options to lib/a.so.
create_example_archive() { # ARCHIVE
    create_archive "$1" $'top/example=#!/bin/sh' top/bin/tool= $'top/configure=#!/bin/sh\necho "$*" >options; echo "TO = ${1#*=}" >to' \
        $'top/Makefile=include to\nCC = gcc\nall:\ninstall install-gui:\n\tinstall -D example $(TO)/bin/example
\tinstall -D options $(TO)/lib/a.so; touch $(TO)/$@'
}

list_pages() {
    find "$PROJECT"/{README.md,CHANGELOG.md,docs} -name '*.md'
}

# Prints the anchor of each heading in the Markdown FILE.
list_anchors() { # FILE
    sed -n 's/^#\+ //p' "$1" | tr 'A-Z ' a-z- | tr -cd 'a-z0-9_\n-'
}

# Asserts that the section HEADING of the reference page PAGE mentions every key of the objects that JQ_FILTER selects
# from standard input.
assert_keys_documented() { # PAGE HEADING JQ_FILTER
    local section keys key
    section=$(awk -v heading="## $2" '/^## / { selected = $0 == heading } selected' "$PROJECT/docs/reference/$1")
    keys=$(jq -r "$3 | keys[]")
    [[ -n $keys ]] || fail "the filter '$3' selects no keys"
    for key in $keys; do
        [[ $section == *"\`$key\`"* ]] || fail "section '$2' of $1 does not document the key '$key'"
    done
}

# Asserts that json-output.md documents the output of `eb-lite ARGUMENT... --json`, whatever its exit status is.
assert_json_documented() { # HEADING JQ_FILTER ARGUMENT...
    assert_keys_documented json-output.md "$1" "$2" < <(eb-lite "${@:3}" --json)
}

APP_PARAMETERS=("easyblock = 'ConfigureMake'" "name = 'app' version = '1' toolchain = SYSTEM")

@test "every page with a code block has a test in this file" {
    local page
    while read -r page; do
        grep -q '^```' "$page" || continue
        grep -q "^    open_page ${page#"$PROJECT"/}$" "$BATS_TEST_FILENAME" || fail "no test runs the examples of $page"
    done < <(list_pages)
}

@test "no page has a broken link, and the README links to every page" {
    local page link target
    while read -r page; do
        [[ $page == */README.md ]] || grep -qF "](${page#"$PROJECT"/})" "$PROJECT/README.md" || fail "README.md has no link to $page"
        while read -r link; do
            target=${link%%#*}
            target=${target:+${page%/*}/$target}
            [[ -e ${target:=$page} ]] || fail "$page: the file of the link $link does not exist"
            [[ $link != *#* ]] || grep -qxe "${link#*#}" < <(list_anchors "$target") || fail "$page: no heading matches the link $link"
        done < <(grep -o '\]([^):]*)' "$page" | sed 's/^](//; s/)$//')
    done < <(list_pages)
}

@test "every function and source file that the internals pages mention exists" {
    local name
    cd "$PROJECT"
    for name in $(grep -oh '`[a-z_]*()`' docs/internals/*.md | tr -d '`)' | sort -u); do
        grep -rqE --include='*.[ch]' "^[^ /].*[ *]${name%(}\(" engine || fail "engine/ does not declare $name)"
    done
    for name in $(grep -ohE '`[a-z_]+/[a-z_/-]+\.(c|h|lua|sh|bats)`' docs/internals/*.md | tr -d '`' | sort -u); do
        [[ -f $name || -f engine/$name ]] || fail "the file $name does not exist"
    done
}

@test "the README's example installs and runs the mock OSU benchmarks" {
    write_mock_osu_recipe
    unset EBLITE_PREFIX
    open_page README.md
    delegate_block sh packages/install.bats
    run_block "s|\$PWD|$PROJECT|"
    assert_output_contains "OSU-Micro-Benchmarks/7.3-OpenMPI-5.0.0" osu_latency
    close_page
}

@test "the installation guide lists the build dependencies and enables completion" {
    local expected_packages
    expected_packages=$(awk -F '|' '$1 == "build" { print $3 }' "$PROJECT/tests/support/packages.sh" | xargs)
    open_page docs/how-to/install-eb-lite.md
    delegate_block sh packages/install.bats
    run_block 's/^sudo apt-get install/echo/'
    assert_equal "$output" "$expected_packages"
    delegate_block sh packages/install.bats
    run_block '$a complete -p eb-lite'
    close_page
}

# These commands would run the test suites, including this file, so make only prints them and bats only counts.
@test "the make and bats commands for developers are valid" {
    open_page docs/internals/contributing.md
    run_block "s|^make|make -n -C $PROJECT|"
    run_block "s|^make|make -n -C $PROJECT|; s|^bats|cd $PROJECT; $BATS_ROOT/bin/bats --count|"
    assert_output_contains "run-tests.sh tests/cli/store.bats" "run-tests.sh seccomp:tests/conformance"
    assert_equal "${lines[-1]}" 1
    [ -f "$PROJECT/tests/cli/store.bats" ]
    close_page
    open_page docs/reference/performance.md
    run_block "s|SPACK_PYTHON=<.*> make|make -n -C $PROJECT|"
    assert_output_contains tests/bench/run.sh
    close_page
}

@test "the tutorial installs the mock OSU benchmarks and saves the settings" {
    write_mock_osu_recipe
    open_page docs/tutorial.md
    run_block
    assert_output_contains Lmod sandbox
    run_block
    assert_output_contains "(module: OSU-Micro-Benchmarks/7.3-OpenMPI-5.0.0)" "[x]" "DRY RUN"
    run_block
    assert_output_contains "module use $TEST_ROOT/project/mine/software/modules/all" osu_latency
    save_block ini ~/.config/eb-lite/config.cfg
    EBLITE_PREFIX='' EBLITE_PARALLEL='' run -0 eb-lite --show-config
    assert_output_contains "(F) = $TEST_ROOT/project/mine/software" "(F) = 8"
    close_page
}

@test "the examples for the sandbox, the spider cache and download mirrors work" {
    open_page docs/reference/sandbox.md
    run_block
    assert_output_contains "builds use"
    close_page
    open_page docs/reference/modules.md
    run_block '$a test -f "${LMOD_RC##*:}"'
    close_page
    open_page docs/reference/downloads.md
    run_block
    assert_output_contains "(C) = file:///srv/sources, https://sources.easybuild.io" "(C) = False"
    close_page
}

@test "a failed build prints the documented report, and --shell and --resume fix the build" {
    local line
    eb-lite demo-stats-1.0.eb
    create_archive app.tar.gz 'app.c=#include <stats.h>
int main(void) {}' $'Makefile=app:\ninstall:\n\tcp app $(TO)'
    write_recipe app 1 "${APP_PARAMETERS[@]}" "sources = { 'app.tar.gz' }" "skipsteps = { 'configure' }" "installopts = 'TO=%(installdir)s'"
    open_page docs/how-to/debug-builds.md
    read_block text
    run -16 eb-lite app-1.eb
    while IFS= read -r line; do
        assert_output_contains "$line"
    done <<<"$BLOCK"
    run_block 's|--shell |--shell <<<"sed -i 1d app.c" |'
    assert_output_contains /build.log "resuming at the build step" "[SUCCESS] app/1"
    close_page
}

@test "the export examples write a dependency graph and an SPDX document" {
    open_page docs/how-to/manage-installations.md
    run_block
    grep -q '<svg' dependencies.svg
    assert_equal "$(jq -r .name pingpong.spdx.json)" demo-pingpong/1.0
    close_page
}

@test "the example recipes and the example easyblock build" {
    start_server https
    write_site_module OpenMPI/5.0.7.lua ""
    create_example_archive "$TEST_ROOT/www/example-2.1.tar.gz"
    cp "$TEST_ROOT/www/example-2.1.tar.gz" "$TEST_ROOT/sources/example-2.2.tar.gz"
    echo '%(module_commands)s' >run.sh
    open_page docs/how-to/write-recipes.md
    save_block lua Example-2.1.eb
    sed -i "s|https://example.org/download|$URL/files|" Example-2.1.eb
    eb-lite Example-2.1.eb --inject-checksums
    eb-lite Example-2.1.eb
    sed -i '/^checksums/,/^}/d' Example-2.1.eb
    save_block lua Example-2.2.eb
    eb-lite Example-2.2.eb
    grep "CC=mpicc --enable-new" "$SOFTWARE/Example/2.2/lib/a.so"
    run_block "s|https://example.org/download|$URL/files|"
    eb-lite example-2.1.eb
    run_block
    jq . .luarc.json

    save_block lua easyblocks/Foo.lua
    create_example_archive libfoo-1.2.tar.gz
    write_recipe foo 1 "easyblock = 'Foo'" "sources = { 'libfoo-1.2.tar.gz' }" "with_gui = true"
    eb-lite foo-1.eb --include-easyblocks easyblocks
    [ -f "$SOFTWARE/foo/1/install-gui" ]
    close_page
}

@test "the examples of the recipe language have the documented effects" {
    open_page docs/reference/recipe-language.md
    save_block lua app-1.eb "${APP_PARAMETERS[@]}"
    sed -i "s/<sha256>/$(get_sha256 /dev/null)/g; s/<md5>/$(md5sum </dev/null | cut -c1-32)/" app-1.eb
    run -0 eb-lite app-1.eb -x
    assert_output_contains example.org/latest.zip "-p2 -i deep.patch" extra.h
    create_example_archive app.tar.gz
    save_block lua app-1.eb "${APP_PARAMETERS[@]}" "sources = { 'app.tar.gz' }"
    eb-lite app-1.eb
    [ -f "$SOFTWARE/app/1/bin/tool" ]
    save_block lua app-1.eb "${APP_PARAMETERS[@]}" "sources = { 'app.tar.gz' }"
    eb-lite app-1.eb --rebuild
    assert_equal "$(run_with_module app/1 'echo $CC $TCLLIBPATH')" "mpicc $SOFTWARE/app/1/lib"
    close_page
}

@test "the toolchain commands work, and other suites run the site toolchain and LUMI examples" {
    open_page docs/how-to/set-up-toolchains.md
    run_block
    assert_output_contains cpeGNU "(module: gompi/host)"
    delegate_block lua cli/toolchains.bats
    delegate_block lua cli/toolchains.bats
    close_page
    open_page docs/how-to/use-a-cluster.md
    delegate_block sh site/lumi.bats
    close_page
}

@test "the site examples apply metadata and hooks, use a git repository and write a catalog" {
    open_page docs/how-to/configure-a-site.md
    save_block ini metadata.cfg
    save_block lua hooks.lua
    write_site_module cray-fftw/3.3.10.5.lua "setenv('FFTW_ROOT', '/opt/fftw')"
    write_script_recipe a 1 'mkdir -p %(installdir)s/share/doc; echo $EBROOTFFTW $EBVERSIONFFTW >%(installdir)s/seen' \
        "dependencies = { { 'cray-fftw/3.3.10.5', EXTERNAL_MODULE } }"
    eb-lite a-1.eb --external-modules-metadata metadata.cfg --hooks hooks.lua
    assert_equal "$(run_with_module a/1 'echo $SITE_BUILT $(cat $EBROOTA/seen)')" "1 /opt/fftw 3.3.10"
    assert_path_absent "$SOFTWARE/a/1/share/doc"
    git init -qb stable recipes.git
    (cd recipes.git && write_recipe shared 1 && git add . && git -c user.name=test -c user.email=test@example.org commit -qm add)
    run_block "s|https://example.org/site|file://$PWD|; \$a eb-lite shared-1.eb"
    run_block
    [ -f public/packages/demo-pingpong.html ]
    close_page
}

@test "the migration guide works on a mock of an upstream easyconfig" {
    local easyconfigs=$HOME/easybuild-easyconfigs/easybuild/easyconfigs
    mkdir -p "$easyconfigs"
    printf '%s\n' "easyblock = 'ConfigureMake'" "name = 'Brotli'" "version = '1.0.9'" \
        "toolchain = {'name': 'GCCcore', 'version': '12.2.0'}" "sources = ['v%s.tar.gz' % version]" >"$easyconfigs/Brotli-1.0.9-GCCcore-12.2.0.eb"
    create_example_archive "$TEST_ROOT/sources/v1.0.9.tar.gz"
    create_example_archive "$TEST_ROOT/sources/v1.1.0.tar.gz"
    write_site_module GCCcore/12.2.0.lua ""
    open_page docs/how-to/migrate-from-easybuild.md
    run_block
    assert_output_contains "[SUCCESS] Brotli/1.0.9-GCCcore-12.2.0" "easybuild_rules()"
    save_block ini ~/.config/eb-lite/config.cfg
    save_block lua new.eb
    sed -i "s/<sha256>/$(get_sha256 "$TEST_ROOT/sources/v1.1.0.tar.gz")/" new.eb
    EASYBUILD_SYSROOT=/x run -0 eb-lite new.eb --robot "$easyconfigs"
    assert_output_contains "[SUCCESS] Brotli/1.1.0-GCCcore-12.2.0"
    close_page
}

@test "the examples of build options, version ranges, lockfiles and easystacks work" {
    open_page docs/how-to/customize-builds.md
    save_block lua mpi-1.eb "easyblock = 'Bundle' name = 'mpi' version = '1' toolchain = SYSTEM"
    assert_equal "$(eb-lite --evaluate mpi-1.eb --set device=ofi | jq -r .configopts)" --with-device=ofi
    save_block lua app-1.eb "${APP_PARAMETERS[@]}"
    assert_equal "$(get_planned_modules app-1.eb)" "UCX/1.18.1 zlib/1.3.1 hwloc/2.9.2 app/1"
    write_recipe a 1 "dependencies = { { 'UCX', '>=1.18' } }"
    write_recipe b 1 "dependencies = { { 'UCX', '<1.16' } }"
    write_recipe top 1 "dependencies = { { 'a', '1' }, { 'b', '1' } }"
    read_block text
    run -31 eb-lite top-1.eb -Dr
    assert_output_contains "$BLOCK"
    write_recipe app 1 "dependencies = { { 'mpi', '1' } }"
    run_block
    assert_output_contains "[SUCCESS] mpi/1+debug"
    write_recipe zlib 1.3.1
    save_block yaml stack.yaml
    run -0 eb-lite --easystack stack.yaml
    assert_output_contains "[SUCCESS] zlib/1.3.1"
    # try.bats and pull-requests.bats test these features. With --version, eb-lite only parses the flags.
    run_block 's/^eb-lite/& --version/'
    run_block 's/^eb-lite/& --version/'
    close_page
}

@test "the bundle examples pass a dry run" {
    create_example_archive libfoo-1.2.tar.gz
    open_page docs/how-to/build-bundles.md
    save_block lua app-1.eb "${APP_PARAMETERS[1]}"
    run -0 eb-lite app-1.eb -x
    assert_output_contains -DWITH_FOO=ON Foo-Bar-0.4.tar.gz
    save_block lua soup.eb
    run -0 eb-lite soup.eb -x
    assert_output_contains beautifulsoup4-4.13.4.tar.gz "import bs4"
    write_recipe git-lfs 3.6.1
    save_block lua lfs.eb
    run -0 eb-lite lfs.eb -D
    assert_output_contains "[needs the network]"
    close_page
}

# tests/stack and tests/slurm run the real builds and jobs.
@test "the MPI and Slurm examples produce the documented plans" {
    open_page docs/how-to/build-mpi.md
    run_block 's/^eb-lite/& -D/'
    assert_output_contains OpenMPI/5.0.7+debug MPICH/4.2.1+device-ofi
    write_site_module OpenMPI/5.0.7.lua ""
    run_block 's/^sbatch .* \(\$[^ ]*\) .*/test -x \1/'
    module load OpenMPI-alltoall/1
    run_block
    close_page
    module purge
    export MODULEPATH=$MODULES
    open_page docs/how-to/build-on-slurm.md
    run_block '2s/$/ -D/'
    assert_output_contains "job 1: UCX/1.18.1" "You have no jobs"
    close_page
}

@test "the binary cache example pushes and restores a package" {
    open_page docs/how-to/use-binary-caches.md
    write_recipe OpenMPI 5.0.7
    MODULEPATH='' run_block "s|/site/|$TEST_ROOT&|"
    assert_output_contains "restored from"
    save_block lua app-1.eb "${APP_PARAMETERS[@]}"
    eb-lite --check app-1.eb
    close_page
}

@test "json-output.md documents every key that --json prints" {
    write_recipe base 1 "option('debug', { default = false, help = 'Keep symbols.' })"
    write_recipe app 1 "dependencies = { { 'base', '1' } }"
    write_script_recipe broken 1 false
    create_example_archive example-2.1.tar.gz
    assert_json_documented Errors '., .error' missing-1.eb
    assert_json_documented "Dry runs" '.[]' app-1.eb -Dr
    assert_json_documented "Dry runs" '.[]' app-1.eb -xr
    assert_json_documented "Slurm jobs" '.[]' app-1.eb -Dr --job
    assert_json_documented "Installation runs" '., .packages[]' app-1.eb broken-1.eb -r
    assert_json_documented Recipes '., .options[]' --check base-1.eb
    assert_json_documented Recipes . --new example-2.1.tar.gz
    assert_json_documented "Installed software" '.[]' --list-installed-software
    assert_json_documented "Installed software" . --why base/1
    assert_json_documented "Installed software" '.[]' --verify
    write_recipe app 1
    assert_json_documented "Installed software" '.[]' --outdated
    assert_json_documented "Other commands" '.[]' --doctor
    assert_json_documented "Other commands" '.[]' --show-config
    assert_json_documented "Other commands" . app-1.eb --dep-graph app.dot
    assert_json_documented "Other commands" . app-1.eb --library catalog
    assert_json_documented "Other commands" . --last-log
}

@test "stored-formats.md documents every key of a manifest, a lockfile and a cache entry" {
    write_recipe base 1
    write_recipe app 1 "dependencies = { { 'base', '1' } }"
    openssl genpkey -algorithm ed25519 -out private.pem
    eb-lite app-1.eb -r --lock app.lock --cache-push cache --cache-key private.pem
    assert_keys_documented stored-formats.md "Install manifests" . <"$SOFTWARE/app/1/easybuild/record.json"
    assert_keys_documented stored-formats.md Lockfiles '., (.plans[] | ., .dependencies[], .packages[])' <app.lock
    assert_keys_documented stored-formats.md "Binary cache entries" . < <(head -n 1 cache/app/1/*.entry)
}
