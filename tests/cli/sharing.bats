#!/usr/bin/env bats
# Shared prefixes: permissions, locks, and concurrent runs.
load ../support/helpers

# Installs a package, and prints the distinct modes of all files in the prefix and of the lock file during the build.
install_and_list_modes() { # UMASK [FLAG...]
    start_server http
    echo data >"$TEST_ROOT/www/data"
    write_script_recipe a 1 \
        "cd %(installdir)s; mkdir -m 700 restricted; install -m 600 /dev/null restricted/file; install -m 700 /dev/null program
        stat -c %a $SOFTWARE/.locks/a@1 >lock-mode" "sources = { 'data' }" "source_urls = { '$URL/files' }" \
        "checksums = { '$(get_sha256 "$TEST_ROOT/www/data")' }"
    (umask "$1" && eb-lite a-1.eb "${@:2}" >&2)
    { find "$PREFIX" -mindepth 1 ! -type l -printf '%y%m\n' && sed 's/^/f/' "$SOFTWARE/a/1/lock-mode"; } | sort -u |
        xargs
}

@test "files in a setgid, group-writable prefix are group-writable, despite a restrictive umask and private modes" {
    mkdir -m 2770 "$PREFIX"
    install_and_list_modes 077 >modes
    assert_equal "$(cat modes)" "d2770 f660 f770"
}

@test "files in a setgid prefix that is read-only for the group get the same policy" {
    mkdir -m 2750 "$PREFIX"
    install_and_list_modes 077 >modes
    assert_equal "$(cat modes)" "d2750 f640 f750"
}

@test "a private prefix is not writable by the group, whatever the umask" {
    install_and_list_modes 002 >modes
    assert_equal "$(cat modes)" "d755 f644 f755"
}

@test "--group, --umask and --group-writable-installdir set the permission policy" {
    install_and_list_modes 022 --group "$(id -gn)" --group-writable-installdir >modes
    assert_equal "$(cat modes)" "d2770 f660 f770"
    rm -r "$PREFIX"
    install_and_list_modes 077 --umask 002 >modes
    assert_equal "$(cat modes)" "d775 f664 f775"
    run -2 eb-lite a-1.eb --group no-such-group
    assert_output_contains "--group: there is no group 'no-such-group'"
    run -2 eb-lite a-1.eb --umask 999
}

@test "if file locks fail or are local to a node, queries work and installations stay mutually exclusive" {
    local denied_features first_pid
    for denied_features in nothing locks,rename-flags locks-across-nodes; do
        rm -rf "$PREFIX" "$TEST_ROOT"/{b,go}
        write_labeled_recipe once "touch waiting; $(print_wait_snippet "$TEST_ROOT/go")"
        run_in_background "$TEST_ROOT/first" test-seccomp-deny $denied_features eb-lite a-1.eb --sandbox-read \
            "$TEST_ROOT"
        first_pid=$BACKGROUND_PID
        wait_until marker_exists waiting
        write_labeled_recipe twice
        run -0 test-seccomp-deny $denied_features eb-lite a-1.eb -D
        run -0 test-seccomp-deny $denied_features eb-lite --list-installed-software
        run_in_background "$TEST_ROOT/second" test-seccomp-deny $denied_features eb-lite a-1.eb
        wait_until grep -q "another run is working on this module" "$TEST_ROOT/second"
        touch "$TEST_ROOT/go"
        wait "$first_pid"
        wait "$BACKGROUND_PID"
        assert_install_complete once
    done
}

@test "another node's lease is respected until it expires, and is then broken" {
    write_labeled_recipe new
    mkdir -p "$SOFTWARE/.locks"
    ln -s "another-boot:1:1:1:1" "$SOFTWARE/.locks/a@1~lease"
    run_in_background "$TEST_ROOT/out" eb-lite a-1.eb
    wait_until grep -q "another run is working on this module" "$TEST_ROOT/out"
    assert_path_absent "$SOFTWARE/a"
    touch -h -d '10 minutes ago' "$SOFTWARE/.locks/a@1~lease"
    wait "$BACKGROUND_PID"
    assert_install_complete new
}

@test "a lease holder renews its lease, and commits nothing after losing it" {
    write_labeled_recipe new "touch waiting; $(print_wait_snippet "$TEST_ROOT/go")"
    run_in_background "$TEST_ROOT/out" eb-lite a-1.eb --sandbox-read "$TEST_ROOT"
    wait_until marker_exists waiting
    local lease=$SOFTWARE/.locks/a@1~lease
    touch -h -d '10 minutes ago' "$lease"
    is_lease_renewed() { [[ -n $(find "$lease" -mmin -1) ]]; }
    wait_until is_lease_renewed
    ln -sf "another-boot:1:1:1:1" "$lease"
    touch "$TEST_ROOT/go"
    wait "$BACKGROUND_PID" || echo "status $?" >>"$TEST_ROOT/out"
    run -0 cat "$TEST_ROOT/out"
    assert_output_contains "another run has acquired the lock" "status 46"
    assert_path_absent "$MODULES/a/1.lua"
}

# A mount point simulates an NFS silly-rename file: removing either fails with EBUSY.
@test "busy .nfs files do not block a rebuild, a removal or a later installation" {
    require_backends namespace
    write_labeled_recipe old
    eb-lite a-1.eb
    write_labeled_recipe new
    # shellcheck disable=SC2016 # for the shell in the namespace
    run -0 unshare -Urm bash -ec \
        'add_busy_file() { touch "$SOFTWARE/a/1/.nfs0001"; mount --bind /dev/null "$SOFTWARE/a/1/.nfs0001"; }
        add_busy_file; eb-lite a-1.eb --rebuild; grep new "$SOFTWARE/a/1/label"
        add_busy_file; eb-lite --verify; eb-lite --uninstall a/1 --yes; eb-lite a-1.eb'
    eb-lite --gc --yes
    assert_install_complete new
}
