---@type Toolchain
return require('lib.mpi').on('llvm-compilers', 'MPICH', 'MPICH')
