#!/bin/bash
# Runs the linters and type checkers on all code. The arguments are the C compiler's flags.
set -euo pipefail

language_server=${LUA_LANGUAGE_SERVER:-lua-language-server}
if ! command -v "$language_server" >/dev/null; then
    echo "lua-language-server is missing. Install it (conda-forge has it), or set its path in LUA_LANGUAGE_SERVER." >&2
    exit 1
fi
temp_directory=$(mktemp -d)
trap 'rm -rf "$temp_directory"' EXIT

find_files() { # PATTERN...
    local pattern
    for pattern; do
        find .ci engine easyconfigs toolchains modules tests -type f -name "$pattern"
    done
}

echo clang-format
find_files '*.[ch]' | xargs clang-format-22 --dry-run --Werror

echo check-includes
tests/support/check-includes.sh

echo shellcheck
find_files '*.sh' '*.bash' '*.bats' run configure | grep -v ^easyconfigs/ |
    xargs shellcheck --external-sources --source-path=SCRIPTDIR
# An example script is valid shell only after its templates are expanded.
find easyconfigs -name '*.sh' -exec cp --parents --target-directory="$temp_directory" {} +
find "$temp_directory" -name '*.sh' -exec sed -i 's/%(module_commands)s/module load example/' {} +
(cd "$temp_directory" && find easyconfigs -name '*.sh' -exec shellcheck {} +)

echo luacheck
find_files '*.lua' '*.eb' | xargs luacheck --quiet --no-color

echo lua-language-server
"$language_server" --check=. --checklevel=Warning --configpath="$PWD/.luarc.json" \
    --logpath="$temp_directory/log" --metapath="$temp_directory/meta" >"$temp_directory/report" 2>&1 || true
grep -q 'no problems found' "$temp_directory/report" || { cat "$temp_directory/report" && exit 1; }

echo clang-tidy
read -ra mpi_flags < <(mpicc --showme:compile | sed 's/-I/-isystem /g')
find_files '*.c' | xargs -P "$(nproc)" -I{} clang-tidy-22 --quiet {} -- "$@" "${mpi_flags[@]}" \
    -Ieasyconfigs/d/demo-stats -Ieasyconfigs/d/demo-exchange 2> >(grep -v 'warnings\? generated' >&2)
