---@type Toolchain
return require('lib.maths').scalapack(
    'LLVM, MPICH, FlexiBLAS, ScaLAPACK and FFTW.',
    { 'lmpich', 'lfbf' },
    ''
)
