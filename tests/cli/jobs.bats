#!/usr/bin/env bats
# The jobserver. Jobs synchronize through marker files in their build directories, not through timing.
load ../support/helpers

# Writes a recipe whose make has six jobs. Each job records how many jobs of all packages are running.
# The first jobs block until CONCURRENCY jobs are running.
write_counting_recipe() { # NAME CONCURRENCY [LUA...]
    local all="$TEST_ROOT/b/*/*/build"
    cat >"job-$1.sh" <<END
count_jobs() { ls $all/running.* | wc -l; }
touch running.\$1
for i in \$(seq 3000); do
    [ \$(count_jobs) -lt $2 ] || touch barrier-reached
    ! ls $all/barrier-reached >/dev/null 2>&1 || break
    sleep 0.02
done
ls $all/barrier-reached || exit 1
sleep 0.05
count_jobs >>counts
rm running.\$1
END
    printf 'all: 1 2 3 4 5 6\n1 2 3 4 5 6: ; @sh job-%s.sh $@\n' "$1" >"$1.mk"
    write_recipe "$1" 1 "easyblock = 'MakeCp'" "sources = { 'job-$1.sh', '$1.mk' }" "buildopts = '-f $1.mk'" \
        "files_to_copy = { 'counts' }" "${@:3}"
    export EBLITE_SANDBOX_READ=$TEST_ROOT EBLITE_CLEANUP_BUILDDIR=no
}

get_peak_job_count() {
    sort -n "$SOFTWARE"/*/1/counts | tail -1
}

@test "independent packages build in parallel" {
    write_script_recipe a 1 "touch a; $(print_wait_snippet "$TEST_ROOT/b/*/*/build/b")"
    write_script_recipe b 1 "touch b; $(print_wait_snippet "$TEST_ROOT/b/*/*/build/a")"
    run -0 eb-lite a-1.eb b-1.eb --sandbox-read "$TEST_ROOT" --disable-cleanup-builddir
}

@test "a single make gets all job slots, through a jobserver and not -jN" {
    write_counting_recipe a 4 "prebuildopts = 'echo \"flags:\$MAKEFLAGS\" &&'"
    run -0 eb-lite a-1.eb --parallel 4
    assert_equal "$(get_peak_job_count)" 4
    grep -E '^flags: -j --jobserver-auth=' "$SOFTWARE/a/1/easybuild/build.log"
}

@test "several makes share the job slots, and never exceed their number" {
    write_counting_recipe a 3
    write_counting_recipe b 3
    write_counting_recipe c 3
    write_counting_recipe d 3
    run -0 eb-lite a-1.eb b-1.eb c-1.eb d-1.eb --parallel 3
    assert_equal "$(get_peak_job_count)" 3
}

@test "tokens that one make leaves unused go to another" {
    printf 'all: ; @touch idle; bash wait.sh\n' >idle.mk
    print_wait_snippet "$TEST_ROOT/b/*/*/build/barrier-reached" >wait.sh
    write_recipe idle 1 "sources = { 'idle.mk', 'wait.sh' }" \
        "steps = { build = function(b) b:run('make -f idle.mk') end }"
    write_counting_recipe busy 4 "prebuildopts = [[$(print_wait_snippet "$TEST_ROOT/b/*/*/build/idle") &&]]"
    run -0 eb-lite idle-1.eb busy-1.eb --parallel 5
}

@test "make 4.4 gets a FIFO jobserver, concurrently with an older make on a pipe" {
    [[ -x ${NEW_MAKE:-} ]] || skip_or_fail "set NEW_MAKE to a GNU make of version 4.4 or later"
    cp "$NEW_MAKE" make
    write_recipe newmake 1 "easyblock = 'Binary'" "sources = { 'make' }"
    write_counting_recipe a 4 "builddependencies = { { 'newmake', '1' } }" \
        "prebuildopts = 'echo \"flags:\$MAKEFLAGS\" &&'"
    write_counting_recipe b 4 "builddependencies = { { 'first', '1' } }"
    write_recipe first 1
    eb-lite newmake-1.eb first-1.eb
    run -0 eb-lite a-1.eb --parallel 4
    grep -E '^flags: -j --jobserver-auth=fifo:' "$SOFTWARE/a/1/easybuild/build.log"
    rm -r "$TEST_ROOT/b"
    run -0 eb-lite a-1.eb b-1.eb --parallel 4 --rebuild
    assert_equal "$(get_peak_job_count)" 4
}

@test "maxparallel limits a package's concurrent jobs, and 1 makes them serial" {
    write_counting_recipe a 1 "maxparallel = 1"
    run -0 eb-lite a-1.eb --parallel 4
    assert_equal "$(get_peak_job_count)" 1
    rm -r "$TEST_ROOT/b"
    write_counting_recipe a 2 "maxparallel = 2"
    run -0 eb-lite a-1.eb --parallel 4 --rebuild
    assert_equal "$(get_peak_job_count)" 2
}

@test "the tokens of a make that is killed return to the jobserver" {
    printf 'all: 1 2 3\n1 2 3: ; @touch held.$@; sleep 600\n' >hold.mk
    write_recipe killer 1 "sources = { 'hold.mk' }" "steps = { build = function(b)
        b:run([[make -f hold.mk & until [ \$(ls | grep -c held) = 3 ]; do sleep 0.02; done; kill -9 \$!]])
    end }"
    write_counting_recipe a 3 "builddependencies = { { 'killer', '1' } }"
    run -0 eb-lite a-1.eb -r --parallel 3
    assert_equal "$(get_peak_job_count)" 3
}

@test "%(parallel)s and Ninja reserve tokens within the job limit" {
    write_counting_recipe a 4 "buildopts = '-f a.mk -j %(parallel)s'"
    run -0 eb-lite a-1.eb --parallel 4
    assert_equal "$(get_peak_job_count)" 4
    rm -r "$TEST_ROOT/b"
    write_counting_recipe a 2 "buildopts = '-f a.mk -j %(parallel)s'"
    write_counting_recipe b 2
    run -0 eb-lite a-1.eb b-1.eb --parallel 4 --rebuild
    [ "$(get_peak_job_count)" -le 4 ]
    write_recipe n 1 "easyblock = 'CMakeNinja'" "maxparallel = 3"
    run -0 eb-lite n-1.eb -x --parallel 4
    assert_output_contains '"ninja -v -j 3"'
}

@test "with --disable-keep-going, a build in progress finishes and no other starts" {
    write_script_recipe bad 1 "$(print_wait_snippet "$TEST_ROOT/b/*/*/build/started"); false"
    write_script_recipe slow 1 "touch started; until grep -q FAILED $TEST_ROOT/out; do sleep 0.02; done"
    write_recipe later 1
    run -18 bash -c \
        "eb-lite bad-1.eb slow-1.eb later-1.eb --disable-keep-going --sandbox-read $TEST_ROOT >$TEST_ROOT/out"
    run -0 cat "$TEST_ROOT/out"
    assert_output_contains "[FAILED]  bad/1" "[SUCCESS] slow/1" "[SKIPPED] later/1"
}

get_start_order() { # OUTPUT
    sed -n 's|^.*] == building and installing \(.*\)/1\.\.\.$|\1|p' <<<"$1" | xargs
}

@test "the head of the longest dependency chain starts first, and a large source before a small one" {
    write_recipe alone 1
    write_recipe first 1
    write_recipe second 1 "dependencies = { { 'first', '1' } }"
    write_recipe third 1 "dependencies = { { 'second', '1' } }"
    run -0 eb-lite alone-1.eb third-1.eb -r --parallel 1
    assert_equal "$(get_start_order "$output")" "first second alone third"

    # Both depend on `gate`, so both have their sources by the time that they are ready.
    head -c 1000000 /dev/zero >large.dat
    echo small >small.dat
    local name
    for name in small large; do
        write_recipe $name 1 "sources = { '$name.dat' }" "dependencies = { { 'gate', '1' } }"
    done
    write_recipe gate 1
    run -0 eb-lite small-1.eb large-1.eb -r --parallel 1
    assert_equal "$(get_start_order "$output")" "gate large small"
}

@test "a build directory is removed after its installation is reported, and before the run ends" {
    write_script_recipe a 1 'mkdir many && cd many && seq 2000 | xargs touch'
    write_recipe b 1 "dependencies = { { 'a', '1' } }"
    local done_type
    echo 'int main(void) { printf("%d", MESSAGE_INSTALL_DONE); }' |
        cc -std=c23 -D_GNU_SOURCE -I"$PROJECT/engine" -include base/message.h -include stdio.h -x c - -o print-type
    done_type=$(./print-type)
    run -0 run_with_strace sendto,unlink,unlinkat eb-lite b-1.eb -r --sandbox=none
    grep -m1 -E "\"type=$done_type\\b|[\"/]2000\"" calls | grep sendto
    assert_equal "$(ls -A "$TEST_ROOT"/b/*/)" ""
}

@test "the host's make version and loader cache are probed once per run" {
    local name
    for name in a b c; do
        write_recipe $name 1 \
            "steps = { build = function(b) b:run('true') end, install = function(b) b:run([[$(print_program_snippet '')]]) end }"
    done
    run -0 run_with_strace execve eb-lite {a,b,c}-1.eb --sandbox=none
    assert_output_contains "c/1: " "from the host: libc.so.6"
    assert_equal "$(grep -c 'make", "--version"' calls) $(grep -c 'ldconfig", "-p"' calls)" "1 1"
}
