#!/bin/bash
# Makes a Debian package for this host's release. Usage: deb.sh BUILD VERSION
set -euo pipefail
build=$1 version=$2
umask 022
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$work/debian/eb-lite
share=$tree/usr/share package_root=$tree/usr/lib/eb-lite
architecture=$(dpkg --print-architecture)

"$(dirname "$0")/install.sh" "$build" "$tree/usr" >/dev/null
mv "$share/zsh/site-functions" "$share/zsh/vendor-completions"
install -Dm 644 LICENSE "$share/doc/eb-lite/copyright"
ln -sr "$package_root/docs" "$share/doc/eb-lite/docs"
mapfile -t programs < <(find "$package_root/bin" -type f)
strip "${programs[@]}"

# The main program loads OpenSSL only when it needs it, but eb-lite-cache links the same library.
mkdir "$tree/DEBIAN"
touch "$work/debian/control"
libraries=$(cd "$work" && dpkg-shlibdeps -O "${programs[@]}")
cat >"$tree/DEBIAN/control" <<END
Package: eb-lite
Version: $version
Architecture: $architecture
Maintainer: ${MAINTAINER:-The eb-lite project <root@localhost>}
Installed-Size: $(du -sk "$tree/usr" | cut -f1)
Depends: ${libraries#*=}, lmod, bubblewrap, ca-certificates, make, patch
Recommends: gcc, libc6-dev, patchelf, git, git-lfs
Suggests: ccache, g++, gfortran, graphviz
Section: devel
Priority: optional
Description: package recipe engine for HPC
 eb-lite builds software from Lua recipes and from EasyBuild's easyconfigs,
 each in a sandbox, and writes Lmod modules for it. Its users need no root.
END
dpkg-deb --root-owner-group --build "$tree" "$build/eb-lite_${version}_$architecture.deb"
