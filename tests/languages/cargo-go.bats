#!/usr/bin/env bats
# shellcheck disable=SC2016 # variables in single quotes are for the build's shell
load languages

setup_case() {
    write_stub_tool_module Rust cargo rustc rustdoc
    write_stub_tool_module Go go
}

RUST="builddependencies = [('Rust', '1')]"
GO="builddependencies = [('Go', '1')]"

print_cargo_manifest() { # NAME LINE...
    printf '%s\n' '[package]' "name = \"$1\"" 'version = "1.0.0"' 'edition = "2021"' "${@:2}"
}

# Creates the crate `word`, in the archive format of crates.io.
create_word_crate() {
    create_archive word-1.0.0.tar.gz "word-1.0.0/Cargo.toml=$(print_cargo_manifest word)" \
        'word-1.0.0/src/lib.rs=pub const WORD: &str = "vendored";'
}

print_lock_entry() { # NAME LINE...
    printf '%s\n' '' '[[package]]' "name = \"$1\"" 'version = "1.0.0"' "${@:2}"
}

# Sets FILES to the sources of a program that prints that crate's constant.
set_word_program_files() { # NAME [RUST]
    FILES=("Cargo.toml=$(print_cargo_manifest "$1" '[dependencies]' 'word = "1"')" "src/main.rs=fn main() { println!(\"{}\", word::WORD) } ${2:-}"
        "Cargo.lock=version = 3
$(print_lock_entry "$1" 'dependencies = ["word"]')
$(print_lock_entry word 'source = "registry+https://github.com/rust-lang/crates.io-index"' "checksum = \"$(get_sha256 word-1.0.0.tar.gz)\"")")
}

@test "Cargo builds offline from the listed crates, runs the tests, and reports a missing crate" {
    create_word_crate
    set_word_program_files app '#[test] fn fails() { panic!("the test ran") }'
    create_source_archive app "${FILES[@]}"
    write_upstream_recipe Cargo app "$RUST" "sources = [SOURCE_TAR_GZ]" \
        "sanity_check_paths = {'files': ['bin/app'], 'dirs': []}"
    run -16 eb-lite app-1.eb
    assert_output_contains "list each crate of Cargo.lock in crates"
    echo "crates = [('word', '1.0.0')]" >>app-1.eb
    run -17 eb-lite app-1.eb
    assert_output_contains "the test ran"
    printf '%s\n' "enable_tests = False" "lto = 'thin'" >>app-1.eb
    eb-lite app-1.eb
    assert_equal "$(run_with_module app/1 app)" vendored

    run -0 eb-lite app-1.eb -x --rebuild --optarch=GENERIC
    assert_output_contains "target-cpu=generic" "CARGO_PROFILE_RELEASE_LTO=thin"
}

@test "with no sources, the first crate is the program" {
    create_word_crate
    set_word_program_files app
    create_archive app-1.0.0.tar.gz "${FILES[@]/#/app-1.0.0/}"
    write_recipe app 1 "easyblock = 'Cargo'" "crates = { { 'app', '1.0.0' }, { 'word', '1.0.0' } }"
    eb-lite app-1.eb
    assert_equal "$(run_with_module app/1 app)" vendored
}

@test "a git crate may be a workspace member, and may be specified by its branch" {
    mkdir -p "$TEST_ROOT/repository.git"/crates/{outer,inner}/src
    cd "$TEST_ROOT/repository.git"
    printf '%s\n' '[workspace]' 'members = ["crates/*"]' '[workspace.package]' 'version = "1.0.0"' \
        '[workspace.dependencies]' 'inner = { path = "crates/inner" }' >Cargo.toml
    print_cargo_manifest outer '[dependencies]' 'inner.workspace = true' |
        sed 's/^version.*/version.workspace = true/' >crates/outer/Cargo.toml
    print_cargo_manifest inner >crates/inner/Cargo.toml
    echo 'pub use inner::WORD;' >crates/outer/src/lib.rs
    echo 'pub const WORD: &str = include_str!("../../../word");' >crates/inner/src/lib.rs
    printf 'from git' >word
    git init -q -b side . && git add . && git_as_test_user commit -qm first
    local commit url=file://$PWD
    commit=$(git rev-parse HEAD)
    cd "$RECIPES"
    local origin="source = \"git+$url?branch=side#$commit\""
    create_source_archive app \
        "Cargo.toml=$(print_cargo_manifest app '[dependencies]' "outer = { git = \"$url\", branch = \"side\" }")" \
        'src/main.rs=fn main() { println!("{}", outer::WORD) }' "Cargo.lock=version = 3
$(print_lock_entry app 'dependencies = ["outer"]')
$(print_lock_entry inner "$origin")
$(print_lock_entry outer "$origin" 'dependencies = ["inner"]')"
    write_upstream_recipe Cargo app "$RUST" "sources = [SOURCE_TAR_GZ]" \
        "crates = [('outer', '1.0.0', '$url', '$commit')]" "sanity_check_commands = ['app']" \
        "sanity_check_paths = {'files': ['bin/app'], 'dirs': []}"
    eb-lite app-1.eb --fetch
    rm -rf "$TEST_ROOT/repository.git"
    eb-lite app-1.eb
    assert_equal "$(run_with_module app/1 app)" "from git"
}

@test "Rust code in Python packages gets the crates, both standalone and in a bundle" {
    write_python_module
    create_word_crate
    set_word_program_files rusty
    create_python_package rusty \
        "description=__import__('subprocess').check_output(['cargo', 'run', '-q'], text=True).strip()" "${FILES[@]}"
    local common=("$RUST" "dependencies = [('Python', '1')]" "crates = [('word', '1.0.0')]" "sanity_pip_check = False")
    write_upstream_recipe CargoPythonPackage rusty "${common[@]}" "sources = [SOURCE_TAR_GZ]"
    write_upstream_recipe CargoPythonBundle all "${common[@]}" "exts_list = [('rusty', '1')]"
    eb-lite rusty-1.eb all-1.eb
    grep -x 'Summary: vendored' "$SOFTWARE/rusty/1/$SITE_PACKAGES"/rusty-1.dist-info/METADATA
    grep -x 'Summary: vendored' "$SOFTWARE/all/1/$SITE_PACKAGES"/rusty-1.dist-info/METADATA
    assert_equal "$(run_with_module all/1 rusty)" "rusty works"
}

@test "GoPackage builds from a vendor directory, and without one prints how to enable the network" {
    local files=("go.mod=$(printf '%s\n' 'module example.invalid/app' 'go 1.17' 'require example.invalid/word v1.0.0')"
        'main.go=package main; import "example.invalid/word"; var suffix string; func main() { println(word.Word + suffix) }')
    create_source_archive app "${files[@]}"
    write_upstream_recipe GoPackage app "$GO" "sources = [SOURCE_TAR_GZ]" \
        "installopts = '-ldflags=\"-X main.suffix=%(version)s\"'"
    run -18 eb-lite app-1.eb
    assert_output_contains "go mod vendor" "network = true in a Lua recipe"

    create_source_archive app "${files[@]}" 'vendor/example.invalid/word/a.go=package word; const Word = "vendored"' \
        "vendor/modules.txt=$(printf '%s\n' '# example.invalid/word v1.0.0' '## explicit' 'example.invalid/word')"
    eb-lite app-1.eb
    assert_equal "$(run_with_module app/1 'app 2>&1')" vendored1
}

@test "GoPackage initializes a module for code without go.mod, and its program must run" {
    create_source_archive old 'main.go=package main; import "os"; func main() { os.Exit(len(os.Args) - 1) }'
    write_recipe old 1 "easyblock = 'GoPackage'" "sources = { SOURCE_TAR_GZ }" "modulename = 'example.invalid/old'"
    export EBLITE_OPTARCH=GENERIC
    run -45 eb-lite old-1.eb
    assert_output_contains "old --help"
    echo "sanity_check_commands = { 'old' }" >>old-1.eb
    eb-lite old-1.eb
    [[ $(uname -m) != x86_64 ]] || /usr/bin/go version -m "$SOFTWARE/old/1/bin/old" | grep GOAMD64=v1
}

@test "--new generates working Cargo and Go recipes, with the crates of Cargo.lock" {
    create_word_crate
    set_word_program_files app
    create_source_archive app "${FILES[@]}"
    create_source_archive hello $'go.mod=module example.org/hello\ngo 1.19' \
        $'cmd/hi/main.go=package main\nfunc main() { println("hi") }'
    eb-lite --new app-1.tar.gz
    eb-lite --new hello-1.tar.gz
    grep "$(get_sha256 word-1.0.0.tar.gz)" app-1.0.0.eb
    eb-lite app-1.0.0.eb hello-1.eb
    assert_equal "$(run_with_module app/1.0.0 app) $(run_with_module hello/1 hi 2>&1)" "vendored hi"
}
