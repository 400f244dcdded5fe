#!/bin/bash
# Creates a read-only mock of LUMI: its stack and partition modules, and a Cray Programming
# Environment whose names and versions are Cray's, over this host's GCC 12, MPICH and libfabric.
# Usage: make-site.sh DIRECTORY [--modules-only]
set -euo pipefail
site=$1
cd "$(dirname "$0")"

install_template() { # FILE TARGET...
    local target
    for target in "${@:2}"; do
        mkdir -p "$(dirname "$site/$target")"
        sed "s|@SITE@|$site|g" "$1" >"$site/$target"
    done
}

create_symlink() { # FILE TARGET
    mkdir -p "$(dirname "$site/$2")"
    ln -s "$(realpath -e "$1")" "$site/$2"
}

install_modules() {
    install_template SitePackage.lua stack/LMOD/SitePackage.lua
    install_template metadata.cfg stack/easybuild/config/external_modules_metadata-CPE-23.09.cfg
    install_template stack.lua modules/SoftwareStack/LUMI/{23.09,24.03}.lua
    install_template partition.lua modules/SystemPartition/LUMI/{23.09,24.03}/partition/{C,G,L,common,container,CrayEnv,system}.lua
    install_template cpeGNU.lua modules/easybuild/LUMI/23.09/partition/G/cpeGNU/23.09.lua

    install_template PrgEnv.lua cray/modulefiles/core/PrgEnv-{gnu,cray}/8.4.0.lua
    install_template compiler.lua cray/modulefiles/core/{gcc/12.2.0,cce/16.0.1}.lua
    install_template craype.lua cray/modulefiles/core/craype/2.7.23.lua
    install_template target.lua cray/modulefiles/core/craype-{x86-{rome,milan,trento},network-ofi}.lua
    install_template libfabric.tcl cray/modulefiles/core/libfabric/1.15.2.0
    install_template empty.tcl cray/modulefiles/core/{cray-dsmml/0.2.2,perftools-base/23.09.0,xpmem/2.5.2}
    install_template cray-mpich.lua cray/modulefiles/{gcc,cce}/cray-mpich/{8.1.27,8.1.28}.lua # the default is not the stack's
    install_template cray-libsci.tcl cray/modulefiles/{gcc,cce}/cray-libsci/23.09.1.1
}

install_software() {
    local program mpich fabric
    install_template wrapper.sh cray/craype/bin/{cc,CC,ftn}
    chmod +x "$site"/cray/craype/bin/*
    for program in gcc g++ gfortran; do
        create_symlink "$(command -v "$program-12")" "cray/gcc/bin/$program"
    done

    mpich=$(pkg-config --variable=libdir mpich)
    create_symlink "$(pkg-config --variable=includedir mpich)" cray/mpich/include
    create_symlink "$mpich/libmpich.so" cray/mpich/lib/libmpi_gnu.so
    create_symlink "$mpich/libmpichfort.so" cray/mpich/lib/libmpifort_gnu.so

    fabric=$(pkg-config --variable=libdir libfabric)
    create_symlink "$(pkg-config --variable=includedir libfabric)/rdma" cray/libfabric/include/rdma
    create_symlink "$fabric/libfabric.so" cray/libfabric/lib64/libfabric.so
    create_symlink "$fabric/libfabric.so" cray/libfabric/lib64/libfabric.so.1
    install_template libfabric.pc cray/libfabric/lib64/pkgconfig/libfabric.pc

    mkdir -p "$site/cray/libsci/lib"
    gcc -shared -fPIC libsci.c -o "$site/cray/libsci/lib/libsci_gnu.so"
}

install_modules
[[ ${2:-} == --modules-only ]] || install_software
chmod -R a-w "$site"
