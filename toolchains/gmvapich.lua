---@type Toolchain
return require('lib.mpi').on_gcc('MVAPICH', 'MPICH')
