#!/bin/bash
# Each tool builds on a module tree that the other wrote: a bootstrap chain with two versions of one package,
# a toolchain and an alias. The recipes are empty stubs.
set -euo pipefail
# shellcheck source=../support/upstream.bash
. "$(dirname "$0")/../support/upstream.bash"
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
mkdir "$work_directory/recipes" && cd "$work_directory/recipes"
export HOME=$work_directory MODULEPATH='' LMOD_CMD=${LMOD_CMD:-/usr/share/lmod/lmod/libexec/lmod}

write_upstream_recipe z 1 ''
write_upstream_recipe ld 1 '' "dependencies = [('z', '1')]"
write_upstream_recipe GCCcore 13 '' "builddependencies = [('ld', '1')]" "moduleclass = 'compiler'"
write_upstream_recipe z 1 GCCcore/13 "builddependencies = [('ld', '1', '', SYSTEM)]"
write_upstream_recipe GCC 13 '' "dependencies = [('GCCcore', '13')]" "moduleclass = 'compiler'"
write_upstream_recipe OpenMPI 4 GCC/13 "dependencies = [('z', '1')]" "moduleclass = 'mpi'"
write_upstream_recipe gompi 2030a '' "dependencies = [('GCC', '13'), ('OpenMPI', '4', '', ('GCC', '13'))]" \
    "moduleclass = 'toolchain'"
write_upstream_recipe jdk 11.0.2 ''
write_upstream_recipe jdk 11 '' "dependencies = [('jdk', '11.0.2')]"
sed -i s/Bundle/ModuleRC/ jdk-11.eb
write_upstream_recipe base 1 gompi/2030a "dependencies = [('jdk', '11', '', SYSTEM)]"
write_upstream_recipe top 1 gompi/2030a "builddependencies = [('ld', '1', '', SYSTEM)]" \
    "dependencies = [('base', '1'), ('z', '1'), ('jdk', '11', '', SYSTEM)]" \
    "postinstallcmds = ['echo \$EBROOTLD \$EBROOTZ \$EBROOTJDK >%(installdir)s/seen']"

check_interoperability() { # BASE_TOOL TOP_TOOL SCHEME [BASE_TOOL_OPTION...]
    local prefix=$work_directory/$((++count)) seen
    local common=(--prefix "$prefix" --module-naming-scheme "$3" --robot-paths "$PWD")
    if ! { $1 base-1-gompi-2030a.eb -r "${common[@]}" "${@:4}" &&
        $2 top-1-gompi-2030a.eb "${common[@]}"; } >"$work_directory/log" 2>&1; then
        tail "$work_directory/log"
        return 1
    fi
    seen=$(sed "s|$prefix/software/||g" "$prefix/software/top/1-gompi-2030a/seen")
    echo "$2 on the modules of $1, ${*:3}: $seen"
    [[ $seen == "ld/1 z/1-GCCcore-13 jdk/11.0.2" ]]
}

count=0
for scheme in EasyBuildMNS HierarchicalMNS; do
    check_interoperability eb eb-lite $scheme
    check_interoperability eb eb-lite $scheme --module-syntax Tcl
    check_interoperability eb-lite eb $scheme
done
