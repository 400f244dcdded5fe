#!/usr/bin/env bats
# Kills, full disks and concurrent runs. `make test` runs a sample of each, and `make test-crash` runs all.
load ../support/helpers

BACKENDS=(namespace landlock seccomp none)

setup_case() {
    require_backends "${BACKENDS[@]}"
    RANDOM=${SEED:-1}
    write_old_and_new_recipes
}

# Prints the module's label, or "absent". Fails if the module could load with another build's files.
get_installation_state() {
    [[ -e $MODULES/a/1.lua ]] || { echo absent && return; }
    local label=old
    ! grep -q '"LABEL", "new"' "$MODULES/a/1.lua" || label=new
    assert_equal "$(cat "$SOFTWARE"/a/1/{1,2,d/3})" "$label"$'\n'"$label"$'\n'"$label" && eb-lite --verify a/1 >&2 &&
        echo $label
}

# Selects a random backend, resets the prefix, and sets COMMAND and the expected states BEFORE and AFTER it.
prepare_operation() { # install|rebuild|removal
    export EBLITE_SANDBOX=${BACKENDS[RANDOM % 4]}
    case $1 in
    install) COMMAND=(eb-lite new/a-1.eb) BEFORE=absent AFTER=new ;;
    rebuild) COMMAND=(eb-lite new/a-1.eb --rebuild) BEFORE=old AFTER=new ;;
    removal) COMMAND=(eb-lite --uninstall a/1 --yes) BEFORE=old AFTER=absent ;;
    esac
    find "$PREFIX" -mindepth 1 -delete 2>/dev/null || true
    [[ $BEFORE == absent ]] || eb-lite old/a-1.eb >/dev/null
}

assert_recovery() {
    local current_state
    get_installation_state >/dev/null
    eb-lite --gc --yes >/dev/null
    current_state=$(get_installation_state)
    [[ $current_state == "$BEFORE" || $current_state == "$AFTER" ]] ||
        fail "unexpected state after recovery: $current_state"
    assert_equal "$(find "$PREFIX" -path '*~new*' -o -path '*~old*' -o -path '*/.locks/*')" ""
    [[ $current_state != absent ]] || assert_path_absent "$SOFTWARE/a/1"
    [[ $current_state == "$AFTER" ]] || "${COMMAND[@]}" >/dev/null
    assert_equal "$(get_installation_state)" "$AFTER"
}

@test "the prefix recovers from SIGKILL at seeded points of an installation, a rebuild and a removal" {
    local -A changes=([install]=72 [rebuild]=80 [removal]=30)
    local operations=(install rebuild removal) kill_count=0 trial=0 operation point status delay
    while ((kill_count < ${KILLS:-18})); do
        operation=${operations[trial++ % 3]}
        prepare_operation "$operation"
        status=0 point=$((RANDOM % changes[$operation])) delay=$((RANDOM % 60 + 1))
        if [[ $operation == removal ]] || ((RANDOM % 3)); then # at a change to the file system
            output=$(run_with_kill_at "$point" "${COMMAND[@]}" 2>&1) || status=$?
        else # after a delay, with all its processes, like a batch time limit
            # Capturing the output waits until the last of its processes has exited.
            output=$(timeout --foreground -s KILL "$(printf '0.%03d' $delay)" unshare --map-current-user --pid --fork --kill-child \
                --mount-proc "${COMMAND[@]}" 2>&1) || status=$?
        fi
        echo "trial $trial: $operation under $EBLITE_SANDBOX, change $point or $delay ms: status $status" >"$TEST_ROOT/trial"
        [[ $status == 0 || $status == 137 || $status == 124 ]] || fail "$(cat "$TEST_ROOT/trial")"
        ((status == 0)) || kill_count=$((kill_count + 1))
        wait_until locks_are_closed
        cat "$TEST_ROOT/trial"
        assert_recovery
    done
    echo "# $kill_count kills in $trial trials" >&3
}

# Fills the prefix, which is a tmpfs, until COUNT pages or inodes are free.
fill_disk() { # pages|inodes COUNT
    if [[ $1 == pages ]]; then
        head -c $((($(stat -f -c %a "$PREFIX") - $2) * $(stat -f -c %S "$PREFIX"))) /dev/zero >"$PREFIX/filler"
    else
        seq -f "$PREFIX/filler%g" $(($(stat -f -c %d "$PREFIX") - $2)) | xargs touch
    fi
}

sweep_full_disks() {
    local resource operation free failure_count=0
    mkdir "$PREFIX"
    mount -t tmpfs -o size=1m,nr_inodes=100 none "$PREFIX"
    for resource in pages inodes; do
        for operation in install rebuild removal; do
            for ((free = 0; ; free += ${FULL_RUN:-3})); do
                prepare_operation $operation
                fill_disk $resource $free
                "${COMMAND[@]}" >"$TEST_ROOT/out" 2>&1 && break
                echo "$operation under $EBLITE_SANDBOX with $free $resource free"
                grep -q "No space left on device" "$TEST_ROOT/out" ||
                    fail "the output does not mention the full disk: $(cat "$TEST_ROOT/out")"
                assert_equal "$(get_installation_state)" "$BEFORE"
                rm "$PREFIX"/filler*
                assert_recovery
                failure_count=$((failure_count + 1))
            done
            assert_equal "$(get_installation_state)" "$AFTER"
        done
    done
    echo "$failure_count full disks"
}

@test "the prefix recovers from a full disk at each step" {
    export -f sweep_full_disks fill_disk prepare_operation get_installation_state assert_recovery assert_equal assert_path_absent fail
    run -0 unshare -Urm bash -ec "BACKENDS=(${BACKENDS[*]}); RANDOM=${SEED:-1}; sweep_full_disks"
    echo "# ${lines[-1]}" >&3
    [ "${lines[-1]%% *}" -gt 10 ]
}

@test "16 concurrent runs on overlapping graphs in one prefix build nothing twice" {
    local package_count=$((${FULL_RUN:-0} ? 48 : 16)) denied_features i pids pid
    write_recipe p0 1
    for ((i = 1; i < package_count; i++)); do
        write_script_recipe "p$i" 1 "echo $i >%(installdir)s/file" \
            "dependencies = { { 'p$((RANDOM % i))', '1' }, { 'p$((RANDOM % i))', '1' } }"
    done
    for denied_features in nothing ${FULL_RUN:+locks} locks-across-nodes; do
        rm -rf "$PREFIX" "$TEST_ROOT"/run-*
        pids=()
        for ((i = 0; i < 16; i++)); do
            run_in_background "$TEST_ROOT/run-$i" test-seccomp-deny "$denied_features" eb-lite -r \
                --sandbox="${BACKENDS[i % 4]}" "p$((package_count - 1 - RANDOM % 8))-1.eb" \
                "p$((RANDOM % package_count))-1.eb"
            pids+=("$BACKGROUND_PID")
        done
        for pid in "${pids[@]}"; do
            wait "$pid" || fail "$(grep -A8 ERROR "$TEST_ROOT"/run-*)"
        done
        assert_equal "$(grep -h 'creating module' "$TEST_ROOT"/run-* | sort | uniq -d)" ""
        assert_equal "$(grep -h 'creating module' "$TEST_ROOT"/run-* | grep -c .)" \
            "$(eb-lite --list-installed-software --json | jq length)"
        eb-lite --verify
        assert_equal "$(ls -A "$SOFTWARE/.locks")" ""
    done
}
