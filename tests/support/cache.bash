# shellcheck shell=bash
# Helpers for binary cache tests: a cache directory, signing keys, and a second prefix that is longer than the first.

generate_key_pair() { # NAME
    openssl genpkey -algorithm ed25519 -out "$TEST_ROOT/$1.pem"
    openssl pkey -in "$TEST_ROOT/$1.pem" -pubout -out "$TEST_ROOT/$1.pub"
}

setup_binary_cache() {
    CACHE=$TEST_ROOT/cache OTHER_PREFIX=$TEST_ROOT/another/and/much/longer/prefix
    mkdir -p "$CACHE"
    generate_key_pair site
    export EBLITE_CACHE_KEY=$TEST_ROOT/site.pem EBLITE_CACHE_TRUST=$TEST_ROOT/site.pub
}

push_to_cache() { # ARGUMENT...
    eb-lite --cache-push="$CACHE" "$@"
}

run_in_other_prefix() { # ARGUMENT...
    MODULEPATH=${MODULEPATH/$MODULES/} eb-lite --prefix="$OTHER_PREFIX" --cache="$CACHE" "$@"
}
