local make = require('lib.make')
local software = require('lib.software')

-- A library that is not a dependency comes from Open MPI's source or is disabled, never from the host.
---@param b Build
local function configure(b)
    local is_recent = software.is_at_least(b.version, '5')
    local has_verbs = not b:root('UCX') and b:exists('/usr/include/infiniband/verbs.h')
    make.configure(
        b,
        software.filter_options(b, {
            '--enable-mpirun-prefix-by-default',
            '--enable-shared',
            software.with(b, 'CUDA', 'cuda'),
            software.with(b, 'hwloc', 'hwloc', 'internal'),
            software.with(b, 'libevent', 'libevent', 'internal'),
            software.with(b, 'libfabric', 'ofi', 'no'),
            software.with(b, 'PMIx', 'pmix', 'internal'),
            software.with(b, 'UCX', 'ucx', 'no'),
            software.is_at_least(b.version, '4.1.4') and software.with(b, 'UCC', 'ucc', 'no'),
            is_recent and software.with(b, 'PRRTE', 'prrte', 'internal'),
            not is_recent and (has_verbs and '--with-verbs' or '--without-verbs'),
        })
    )
end

local COUNT_RANKS = [[
#include <mpi.h>
int main(int argc, char **argv)
{
    int one = 1, ranks;
    MPI_Init(&argc, &argv);
    MPI_Allreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
    return ranks != 2;
}]]

---@type Easyblock
return {
    description = 'Open MPI, on those of hwloc, libevent, libfabric, PMIx, PRRTE, UCX and UCC that are dependencies.',
    parent = 'ConfigureMake',
    parameters = {
        runtest = { type = 'string|boolean', default = 'check', help = 'The target that runs the tests.' },
        prefix_variables = { type = 'map', default = { OPAL_PREFIX = '' }, help = 'The default is `OPAL_PREFIX`.' },
        sanity_check_paths = software.sanity_files('bin/mpicc bin/mpirun bin/ompi_info include/mpi.h lib/libmpi.so'),
    },
    steps = {
        configure = configure,
        after_sanitycheck = function(b)
            software.run_test_program(
                b,
                COUNT_RANKS,
                'mpicc -x c',
                '',
                'mpirun --allow-run-as-root --oversubscribe -n 2'
            )
        end,
    },
}
