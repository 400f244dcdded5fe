#!/usr/bin/env bats
# The benchmark's reporting and error handling, with a mock of EasyBuild. No timing is asserted.

setup() {
    load ../support/common
    setup_test_root "$BATS_TEST_TMPDIR"
    unshare --net --map-current-user --keep-caps true || skip_or_fail "this host has no network namespaces"
    export BENCH_WORK=$TEST_ROOT/bench ONLY=packages ROWS=a-1.eb UPSTREAM_BUILDS=$TEST_ROOT/builds.tsv
    mkdir -p framework/easybuild/framework easyblocks/easybuild/easyblocks/generic easyconfigs/easybuild/easyconfigs/a/a \
        "$BENCH_WORK/debian"
    touch easyconfigs/setup.py "$BENCH_WORK/debian/a.tar"
    echo a/trixie >"$BENCH_WORK/debian/downloaded"
    printf 'heading\na-1.eb\tBundle\ttrixie\ta=1\ta.tar\ta.tar\t-\n' >"$UPSTREAM_BUILDS"
    echo "easyblock = 'Bundle' name = 'a' version = '1' toolchain = SYSTEM" >easyconfigs/easybuild/easyconfigs/a/a/a-1.eb
}

write_mock_easybuild() { # SHELL
    # shellcheck disable=SC2016 # the mock expands it
    printf '#!/bin/sh\n[ "$1" != --version ] || exec echo EasyBuild 0-mock\n%s\n' "$1" >framework/eb
    chmod +x framework/eb
}

run_benchmark() {
    "$PROJECT/tests/bench/run.sh" "$@"
}

@test "a competitor that is not provided or does not run is reported as not measured" {
    run -0 run_benchmark easyconfigs
    assert_output_contains "| eb-lite | 1 packages | 1 |" "| EasyBuild | not measured: PEERS does not include" \
        "Spack is not measured"
    run -1 run_benchmark easyconfigs framework easyblocks
    assert_output_contains "| eb-lite | 1 packages | 1 |" "| EasyBuild | not measured: eb does not run"
}

@test "a competitor that installs the same files gets a time ratio" {
    write_mock_easybuild 'exec eb-lite "$@"'
    RUNS=2 run -0 run_benchmark easyblocks easyconfigs framework
    assert_output_contains "EasyBuild 0-mock" "| EasyBuild | 1 packages | 2 |" "×" "both tools installed the same"
}

@test "a competitor that fails, or exits with 0 without installing, gets no timing" {
    local behavior
    for behavior in 'eb-lite "$@"; case $* in *--fetch) ;; *) exit 3 ;; esac' 'exit 0'; do
        write_mock_easybuild "$behavior"
        run -1 run_benchmark framework easyblocks easyconfigs
        assert_output_contains "| eb-lite | 1 packages | 1 |" "| EasyBuild | **failed**: see $BENCH_WORK/"
        refute_output_contains "×"
    done
}

@test "an invalid ONLY, ROWS, RUNS or checkout is rejected, and the error contains the value" {
    ONLY=querys run -2 run_benchmark
    assert_output_contains "no section querys"
    ROWS=b-1.eb run -1 run_benchmark
    assert_output_contains "no row for b-1.eb"
    RUNS=0 run -2 run_benchmark
    assert_output_contains "RUNS must be a positive integer"
    run -2 run_benchmark "$HOME"
    assert_output_contains "$HOME is not an EasyBuild, LUMI or Spack checkout"
}
