# shellcheck shell=bash
# conda-forge's packages of Intel MPI and MVAPICH, in $IMPI_ROOT and $MVAPICH_ROOT.

require_vendor() { # VARIABLE
    [[ -n ${!1:-} ]] || skip_or_fail "$1 is not set"
}

# Sets IMPI to the module's name.
# shellcheck disable=SC2154 # bats sets $output
install_impi() {
    require_vendor IMPI_ROOT
    run -0 eb-lite impi-host.eb --set root="$IMPI_ROOT" --sandbox-read "$IMPI_ROOT" --rebuild
    IMPI=$(sed -n 's/.*\[SUCCESS\] \([^ ]*\).*/\1/p' <<<"$output")
    [[ $IMPI == impi/host* ]]
}
