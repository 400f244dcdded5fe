local software = require('lib.software')

local SMOKE_TEST = [[
void Cblacs_pinfo(int *rank, int *ranks), Cblacs_exit(int);
int numroc_(int *, int *, int *, int *, int *);
int main(void)
{
    int rank, ranks, rows = 10, block = 2, first = 0;
    Cblacs_pinfo(&rank, &ranks);
    int own = numroc_(&rows, &block, &rank, &first, &ranks);
    Cblacs_exit(0);
    return own != 10;
}]]

---@type Easyblock
return {
    description = 'ScaLAPACK, with CMake. `configopts` names its BLAS and LAPACK.',
    parent = 'CMakeMake',
    parameters = { sanity_check_paths = software.sanity_files('lib/libscalapack.*') },
    steps = {
        after_sanitycheck = function(b)
            if b:exists(b.installdir .. '/lib/libscalapack.so') then
                software.run_test_program(b, SMOKE_TEST, 'mpicc -x c', '-lscalapack')
            end
        end,
    },
}
