local extension = require('lib.extension')
local fftw = require('lib.fftw')
local software = require('lib.software')

local SMOKE_TEST = [[
#include <fftw3.h>
int main(void)
{
    fftw_complex data[2] = {{3, 0}, {1, 0}};
    fftw_execute(fftw_plan_dft_1d(2, data, data, FFTW_FORWARD, FFTW_ESTIMATE));
    return data[0][0] != 4 || data[1][0] != 2;
}]]

---@type Easyblock
return {
    description = 'FFTW, in each precision.',
    parent = 'ConfigureMake',
    parameters = extension.merge_tables(
        fftw.parameters(true),
        { sanity_check_paths = software.sanity_files('include/fftw3.h') }
    ),
    steps = fftw.steps({
        after_sanitycheck = function(b)
            if b.params.with_double_prec then
                software.run_test_program(b, SMOKE_TEST, 'cc -x c', '-lfftw3 -lm')
            end
        end,
    }),
}
