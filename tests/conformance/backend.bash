# shellcheck shell=bash

setup_case() {
    export EBLITE_SANDBOX=${SANDBOX:?set SANDBOX to a sandbox backend}
    require_backends "$SANDBOX"
}
