#!/usr/bin/env bats
# Checks of the bundled MPI recipes that need no compilation.
# shellcheck disable=SC2016 # the quoted text is for the shell that has the module loaded
load ../support/helpers

setup_case() {
    export EBLITE_ROBOT_PATHS=$RECIPES: EBLITE_OFFLINE=1
}

get_sorted_plan() { # ARGUMENT...
    local -
    set -o pipefail
    eb-lite -Dr "$@" | sed -n 's/.*(module: \([^)]*\)).*/\1/p' | LC_ALL=C sort | xargs
}

# Sets $output to the command that would configure a recipe.
get_configure_command() { # ARGUMENT...
    run -0 eb-lite -x "$@"
    output=$(grep -F ./configure <<<"$output")
}

@test "gompi/host is the host's GCC, with OpenMPI and UCX built on it" {
    assert_equal "$(get_sorted_plan gompi-host.eb)" "GCC/host OpenMPI/5.0.7-GCC-host UCX/1.18.1-GCC-host gompi/host"
}

@test "GCC/host provides the host's compilers, and adds no system directory to a search path" {
    command -v gfortran >/dev/null || skip_or_fail "this host has no gfortran"
    run -0 eb-lite GCC-host.eb
    assert_equal "$(run_with_module GCC/host 'echo "${PATH%%:*}"')" "$SOFTWARE/GCC/host/bin"
    assert_equal "$(run_with_module GCC/host 'command -v eb-lite')" "$PROGRAMS/eb-lite"
    run -1 grep -E '_path\(.*"/usr' "$MODULES/GCC/host.lua"
    assert_equal "$(run_with_module GCC/host 'echo "$LD_LIBRARY_PATH"')" "${LD_LIBRARY_PATH:-}"
    assert_equal "$(run_with_module GCC/host 'gcc --version')" "$(PATH=/usr/local/bin:/usr/bin gcc --version)"
}

@test "OpenMPI's and UCX's options change their configure commands and their modules" {
    get_configure_command OpenMPI-5.0.7.eb
    assert_output_contains --disable-debug
    refute_output_contains --enable-python-bindings
    get_configure_command OpenMPI-5.0.7.eb --set debug=true --set python_bindings=true
    assert_output_contains --enable-debug --enable-python-bindings
    get_configure_command UCX-1.18.1.eb
    assert_output_contains --enable-mt --disable-assertions
    get_configure_command UCX-1.18.1.eb --set debug=true --set threads=false
    assert_output_contains --disable-mt --enable-assertions

    assert_equal "$(get_sorted_plan OpenMPI-5.0.7.eb)" "OpenMPI/5.0.7 UCX/1.18.1"
    assert_equal "$(get_sorted_plan OpenMPI-5.0.7.eb --set debug=true)" "OpenMPI/5.0.7+debug UCX/1.18.1"
    assert_equal "$(get_sorted_plan OpenMPI-5.0.7.eb --set UCX:debug=true)" "OpenMPI/5.0.7+UCX.debug UCX/1.18.1+debug"
}

@test "each recipe that compiles a download pins the C standard" {
    local recipe recipe_count=0
    for recipe in "$PROJECT"/easyconfigs/*/*/*.eb; do
        run -0 eb-lite --evaluate "$recipe"
        [[ $(jq '.source_urls | length' <<<"$output") != 0 ]] || continue
        echo "$recipe"
        output=$(jq -r '[.preconfigopts, .configopts, .buildopts] | join(" ")' <<<"$output")
        assert_output_contains -std=gnu17
        recipe_count=$((recipe_count + 1))
    done
    ((recipe_count > 20))
}

@test "each OpenMPI recipe disables GPFS, and either Level Zero or the ROMIO that would use it" {
    local recipe
    for recipe in "$PROJECT"/easyconfigs/o/OpenMPI/*.eb; do
        run -0 eb-lite --evaluate "$recipe"
        assert_output_contains --without-gpfs
        grep -E -- '--disable-io-romio|ac_cv_lib_ze_loader_zeInit=no enable_levelzero=no' <<<"$output"
    done
}

@test "the device option selects the network library that MPICH and MVAPICH depend on" {
    local mpi
    for mpi in MPICH/4.2.1 MVAPICH/4.1; do
        assert_equal "$(get_sorted_plan "${mpi/\//-}.eb")" "$mpi UCX/1.18.1 hwloc/2.9.2"
        assert_equal "$(get_sorted_plan "${mpi/\//-}.eb" --set device=ofi)" \
            "$mpi+device-ofi hwloc/2.9.2 libfabric/1.19.0"
    done
    assert_equal "$(get_sorted_plan PMIx-5.0.7.eb)" "PMIx/5.0.7 hwloc/2.9.2 libevent/2.1.12 zlib/1.3.1"
}

@test "each of MVAPICH's options has help text, and is passed to configure" {
    run -0 eb-lite --check MVAPICH-4.1.eb
    assert_output_contains device threads fast debug registration_cache process_manager InfiniBand
    get_configure_command MVAPICH-4.1.eb
    assert_output_contains --with-device=ch4:ucx --enable-threads=multiple --enable-fast=O2 --enable-g=none \
        --with-pm=hydra --enable-shared
    refute_output_contains registration-cache
    get_configure_command MVAPICH-4.1.eb --set device=ofi --set threads=single --set fast=none --set debug=true \
        --set registration_cache=false --set process_manager=slurm
    assert_output_contains --with-device=ch4:ofi --enable-threads=single --enable-fast=none --enable-g=dbg \
        --disable-registration-cache "--with-pm=none --with-pmi=slurm"
    run -0 eb-lite --evaluate MVAPICH-4.1.eb --set registration_cache=false
    assert_equal "$(jq -r .modextravars.UCX_RCACHE_ENABLE <<<"$output")" n
    assert_output_contains "no cluster size"
}

@test "a plan with two MPI implementations in one environment is rejected" {
    local other
    for other in "'MPICH', '4.2.1'" "'MVAPICH', '4.1'" "'impi', 'host'"; do
        write_recipe both 1 "dependencies = { { 'OpenMPI', '5.0.7' }, { $other } }"
        run -31 eb-lite both-1.eb -Dr
        assert_output_contains OpenMPI/5.0.7 "$(tr -d "' " <<<"${other/,//}")" family
    done
}

@test "the Intel MPI recipe reports a root directory that does not contain Intel MPI" {
    mkdir "$TEST_ROOT/it's empty"
    run -18 eb-lite impi-host.eb --set root="$TEST_ROOT/it's empty"
    assert_output_contains "Intel MPI is not in $TEST_ROOT/it's empty: there is no bin/mpiexec.hydra" \
        "--set impi:root=DIR"
    run -18 eb-lite impi-host.eb --set root=intel
    assert_output_contains "must be an absolute path"
    assert_path_absent "$MODULES/impi"
}

@test "the profile modules set their variables on load, and unset them on unload" {
    run -0 eb-lite UCX-JVM-1.eb impi-provider-1.eb OpenMPI-alltoall-1.eb --set impi-provider:provider=verbs
    run -0 run_with_module UCX-JVM/1 'module load impi-provider OpenMPI-alltoall && env'
    assert_output_contains UCX_HANDLE_ERRORS=none UCX_DEBUG_SIGNO=0 I_MPI_OFI_PROVIDER=verbs FI_PROVIDER=verbs \
        OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_alltoall_algorithm=2
    run -0 run_with_module UCX-JVM/1 'module load impi-provider OpenMPI-alltoall && module purge && env'
    run -1 grep -E '^(UCX_(HANDLE|DEBUG|ERROR)|I_MPI_OFI|FI_PROVIDER=|OMPI_MCA_coll_tuned)' <<<"$output"
}

@test "a rules file with special characters in its name is copied into the profile" {
    local file="$HOME/it's \$mine.rules"
    printf '2 # two\r\n7 1 0 1 0 6 0 0\r\n3 2  2 1 0 5 0 0  3 2 0 3 0 0 1024 0 0 0' >"$file"
    run -0 eb-lite OpenMPI-alltoall-1.eb --set rules="$file"
    refute_output_contains NOTICE
    run_with_module OpenMPI-alltoall 'cat "$OMPI_MCA_coll_tuned_dynamic_rules_filename"' | cmp - "$file"
}

@test "an invalid rules file is rejected with the line number and the reason" {
    local rules expected_error
    while IFS='|' read -r rules expected_error; do
        printf %b "$rules" >my.rules
        run -18 eb-lite OpenMPI-alltoall-1.eb --set rules="$PWD/my.rules" </dev/null
        assert_output_contains "$PWD/my.rules$expected_error"
    done <<'EOF'
|: the file ends before the number of collectives
1 3 1 1 2\n0 3 0 0\n|: the file ends before the next message size
1 3 1 1 1\n\n8 3 0 0|:3: the first message size must be at most 0, not 8
1 3 1 1 1\n0 bruck 0 0|:2: the algorithm must be a decimal number, not 'bruck'
1 3 1 1 1\n0 6 0 0|:2: the algorithm must be at most 5, not 6
1 3 1 1 2\n0 3 0 0\n010 2 0 0|:3: the next message size must be a decimal number, not '010'
1 3 1 1 3\n0 3 0 0\n9 2 0 0\n8 1 0 0|:4: the next message size must be at least 10, not 8
1 3 2\n8 1 0 3 0 0\n4 1 0 2 0 0|:3: the next communicator size must be at least 9, not 4
1 3 1 1 1\n0 3 0 0\n64 2 0 0|:3: the counts above end the file before this line
2\n3 1 1 1 0 3 0 0\n3 1 1 1 0 2 0 0|:3: collective 3 has rules already
1 5 1 1 1 0 1 0 0|:1: OpenMPI takes no rules for collective 5
1 4 1 1 1 0 2 0 0|: no rule chooses an algorithm for all-to-all
rule-file-version-2\n1 3 1 1 1 0 3 0 0|:1: OpenMPI before 5.0.7 cannot read
EOF
    assert_path_absent "$MODULES/OpenMPI-alltoall"
}

@test "the all-to-all profile rejects a missing file, a relative path, and algorithm combined with rules" {
    run -30 eb-lite OpenMPI-alltoall-1.eb --set rules="$PWD/none.rules"
    assert_output_contains "$PWD/none.rules"
    run -5 eb-lite OpenMPI-alltoall-1.eb --set rules=my.rules
    assert_output_contains "must be an absolute path"
    run -5 eb-lite OpenMPI-alltoall-1.eb --set rules=/my.rules --set algorithm=bruck
    assert_output_contains "set algorithm or rules, not both"
}
