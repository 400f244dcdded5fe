#!/bin/bash
# Builds into the same path with and without eb-lite's build accelerators, and lists the installed files that differ.
# Some files always differ because they contain a date, so only a failed build is a failure. run.sh runs this script.
# shellcheck source=builds.bash
. "$(dirname "$0")/builds.bash"

# Prints each entry's path, type and mode, and its symlink target or digest. Logs and caches are excluded.
list_entries() { # PREFIX DIRECTORY...
    local entries=(find "${@:2}" -regex 'software/[^/]*/[^/]*/easybuild\|modules/all/\..*' -prune -o)
    (
        cd "$1"
        "${entries[@]}" -printf '%p\t%M %l\n'
        "${entries[@]}" -type f -print0 | xargs -0r sha256sum --zero | sed -zE 's/^(.{64})  (.*)/\2\t\1/' | tr '\0' '\n'
    ) | LC_ALL=C sort
}

describe_difference() { # FILE FILE
    local modes
    if ! modes=$(stat -c %A "$1" "$2" 2>/dev/null); then
        echo "exists in only one build"
    elif [[ ${modes%$'\n'*} != "${modes#*$'\n'}" ]]; then
        echo "${modes/$'\n'/ and }"
    elif [[ -L $1 ]]; then
        echo "links to $(readlink "$1") and to $(readlink "$2")"
    elif (($(stat -c %s "$1") != $(stat -c %s "$2"))); then
        echo "$(stat -c %s "$1") and $(stat -c %s "$2") bytes long"
    else
        echo "$(cmp -l "$1" "$2" | wc -l) of $(stat -c %s "$1") bytes"
    fi
}

compare_snapshots() { # TITLE SNAPSHOT SNAPSHOT DIRECTORY...
    local path paths
    list_entries "$build_area/$2" "${@:4}" >one
    list_entries "$build_area/$3" "${@:4}" >other
    mapfile -t paths < <(LC_ALL=C sort one other | uniq -u | cut -f1 | uniq)
    echo "$1: ${#paths[@]} of $(cut -f1 one other | sort -u | wc -l) entries differ between $build_area/$2 and $build_area/$3."
    ((${#paths[@]} == 0)) || printf '\n| File | Difference |\n|---|---|\n'
    for path in "${paths[@]}"; do
        echo "| $path | $(describe_difference "$build_area/$2/$path" "$build_area/$3/$path") |"
    done
    echo
}

build_snapshot() { # KIND NAME [OPTION...]
    workload="$1, $2"
    measure_first_build "$1" eb-lite "${@:3}"
    check_modules eb-lite
    save_snapshot "$2"
    is_row_valid eb-lite || printf '%s: **failed**: %s\n\n' "$workload" "$(<"$(get_row_directory eb-lite)/failed")"
}

for kind in $REPRODUCIBILITY; do
    select_build_area "$kind" || continue
    has_snapshot first || build_snapshot "$kind" first
    has_snapshot first || continue
    ! has_snapshot rebuilt || compare_snapshots "OpenMPI, first built and rebuilt" first rebuilt software/OpenMPI
    build_snapshot "$kind" plain --disable-shortcuts
    has_snapshot plain || continue
    compare_snapshots "The $kind, with accelerators and without" first plain software modules/all
    print_header ''
    print_rows 'packages, without accelerators' eb-lite
    echo
done
check_no_row_failed
