---@type Toolchain
return require('lib.mpi').on_gcc('OpenMPI', 'OMPI')
