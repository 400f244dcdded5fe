#!/bin/bash
# Checks the direction of the includes under the directory $1 (default: engine). A directory may include
# only itself and earlier layers, and no two modules (a .c file with its header) may include each other.
set -euo pipefail
cd "${1:-engine}"

# Directories joined by a comma form one layer and do not include each other.
layers='base recipe module sandbox source store plan worker install slurm,doctor report config cli libexec'

grep -rHE --include='*.[ch]' '^#include "' -- * | sort | awk -F '[:"]' -v layers="$layers" '
    function get_directory(path) { sub("/.*", "", path); return path }
    function get_module(path) { sub("[.][ch]$", "", path); return path }
    function report(message) { print message; failed = 1 }
    BEGIN {
        for (layer = split(layers, names, " "); layer > 0; layer--)
            for (member = split(names[layer], members, ","); member > 0; member--)
                rank[members[member]] = layer
    }
    {
        from = get_directory($1)
        to = get_directory($3)
        if (!(from in rank) || !(to in rank))
            report($1 " includes " $3 ": both must be in a directory of the layer table")
        else if (from != to && rank[to] >= rank[from])
            report($1 " includes " $3 ": " from " must not depend on " to)
        from = get_module($1)
        to = get_module($3)
        if (from != to && (to, from) in includes)
            report(from " and " to " include each other")
        includes[from, to] = 1
    }
    END { exit failed }'
