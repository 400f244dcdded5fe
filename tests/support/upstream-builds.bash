# shellcheck shell=bash
# Prepares the builds in tests/compat/builds.tsv: Debian's copies of their sources, and stub modules that wrap
# the host's tools. UPSTREAM_BUILDS overrides the table's path.
support=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# Prints the row of each EASYCONFIG, or all rows if there is no argument.
get_upstream_build_rows() { # [EASYCONFIG...]
    local recipe table=${UPSTREAM_BUILDS:-$support/../compat/builds.tsv}
    (($#)) || tail -n +2 "$table"
    for recipe; do
        awk -F'\t' -v recipe="$recipe" '$1 == recipe { print; found = 1 } END { exit !found }' "$table" ||
            { echo "$table has no row for $recipe" >&2 && return 1; }
    done
}

find_upstream_recipe() { # EASYCONFIG
    compgen -G "$EB_EASYCONFIGS/easybuild/easyconfigs/?/*/$1"
}

download_upstream_sources() { # DOWNLOADS <ROWS
    local packages
    mapfile -t packages < <(awk -F'\t' '{ sub(/=.*/, "", $4); print $4 "/" $3 }')
    "$support/debian-sources.sh" "$1" "${packages[@]}"
}

# Writes a stub of a site module, which wraps the host's tool. The recipes are for GCC 11 to 14 and
# mostly for CMake 3, so those modules provide Debian's GCC 12 and CMake 3.
write_stub_module() { # SITE NAME/VERSION[-TOOLCHAIN]
    local name=${2%/*} version=${2#*/} variable tool tools=()
    variable=$(tr '[:lower:]' '[:upper:]' <<<"${name//-/MIN}")
    mkdir -p "$1/modules/$name" "$1/software/$2"
    printf 'setenv("EBROOT%s", "%s")\nsetenv("EBVERSION%s", "%s")\n' \
        "$variable" "$1/software/$2" "$variable" "${version%%-*}" >"$1/modules/$2.lua"
    case $2 in
    GCCcore/*) tools=({gcc,cc}:gcc-12 {g++,c++}:g++-12 cpp:cpp-12) ;;
    CMake/3.*) tools=(cmake:cmake ctest:ctest) ;;
    *) return 0 ;;
    esac
    mkdir -p "$1/software/$2/bin"
    for tool in "${tools[@]}"; do
        ln -sf "/usr/bin/${tool#*:}" "$1/software/$2/bin/${tool%:*}"
    done
    echo "prepend_path('PATH', '$1/software/$2/bin')" >>"$1/modules/$2.lua"
}

# Populates DIRECTORY/site/modules and DIRECTORY/sources. Each package has a separate source directory,
# since two may expect the same file name.
prepare_upstream_builds() { # DOWNLOADS DIRECTORY <ROWS
    local recipe archive expected modules module sources
    mkdir -p "$2/site/modules"
    while IFS=$'\t' read -r recipe _ _ _ archive expected modules _; do
        recipe=$(find_upstream_recipe "$recipe") || { echo "$EB_EASYCONFIGS has no recipe for $archive" >&2 &&
            return 1; }
        sources=$2/sources/$(dirname "${recipe#"$EB_EASYCONFIGS"/easybuild/easyconfigs/}")
        mkdir -p "$sources"
        ln -sfn "$1/$archive" "$sources/$expected"
        for module in ${modules#-}; do
            write_stub_module "$2/site" "$module"
        done
    done
}

# Lists the installed files, except easybuild/ (each tool's own logs) and the license files that eb-lite adds.
list_installed_files() { # PREFIX
    (cd "$1/software" && find . -mindepth 3 -regex '\./[^/]*/[^/]*/\(easybuild\|share/licenses\)' -prune -o \
        -type l -printf '%P -> %l\n' -o -type f -executable -printf '%P*\n' -o -type f -printf '%P\n' -o \
        ! -regex '\./[^/]*/[^/]*/share' -printf '%P/\n') | sed "s|$1|PREFIX|g" | sort
}
