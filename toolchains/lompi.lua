---@type Toolchain
return require('lib.mpi').on('llvm-compilers', 'OpenMPI', 'OMPI')
