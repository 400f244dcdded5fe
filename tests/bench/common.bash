# shellcheck shell=bash
# Helpers that the benchmark's sections use to measure, check and print rows. run.sh sets their environment.
# A row is one tool on the current $workload. Its directory contains the samples, the logs, the tool's result and,
# after a failure, the reason.
set -euo pipefail
# shellcheck disable=SC2034 # used by the sections
tests_directory=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
section_directory=${BENCH_WORK:?run this through run.sh}/runs/$(basename "$0" .sh)
workload=''
cd "$section_directory"

get_row_directory() { # TOOL
    local row=$section_directory/rows/${workload//[^[:alnum:].]/-}/${1//[^[:alnum:].]/-}
    mkdir -p "$row"
    echo "$row"
}

get_skip_reason() { # TOOL
    case $1 in
    EasyBuild*) echo "${NO_EASYBUILD:-}" ;;
    Spack*) echo "${NO_SPACK:-}" ;;
    esac
}

is_row_valid() { # TOOL
    [[ -z $(get_skip_reason "$1") && ! -e $(get_row_directory "$1")/failed ]]
}

# Runs COMMAND unless the row has failed or is skipped, and logs its output to NAME.log. A failure marks the row
# as failed, and the section continues.
run_row_step() { # TOOL NAME COMMAND...
    local row
    is_row_valid "$1" || return 0
    row=$(get_row_directory "$1")
    "${@:3}" >"$row/$2.log" 2>&1 || echo "see $row/$2.log" >"$row/failed"
}

measure_command() { # TOOL COMMAND...
    run_row_step "$1" run "$BENCH_WORK/stopwatch" "$(get_row_directory "$1")/samples" "${@:2}"
}

# Records the row's result: COMMAND prints one line per item that the tool found or built. A tool that does the same
# work as eb-lite must print the same lines.
record_result() { # TOOL COMMAND...
    run_row_step "$1" result "${@:2}"
    run_row_step "$1" empty-result grep -c . "$(get_row_directory "$1")/result.log"
}

check_result_matches() { # TOOL
    ! is_row_valid eb-lite || run_row_step "$1" different-result diff "$(get_row_directory eb-lite)/result.log" \
        "$(get_row_directory "$1")/result.log"
}

recreate_directories() { # DIRECTORY...
    rm -rf "$@"
    mkdir -p "$@"
}

print_header() { # EXTRA-COLUMN
    echo "| Work | Tool | Result | Runs | Wall | Ratio | CPU | Ratio | Memory |${1:+ $1 |}"
    echo "|---|---|---|--:|--:|--:|--:|--:|--:|${1:+--:|}"
}

get_medians() { # TOOL
    local column
    for column in 1 2 3; do
        cut -d' ' -f"$column" "$(get_row_directory "$1")/samples" | sort -g |
            awk '{ value[NR] = $1 } END { printf "%f ", (value[int((NR + 1) / 2)] + value[int(NR / 2) + 1]) / 2 }'
    done
}

print_figures() { # TOOL
    local baseline=''
    [[ $1 == eb-lite || ! -e $(get_row_directory eb-lite)/samples ]] || ! is_row_valid eb-lite ||
        baseline=$(get_medians eb-lite)
    echo "$(get_medians "$1") $baseline" | awk '
        function format_number(x) { return sprintf(x < 2 ? "%.2f" : x < 100 ? "%.1f" : "%.0f", x) }
        function format_duration(x) { return x < 1 ? format_number(1000 * x) " ms" : format_number(x) " s" }
        function format_ratio(x, y) { return y ? format_number(x / y) "×" : "" }
        { printf "%s | %s | %s | %s | %s MB", format_duration($1), format_ratio($1, $4), format_duration($2), format_ratio($2, $5), format_number($3 * 1024 / 1e6) }'
}

print_rows() { # RESULT-UNIT TOOL...
    local tool row title=$workload
    for tool in "${@:2}"; do
        row=$(get_row_directory "$tool")
        if [[ -n $(get_skip_reason "$tool") ]]; then
            echo "| $title | $tool | not measured: $(get_skip_reason "$tool") |"
        elif [[ -e $row/failed ]]; then
            echo "| $title | $tool | **failed**: $(<"$row/failed") |"
        else
            printf '| %s | %s | %s | %s | %s |' "$title" "$tool" "$(wc -l <"$row/result.log") $1" \
                "$(wc -l <"$row/samples")" "$(print_figures "$tool")"
            [[ ! -e $row/calls ]] || awk '$2 == "total" { printf " %d |", $1 }' "$row/calls"
            echo
        fi
        title=''
    done
}

# The last command of each section, which determines its exit status.
check_no_row_failed() {
    ! compgen -G "$section_directory/rows/*/*/failed" >/dev/null
}

# Spack keeps all its state in one directory, which spack-setup.sh initializes.
spack_state=$BENCH_WORK/spack
# shellcheck disable=SC2034 # used by the sections
spack=(env -u PYTHONPATH SPACK_USER_CONFIG_PATH="$spack_state/config" SPACK_SYSTEM_CONFIG_PATH="$spack_state/none"
    SPACK_USER_CACHE_PATH="$spack_state/cache" "${SPACK_CHECKOUT:-}/bin/spack")

# Spack's package index is kept, as it is for a user.
clear_spack_solver_cache() {
    rm -rf "$spack_state/solves"
}

# Writes the packages in ./tree, and Spack's settings for them in ./spack-config.
write_tree() { # COUNT
    "$tests_directory/bench/tree.sh" tree "$1"
    mkdir spack-config
    echo "repos: {tree: '$section_directory/tree/spack_repo/tree'}" >spack-config/repos.yaml
    echo "packages: {gmake: {buildable: false, externals: [{spec: gmake@$(make --version | awk 'NR == 1 { print $3 }'), prefix: /usr}]}}" \
        >spack-config/packages.yaml
}
