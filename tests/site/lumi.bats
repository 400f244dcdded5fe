#!/usr/bin/env bats
# A LUMI user's complete workflow, on the mock site and a real Slurm. OpenMPI is real, from Debian's 4.1.4
# source, and OSU is a mock. The first test builds what the others use. KEEP_TEST_ROOT is a directory
# that keeps those builds between runs.
# shellcheck disable=SC2016 # the quoted text is for the shell that has the module loaded

setup() {
    load ../support/common
    load ../support/slurm
    load site
    setup_test_root "${KEEP_TEST_ROOT:-$BATS_FILE_TMPDIR}"
    setup_mock_site
    export EBLITE_SANDBOX=seccomp EBLITE_OFFLINE=1
    module -q load LUMI/23.09 partition/C eb-lite-user

    USER_RECIPES=$EBU_USER_PREFIX/UserRepo/easybuild/easyconfigs
    SOFTWARE=$EBU_USER_PREFIX/SW/LUMI-23.09/C
    OPENMPI=OpenMPI/4.1.6-cpeGNU-23.09
    OSU='OSU-Micro-Benchmarks/7.3-cpeGNU-23.09'
    VARIANTS=("$OSU" "$OSU-OpenMPI-4.1.6" "$OSU-OpenMPI-4.1.6-noCrayWrappers")
    LATENCY=libexec/osu-micro-benchmarks/mpi/pt2pt/osu_latency
    SLURM_PIDS=()
}

teardown() {
    ((${#SLURM_PIDS[@]} == 0)) || stop_slurm
}

teardown_file() {
    chmod -R u+w "$BATS_FILE_TMPDIR"
}

get_recipe_file() { # MODULE
    echo "${1/\//-}.eb"
}

# Prints the marker symbols that the mock compiler wrappers added to FILE.
get_wrapper_markers() { # FILE
    local symbols
    symbols=$(nm "$1") || return 2
    # A stripped file has no symbols, and so would seem to have no markers.
    [[ -n $symbols ]] || return 2
    awk '$3 ~ /^craype_/ { print $3 }' <<<"$symbols" | sort | xargs
}

get_expected_library() { # OSU_MODULE
    if [[ $1 == *OpenMPI* ]]; then echo "library: Open MPI v4.1.4"; else echo "library: MPICH"; fi
}

start_cluster() {
    export OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo FI_SOCKETS_IFACE=lo FI_TCP_IFACE=lo
    export UCX_NET_DEVICES=lo
    start_slurm 2 standard
}

# Submits an installed example script as the module's help describes, and prints the job's output.
submit_example() { # MODULE SCRIPT [SBATCH_OPTION...]
    local status=0
    rm -f job.out
    run_with_module "$1" "timeout 300 sbatch --wait -A project_465000000 -o job.out ${*:3} \"\$OSU_EXAMPLES/$2\"" ||
        status=$?
    cat job.out
    return "$status"
}

@test "an unprivileged user installs all three OSU variants with -r, under seccomp" {
    [ "$EUID" -ne 0 ]
    mkdir -p "$EBU_USER_PREFIX/sources"
    cp "$BATS_TEST_DIRNAME"/recipes/*.eb "$USER_RECIPES"
    cp "$PROJECT/build/debian-sources/openmpi_4.1.4.orig.tar.xz" "$EBU_USER_PREFIX/sources"
    tar -czf "$EBU_USER_PREFIX/sources/osu-mock.tar.gz" -C "$PROJECT/tests/support" osu-mock

    local module recipes=() TIMEFORMAT="# %1R s, with %1U s user and %1S s system time"
    for module in "${VARIANTS[@]}"; do
        recipes+=("$(get_recipe_file "$module")")
    done
    { time run -0 eb-lite "${recipes[@]}" -r; } 2>&3
    for module in cpeGNU/23.09 "$OPENMPI" "$OPENMPI-noCrayWrappers" "${VARIANTS[@]}"; do
        assert_output_contains "[SUCCESS] $module"
        assert_equal "$(jq -r .sandbox "$SOFTWARE/$module/easybuild/record.json")" seccomp
        [ -f "$EBU_USER_PREFIX/modules/LUMI/23.09/partition/C/$module.lua" ]
        module is-avail "$module"
    done
    refute_output_contains NOTICE
    assert_equal "$(find "$SOFTWARE"/*/ ! -type l ! -perm -g+w)" ""
}

@test "the test recipes differ from the bundled ones only in their source" {
    local recipe without_source='del(.sources, .source_urls, .checksums)'
    for recipe in "$BATS_TEST_DIRNAME"/recipes/*.eb; do
        run -0 eb-lite --evaluate "${recipe##*/}"
        assert_equal "$(jq -c .source_urls <<<"$output")" '[]'
        assert_equal "$(jq "$without_source" <<<"$output")" \
            "$(eb-lite --evaluate "${recipe##*/}" --robot-paths= | jq "$without_source")"
    done
}

@test "the base variant links the site's MPICH through the wrappers, for the partition's CPU" {
    run -0 run_with_module "$OSU" 'ldd "$(command -v osu_latency)"'
    assert_output_contains libmpich.so
    refute_output_contains libmpi.so
    assert_equal "$(get_wrapper_markers "$SOFTWARE/$OSU/$LATENCY")" "craype_milan craype_with_libsci craype_with_mpich"
}

@test "each OpenMPI variant links its own OpenMPI, with no module loaded and Debian's installed" {
    local suffix
    [ -e "$(gcc -print-file-name=libmpi.so.40)" ]
    for suffix in '' -noCrayWrappers; do
        run -0 env -i ldd "$SOFTWARE/$OSU-OpenMPI-4.1.6$suffix/$LATENCY"
        assert_output_contains "libmpi.so.40 => $SOFTWARE/$OPENMPI$suffix/lib/"
        refute_output_contains libmpich
        refute_output_contains libsci
        refute_output_contains "not found"
    done
}

@test "one OpenMPI is built on the wrappers, without MPICH and LibSci, and the other on plain GCC" {
    assert_equal "$(get_wrapper_markers "$SOFTWARE/$OPENMPI/lib/libmpi.so")" craype_milan
    assert_equal "$(get_wrapper_markers "$SOFTWARE/$OSU-OpenMPI-4.1.6/$LATENCY")" craype_milan
    assert_equal "$(run_with_module "$OPENMPI" 'echo $(mpicc --showme:command; mpicxx --showme:command; mpifort --showme:command)')" \
        "cc CC ftn"

    assert_equal "$(get_wrapper_markers "$SOFTWARE/$OPENMPI-noCrayWrappers/lib/libmpi.so")" ""
    assert_equal "$(get_wrapper_markers "$SOFTWARE/$OSU-OpenMPI-4.1.6-noCrayWrappers/$LATENCY")" ""
    assert_equal "$(run_with_module "$OPENMPI-noCrayWrappers" 'echo $(mpicc --showme:command; mpicxx --showme:command; mpifort --showme:command)')" \
        "gcc g++ gfortran"
}

@test "OpenMPI has libfabric and Slurm's PMI, and no UCX although the host has it" {
    local module
    pkg-config --exists ucx
    for module in "$OPENMPI" "$OPENMPI-noCrayWrappers"; do
        run -0 run_with_module "$module" 'ompi_info --parsable | grep ^mca:'
        assert_output_contains mca:mtl:ofi: mca:pmix:s2: mca:plm:slurm:
        refute_output_contains :ucx:
        run -0 run_with_module "$module" 'ldd "$EBROOTOPENMPI/lib/openmpi/mca_mtl_ofi.so"'
        assert_output_contains "libfabric.so.1 => $SITE/cray/libfabric/"
    done
}

@test "no installed file has an RPATH entry in the vendor's directories or the build directory" {
    local file elf_count=0
    for file in "$SOFTWARE"/*/*/{bin/*,lib/*.so,lib/*/*.so,"$LATENCY"}; do
        [[ $(head -c4 "$file" 2>/dev/null | tr -d '\0') == $'\177ELF' ]] || continue
        run -0 readelf -d "$file"
        assert_output_contains "(RPATH)"
        refute_output_contains "$SITE/"
        refute_output_contains "$EBLITE_BUILDPATH/"
        elf_count=$((elf_count + 1))
    done
    [ "$elf_count" -gt 200 ]
}

@test "a program finds LibSci through LD_LIBRARY_PATH, so a site update may move it" {
    cat >dot.c <<'END'
#include <stdio.h>
double cblas_ddot(int, const double *, int, const double *, int);
int main(void) { double x[] = {3, 4}; return printf("%g\n", cblas_ddot(2, x, 1, x, 1)) < 0; }
END
    cat >dot-1-cpeGNU-23.09.eb <<'END'
name = 'dot'; version = '1'
toolchain = { name = 'cpeGNU', version = '23.09' }
sources = { 'dot.c' }
dependencies = { { 'cray-libsci', EXTERNAL_MODULE }, { 'cray-mpich', EXTERNAL_MODULE } }
steps = { install = function(b)
    b:mkdir('%(installdir)s/bin')
    b:run('module unload cray-mpich && $CC $CFLAGS $LDFLAGS dot.c -o %(installdir)s/bin/dot')
    b:run('echo $EBROOTLIBSCI $EBVERSIONLIBSCI $CRAYPE_LINK_TYPE >%(installdir)s/seen')
end }
END
    run -0 eb-lite dot-1-cpeGNU-23.09.eb --rebuild --optarch=x86-rome
    local root=$SOFTWARE/dot/1-cpeGNU-23.09
    assert_equal "$(cat "$root/seen")" "$SITE/cray/libsci 23.09.1.1 dynamic"
    assert_equal "$(get_wrapper_markers "$root/bin/dot")" "craype_rome craype_with_libsci"
    assert_equal "$(run_with_module dot/1-cpeGNU-23.09 dot)" 25

    cp -r "$SITE/cray/libsci/lib" "$BATS_TEST_TMPDIR/moved"
    chmod u+w "$BATS_TEST_TMPDIR/moved"
    run -0 env LD_LIBRARY_PATH="$BATS_TEST_TMPDIR/moved" ldd "$root/bin/dot"
    assert_output_contains "libsci_gnu.so => $BATS_TEST_TMPDIR/moved/"
}

@test "each variant has its own help, license and scripts" {
    local n descriptions=("measures Cray MPICH" "mpicc over the Cray wrappers" "mpicc over plain GCC")
    for n in 0 1 2; do
        run -0 module help "${VARIANTS[n]}"
        assert_output_contains "${descriptions[n]}" 'sbatch -A <project> $OSU_EXAMPLES/'
        refute_output_contains "${descriptions[n - 1]}"
        refute_output_contains "${descriptions[n - 2]}"
        run -0 run_with_module "${VARIANTS[n]}" \
            'cat "$EBROOTOSUMINMICROMINBENCHMARKS/share/licenses/OSU-Micro-Benchmarks/COPYRIGHT"
            echo "$OSU_EXAMPLES"; ls "$OSU_EXAMPLES"'
        assert_output_contains "MIT license" \
            "$SOFTWARE/${VARIANTS[n]}/examples" collective.sh one-sided.sh point-to-point.sh
    done
}

@test "another partition builds on the site's own cpeGNU, and spider shows the help and both partitions" {
    module -q load partition/G
    run -0 eb-lite "$(get_recipe_file "$OSU")" -r --rebuild
    assert_output_contains "Build succeeded for 1 out of 1"
    assert_path_absent "$EBU_USER_PREFIX/SW/LUMI-23.09/G/cpeGNU"
    assert_equal "$(get_wrapper_markers "$EBU_USER_PREFIX/SW/LUMI-23.09/G/$OSU/$LATENCY")" \
        "craype_trento craype_with_libsci craype_with_mpich"

    module -q --force purge
    run -0 module spider "$OSU"
    assert_output_contains "measures Cray MPICH"
    assert_equal "$(grep -o 'LUMI/[0-9.]* *partition/.*' <<<"$output" | sort | xargs)" \
        "LUMI/23.09 partition/C LUMI/23.09 partition/G"
}

# Asserts that MODULE, which was loaded last, has the modules that it was built with, and no other MPI.
assert_consistent_mpi() { # MODULE
    local expected
    case $1 in
    *noCrayWrappers) expected="$OPENMPI-noCrayWrappers" ;;
    *OpenMPI*) expected="$OPENMPI craype/2.7.23" ;;
    *) expected="cray-mpich/8.1.27" ;;
    esac
    local pattern='^(OpenMPI|cray-mpich)/'
    [[ $1 != *OpenMPI* ]] || pattern='^(OpenMPI|cray-mpich|cray-libsci|craype)/'
    list_loaded_modules | grep -qxF "$1" || fail "$1 is not loaded: $LOADEDMODULES" || return
    assert_equal "$(list_loaded_modules | grep -E "$pattern" | LC_ALL=C sort | xargs)" "$expected" || return
    assert_equal "$SLURM_MPI_TYPE" pmi2
}

@test "two MPIs are never loaded together, in any order" {
    local start first second
    local modules=(cpeGNU/23.09 cray-mpich/8.1.27 "$OPENMPI" "$OPENMPI-noCrayWrappers" "${VARIANTS[@]}")
    for start in 'purge' 'load cpeGNU/23.09' 'load PrgEnv-cray/8.4.0'; do
        for first in "${modules[@]:2}"; do
            (
                echo "module $start; module load $first"
                # shellcheck disable=SC2086 # a command and its argument
                module $start && module load "$first" && assert_consistent_mpi "$first" || exit
                for second in "${modules[@]}"; do
                    echo "  and then: module load $second"
                    (module load "$second" && assert_consistent_mpi "$second") || exit
                done
            )
        done
    done
}

@test "swapping one variant for another, or unloading it, leaves one MPI at most" {
    local first second
    for first in "${VARIANTS[@]}"; do
        for second in "${VARIANTS[@]}"; do
            echo "module swap $first $second"
            (module load "$first" && module swap "$first" "$second" && assert_consistent_mpi "$second")
        done
        run -0 run_with_module "$first" "module unload $first; echo \"\$LOADEDMODULES\""
        refute_output_contains OpenMPI/
        refute_output_contains Warning
    done

    module load "$OPENMPI-noCrayWrappers"
    module load cpeGNU
    assert_equal "$(list_loaded_modules | grep -cE '^(craype|cray-libsci|cray-mpich)/')" 3
}

@test "every variant's scripts run through sbatch -A" {
    local module
    start_cluster
    for module in "${VARIANTS[@]}"; do
        run -0 submit_example "$module" point-to-point.sh
        assert_output_contains osu_{latency,bw,bibw}": 2 of 2 ranks agree" "$(get_expected_library "$module")" \
            "$SOFTWARE/$module/$LATENCY"
        # OpenMPI names shared memory by host, so two nodes on one host cannot both have several ranks.
        run -0 submit_example "$module" collective.sh --nodes=1
        assert_output_contains osu_{bcast,allreduce,alltoall}": 4 of 4 ranks agree" "$(get_expected_library "$module")"
        run -0 submit_example "$module" one-sided.sh
        assert_output_contains osu_{put_latency,get_latency,put_bw}": 2 of 2 ranks agree" \
            "$(get_expected_library "$module")"
    done
}

@test "the commands of docs/how-to/use-a-cluster.md work" {
    load ../support/doc_examples
    start_cluster
    open_page docs/how-to/use-a-cluster.md
    module -q unload eb-lite-user LUMI
    run_block 's|/project_465000000/|/|; s/^sbatch/& --wait -o manual.out/'
    assert_output_contains "is already installed"
    grep osu_latency manual.out
}

@test "an example script loads its own installation, whatever the submitting shell has loaded" {
    local n script
    start_cluster
    for n in 0 1 2; do
        script=$SOFTWARE/${VARIANTS[n]}/examples/point-to-point.sh
        run -0 run_with_module "${VARIANTS[n - 1]}" "module load LUMI/24.03; unset EBU_USER_PREFIX
            timeout 300 sbatch --wait -A project_465000000 --nodes=1 -o job.out '$script' --iterations 5
            status=\$?; cat job.out; exit \$status"
        assert_output_contains "command: $SOFTWARE/${VARIANTS[n]}/$LATENCY" " --iterations 5" \
            "$(get_expected_library "${VARIANTS[n]}")"
    done
}

@test "mpirun inside salloc starts the allocation's ranks, also over libfabric" {
    local module
    start_cluster
    for module in "${VARIANTS[@]:1}"; do
        run -0 run_with_module "$module" 'timeout 300 salloc -A project_465000000 --nodes=1 --ntasks=3 mpirun osu_bcast'
        assert_output_contains "3 of 3 ranks agree" "library: Open MPI v4.1.4"
        run -0 run_with_module "$module" 'timeout 300 salloc -A project_465000000 --nodes=1 --ntasks=2 \
            mpirun --mca pml cm --mca mtl ofi --mca mtl_ofi_provider_include "tcp;ofi_rxm" osu_latency'
        assert_output_contains "2 of 2 ranks agree"
    done
}

@test "Fortran compiles and runs with each MPI" {
    local module
    cat >ranks.f90 <<'END'
program ranks
  use mpi
  integer :: error, total
  call MPI_Init(error)
  call MPI_Allreduce(1, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  print '(i0, " ranks")', total
  call MPI_Finalize(error)
end program
END
    start_cluster
    for module in cpeGNU/23.09:ftn "$OPENMPI:mpifort" "$OPENMPI-noCrayWrappers:mpifort"; do
        run -0 run_with_module "${module%:*}" "${module#*:} ranks.f90 -o ranks && timeout 300 srun --ntasks=2 ./ranks"
        assert_output_contains "2 ranks"
    done
}

@test "the real OSU programs from conda-forge's mvapich accept the scripts' program names and options" {
    [[ -n ${MVAPICH_ROOT:-} ]] || skip_or_fail "MVAPICH_ROOT is not set to an installation of conda-forge's mvapich"
    local script arguments launcher=(env -i "PATH=$MVAPICH_ROOT/bin:/usr/bin:/bin" "HOME=$HOME" timeout 300 mpiexec -n 2)
    start_cluster
    for script in point-to-point.sh collective.sh one-sided.sh; do
        run -0 submit_example "$OSU" "$script"
        sed -n "s|^command: $SOFTWARE/$OSU|$MVAPICH_ROOT|p" job.out
    done >commands
    assert_equal "$(wc -l <commands)" 9
    while read -ra arguments; do
        run -0 "${launcher[@]}" "${arguments[@]}" --iterations 2 --warmup 1 </dev/null
        assert_output_contains "# OSU MPI" $'\n1048576 '
    done <commands

    run ! "${launcher[@]}" "$MVAPICH_ROOT/$LATENCY" --no-such-option
}
