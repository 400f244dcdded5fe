local mpi = require('lib.mpi')

local classic = { CC = 'mpiicc', CXX = 'mpiicpc', F77 = 'mpiifort', F90 = 'mpiifort', FC = 'mpiifort' }
local oneapi = { CC = 'mpiicx', CXX = 'mpiicpx', F77 = 'mpiifx', F90 = 'mpiifx', FC = 'mpiifx' }

-- Each wrapper's name says which compiler it runs, unless a variable says otherwise.
local c, fortran, all = require('lib.intel').generations(function(variables, name, compiler, is_classic)
    variables['I_MPI_' .. name] = compiler
    variables['MPI' .. name] = (is_classic and classic or oneapi)[name]
end)

---@type Toolchain
return {
    description = "Intel's compilers and Intel MPI.",
    subtoolchains = { 'intel-compilers' },
    mpi = 'impi',
    variables = { MPI_INC_DIR = '$I_MPI_ROOT/include', MPI_LIB_DIR = '$I_MPI_ROOT/lib' },
    options = {
        c,
        fortran,
        all,
        {
            name = 'oneapi_wrappers',
            default = '$EBVERSIONIMPI >=2021.11',
            off = { variables = mpi.wrappers(classic.CC, classic.CXX, classic.FC, {}) },
            help = 'False gives the classic wrappers, whichever compilers they run.',
        },
        mpi.usempi(),
    },
}
