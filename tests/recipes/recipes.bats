#!/usr/bin/env bats
# The long builds, from Debian's sources. The tests share a prefix, and later ones use what earlier ones built.
# shellcheck disable=SC2016 # the quoted text is for the shell that has the module loaded

setup() {
    load ../support/common
    setup_test_root "$BATS_FILE_TMPDIR"
    export EBLITE_SOURCEPATH=$PREFIX/sources:$PROJECT/build/debian-sources
    export EBLITE_ROBOT_PATHS=$BATS_TEST_DIRNAME/recipes:$PROJECT/tests/stack/recipes:
    export EBLITE_OFFLINE=1 EBLITE_SANDBOX=${SANDBOX:-auto}
}

install_recipes() { # ARGUMENT...
    run -0 eb-lite "$@" -r
    grep COMPLETED <<<"$output" | sed 's/^/# /' >&3
    refute_output_contains NOTICE
}

# Prints the path that the loader finds for a library, with no module loaded.
resolve_library() { # FILE LIBRARY
    ldd "$1" | awk -v name="$2.so" 'index($1, name) == 1 { print $3 }'
}

assert_library_from() { # FILE LIBRARY MODULE
    assert_equal "$(dirname "$(resolve_library "$1" "$2")")" "$SOFTWARE/$3/lib"
}

@test "the test recipes differ from the bundled ones only in their source, and in the optimization of MPICH's yaksa" {
    local recipe without_source='del(.sources, .source_urls, .checksums, .preconfigopts)
        | if .name == "MPICH" then del(.prebuildopts) else . end'
    for recipe in "$BATS_TEST_DIRNAME"/recipes/{zlib,numactl,libevent,PMIx,MPICH,UCX,OpenMPI-*-GCC}-*.eb; do
        run -0 eb-lite --evaluate "$recipe"
        assert_equal "$(jq "$without_source" <<<"$output")" \
            "$(eb-lite --evaluate "${recipe##*/}" --robot-paths= | jq "$without_source")"
    done
}

@test "the libraries build, each with its license" {
    install_recipes zlib-1.3.1.eb numactl-2.0.16.eb hwloc-2.9.0.eb libevent-2.1.12.eb libfabric-1.17.0.eb
    grep -q 'Mark Adler' "$SOFTWARE/zlib/1.3.1/share/licenses/zlib/LICENSE"
    grep -q 'LESSER GENERAL PUBLIC' "$SOFTWARE/numactl/2.0.16/share/licenses/numactl/LICENSE.LGPL2.1"
    grep -q Redistribution "$SOFTWARE/hwloc/2.9.0/share/licenses/hwloc/COPYING"
    grep -q Redistribution "$SOFTWARE/libevent/2.1.12/share/licenses/libevent/LICENSE"
    grep -q Redistribution "$SOFTWARE/libfabric/1.17.0/share/licenses/libfabric/COPYING"
}

@test "PMIx links the hwloc and libevent that eb-lite built" {
    install_recipes PMIx-5.0.7.eb
    assert_library_from "$SOFTWARE/PMIx/5.0.7/lib/libpmix.so" libhwloc hwloc/2.9.0
    assert_library_from "$SOFTWARE/PMIx/5.0.7/lib/libpmix.so" libevent_core-2.1 libevent/2.1.12
}

@test "MPICH links the UCX and hwloc that eb-lite built, and runs Fortran" {
    install_recipes MPICH-4.2.1.eb
    echo 'use mpi_f08; integer r; call MPI_Init(); call MPI_Comm_rank(MPI_COMM_WORLD, r)
        print "(a, i0)", "rank ", r; call MPI_Finalize(); end' >rank.f90
    run -0 run_with_module MPICH/4.2.1 'mpifort rank.f90 -o rank && mpiexec -n 2 ./rank'
    assert_output_contains "rank 0" "rank 1"
    assert_library_from rank libmpi MPICH/4.2.1
    assert_library_from rank libucp UCX/1.18.1
    assert_library_from rank libhwloc hwloc/2.9.0
}

@test "MPICH's configure accepts the non-default options" {
    run -0 eb-lite MPICH-4.2.1.eb --stop configure --set device=ofi --set threads=funneled --set fast=none \
        --set debug=true --set process_manager=slurm
    run -0 cat "$EBLITE_BUILDPATH"/*/MPICH*/build/mpich-*/{src/include/mpichconf.h,src/include/mpichinfo.h}
    assert_output_contains '#define MPICH_THREAD_LEVEL MPI_THREAD_FUNNELED' '#define USE_PMI1_SLURM 1' '"ch4:ofi"' \
        ' -g' ' -O0'
}

@test "OpenMPI's configure uses neither GPFS nor the host's Level Zero" {
    install_recipes mock-gpfs-5.2.3.eb
    run -0 eb-lite OpenMPI-5.0.7-mock-gpfs.eb --stop configure
    cd "$EBLITE_BUILDPATH"/*/OpenMPI*mock-gpfs*/build/openmpi-5.0.7
    run -0 grep '^MCA_ompi_fs_.*_COMPONENTS =' Makefile
    assert_output_contains ufs
    run -1 grep -E '^MCA_ompi_fs_(DSO|STATIC)_COMPONENTS =.*gpfs' Makefile
    [ -f /usr/include/level_zero/ze_api.h ]
    run -1 grep ze_loader 3rd-party/romio341/mpl/config.status 3rd-party/hwloc-*/hwloc.pc
}

@test "one command builds gompi on the host's GCC, and the OSU recipe on it with a mock of OSU" {
    mkdir -p "$PREFIX/sources"
    tar -czf "$PREFIX/sources/osu-mock.tar.gz" -C "$PROJECT/tests/support" osu-mock
    install_recipes OSU-Micro-Benchmarks-7.3-gompi-host-mock.eb
    local osu=$SOFTWARE/OSU-Micro-Benchmarks/7.3-gompi-host-mock
    assert_library_from "$osu/libexec/osu-micro-benchmarks/mpi/pt2pt/osu_latency" libmpi OpenMPI/5.0.7-GCC-host
    assert_library_from "$osu/libexec/osu-micro-benchmarks/mpi/pt2pt/osu_latency" libucp UCX/1.18.1-GCC-host
    run -0 env -i HOME="$HOME" PATH=/usr/bin:/bin bash "$osu/examples/collective.sh"
    assert_output_contains "osu_alltoall: 2 of 2 ranks agree"
}

@test "loading MPICH unloads OpenMPI" {
    run -0 run_with_module OpenMPI/5.0.7-GCC-host 'module load MPICH/4.2.1 && echo "$LOADEDMODULES" && command -v mpicc'
    assert_output_contains "$SOFTWARE/MPICH/4.2.1/bin/mpicc"
    run -1 grep -E '(^|:)OpenMPI/' <<<"$output"
}

@test "UCX's options take effect in the built library" {
    install_recipes UCX-1.18.1.eb --set debug=true --set threads=false
    run -0 run_with_module UCX/1.18.1+debug+threads-off 'ucx_info -b | tr -s " "'
    assert_output_contains "ENABLE_MT 0" "ENABLE_ASSERT 1" "ENABLE_PARAMS_CHECK 1" \
        "UCS_MAX_LOG_LEVEL UCS_LOG_LEVEL_TRACE"
    run -0 run_with_module UCX/1.18.1 'ucx_info -b | tr -s " "'
    assert_output_contains "ENABLE_MT 1" "ENABLE_PARAMS_CHECK 0"
    refute_output_contains "ENABLE_ASSERT 1"
}

@test "OpenMPI's options take effect in the built library" {
    install_recipes OpenMPI-5.0.7.eb --set debug=true --set python_bindings=true
    run -0 run_with_module OpenMPI/5.0.7+debug+python_bindings 'ompi_info
        PATH=/usr/bin python3 -c "import pmix; print(pmix.PMIxClient().get_version())"'
    assert_output_contains "Internal debug support: yes" "OpenPMIx 5.0"
    run -0 run_with_module OpenMPI/5.0.7-GCC-host ompi_info
    assert_output_contains "Internal debug support: no"
}
