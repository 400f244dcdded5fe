#!/bin/bash
# One user builds the stack and pushes it. After that prefix is deleted, another user restores it.
# STACK_CACHE, if set, is a directory in which the cache is kept.
set -euo pipefail
if [[ -z ${STACK_CACHE:-} ]]; then
    STACK_CACHE=$(mktemp -d /tmp/eb-lite-cache.XXXXXX)
    trap 'rm -rf "$STACK_CACHE"' EXIT
    ((EUID)) || chown nobody "$STACK_CACHE"
    chmod 755 "$STACK_CACHE"
fi
export STACK_CACHE
{
    tests/support/run-tests.sh tests/stack
    TEST_USER=daemon tests/support/run-tests.sh tests/stack/restored
} | tests/support/summarize-tests.sh
