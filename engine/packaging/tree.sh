#!/bin/bash
# Copies the programs and all that they read into a directory, which can then be moved anywhere.
# Usage: tree.sh BUILD ROOT
set -euo pipefail
build=$1 root=$2
umask 022

copy_files() { # FROM TO FIND-ARGUMENT...
    mkdir -p "$2"
    (cd "$1" && find "${@:3}" ! -type d -print0 | tar -c --mode=go=rX --null --files-from=-) |
        tar -x --no-same-owner --no-same-permissions -C "$2"
}

copy_files "$build" "$root/bin" eb-lite libexec
copy_files . "$root" engine -path engine/packaging -prune -o ! -name '*.[ch]'
copy_files . "$root" easyconfigs toolchains modules docs LICENSE README.md CHANGELOG.md

generate_file() { # FILE FLAG
    mkdir -p "$(dirname "$root/share/$1")"
    env -i HOME=/nonexistent "$root/bin/eb-lite" "$2" >"$root/share/$1"
}

generate_file man/man1/eb-lite.1 --man-page
generate_file bash-completion/completions/eb-lite --completion=bash
generate_file zsh/site-functions/_eb-lite --completion=zsh
