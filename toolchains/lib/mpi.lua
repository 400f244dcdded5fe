-- Helpers for the MPI toolchains.
local common = require('lib.common')

local mpi = {}

---@param c string
---@param cxx string
---@param fortran string
---@param others table<string, string>
---@return table<string, string>
function mpi.wrappers(c, cxx, fortran, others)
    others.MPICC, others.MPICXX = c, cxx
    others.MPIF77, others.MPIF90, others.MPIFC = fortran, fortran, fortran
    return others
end

---@param others? table<string, string> what else it changes
---@return ToolchainOption
function mpi.usempi(others)
    local variables = common.compilers('$MPICC', '$MPICXX', '$MPIFC', others)
    for name in pairs(common.compilers('', '', '')) do
        variables[name .. '_SEQ'] = '$' .. name
    end
    return {
        name = 'usempi',
        help = "Put MPI's wrappers in CC, CXX and FC, and the compilers in CC_SEQ and so on.",
        variables = variables,
    }
end

---@param compilers string the toolchain below
---@param module string the MPI
---@param stem string of the variables that tell its wrappers which compilers to run
---@return Toolchain
function mpi.on(compilers, module, stem)
    local root = '$EBROOT' .. module:upper()
    local variables = { MPI_INC_DIR = root .. '/include', MPI_LIB_DIR = root .. '/lib' }
    for name in pairs(common.compilers('', '', '')) do
        -- MPICH's configure fails if the variable for F90 is set.
        variables[stem .. '_' .. name] = (stem ~= 'MPICH' or name ~= 'F90') and '$' .. name or nil
    end
    return {
        description = ('%s and %s.'):format(compilers, module),
        subtoolchains = { compilers },
        mpi = module,
        variables = mpi.wrappers('mpicc', 'mpicxx', 'mpifort', variables),
        options = { mpi.usempi() },
    }
end

---@param module string
---@param stem string
---@return Toolchain
function mpi.on_gcc(module, stem)
    return mpi.on('GCC', module, stem)
end

return mpi
