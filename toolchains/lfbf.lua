---@type Toolchain
return require('lib.maths').flexiblas('llvm-compilers', '', '-fopenmp')
