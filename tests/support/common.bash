# shellcheck shell=bash
# Assertions and set-up for every command-line test: a private home, prefix and recipe directory, and real Lmod.
bats_require_minimum_version 1.5.0

PROJECT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
PROGRAMS=$PROJECT/${BUILD:-build}

setup_test_root() { # DIRECTORY
    # bats traces each command, at 0.2 ms each. Without functrace, it does not trace Lmod's init script.
    local -
    set +o functrace
    # shellcheck disable=SC2046 # each word is a variable name
    unset "${!EBLITE_@}" "${!EASYBUILD_@}" "${!EBROOT@}" "${!EBU_@}" "${!XDG_@}" "${!_ModuleTable@}" "${!__LMOD@}" \
        MAKEFLAGS MFLAGS MAKELEVEL LOADEDMODULES _LMFILES_ CURL_CA_BUNDLE SSL_CERT_FILE \
        $(compgen -e -X '!*_[pP][rR][oO][xX][yY]' || true)
    TEST_ROOT=$1
    PREFIX=$TEST_ROOT/prefix RECIPES=$TEST_ROOT/recipes
    SOFTWARE=$PREFIX/software MODULES=$PREFIX/modules/all
    export TEST_ROOT PREFIX RECIPES SOFTWARE MODULES
    export HOME=$TEST_ROOT/home XDG_CONFIG_DIRS=$TEST_ROOT/xdg PATH=$PROGRAMS:$PATH
    export EBLITE_PREFIX=$PREFIX EBLITE_BUILDPATH=$TEST_ROOT/b LMOD_PAGER=none
    export LSAN_OPTIONS=suppressions=$PROJECT/tests/support/known-leaks.txt:print_suppressions=0
    # No test may contact a real download site.
    export EBLITE_EXTRA_SOURCE_URLS=false EBLITE_GNU_MIRROR_URLS=false EBLITE_PYPI_INDEX_URL=file://$TEST_ROOT/no-index
    mkdir -p "$HOME" "$RECIPES"
    cd "$RECIPES" || return
    umask 022
    # shellcheck source=/dev/null
    . "$(dirname "${LMOD_CMD:-/usr/share/lmod/lmod/libexec/lmod}")/../init/bash"
    export MODULEPATH=$MODULES
}

# These two match fixed strings. They are functions because a failed `[[ ]]` or `!` does not always fail a test.
# shellcheck disable=SC2154 # bats sets $output
assert_output_contains() {
    local substring
    for substring; do
        [[ $output == *"$substring"* ]] || fail "the output does not contain: $substring" || return
    done
}

refute_output_contains() {
    local substring
    for substring; do
        [[ $output != *"$substring"* ]] || fail "the output unexpectedly contains: $substring" || return
    done
}

# On entry, $? is the status of the last command substitution in the arguments. A command that fails prints nothing
# too, so an empty ACTUAL requires status 0, or 1, which is grep's for no match.
assert_equal() { # ACTUAL EXPECTED
    local substitution_status=$?
    (($# == 2)) || fail "assert_equal takes 2 arguments; got $#" || return
    if [[ -z $1 ]] && ((substitution_status > 1)); then
        fail "the command printed nothing and exited with status $substitution_status"
        return
    fi
    [[ $1 == "$2" ]] || fail "$(printf 'got:      %s\nexpected: %s' "$1" "$2")"
}

assert_path_absent() { # PATH...
    local path
    for path; do
        [[ ! -e $path && ! -L $path ]] || fail "$path exists" || return
    done
}

fail() {
    echo "$1" >&2
    return 1
}

# Skips a test that this host cannot run, and prints REASON. With NO_SKIPS set, as in CI, the test fails instead.
skip_or_fail() { # REASON
    [[ -z ${NO_SKIPS:-} ]] || fail "$1" || return
    skip "NOT TESTED: $1"
}

# Runs SCRIPT in a new shell that has MODULE loaded.
run_with_module() { # MODULE SCRIPT
    bash -c 'module load "$0" && eval "$1"' "$@"
}
