#!/usr/bin/env bats
# The recipes for Intel MPI and MVAPICH, against their real binaries. Nothing is compiled here.
# shellcheck disable=SC2016 # the quoted text is for the shell that has the module loaded

setup() {
    load ../support/common
    load vendors
    setup_test_root "$BATS_TEST_TMPDIR"
    export EBLITE_OFFLINE=1 EBLITE_SANDBOX=${SANDBOX:-auto}
}

run_ping_pong() { # MODULE...
    bash -c 'module load "$@" && I_MPI_DEBUG=1 mpirun -n 2 IMB-MPI1 PingPong -msglog 0:1 -iter 2' - "$@"
}

@test "Intel MPI's module has its license, and uninstalling it leaves Intel MPI intact" {
    install_impi
    run -0 run_with_module "$IMPI" 'cat "$EBROOTIMPI/share/licenses/impi/license.txt"'
    assert_output_contains "Intel Simplified Software License"
    run -0 eb-lite --uninstall "$IMPI" --yes
    assert_path_absent "$SOFTWARE/$IMPI"
    [ -x "$IMPI_ROOT/bin/mpiexec.hydra" ]
}

@test "the profile selects Intel MPI's provider, and overrides the site's setting" {
    install_impi
    run -0 eb-lite impi-provider-1.eb
    run -0 eb-lite impi-provider-1.eb --set provider=shm
    run -0 run_ping_pong "$IMPI"
    assert_output_contains "libfabric provider: "
    refute_output_contains "libfabric provider: shm"
    run -0 run_ping_pong "$IMPI" impi-provider/1+provider-shm
    assert_output_contains "libfabric provider: shm"

    export FI_PROVIDER=shm
    run -0 run_ping_pong "$IMPI"
    assert_output_contains "libfabric provider: shm"
    run -0 run_ping_pong "$IMPI" impi-provider/1
    assert_output_contains "libfabric provider: tcp"
}

@test "MVAPICH's recipe uses the same network library options as the real build" {
    require_vendor MVAPICH_ROOT
    local build_info pair
    build_info=$("$MVAPICH_ROOT/bin/mpichversion")
    for pair in ucx:--with-ucx= ofi:--with-libfabric=; do
        run -0 eb-lite --evaluate MVAPICH-4.1.eb --set device="${pair%:*}"
        assert_output_contains "--with-device=ch4:${pair%:*} " "${pair#*:}"
        grep -Eq -- "--with-device=ch4:([a-z]+,)*${pair%:*}[, ].*${pair#*:}" <<<"$build_info"
    done
}

@test "the real MVAPICH passes its recipe's sanity check" {
    require_vendor MVAPICH_ROOT
    cat >MVAPICH-4.1-conda.eb <<EOF
extends 'MVAPICH-4.1.eb'
versionsuffix = '-conda'
sources, checksums, dependencies = {}, {}, {}
skipsteps = { 'configure', 'build' }
steps = { install = function(b) b:run('ln -s $MVAPICH_ROOT/{bin,include,lib} %(installdir)s') end }
modextravars = { MPICH_CC = 'gcc' } -- in place of conda's compiler
EOF
    run -0 eb-lite MVAPICH-4.1-conda.eb --sandbox-read "$MVAPICH_ROOT"
    grep -q 'MVAPICH Version:.*4\.1$' "$SOFTWARE/MVAPICH/4.1-conda/easybuild/build.log"
}
