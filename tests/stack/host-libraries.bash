# shellcheck shell=bash

# Asserts that the OpenMPI has ROMIO but no GPFS component, and links neither GPFS nor the host's Level Zero.
assert_host_libraries_unused() { # MODULE
    local library
    echo 'int main(void) { return zeInit(0); }' | cc -include level_zero/ze_api.h -x c - -lze_loader -o level-zero-probe
    run -0 run_with_module "$1" ompi_info
    assert_output_contains "MCA io: romio" "MCA fs: ufs"
    refute_output_contains "MCA fs: gpfs"
    for library in "$SOFTWARE/$1"/lib/{*.so,openmpi/*.so}; do
        run -0 readelf --dynamic "$library"
        refute_output_contains libze_loader libgpfs
    done
}
