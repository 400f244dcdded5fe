-- Helpers for the easyblocks of BLAS libraries.
local software = require('lib.software')

local blas = {}

local TEST_PROGRAM = [[
#include <cblas.h>
int main(void)
{
    double a[] = {1, 2, 3, 4}, c[4];
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 2, 2, 2, 1, a, 2, a, 2, 0, c, 2);
    return c[0] != 7 || c[3] != 22;
}]]

-- Multiplies two matrices through the C interface of `library`.
---@param b Build
---@param library string
function blas.run_smoke_test(b, library)
    software.run_test_program(b, TEST_PROGRAM, 'cc -x c', ('-l%s -lm -fopenmp'):format(library))
end

return blas
