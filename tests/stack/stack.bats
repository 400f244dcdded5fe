#!/usr/bin/env bats
# The real UCX, OpenMPI and NetPIPE, from Debian's sources. The first test builds what the others use.
# shellcheck disable=SC2016 # the quoted text is for the shell that has the module loaded

setup() {
    load ../support/common
    setup_test_root "$BATS_FILE_TMPDIR"
    export EBLITE_SOURCEPATH=$PREFIX/sources:$PROJECT/build/debian-sources
    export EBLITE_ROBOT_PATHS=$BATS_TEST_DIRNAME/recipes: EBLITE_OFFLINE=1 EBLITE_SANDBOX=${SANDBOX:-seccomp}
    export PROGRAM_SOURCES=$BATS_TEST_DIRNAME/programs
    NETPIPE=NetPIPE/3.7.2-OpenMPI-5.0.7
    OSU='OSU-Micro-Benchmarks/7.3-OpenMPI-5.0.7-mock'
}

@test "one command builds UCX, OpenMPI and NetPIPE as an unprivileged user" {
    [ "$EUID" -ne 0 ]
    local TIMEFORMAT="# under $EBLITE_SANDBOX: %1R s, with %1U s user and %1S s system time"
    SECONDS=0
    { time run -0 eb-lite NetPIPE-3.7.2-OpenMPI-5.0.7.eb -r; } 2>&3
    echo "$(id -un) $PREFIX $SECONDS" >origin
    grep -E 'COMPLETED|files,' <<<"$output" | sed 's/^/# /' >&3
    assert_output_contains "[SUCCESS] UCX/1.18.1" "[SUCCESS] OpenMPI/5.0.7" "[SUCCESS] $NETPIPE"
    refute_output_contains NOTICE
    assert_output_contains "== sandbox: $(jq -r .sandbox "$SOFTWARE/OpenMPI/5.0.7/easybuild/record.json")" \
        "== sandbox: ${EBLITE_SANDBOX#auto}"
    eb-lite --verify
}

@test "OpenMPI does not use the host's Level Zero" {
    load host-libraries
    assert_host_libraries_unused OpenMPI/5.0.7
}

@test "UCX, OpenMPI and NetPIPE are pushed to a binary cache" {
    local shared=${STACK_CACHE:-$TEST_ROOT}
    openssl genpkey -algorithm ed25519 -out private.pem
    openssl pkey -in private.pem -pubout -out "$shared/public.pem"
    run -0 eb-lite NetPIPE-3.7.2-OpenMPI-5.0.7.eb --cache-push="$shared/cache" --cache-key=private.pem
    grep pushed <<<"$output" | sed 's/^/# /' >&3
    assert_output_contains "Pushed 3 to"
    cp origin "$shared"
}

@test "the test recipes differ from the bundled ones only in their source" {
    local recipe without_source='del(.sources, .source_urls, .checksums)'
    for recipe in UCX-1.18.1.eb OpenMPI-5.0.7.eb NetPIPE-3.7.2-OpenMPI-5.0.7.eb; do
        run -0 eb-lite --evaluate "$recipe"
        assert_equal "$(jq "$without_source" <<<"$output")" \
            "$(eb-lite --evaluate "$recipe" --robot-paths= | jq "$without_source")"
    done
}

@test "module spider finds all three packages, and each has its license" {
    run -0 module spider
    assert_output_contains UCX/1.18.1 OpenMPI/5.0.7 "$NETPIPE"
    grep -q Redistribution "$SOFTWARE/UCX/1.18.1/share/licenses/UCX/LICENSE"
    grep -q Redistribution "$SOFTWARE/OpenMPI/5.0.7/share/licenses/OpenMPI/LICENSE"
    grep -q 'GNU General Public License' "$SOFTWARE/$NETPIPE/share/licenses/NetPIPE/LICENSE"
}

@test "two ranks run over UCX" {
    run -0 run_with_module "$NETPIPE" 'mpirun --oversubscribe -np 2 --mca pml ucx --mca pml_base_verbose 10 \
        --mca pml_ucx_tls any --mca pml_ucx_devices any NPmpi -u 1024 -n 20 -p 0'
    assert_output_contains "component ucx selected" "1024 bytes"
}

@test "ucx_perftest measures latency" {
    run -0 run_with_module UCX/1.18.1 'ucx_perftest -l -t tag_lat -n 1000'
    assert_output_contains "Final:"
}

@test "programs use the UCX and OpenMPI that eb-lite built, although Debian's are installed" {
    local host
    host=$(dirname "$(realpath "$(cc -print-file-name=libucp.so)")")
    [ -e "$host/libucp.so.0" ]
    [ -e "$host/libmpi.so.40" ]
    run -0 env LD_LIBRARY_PATH="$host" ldd "$SOFTWARE/$NETPIPE/bin/NPmpi"
    assert_output_contains "libmpi.so.40 => $SOFTWARE/OpenMPI/5.0.7/lib/" "libucp.so.0 => $SOFTWARE/UCX/1.18.1/lib/"
    run -1 grep -E 'lib(mpi|uc[mpst]|open-pal|pmix|hwloc|event)[^ ]* => (/usr)?/lib' <<<"$output"
}

@test "no installed file has an RPATH entry in the build directory" {
    local file elf_count=0
    for file in "$SOFTWARE"/*/*/{bin/*,lib/*.so}; do
        [[ $(head -c4 "$file" 2>/dev/null | tr -d '\0') == $'\177ELF' ]] || continue
        run -0 readelf -d "$file"
        assert_output_contains "(RPATH)"
        refute_output_contains "$EBLITE_BUILDPATH/"
        elf_count=$((elf_count + 1))
    done
    [ "$elf_count" -gt 20 ]
}

@test "the OSU recipe installs a mock of OSU, with its license and example scripts" {
    mkdir -p "$PREFIX/sources"
    tar -czf "$PREFIX/sources/osu-mock.tar.gz" -C "$PROJECT/tests/support" osu-mock
    run -0 eb-lite OSU-Micro-Benchmarks-7.3-OpenMPI-5.0.7-mock.eb -r
    assert_output_contains "Build succeeded for 1 out of 1"
    refute_output_contains NOTICE
    run -0 run_with_module "$OSU" \
        'cat "$EBROOTOSUMINMICROMINBENCHMARKS/share/licenses/OSU-Micro-Benchmarks/COPYRIGHT"; ls "$OSU_EXAMPLES"'
    assert_output_contains mock collective.sh one-sided.sh point-to-point.sh
}

@test "each example script runs under plain bash, with nothing loaded" {
    local script
    for script in point-to-point:osu_bibw collective:osu_alltoall one-sided:osu_put_bw; do
        run -0 env -i HOME="$HOME" PATH=/usr/bin:/bin bash "$SOFTWARE/$OSU/examples/${script%:*}.sh"
        assert_output_contains "${script#*:}: 2 of 2 ranks agree"
    done
}

@test "each example script runs under sbatch" {
    local script
    load ../support/slurm
    start_slurm
    for script in point-to-point:osu_bibw collective:osu_alltoall one-sided:osu_put_bw; do
        run timeout 120 sbatch --wait -A project -o job.out "$SOFTWARE/$OSU/examples/${script%:*}.sh"
        cat job.out
        assert_equal "$status" 0
        grep -qF "${script#*:}: 2 of 2 ranks agree" job.out
    done
}

# Runs Rank.java on two ranks over UCX.
run_java_ranks() { # MODULE...
    bash -c 'module load "$@" && ulimit -c 0 && mpirun --oversubscribe -np 2 --mca pml ucx --mca pml_ucx_tls any \
        --mca pml_ucx_devices any java -cp . Rank "$PWD/librank.so"' - OpenMPI/5.0.7 "$@"
}

@test "a Java program crashes in UCX's signal handler, and runs with the profile" {
    javac -d . "$PROGRAM_SOURCES/Rank.java"
    run_with_module OpenMPI/5.0.7 'mpicc -shared -fPIC "$PROGRAM_SOURCES/rank.c" -o librank.so'
    run ! run_java_ranks
    assert_output_contains "Caught signal 11" "$SOFTWARE/UCX/1.18.1/lib/libucs.so"
    refute_output_contains "caught 1000"

    run -0 eb-lite UCX-JVM-1.eb
    run -0 run_java_ranks UCX-JVM/1
    assert_output_contains "rank 0 caught 1000" "rank 1 caught 1000"
}

# Identifies the algorithm from the messages that OpenMPI's monitor saw rank 0 of 4 send in 100 calls. Bruck skips
# the last peer. Only linear's persistent requests count as external (E). linear_sync looks like pairwise.
detect_algorithm() { # world|duplicate INTEGERS [PROFILE]
    local peers
    [[ -x alltoall ]] || run_with_module OpenMPI/5.0.7 'mpicc "$PROGRAM_SOURCES/alltoall.c" -o alltoall'
    rm -f sent.*
    bash -c 'module load OpenMPI/5.0.7 "${@:3}" && mpirun --oversubscribe -np 4 --mca pml_monitoring_enable 2 \
        --mca pml_monitoring_enable_output 3 --mca pml_monitoring_filename "$PWD/sent" ./alltoall "$1" "$2"' - "$@" ||
        return
    peers=$(awk '/^[EI]\t/ && $6 >= 100 { printf "%s%s ", $1, $3 }' sent.0.prof)
    case $peers in
    'E1 E2 E3 ') echo linear ;;
    'I1 I2 I3 ') echo pairwise ;;
    'I1 I2 ') echo bruck ;;
    *) echo "unknown: $peers" ;;
    esac
}

@test "the all-to-all algorithm that the profile selects is the one that runs" {
    local communicator
    run -0 eb-lite OpenMPI-alltoall-1.eb
    run -0 eb-lite OpenMPI-alltoall-1.eb --set algorithm=bruck
    run -0 eb-lite OpenMPI-alltoall-1.eb --set algorithm=linear
    for communicator in world duplicate; do
        assert_equal "$(detect_algorithm $communicator 2048)" linear
        assert_equal "$(detect_algorithm $communicator 2048 OpenMPI-alltoall/1)" pairwise
        assert_equal "$(detect_algorithm $communicator 2048 OpenMPI-alltoall/1+algorithm-bruck)" bruck
        assert_equal "$(detect_algorithm $communicator 1)" pairwise
        assert_equal "$(detect_algorithm $communicator 1 OpenMPI-alltoall/1+algorithm-linear)" linear
    done
}

@test "a rules file selects the all-to-all algorithm by size, even after the original file is deleted" {
    local communicator profile
    cp "$PROJECT/easyconfigs/o/OpenMPI-alltoall/example.rules" "$HOME/my.rules"
    run -0 eb-lite OpenMPI-alltoall-1.eb --set rules="$HOME/my.rules"
    profile=$(sed -n 's/.*\[SUCCESS\] \([^ ]*\).*/\1/p' <<<"$output")
    rm "$HOME/my.rules"
    export OMPI_MCA_coll_tuned_alltoall_algorithm=1 # a site's setting, which would take precedence over a file
    for communicator in world duplicate; do
        assert_equal "$(detect_algorithm $communicator 511 "$profile")" bruck
        assert_equal "$(detect_algorithm $communicator 512 "$profile")" pairwise
        assert_equal "$(detect_algorithm $communicator 2048 "$profile")" pairwise
    done
}

@test "rules files that OpenMPI would silently ignore are rejected" {
    local rules
    export OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_dynamic_rules_filename=$PWD/test.rules
    echo '1 3 1 1 1  0 3 0 0' >test.rules
    assert_equal "$(detect_algorithm world 2048 2>&1)" bruck
    for rules in '1 3 1 1 1  8 3 0 0' '1 3 1 1 1  0 bruck 0 0' '1 3 1 1 2  0 3 0 0' '1 4 1 1 1  0 2 0 0'; do
        echo "$rules" >test.rules
        assert_equal "$(detect_algorithm world 2048 2>&1)" linear
        run -18 eb-lite OpenMPI-alltoall-1.eb --set rules="$PWD/test.rules"
        assert_output_contains "$PWD/test.rules" "OpenMPI would ignore or misread this file"
    done
}

@test "the example compares the all-to-all algorithms, as a job" {
    local algorithm script=$SOFTWARE/OpenMPI-alltoall/1/examples/compare.sh
    load ../support/slurm
    start_slurm
    export OMPI_MCA_mpi_yield_when_idle=1 # Slurm claims more cores than this host may have
    run -0 run_with_module OpenMPI/5.0.7 "timeout 300 sbatch --wait -A project -o job.out '$script' 8 1024"
    run -0 cat job.out
    assert_output_contains "on 4 ranks, under $SOFTWARE/OpenMPI/5.0.7/bin/mpirun"
    for algorithm in default linear pairwise bruck linear_sync; do
        grep -Eq "^$algorithm( +[0-9]+\.[0-9]){2}\$" <<<"$output"
    done
    run ! run_with_module OpenMPI/5.0.7 "bash '$script' 8k"
    assert_output_contains "not a size in bytes: 8k"
    run -1 compgen -G 'compare-alltoall.*'
}

@test "loading Intel MPI unloads OpenMPI, and vice versa" {
    load vendors
    install_impi
    run -0 run_with_module OpenMPI/5.0.7 "module load $IMPI"' && echo "loaded: $LOADEDMODULES." && mpirun -V'
    assert_output_contains "loaded: $IMPI." "Intel(R) MPI Library"
    run -0 run_with_module "$IMPI" \
        'module load OpenMPI/5.0.7 && echo "loaded: $LOADEDMODULES.$I_MPI_ROOT." && mpirun -V'
    assert_output_contains "loaded: UCX/1.18.1:OpenMPI/5.0.7.." "(Open MPI) 5.0.7"
}

teardown() {
    ! declare -F stop_slurm >/dev/null || stop_slurm
}
