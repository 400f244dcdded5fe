#!/usr/bin/env bats
# Queries do work in proportion to their results, and their optimizations change no result.
# shellcheck disable=SC2030,SC2031 # each test has an environment of its own
load ../support/helpers
load ../support/upstream

# Creates COUNT unrelated packages, each with a module and a recipe in EasyBuild's directory layout.
create_unrelated_packages() { # COUNT
    local i
    mkdir -p $(seq -f o/other%g "$1") $(seq -f "$MODULES/other%g" "$1")
    for ((i = 1; i <= $1; i++)); do
        : >"o/other$i/other$i-1.eb"
        : >"$MODULES/other$i/1.lua"
    done
}

write_small_stack() {
    write_upstream_recipe GCCcore 13 ''
    write_upstream_recipe GCC 13 '' "dependencies = [('GCCcore', '13')]"
    write_upstream_recipe lib 1 GCCcore/13
    write_upstream_recipe app 1 GCC/13 "dependencies = [('lib', '1')]"
}

# Counts eb-lite's system calls on paths and descriptors under TEST_ROOT.
count_calls() { # ARGUMENT...
    run_with_strace %file,%desc eb-lite "$@" >/dev/null || return
    sed 's|AT_FDCWD<[^>]*>, "/|"/|' calls | grep -c "$TEST_ROOT" # the working directory is shown with every path
}

@test "a small plan takes no more file operations in a large tree" {
    write_small_stack
    create_unrelated_packages 1
    local small_tree_calls large_tree_calls
    small_tree_calls=$(count_calls app-1-GCC-13.eb -Dr)
    create_unrelated_packages 500
    large_tree_calls=$(count_calls app-1-GCC-13.eb -Dr)
    assert_equal "$large_tree_calls" "$small_tree_calls"
    ((small_tree_calls < 60)) || fail "$small_tree_calls calls for 4 packages"
}

@test "each robot or module path directory costs a constant number of calls, not some per package" {
    local i base_calls total_calls
    for i in {1..40}; do
        write_upstream_recipe "p$i" 1 '' "dependencies = [('p$((i + 1))', '1')]"
    done
    write_upstream_recipe p41 1 ''
    base_calls=$(count_calls p1-1.eb -Dr)
    mkdir "$TEST_ROOT"/empty{1..5}
    local empty_directories
    empty_directories=$(printf '%s:' "$TEST_ROOT"/empty{1..5})
    total_calls=$(MODULEPATH=$empty_directories$MODULEPATH count_calls p1-1.eb -D --robot="$empty_directories")
    ((total_calls - base_calls <= 10 * 6)) || fail "the call count grew from $base_calls to $total_calls"
}

@test "a very large directory is not read to its end, and its recipes are found" {
    write_small_stack
    seq -f 'filler%g-1.eb' 6000 | xargs touch
    run -0 run_with_strace getdents64 eb-lite app-1-GCC-13.eb -Dr
    assert_output_contains lib/1-GCCcore-13
    (($(grep -c "<$RECIPES>" calls) <= 4)) || fail "$(cat calls)"
}

@test "recipes and modules are found in a directory that can be entered but not listed" {
    write_small_stack
    write_site_module GCCcore/13.lua 'whatis("a mock")'
    chmod 111 "$RECIPES" "$TEST_ROOT/site"
    run -0 eb-lite app-1-GCC-13.eb -Dr
    assert_output_contains "[ ] \$CFGS/lib-1-GCCcore-13.eb" "[x] \$CFGS/GCCcore-13.eb"
}

@test "an earlier robot directory takes precedence, and within it the earlier of the four locations" {
    write_upstream_recipe app 1 '' "dependencies = [('lib', '1')]"
    write_upstream_recipe lib 1 ''
    mkdir -p "$TEST_ROOT"/{first,second}/{lib,l/lib}
    local candidates=("$TEST_ROOT"/{first,second}/{lib/1.eb,lib/lib-1.eb,l/lib/lib-1.eb,lib-1.eb}) candidate
    tee "${candidates[@]}" <lib-1.eb >/dev/null
    for candidate in "${candidates[@]}"; do
        run -0 eb-lite app-1.eb --dry-run --robot="$TEST_ROOT/first:$TEST_ROOT/second"
        assert_output_contains "$candidate"
        rm "$candidate"
    done
}

@test "a literal and a regular expression search find the same files, with a few calls per directory" {
    create_unrelated_packages 300
    ln -s o/other7 linked
    export EBLITE_ROBOT_PATHS=$RECIPES
    run -0 eb-lite --search OTHER --terse
    assert_equal "${#lines[@]}" 301
    assert_equal "$(eb-lite --search '^o.her' --terse)" "$output"
    run_with_strace %file,%desc eb-lite -S other7- >/dev/null
    (($(grep -v resumed calls | grep -c "$RECIPES") <= 4 * 303 + 10))
}

@test "a query that needs no digest does not load OpenSSL" {
    write_small_stack
    run_with_strace %file eb-lite app-1-GCC-13.eb -Dr
    run -1 grep libcrypto calls
    run_with_strace %file eb-lite app-1-GCC-13.eb -Dr --lock lock
    grep libcrypto calls
}

@test "a dry run and an installation report the same error in a bundle" {
    write_upstream_recipe bundle 1 '' "exts_defaultclass = 'Tarball'" \
        "exts_list = [('a', '1', {'no_such': 1}), ('b', '1', {'checksums': ['bad']}), ('c', '1')]"
    run -0 eb-lite bundle-1.eb -D
    assert_output_contains "the extension b: 'bad' is not a valid sha256 checksum"
    run -5 eb-lite bundle-1.eb
    assert_output_contains "the extension b: 'bad' is not a valid sha256 checksum"
}

@test "easyblocks that require the same file each get a separate copy" {
    mkdir -p "$TEST_ROOT/blocks/lib"
    echo "return {}" >"$TEST_ROOT/blocks/lib/shared.lua"
    local name
    for name in one two; do
        printf '%s\n' "local parameters = require 'lib.shared'" \
            "parameters.$name = { type = 'string', help = 'A mock.' }" \
            "return { parent = 'Bundle', parameters = parameters }" >"$TEST_ROOT/blocks/$name.lua"
    done
    write_recipe a 1 "easyblock = 'one'" "one = 'x'"
    write_recipe b 1 "easyblock = 'two'" "one = 'x'"
    run -5 eb-lite --evaluate a-1.eb b-1.eb --include-easyblocks "$TEST_ROOT/blocks"
    assert_output_contains '"module": "a/1"' "unknown parameter 'one'"
}

@test "a conflict is found among many packages that have two versions" {
    local i old=() new=()
    for i in {1..70}; do
        write_upstream_recipe "p$i" 1 ''
        write_upstream_recipe "p$i" 2 ''
        old+=("('p$i', '1'),") new+=("('p$i', '2'),")
    done
    write_upstream_recipe p70 3 ''
    write_upstream_recipe old 1 '' "dependencies = [${old[*]}]"
    write_upstream_recipe new 1 '' "dependencies = [${new[*]}]"
    write_upstream_recipe mixed 1 '' "dependencies = [('p1', '1'), ('p65', '2'), ('p70', '3')]"
    run -0 eb-lite old-1.eb new-1.eb mixed-1.eb -Dr
    write_upstream_recipe both 1 '' "dependencies = [('new', '1'), ('p70', '3')]"
    run -31 eb-lite old-1.eb both-1.eb -Dr
    assert_output_contains "two versions of p70"
}
