#!/bin/bash
# Runs each fuzz target for SECONDS. Usage: run.sh BUILD SECONDS. The corpora and crash inputs are kept in BUILD.
set -euo pipefail
build=$PWD/$1 project=$PWD
temp_directory=$(mktemp -d)
trap 'chmod -R u+rwX "$temp_directory"; rm -rf "$temp_directory"' EXIT

# shellcheck disable=SC2016 # these are samples, not shell
write_seed_inputs() { # TARGET (the working directory is its corpus)
    case $1 in
    recipe) cp "$project"/easyconfigs/*/*/*.eb . && cp "$project"/tests/stack/recipes/UCX* ./extended.eb ;;
    python) python3 "$project/tests/support/python_programs.py" 1 60 . >/dev/null ;;
    template) echo '%(name)s %%(x)s %(version_major_minor)s %(rshortver)s %(installdir)s' >seed ;;
    version) echo '1.0rc1 v1.10+ 2023b' >seed ;;
    patch) printf '%s\n' 'diff --git a/x b/y' 'similarity 9' '--- a/x	1' '+++ "b/x"' '@@' '*** a' '--- b' \
        '*****' >seed ;;
    modulefile) printf '%s\n' '-- Written by eb-lite' 'depends_on("a/1", "b")' 'proc ModulesHelp { }' \
        'module load a/1' 'local root = "/a"' 'module use /Compiler/a/1' >seed ;;
    variables) printf '$B/x|${C}$$A\n|$A$HOME' >seed ;;
    config) printf '[a]\nprefix = ~/x # c\nrobot: "a:b"\nparallel=2\nstop=build\n' >seed ;;
    choices) printf '>=1.5,!=2.*\n2.0rc1\n' >seed && printf 'a:b=c' >choice && printf 'GCC:a;CPE:b' >arch &&
        printf 'a:https://u:p@h:1/x#y:git@h.o:z' >paths ;;
    metadata) printf '[a]\nname = A,B\nversion = 1,2\n[a/1]\nprefix = A_DIR/x\n' >seed ;;
    easystack) printf 'easyconfigs:\n- a\n- b.eb:\n    options: &x {robot: true, set: [a=b]}\n- c: {options: *x}\n' >seed ;;
    lockfile) echo '{"format":1,"plans":[{"recipes":["a"],"set":[],"repositories":{"a":"b"},"packages":{"a/1":{"recipe_hash":"a","loads":["b"]}},
        "dependencies":{"a":{"version":"1","suffix":"","toolchain":["system","system"],"hidden":false}}}]}' >seed ;;
    message) printf 'action=1\0file_path=a\0file_text=b\0jobs=2\0error=e\0line=1' >seed ;;
    output) printf 'a.c:1: error: x\n\033[1mmake: *** [a]\n== FAILED: x' >seed ;;
    names) printf '0::/a\n1:cpu:/b\n' >seed && printf 'https://u:p@h/a-1.eb' >url &&
        printf '/proc/self/fd/../cwd/x' >path ;;
    lease) printf '%.13s:%x:1:1:1' "$(cat /proc/sys/kernel/random/boot_id)" "$(stat -Lc %i /proc/self/ns/pid)" >seed ;;
    record) echo '{"format":1,"files":{"a":"b"},"dependencies":["a/1"],"dependency_libraries":["/a/b"],"bytes":1,"file_count":1}' >seed ;;
    submission) echo '{"members":[{"module":"a","submission":"a","job":1,"job_name":"a","needs":["a"]}],"module":"a","state":"failed"}' >seed ;;
    draft) printf '%s\n' 'Name: a' 'Summary: b' '[[package]]' 'name = "a"' 'version = "1"' \
        'source = "git+https://a/b#0"' 'install: $(PREFIX)' >seed ;;
    elf) echo 'char *f(void) { return "/old/software"; }' |
        cc -shared -s -x c - -Wl,-rpath,/a,--no-as-needed,-z,noseparate-code -lm -o seed ;;
    archive) (cd "$temp_directory" && mkdir -p d && ln -sfn .. d/l && touch d/f && tar -b1 -c d d/l/d/f) >seed ;;
    esac
}

for target in $("$build/fuzzer"); do
    mkdir -p "$build/corpus/$target"
    (cd "$build/corpus/$target" && write_seed_inputs "$target")
    (cd "$temp_directory" && FUZZ_TARGET=$target "$build/fuzzer" -max_total_time="$2" -timeout=20 -max_len=8192 \
        -artifact_prefix="$build/$target-" "$build/corpus/$target" >"$build/$target.log" 2>&1) ||
        { tail -40 "$build/$target.log" && exit 1; }
    echo "$target: $(tail -1 "$build/$target.log")"
done
