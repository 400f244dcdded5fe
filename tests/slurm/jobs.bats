#!/usr/bin/env bats
# --job on a real Slurm with three nodes, all on this host.
# shellcheck disable=SC2016 # the quoted text is for the build's shell
load ../support/helpers
load ../support/slurm
load ../support/cache

setup_case() {
    mkdir "$TEST_ROOT/gates"
    export EBLITE_JOB_OUTPUT_DIR=$TEST_ROOT/out EBLITE_SANDBOX_READ=$TEST_ROOT/gates
    unset EBLITE_PARALLEL
    truncate -s 9M large # a source large enough to get a job of its own
    # Jobs do not share nodes, and an unresponsive node is marked as down after 10 seconds.
    SLURM_SETTINGS=${SLURM_SETTINGS:-$'SelectType=select/linear\nSlurmdTimeout=10\nKillWait=5\nReturnToService=0'}
}

teardown() {
    local status=0
    stop_slurm || status=$?
    teardown_test_root
    return "$status"
}

# Writes a recipe whose build blocks while the file gates/NAME exists, and fails if gates/NAME.fails exists.
write_gated_recipe() { # NAME large|small [DEPENDENCY...]
    local name dependencies=
    for name in "${@:3}"; do dependencies+="{ '$name', '1' }, "; done
    write_script_recipe "$1" 1 "touch started; while test -e $TEST_ROOT/gates/$1; do sleep 0.1; done
        test ! -e $TEST_ROOT/gates/$1.fails || { echo '$1.c:1: error: broken'; exit 1; }; echo \$RANDOM\$RANDOM >%(installdir)s/stamp" \
        "dependencies = { $dependencies }" "sources = { $([[ $2 == small ]] || echo "'large'") }"
}

get_status_field() { # NAME FIELD
    eb-lite --job-status --json | jq -r ".[] | select(.module == \"$1/1\") | .$2"
}

list_packages_in_state() { # STATE
    eb-lite --job-status --json | jq -r ".[] | select(.state == \"$1\") | .module[:-2]" | sort -V | xargs
}

has_started() { # NAME
    compgen -G "$TEST_ROOT/b/*/$1-1-*/build/started" >/dev/null
}

is_in_state() { # NAME STATE
    [[ $(get_status_field "$1" state) == "$2" ]]
}

# Prints the distinct values of the number of times that a package was built, from the output of all jobs.
get_build_counts() {
    cat "$TEST_ROOT"/out/*.out | grep -o 'COMPLETED: .*: [^ ]*/1' | awk '{ print $NF }' | sort | uniq -c |
        awk '{ print $1 }' | sort -u | xargs
}

# Writes a binary tree of recipes: package i depends on 2i and 2i+1, and every fifth is large.
write_recipe_tree() { # COUNT
    local i child children
    for ((i = 1; i <= $1; i++)); do
        children=()
        for child in $((2 * i)) $((2 * i + 1)); do
            ((child > $1)) || children+=("p$child")
        done
        write_gated_recipe "p$i" "$( ((i % 5)) && echo small || echo large)" "${children[@]}"
    done
}

@test "of 60 packages, a failure, a time limit and a lost node block only their dependents, and a rerun completes" {
    start_slurm 4
    write_recipe_tree 60
    touch "$TEST_ROOT"/gates/{p33.fails,p40,p60}
    local command=(eb-lite p1-1.eb -r --job --job-cores=2 --job-account=project --job-partition=test) job_count
    run -0 "${command[@]}" --job-max-walltime=0:05:00
    job_count=$(grep -c '^ \* job' <<<"$output")
    ((job_count > 12 && job_count < 30))
    run -0 scontrol show job "$(get_status_field p1 job)"
    assert_output_contains Account=project Partition=test TimeLimit=00:05:00 CPUs/Task=2

    wait_until has_started p40
    scontrol update JobId="$(get_status_field p40 job)" TimeLimit=1
    wait_until has_started p60
    local lost_job
    lost_job=$(get_status_field p60 job)
    scontrol update JobId="$lost_job" Requeue=0 # as a site may decide
    kill_node "$(squeue -h -j "$lost_job" -o %N)"

    run -1 eb-lite --job-wait
    assert_output_contains "[failed] p33/1" "p33.c:1: error: broken" "log: $TEST_ROOT/out/p33-1-" "p40/1 (job" \
        "reached the time limit" "node was lost" "[blocked] p16/1" "needs p33/1" \
        "45 of 60 done, 1 failed, 2 stopped, 12 blocked"
    grep 'error: broken' "$(get_status_field p33 log)"
    assert_equal "$(list_packages_in_state failed), $(list_packages_in_state stopped), $(list_packages_in_state blocked)" \
        "p33, p40 p60, p1 p2 p3 p4 p5 p7 p8 p10 p15 p16 p20 p30"
    assert_equal "$(squeue -h)" ""

    rm "$TEST_ROOT"/gates/*
    run -0 "${command[@]}" --job-wait
    assert_output_contains "15 of 15 done"
    assert_equal "$(get_build_counts) $(eb-lite --verify | grep -c OK)" "1 60"
    run_with_module p1/1 'test -e $EBROOTP60/stamp'
    run -0 "${command[@]}"
    assert_output_contains "already installed"
}

@test "a requeued job skips the packages that it had already installed" {
    start_slurm 3
    write_gated_recipe a small && write_gated_recipe b small a
    eb-lite b-1.eb -r
    touch "$TEST_ROOT/gates/b"
    eb-lite a-1.eb b-1.eb --rebuild --job
    wait_until has_started b
    local stamp job
    stamp=$(<"$SOFTWARE/a/1/stamp") job=$(get_status_field b job)
    scontrol requeue "$job"
    wait_until is_in_state b queued
    rm "$TEST_ROOT/gates/b"
    eb-lite --job-wait
    assert_equal "$(<"$SOFTWARE/a/1/stamp") $(get_build_counts)" "$stamp 1"
}

@test "jobs run the serialized plan offline, even if the recipes, settings and server change" {
    start_slurm 3
    start_server http
    echo data >"$TEST_ROOT/www/data"
    printf '%s\n' '--- data' '+++ data' '@@ -1 +1 @@' '-data' '+patched' >fix.patch
    mkdir blocks
    echo "return { description = 'x', steps = { install = function(b) b:copy('data', b.installdir) end } }" >blocks/Own.lua
    write_gated_recipe first large
    write_gated_recipe low small
    write_recipe a 1 "easyblock = 'Own'" "sources = { 'data' }" "source_urls = { '$URL/files' }" \
        "checksums = { '$(get_sha256 "$TEST_ROOT/www/data")' }" "patches = { { 'fix.patch', 0 } }" \
        "dependencies = { { 'low', '>=1' }, { 'first', '1' } }"
    scontrol update PartitionName=test State=DOWN
    EBLITE_MODULES_FOOTER=<(echo 'setenv("FOOTER", "kept")') eb-lite a-1.eb -r --job --include-easyblocks=blocks
    kill "$BACKGROUND_PID"
    write_script_recipe low 2 'exit 1'
    rm -r a-1.eb low-1.eb fix.patch blocks
    mkdir -p "$HOME/.config/eb-lite" && echo 'no-such-option = 1' >"$HOME/.config/eb-lite/config.cfg"
    scontrol update PartitionName=test State=UP
    XDG_CONFIG_HOME=$TEST_ROOT eb-lite --job-wait
    assert_equal "$(run_with_module a/1 'echo $(cat $EBROOTA/data) $EBVERSIONLOW $FOOTER')" "patched 1 kept"
}

@test "a source or plan that changes while the job is queued is rejected" {
    start_slurm 3
    write_gated_recipe a large && write_gated_recipe b small
    scontrol update PartitionName=test State=DOWN
    eb-lite b-1.eb --job
    sed -i s/stamp/other/ "$SOFTWARE"/.jobs/*/plan
    eb-lite a-1.eb --job
    echo >>large
    scontrol update PartitionName=test State=UP
    run -1 eb-lite --job-wait
    assert_output_contains "large has changed since the job was submitted" \
        "plan has changed since the job was submitted" "0 of 2 done"
}

@test "overlapping plans share the jobs in progress, and --gc keeps their dependencies" {
    start_slurm 3
    write_gated_recipe tool small && write_gated_recipe low large tool && write_gated_recipe a large low &&
        write_gated_recipe b large low
    touch "$TEST_ROOT/gates/low"
    eb-lite a-1.eb -r --job
    wait_until has_started low
    run -0 eb-lite --gc --yes
    assert_output_contains "nothing to remove"
    run -0 eb-lite b-1.eb -r --job
    assert_output_contains "Earlier jobs have 1 of the packages" "Submitted 1 of 1 jobs"
    run -0 eb-lite b-1.eb -r --job
    assert_output_contains "Earlier jobs have 2 of the packages" "Submitted 0 of 0 jobs"
    echo '-- edited' >>low-1.eb
    run -31 eb-lite b-1.eb -r --job
    assert_output_contains "will install low/1 from another recipe"
    rm "$TEST_ROOT/gates/low"
    run -0 eb-lite --job-wait
    assert_output_contains "4 of 4 done"
    assert_equal "$(get_build_counts) $(squeue -h -t all | wc -l)" "1 4"
}

@test "--job-cancel cancels only eb-lite's jobs, and keeps what is installed" {
    start_slurm 3
    write_gated_recipe a large && write_gated_recipe b large a && write_gated_recipe c large b
    touch "$TEST_ROOT/gates/b"
    local unrelated_job
    unrelated_job=$(sbatch --parsable --hold --wrap true)
    eb-lite c-1.eb -r --job
    wait_until has_started b
    run -0 eb-lite --job-status
    assert_output_contains "[building] b/1" "[queued] c/1" "Dependency" "1 of 3 done"
    run -0 eb-lite --job-cancel -x
    assert_output_contains "Dry run: would cancel 2 jobs"
    SQUEUE_PARTITION=none run -0 eb-lite --job-cancel
    assert_output_contains "Cancelled 2 jobs"
    run -1 eb-lite --job-wait
    assert_output_contains "b/1 (job" "the job was cancelled" "[blocked] c/1"
    assert_equal "$(squeue -h -o %i)" "$unrelated_job"
    rm "$TEST_ROOT/gates/b"
    run -0 eb-lite c-1.eb -r --job --job-wait
    assert_output_contains "2 of 2 done"
}

@test "--job-max-jobs, the partition's time limit and the controller's submit limit are handled" {
    SLURM_SETTINGS+=$'\nPartitionName=short Nodes=ALL MaxTime=90 State=DOWN'
    start_slurm 3
    write_recipe_tree 30
    export EBLITE_JOB_PARTITION=short
    run -2 eb-lite p1-1.eb -r --job --job-max-walltime=2
    assert_output_contains "exceeds the partition's limit of 1:30:00"
    run -2 eb-lite p1-1.eb -r --job --job-max-walltime=1:30
    assert_output_contains "takes hours"
    run -40 eb-lite p1-1.eb -r --job --job-partition=absent
    assert_output_contains "sbatch" "nvalid partition"
    assert_equal "$(eb-lite --job-status)" "You have no jobs for $SOFTWARE."
    eb-lite p2-1.eb -r --job --job-max-jobs=3
    (($(squeue -h | wc -l) <= 3))
    assert_equal "$(squeue -h -o %l | sort -u)" 1:30:00
    run -2 eb-lite p3-1.eb -r --job --job-max-jobs=1
    assert_output_contains "jobs for this prefix already"

    # A mock of an association's limit, since a real one needs Slurm's database. The third job is rejected.
    mkdir "$TEST_ROOT/bin"
    printf '%s\n' '#!/bin/sh' \
        "echo >>$TEST_ROOT/calls; test \$(wc -l <$TEST_ROOT/calls) -ne 3 && exec $(command -v sbatch) \"\$@\"" \
        'echo "sbatch: error: AssocMaxSubmitJobLimit" >&2; exit 1' >"$TEST_ROOT/bin/sbatch"
    chmod +x "$TEST_ROOT/bin/sbatch"
    PATH=$TEST_ROOT/bin:$PATH run -40 eb-lite p1-1.eb -r --job
    assert_output_contains "Submitted 2 of" AssocMaxSubmitJobLimit "the same command submits the rest"
    scontrol update PartitionName=short State=UP
    run -0 eb-lite p1-1.eb -r --job --job-wait
    assert_output_contains "30 of 30 done"
    assert_equal "$(get_build_counts)" 1
}

@test "jobs push to and restore from a binary cache, also with a module hierarchy" {
    start_slurm 3
    setup_binary_cache
    write_gompi_recipes "sources = { 'large' }"
    echo "sources = { 'large' }" >>OpenMPI-4-GCC-13.eb
    export EBLITE_MODULE_NAMING_SCHEME=HierarchicalMNS EBLITE_JOB_OUTPUT_DIR="$TEST_ROOT/100%j done"
    eb-lite GCCcore-13.eb
    push_to_cache app-1-gompi-2023b.eb -r --job --job-wait
    run_in_other_prefix app-1-gompi-2023b.eb -r --job --job-wait
    assert_equal "$(cat "$EBLITE_JOB_OUTPUT_DIR"/*.out | grep -c 'restored from')" 7
    eb-lite app-1-gompi-2023b.eb -r --prefix="$TEST_ROOT/direct"
    diff <(cd "$OTHER_PREFIX/modules/all" && grep -r --include='*.lua' '' . | sed "s|$OTHER_PREFIX||" | sort) \
        <(cd "$TEST_ROOT/direct/modules/all" && grep -r --include='*.lua' '' . | sed "s|$TEST_ROOT/direct||" | sort)
}

@test "every missing source is reported before anything is submitted" {
    start_slurm 3
    write_recipe low 1 "sources = { 'one.tgz', 'two.tgz' }"
    write_recipe a 1 "sources = { 'three.tgz' }" "dependencies = { { 'low', '1' } }"
    run -30 eb-lite a-1.eb -r --job
    assert_output_contains one.tgz two.tgz three.tgz
    assert_equal "$(squeue -h -t all)" ""
}

@test "a job loads each pass's own build dependencies" {
    start_slurm 1
    write_recipe tool 1
    write_recipe tool 2
    write_script_recipe a 1 'echo $EBVERSIONTOOL >>%(installdir)s/seen' \
        "builddependencies = { { { 'tool', '1' } }, { { 'tool', '2' } } }"
    eb-lite a-1.eb -r --job --job-cores=1
    wait_until test -e "$MODULES/a/1.lua"
    assert_equal "$(xargs <"$SOFTWARE/a/1/seen")" "1 2"
}
