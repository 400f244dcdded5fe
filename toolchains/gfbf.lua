---@type Toolchain
return require('lib.maths').flexiblas('GCC', ' gfortran', '-fopenmp')
