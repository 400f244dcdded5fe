#!/usr/bin/env bats
# The build's environment, and backend selection. tests/conformance tests what each backend confines.
# shellcheck disable=SC2016 # the quoted text is for the build's shell
load ../support/helpers

@test "the tests run as an unprivileged user" {
    [ "$EUID" -ne 0 ]
}

@test "a build inherits only the allowed variables of the caller's environment" {
    write_recipe mine 1 "modextravars = { LEAK_MODULE = 'x' }"
    eb-lite mine-1.eb
    module load mine/1
    write_script_recipe a 1 'env >%(installdir)s/env; ls /proc/self/fd >%(installdir)s/descriptors'
    echo 'export LEAK_RC=1' >rc
    CDPATH=/leak CFLAGS=-leak PYTHONPATH=/leak CONDA_PREFIX=/leak PATH=/leak/bin::$PATH:. LD_LIBRARY_PATH=:/leak MAKEFLAGS=leak BASH_ENV=$RECIPES/rc \
        LUMI_STACK=kept LM_LICENSE_FILE=kept ALLOWED_TOO=kept eb-lite a-1.eb --keep-env 'ALLOWED_*' 7<rc
    run -1 grep -Ei 'leak|mine|(=|:):|:$' "$SOFTWARE/a/1/env"
    run -0 cat "$SOFTWARE/a/1/env"
    assert_output_contains LUMI_STACK=kept LM_LICENSE_FILE=kept ALLOWED_TOO=kept "HOME=$TEST_ROOT/b/" \
        "TMPDIR=$TEST_ROOT/b/"
    assert_equal "$(xargs <"$SOFTWARE/a/1/descriptors")" "0 1 2 3"
}

@test "a step that reads standard input gets end of file" {
    write_script_recipe a 1 'wc -c >%(installdir)s/read'
    yes | eb-lite a-1.eb
    assert_equal "$(cat "$SOFTWARE/a/1/read")" 0
}

@test "a symlink that a build creates cannot redirect eb-lite's own writes" {
    mkdir ~/private
    write_script_recipe a 1 "ln -s $HOME/private %(installdir)s/easybuild"
    eb-lite a-1.eb
    assert_equal "$(ls ~/private)" ""
    [ -f "$SOFTWARE/a/1/easybuild/record.json" ]
}

@test "--sandbox=auto selects the best backend that the host supports, and prints and records it" {
    require_backends namespace landlock seccomp
    local host
    write_recipe a 1
    for host in nothing:namespace network-namespaces:namespace seccomp:namespace user-namespaces:landlock \
        mounts:landlock user-namespaces,landlock:seccomp; do
        run -0 test-seccomp-deny "${host%:*}" eb-lite a-1.eb --rebuild
        assert_output_contains "== sandbox: ${host#*:}"
        assert_equal "$(jq -r .sandbox "$SOFTWARE/a/1/easybuild/record.json")" "${host#*:}"
    done
}

@test "with no usable backend, the build is rejected with a hint about --sandbox=none" {
    write_labeled_recipe old
    run -40 test-seccomp-deny user-namespaces,landlock,seccomp eb-lite a-1.eb
    assert_output_contains "namespace: " "landlock: Landlock is not active" "seccomp: " "--sandbox=none"
    run -40 test-seccomp-deny landlock eb-lite a-1.eb --sandbox=landlock
    run -0 test-seccomp-deny user-namespaces,landlock,seccomp eb-lite a-1.eb --sandbox=none
    write_labeled_recipe new false
    run -18 test-seccomp-deny user-namespaces,landlock,seccomp eb-lite a-1.eb --sandbox=none --rebuild
    assert_install_complete old
}

@test "the namespace backend has a private loopback interface" {
    require_backends namespace
    start_server http
    write_script_recipe a 1 "exec 3<>/dev/tcp/127.0.0.1/$PORT"
    run -18 eb-lite a-1.eb --sandbox=namespace
    assert_output_contains "Connection refused"
}

@test "network = true is shown in the plan, and is an error with --offline" {
    write_recipe a 1 "network = true"
    run -0 eb-lite a-1.eb -D
    assert_output_contains "(module: a/1) [needs the network]"
    run -2 eb-lite a-1.eb --offline
    assert_output_contains "a-1.eb:4: a/1 needs the network"
}

@test "the build directory is private, is under EBU_WORKDIR or TMPDIR, and must not be noexec or too small" {
    require_backends namespace
    unset EBLITE_BUILDPATH
    write_script_recipe a 1 'pwd >%(installdir)s/where'
    TMPDIR=$TEST_ROOT/tmp EBU_WORKDIR=$TEST_ROOT/chosen eb-lite a-1.eb
    grep -q "^$TEST_ROOT/chosen/eb-lite-$EUID/" "$SOFTWARE/a/1/where"
    assert_equal "$(stat -c %a "$TEST_ROOT/chosen/eb-lite-$EUID") $(ls -A "$TEST_ROOT/chosen/eb-lite-$EUID")" "700 "
    mkdir "$TEST_ROOT/small"
    run -40 unshare -Urm sh -c \
        'mount -t tmpfs -o noexec none "$TEST_ROOT/small" && eb-lite a-1.eb -f --sandbox=none --buildpath "$TEST_ROOT/small"'
    assert_output_contains "mounted noexec"
    run -40 unshare -Urm sh -c \
        'mount -t tmpfs -o size=1m none "$TEST_ROOT/small" && eb-lite a-1.eb -f --sandbox=none --buildpath "$TEST_ROOT/small"'
    assert_output_contains "needs at least"
}
