---@type Toolchain
return require('lib.mpi').on('nvidia-compilers', 'OpenMPI', 'OMPI')
