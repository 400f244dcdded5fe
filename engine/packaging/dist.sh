#!/bin/bash
# Makes the relocatable archive: built against glibc 2.28, with conda-forge's libraries inside.
# Usage: dist.sh BUILD VERSION
set -euo pipefail
build=$1 name=eb-lite-$2
umask 022
machine=$(uname -m)
platform=linux-${machine/x86_64/64}
scratch=$(realpath -m "$build/dist/objects")
conda=$scratch/conda tree=$scratch/$name
libraries=$tree/bin/libexec/lib tools=$tree/bin/libexec/tools
compiler=$conda/bin/$machine-conda-linux-gnu

install_libraries() {
    [[ ! -e $conda/complete ]] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "make dist takes its libraries from conda-forge, and needs micromamba on PATH." >&2
        exit 1
    fi
    rm -rf "$conda"
    micromamba create --yes --quiet --prefix "$conda" --override-channels --channel conda-forge \
        "gcc_impl_$platform=16" "sysroot_$platform=2.28" lua=5.4 jansson yaml 'libarchive=*=lgpl*' \
        libcurl libgit2 elfutils libseccomp openssl cmark-gfm zlib bubblewrap patchelf patch make
    # The sysroot's kernel headers predate seccomp notifications. eb-lite probes the kernel at run time.
    find /usr/include/ -maxdepth 2 \( -name linux -o -name asm -o -name asm-generic \) \
        -regex '/usr/include/\([^/]*-linux-gnu/\)?[^/]*' -exec cp -rL -t "$conda/include" {} +
    touch "$conda/include/config.h" # cmark-gfm includes it for bool, and does not install it
    touch "$conda/complete"
}

compile_programs() {
    make --no-print-directory -j "$(nproc)" all BUILD="$build/dist" ROOT_FROM_PROGRAM=.. SANITIZE= \
        CC="$compiler-gcc" AR="$compiler-ar" CFLAGS=-O2 CPPFLAGS="-isystem $conda/include" \
        PKG_CONFIG="env -u PKG_CONFIG_PATH PKG_CONFIG_LIBDIR=$conda/lib/pkgconfig pkgconf --maximum-traverse-depth=2" \
        LDFLAGS="-L$conda/lib -Wl,-rpath,$conda/lib"
}

bundle_libraries() {
    local library
    mkdir "$libraries" "$tools"
    cp "$conda"/bin/{bwrap,patchelf,patch,make} "$tools"
    find "$tree/bin" -type f -exec env LD_LIBRARY_PATH="$conda/lib" ldd {} + | awk '$2 == "=>" { print $1, $3 }' | sort -u |
        while read -r library path; do
            [[ $path != "$conda"/* ]] || cp -L "$path" "$libraries/$library"
        done
}

# The libraries look for their settings and certificates where they were installed. On a user's host
# anyone could create that directory, so it is replaced by a path of equal length that cannot exist.
# DT_RPATH, unlike DT_RUNPATH, takes precedence over the LD_LIBRARY_PATH of the user's modules.
make_relocatable() {
    local file invalid_prefix
    invalid_prefix=$(printf '%-*s' "$(printf %s "$conda" | wc -c)" /dev/null | tr ' ' /)
    find "$tree/bin" -type f | while read -r file; do
        chmod 755 "$file"
        "$compiler-strip" --strip-unneeded "$file"
        OLD=$conda NEW=$invalid_prefix perl -0777 -pi -e 's/\Q$ENV{OLD}\E/$ENV{NEW}/g' "$file"
        "$conda/bin/patchelf" --force-rpath --set-rpath "\$ORIGIN/$(realpath --relative-to="${file%/*}" "$libraries")" "$file"
    done
}

bundle_licenses() {
    local bundled_files record package license_directory=$tree/share/licenses
    bundled_files=$(find "$libraries" -type f -printf 'lib/%f\n' && find "$tools" -type f -printf 'bin/%f\n')
    mkdir -p "$license_directory"
    printf '%s\n' 'The archive bundles these builds of conda-forge, whose recipes name their sources.' \
        'In each file, the build prefix is erased and the RPATH is changed.' '' >"$license_directory/README"
    for record in "$conda"/conda-meta/*.json; do
        grep -qxF "$bundled_files" < <(jq -r '.files[]' "$record") || continue
        jq -r '"\(.name) \(.version) \(.build): \(.license)"' "$record" >>"$license_directory/README"
        package=$(jq -r '.link.source' "$record")
        [[ ! -d $package/info/licenses ]] || cp -r "$package/info/licenses" "$license_directory/$(jq -r .name "$record")"
    done
}

install_libraries
compile_programs
rm -rf "$tree"
"$(dirname "$0")/tree.sh" "$build/dist" "$tree"
bundle_libraries
make_relocatable
bundle_licenses
tar -czf "$build/$name-linux-$machine.tar.gz" --owner=0 --group=0 --mode=go=rX --sort=name -C "$scratch" "$name"
echo "Wrote $build/$name-linux-$machine.tar.gz"
