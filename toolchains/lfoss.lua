---@type Toolchain
return require('lib.maths').scalapack(
    'LLVM, OpenMPI, FlexiBLAS, ScaLAPACK and FFTW.',
    { 'lompi', 'lfbf' },
    ''
)
