---@type Toolchain
return require('lib.maths').scalapack(
    'GCC, MPICH, FlexiBLAS, ScaLAPACK and FFTW.',
    { 'gmpich', 'gfbf' },
    ' gfortran'
)
