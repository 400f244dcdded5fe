#!/usr/bin/env bats
# A power failure is simulated by copying a mounted ext4 image, which contains only what has reached the loop device.
# `make test` tries a seeded sample of points, and `make test-crash` tries every point.
load ../support/helpers

# These options stop ext4 from writing anything earlier than it must.
mount_image() { # IMAGE
    mount -o loop,commit=600,noauto_da_alloc,noinit_itable "$1" "$PREFIX"
}

# Prints the label of the installation, or "absent". Fails unless it is complete.
get_label() {
    [[ -e $MODULES/a/1.lua ]] || { echo absent && return; }
    local label
    label=$(sed -n 's/.*"LABEL", "\(.*\)".*/\1/p' "$MODULES/a/1.lua")
    assert_equal "$(cat "$SOFTWARE"/a/1/{1,2,d/3} | xargs)" "$label $label $label" || return
    assert_equal "$(eb-lite --verify a/1 --json | jq -c '.[0] | [.changed, .missing, .state]')" '[[],[],"current"]' ||
        return
    echo "$label"
}

# Stops `eb-lite ARGUMENT...` at its POINT-th change, and mounts a copy of the image as it is then.
# Sets HAS_FINISHED if the command made fewer changes.
cut_power() { # IMAGE POINT ARGUMENT...
    local status=0
    cp --sparse=always "$1" "$TEST_ROOT/live.img"
    mount_image "$TEST_ROOT/live.img"
    run_with_kill_at "$2" eb-lite "${@:3}" 2>&1 | cat >"$TEST_ROOT/out" || status=$?
    [[ $status == 0 || $status == 137 ]] || fail "$(cat "$TEST_ROOT/out")"
    HAS_FINISHED=$((status == 0))
    wait_until locks_are_closed
    # Another user's fsync commits the journal: every rename is then on disk, but no data.
    ((RANDOM % 4 == 0)) || dd if=/dev/null of="$PREFIX/other" conv=fsync status=none
    cp --sparse=always "$TEST_ROOT/live.img" "$TEST_ROOT/cut.img"
    umount "$PREFIX"
    mount_image "$TEST_ROOT/cut.img"
}

sweep_power_cuts() { # IMAGE LABEL_BEFORE
    local backends=(namespace seccomp) point label
    for ((point = RANDOM % STRIDE; ; point += 1 + RANDOM % STRIDE)); do
        export EBLITE_SANDBOX=${backends[RANDOM % 2]}
        echo "change $point under $EBLITE_SANDBOX"
        cut_power "$1" $point new/a-1.eb --rebuild
        get_label
        eb-lite --gc --yes >/dev/null
        label=$(get_label)
        [[ $label == "$2" || $label == new ]] || fail "unexpected state after recovery: $label"
        [[ $2 == absent ]] || assert_equal "$(<"$SOFTWARE/a/1/d/notes")" mine
        umount "$PREFIX"
        ((!HAS_FINISHED)) || break
    done
    assert_equal "$label" new
}

setup_case() {
    ((EUID == 0)) || skip_or_fail "only root can mount an image"
    require_backends namespace seccomp
    write_old_and_new_recipes
    mkdir "$PREFIX"
    mkfs.ext4 -q "$TEST_ROOT/start.img" 8M
    export -f mount_image get_label cut_power sweep_power_cuts assert_equal fail wait_until locks_are_closed no_test_process_exists run_with_kill_at
    export PROGRAMS STRIDE=$((${FULL_RUN:-0} ? 1 : 24))
}

# The private mount namespace ensures that the images are unmounted after a failure.
run_with_private_mounts() { # SHELL
    run -0 unshare --mount bash -eo pipefail -c "RANDOM=${SEED:-1}; $1"
}

@test "after a power cut in a rebuild, the old or the new installation is complete, with the user's file" {
    run_with_private_mounts "mount_image $TEST_ROOT/start.img; eb-lite old/a-1.eb; echo mine >$SOFTWARE/a/1/d/notes; umount $PREFIX
        sweep_power_cuts $TEST_ROOT/start.img old"
    assert_output_contains $'\nold' $'\nnew'
}

@test "after a power cut in a first installation, there is either no module or a complete installation" {
    run_with_private_mounts "sweep_power_cuts $TEST_ROOT/start.img absent"
    assert_output_contains $'\nabsent' $'\nnew'
}
