#!/usr/bin/env bats
# The include check of `make lint`, on a generated source tree.
load ../support/helpers

write_source() { # FILE HEADER...
    mkdir -p "tree/${1%/*}"
    printf '#include "%s"\n' "${@:2}" >"tree/$1"
}

check_includes() {
    "$PROJECT/tests/support/check-includes.sh" tree
}

setup_case() {
    write_source base/path.c base/path.h base/arena.h
    write_source recipe/python/parser.c recipe/recipe.h base/path.h
    write_source cli/main.c slurm/submit.h doctor/doctor.h
}

@test "includes within a directory and from lower layers are accepted" {
    run -0 check_includes
    assert_equal "$output" ""
}

@test "includes from a higher layer, the same layer or an unlisted directory are reported" {
    write_source base/file.h cli/commands.h
    write_source slurm/submit.c doctor/doctor.h
    write_source plan/plan.c misc/util.h
    run -1 check_includes
    assert_equal "${#lines[@]}" 3
    assert_output_contains "base/file.h includes cli/commands.h: base must not depend on cli" \
        "slurm must not depend on doctor" \
        "plan/plan.c includes misc/util.h: both must be in a directory of the layer table"
}

@test "two modules that include each other are reported" {
    write_source base/arena.c base/path.h
    run -1 check_includes
    assert_equal "$output" "base/path and base/arena include each other"
}
