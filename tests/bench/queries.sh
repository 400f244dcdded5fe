#!/bin/bash
# Times queries on the upstream easyconfigs, with nothing installed. run.sh runs this script.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"
upstream_easyconfigs=${EB_EASYCONFIGS:-}/easybuild/easyconfigs
indexed_easybuild='EasyBuild, with its index'

# Each of these parses a tool's output file, and prints the result.
parse_planned_modules() { sed -n 's/^ \* \[.\] .*(module: \(.*\))$/\1/p' "$1" | sort; }
parse_found_files() { sed -n 's|^ \* .*/||p' "$1" | sort; }
parse_evaluated_modules() { jq -er .module "$1"; }
parse_solved_packages() { grep -E '^( - |\[.\]) ' "$1"; }

# The first run warms the page cache and Python's bytecode cache, and is not timed. HOME and TMPDIR start empty.
measure_query() { # TOOL RUNS PARSER COMMAND...
    local run row
    row=$(get_row_directory "$1")
    for run in warm-up $(seq "$2") count; do
        recreate_directories "$HOME" "$TMPDIR"
        [[ $1 != Spack ]] || clear_spack_solver_cache
        case $run in
        warm-up) run_row_step "$1" warm-up "${@:4}" ;;
        count) run_row_step "$1" strace strace -fc --seccomp-bpf -U calls,name -o "$row/calls" \
            -e trace=%file,%fstat,getdents64,read,pread64 "${@:4}" ;;
        *) measure_command "$1" "${@:4}" ;;
        esac
    done
    record_result "$1" "$3" "$row/run.log"
}

# Measures a query with eb-lite, and then with each EasyBuild variant in TOOL.
compare_query() { # PARSER RESULT-UNIT 'ARGUMENT...' TOOL...
    local tool arguments
    read -ra arguments <<<"$3"
    arguments+=(--prefix="$section_directory/prefix")
    measure_query eb-lite 15 "$1" eb-lite "${arguments[@]}" --robot-paths="$upstream_easyconfigs"
    for tool in "${@:4}"; do
        if [[ $tool == "$indexed_easybuild" ]]; then
            run_row_step "$tool" index make_index
            measure_query "$tool" 3 "$1" eb "${arguments[@]}" --robot-paths="$section_directory/indexed"
        else
            measure_query "$tool" 3 "$1" eb "${arguments[@]}" --robot-paths="$upstream_easyconfigs" --ignore-index
        fi
        check_result_matches "$tool"
    done
    print_rows "$2" eb-lite "${@:4}"
}

# EasyBuild writes its index into the recipe directory, so it gets a copy of that directory.
make_index() {
    [[ -e indexed/.eb-path-index ]] ||
        { cp -r "$upstream_easyconfigs" indexed && eb --create-index "$section_directory/indexed" --force; }
}

solve_with_spack() {
    measure_query Spack "${RUNS:-1}" parse_solved_packages "${spack[@]}" spec osu-micro-benchmarks
    measure_query 'Spack, solve cached' 3 parse_solved_packages "${spack[@]}" spec osu-micro-benchmarks
}

print_header 'File operations'
workload='Planning OSU'
solve_with_spack
if [[ -z ${EB_EASYCONFIGS:-} ]]; then
    echo "| All queries | eb-lite and EasyBuild | not measured: PEERS does not include easybuild-easyconfigs |"
    print_rows packages Spack 'Spack, solve cached'
    check_no_row_failed
    exit
fi
compare_query parse_planned_modules packages '-Dr OSU-Micro-Benchmarks-7.2-gompi-2023b.eb' EasyBuild \
    "$indexed_easybuild"
print_rows packages Spack 'Spack, solve cached'
workload='Planning Bioconductor'
compare_query parse_planned_modules packages '-Dr R-bundle-Bioconductor-3.19-foss-2023b-R-4.4.1.eb' EasyBuild \
    "$indexed_easybuild"
workload='Searching for OpenMPI'
compare_query parse_found_files files '-S OpenMPI' EasyBuild "$indexed_easybuild"

workload='Evaluating all'
mapfile -t files < <(cd "$upstream_easyconfigs" && find . -name '*.eb' -printf '%P\n' | LC_ALL=C sort)
cd "$upstream_easyconfigs"
measure_query eb-lite 3 parse_evaluated_modules eb-lite --evaluate "${files[@]}"
cd "$section_directory"
run_row_step eb-lite all-files test "$(wc -l <"$(get_row_directory eb-lite)/result.log")" = "${#files[@]}"
print_rows recipes eb-lite

mapfile -t roots < <(printf '%s\n' "${files[@]}" | grep -v ^__archive__/ |
    python3 -c 'import random, sys; print(*random.Random(sys.argv[1]).sample(sys.stdin.read().split(), 4), sep="\n")' "${SEED:-1}")
for root in "${roots[@]##*/}"; do
    workload="Planning ${root%.eb}"
    compare_query parse_planned_modules packages "-Dr $root" EasyBuild
done

cat <<END

Planning is \`-Dr\`, of OSU 7.2 on gompi 2023b, of R-bundle-Bioconductor 3.19, and of ${#roots[@]} roots drawn with seed ${SEED:-1}.
Spack runs \`spec osu-micro-benchmarks\` on its own packages, and chooses versions too, so its work is not the same.
File operations are the calls that name a path, ask for a file's status, list a directory or read, by \`strace -fc\`.
END
check_no_row_failed
