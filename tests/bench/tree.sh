#!/bin/bash
# Writes one-file packages, in which package i depends on 2i and 2i+1: their archives in DIRECTORY/sources,
# easyconfigs in DIRECTORY/recipes, and a Spack repository in DIRECTORY/spack_repo/tree.
# Usage: tree.sh DIRECTORY COUNT
set -euo pipefail
count=${2:?usage: tree.sh DIRECTORY COUNT}
mkdir -p "$1"/{sources,recipes,spack_repo/tree/packages}
cd "$1"
echo "repo: {namespace: tree, api: v2.0}" >spack_repo/tree/repo.yaml

write_archive() { # NAME
    mkdir "$1-1.0"
    printf '#include <stdio.h>\nint main(void) { return puts("%s") < 0; }\n' "$1" >"$1-1.0/main.c"
    # shellcheck disable=SC2016 # make expands these
    printf '%s\n' "$1: main.c" $'\t$(CC) -o $@ main.c' "install: $1" \
        $'\tinstall -D $< $(PREFIX)/bin/$<' >"$1-1.0/Makefile"
    tar -czf "sources/$1-1.0.tar.gz" --remove-files "$1-1.0"
}

write_easyconfig() { # NAME CHECKSUM DEPENDENCY...
    cat >"recipes/$1-1.0.eb" <<END
easyblock = 'ConfigureMake'
name = '$1'
version = '1.0'
homepage = 'https://example.org'
description = 'A program that prints its name.'
toolchain = SYSTEM
sources = [SOURCE_TAR_GZ]
checksums = ['$2']
dependencies = [$(for name in "${@:3}"; do printf "('%s', '1.0'), " "$name"; done)]
skipsteps = ['configure']
installopts = 'PREFIX=%(installdir)s'
sanity_check_paths = {'files': ['bin/$1'], 'dirs': []}
moduleclass = 'tools'
END
}

# The package uses the host's compiler, like the easyconfig, so Spack installs no wrappers or run-time libraries.
write_spack_package() { # NAME CHECKSUM DEPENDENCY...
    mkdir -p "spack_repo/tree/packages/$1"
    cat >"spack_repo/tree/packages/$1/package.py" <<END
from spack_repo.builtin.build_systems.generic import Package

from spack.package import *


class ${1^}(Package):
    """A program that prints its name."""

    url = "file://$PWD/sources/$1-1.0.tar.gz"
    version("1.0", sha256="$2")
    depends_on("gmake", type="build")
$(for name in "${@:3}"; do echo "    depends_on(\"$name\")"; done)
    sanity_check_is_file = ["bin/$1"]

    def install(self, spec, prefix):
        make()
        make("install", f"PREFIX={prefix}")
END
}

for ((i = 1; i <= count; i++)); do
    dependencies=()
    for child in $((2 * i)) $((2 * i + 1)); do
        ((child > count)) || dependencies+=("node$child")
    done
    write_archive "node$i"
    read -r checksum _ < <(sha256sum "sources/node$i-1.0.tar.gz")
    write_easyconfig "node$i" "$checksum" "${dependencies[@]}"
    write_spack_package "node$i" "$checksum" "${dependencies[@]}"
done
