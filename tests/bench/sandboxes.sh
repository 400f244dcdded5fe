#!/bin/bash
# Runs the stack's tests under every backend concurrently, so that a change in the machine's speed
# affects all of them equally. Run it from the project's root, after `make test-stack`.
set -euo pipefail
pids=()
for sandbox in none namespace landlock seccomp; do
    SANDBOX=$sandbox tests/support/as-user.sh bats tests/stack | sed -nE "s/^(# under|not ok)/$sandbox: &/p" &
    pids+=($!)
done
for pid in "${pids[@]}"; do
    wait "$pid"
done
