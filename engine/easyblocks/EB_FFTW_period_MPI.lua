local extension = require('lib.extension')
local fftw = require('lib.fftw')
local software = require('lib.software')

local SMOKE_TEST = [[
#include <fftw3-mpi.h>
int main(int argc, char **argv)
{
    fftw_complex data[4] = {{1, 0}, {2, 0}, {3, 0}, {4, 0}};
    MPI_Init(&argc, &argv);
    fftw_mpi_init();
    fftw_execute(fftw_mpi_plan_dft_2d(2, 2, data, data, MPI_COMM_WORLD, FFTW_FORWARD, FFTW_ESTIMATE));
    MPI_Finalize();
    return data[0][0] != 10;
}]]

-- The serial files belong to the dependency FFTW, which a copy here would shadow.
---@param b Build
local function remove_serial_files(b)
    b:chdir(b.installdir)
    b:run("rm -rf bin share lib/cmake lib/pkgconfig && find lib/ -name 'libfftw3*' ! -name '*_mpi.*' -delete")
    b:run('rm -f lib/*.la') -- they refer to the removed libraries
end

---@type Easyblock
return {
    description = "FFTW's MPI libraries, to go with an FFTW among the dependencies.",
    parent = 'ConfigureMake',
    parameters = extension.merge_tables(fftw.parameters(false), {
        sanity_check_paths = software.sanity_files('include/fftw3-mpi.h'),
    }),
    steps = fftw.steps({
        after_install = remove_serial_files,
        after_sanitycheck = function(b)
            if b.params.with_double_prec then
                software.run_test_program(b, SMOKE_TEST, 'mpicc -x c', '-lfftw3_mpi -lfftw3 -lm')
            end
        end,
    }),
}
