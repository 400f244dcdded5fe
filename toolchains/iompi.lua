local mpi = require('lib.mpi')

---@type Toolchain
local toolchain = mpi.on('intel-compilers', 'OpenMPI', 'OMPI')
toolchain.options = {
    mpi.usempi(),
    require('lib.intel').generations(function(variables, name, compiler)
        variables['OMPI_' .. name] = compiler
    end),
}
return toolchain
