#!/bin/bash
# Installs eb-lite in PREFIX/lib/eb-lite with symlinks in PREFIX/bin and PREFIX/share, or removes it.
# Usage: install.sh BUILD PREFIX, or install.sh --remove PREFIX
set -euo pipefail
prefix=${2/#\~/$HOME}
links=(bin/eb-lite share/man/man1/eb-lite.1 share/bash-completion/completions/eb-lite share/zsh/site-functions/_eb-lite)
umask 022

if [[ $1 == --remove ]]; then
    rm -rf "$prefix/lib/eb-lite" "${links[@]/#/$prefix/}"
    exit
fi
if ! mkdir -p "$prefix/lib/eb-lite" || [[ ! -w $prefix/lib/eb-lite ]]; then
    echo "Cannot write to $prefix. Set PREFIX to a writable directory, as in: make install PREFIX=~/.local" >&2
    exit 1
fi
"$(dirname "$0")/tree.sh" "$1" "$prefix/lib/eb-lite"
for link in "${links[@]}"; do
    mkdir -p "$(dirname "$prefix/$link")"
    ln -sfr "$prefix/lib/eb-lite/$link" "$prefix/$link"
done
echo "Installed $prefix/bin/eb-lite. Its modules are in $prefix/lib/eb-lite/modules."
