---@type Toolchain
return require('lib.maths').scalapack(
    'GCC, OpenMPI, FlexiBLAS, ScaLAPACK and FFTW.',
    { 'gompi', 'gfbf' },
    ' gfortran'
)
