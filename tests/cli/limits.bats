#!/usr/bin/env bats
# Input that exceeds a limit is rejected with a clear error, using little memory, stack and CPU time.
load ../support/helpers

run_with_rlimits() {
    # The sanitizers reserve far more address space than they use.
    [[ $BUILD == *sanitized ]] || ulimit -v 600000 -s 4096 -t 30
    ulimit -f 20000
    "$@"
}

@test "a recipe that exceeds the size, depth, time or memory limit is rejected" {
    write_recipe a 1
    truncate -s 100G a-1.eb
    run -5 run_with_rlimits eb-lite --evaluate a-1.eb
    assert_output_contains "larger than the limit of 4096 KiB"
    write_recipe a 1 "sources = $(printf '{%.0s' {1..5000})$(printf '}%.0s' {1..5000})"
    run -5 run_with_rlimits eb-lite --evaluate a-1.eb
    assert_output_contains "a-1.eb" "nested deeper than"
    local case
    for case in "local t = {}; for i = 1, 100 do t = { t } end; sources = t|nested deeper than the limit of 32" "while true do end|a-1.eb:4: evaluation took longer than the limit of 2 seconds" "string.find(('a'):rep(5000), ('.-'):rep(20) .. 'b')|evaluation took longer" "local s = 'x'; while true do s = s .. s end|more memory than the limit of 64 MiB" "local t = {}; for i = 1, 25 do t = { t, t } end; sources = t|larger than the limit of 500000 values" "local t = {}; for i = 1, 18 do t = { t, t } end; for i = 1, 4000 do _ENV['v' .. i] = t[1] end|larger than the limit" "local function f() return 1 + f() end; f()|a-1.eb" "local n = ('x'):rep(1 << 20); while true do _ENV['local_' .. n] = 1; local x = ARCH .. OS_NAME end|than the limit" "github_account = ('x'):rep(1 << 20); description = ('%(github_account)s'):rep(1e5)|than the limit"; do
        write_recipe a 1 "${case%|*}"
        run -5 run_with_rlimits eb-lite --evaluate a-1.eb
        assert_output_contains "${case#*|}"
    done
}

@test "a dependency chain that exceeds the length limit is rejected" {
    awk 'BEGIN { for (i = 0; i < 5100; i++) { file = "p" i "-1.eb"
        printf "name=\"p%d\" version=\"1\" toolchain=SYSTEM dependencies={{\"p%d\",\"1\"}}", i, i + 1 >file; close(file) } }'
    run -31 run_with_rlimits eb-lite p0-1.eb -Dr
    assert_output_contains "longer than the limit of 5000"
}

@test "a plan that exceeds the package limit is rejected" {
    write_recipe a 1 "for i = 1, 51000 do table.insert(dependencies, { 'p' .. i, EXTERNAL_MODULE }) end"
    run -31 run_with_rlimits eb-lite a-1.eb -Dr
    assert_output_contains "more than the limit of 50000 packages"
}

@test "an archive that exceeds the extracted size limit is rejected" {
    truncate -s 200G huge
    tar -cSf a.tar huge
    write_recipe a 1 "sources = { 'a.tar' }"
    run -43 run_with_rlimits eb-lite a-1.eb
    assert_output_contains "more than the limit of 1 GiB plus 500 times its own size" extract_cmd
}

@test "an archive that exceeds the file count limit is rejected" {
    touch x
    tar -cf one.tar x
    perl -e 'read STDIN, $header, 512; print $header x 10000' <one.tar | gzip -1 >part.gz
    for _ in {1..101}; do cat part.gz; done >a.tar.gz
    write_recipe a 1 "sources = { 'a.tar.gz' }"
    run -43 run_with_rlimits eb-lite a-1.eb
    assert_output_contains "more than the limit of 1000000 files"
}
