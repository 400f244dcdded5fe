#!/usr/bin/env bats
# The warning of --check for $EBROOT<NAME> and $EBVERSION<NAME> variables that nothing sets.
# shellcheck disable=SC2016 # the quoted text is for the build's shell
load ../support/helpers

setup_case() {
    write_recipe zlib 1
    write_recipe tool 1
    write_recipe my-lib 1 "dependencies = { { 'zlib', '1' } }" "builddependencies = { { 'tool', '1' } }"
}

check_command() { # SHELL [LUA...]
    write_recipe top 1 "dependencies = { { 'my-lib', '1' } }" "postinstallcmds = { [[$1]] }" "${@:2}"
    run -0 eb-lite --check top-1.eb
}

@test "--check reports a variable that no dependency sets, and suggests the nearest one" {
    check_command 'echo $EBROOTMYLIB ${EBVERSIONMY_LIB} $EBROOTZLB $EBROOTTOOL $EBROOTMY'
    assert_output_contains 'top-1.eb:5: no dependency sets $EBROOTMYLIB; did you mean $EBROOTMYMINLIB?' \
        '$EBVERSIONMY_LIB; did you mean $EBVERSIONMYMINLIB?' '$EBROOTZLB; did you mean $EBROOTZLIB?' \
        'no dependency sets $EBROOTTOOL' '$EBROOTMY; did you mean $EBROOTMYMINLIB?'
}

@test "variables of indirect dependencies, of the recipe itself and with a fallback are accepted" {
    check_command 'EBROOTLOCAL=1; echo $EBROOTMYMINLIB $EBROOTZLIB $EBVERSIONTOP $EBROOTLOCAL $EBROOTOWN $EBROOTHOST ${EBROOTCUDA:-none}' \
        "modextravars = { EBROOTOWN = '/x' }" "allow_system_deps = { { 'Host', '1' } }" \
        "usage = 'Load R, and see \$EBROOTR.'"
    refute_output_contains "no dependency sets"
}

@test "with dependencies that cannot be read, only a likely misspelling is reported" {
    rm my-lib-1.eb
    check_command 'echo $EBROOTMYLIB $EBROOTZLIB'
    assert_output_contains 'no dependency sets $EBROOTMYLIB'
    refute_output_contains 'EBROOTZLIB'
}
