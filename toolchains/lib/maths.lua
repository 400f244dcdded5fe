-- The toolchains with maths libraries. Each library is named in several forms, for the many ways in
-- which build systems ask.
local common = require('lib.common')
local mpi = require('lib.mpi')

local maths = {}

-- Such as LIBBLAS = '-la -lb' and BLAS_STATIC_LIBS = 'liba.a,libb.a'.
---@param variables table<string, string>
---@param part string
---@param serial string names, with spaces between
---@param threaded string
local function name_libraries(variables, part, serial, threaded)
    for kind, names in pairs({ [''] = serial, _MT = threaded }) do
        if part ~= 'BLAS_LAPACK' and part ~= 'FFTW' then
            variables['LIB' .. part .. kind] = names:gsub('%S+', '-l%0')
        end
        for form, ending in pairs({ _SHARED_LIBS = '.so', _STATIC_LIBS = '.a' }) do
            local name = part:find('^FFT') and part .. form .. kind or part .. kind .. form
            variables[name] = names:gsub('%S+', 'lib%0' .. ending):gsub(' ', ',')
        end
    end
end

---@class MathsLibrary
---@field parts string[]
---@field serial string
---@field threaded string
---@field include string
---@field lib string

---@param libraries MathsLibrary[]
---@param variables? table<string, string> to add to
---@return table<string, string>
local function get_library_variables(libraries, variables)
    variables = variables or {}
    for _, library in ipairs(libraries) do
        for _, part in ipairs(library.parts) do
            name_libraries(variables, part, library.serial, library.threaded)
            variables[part .. '_INC_DIR'], variables[part .. '_LIB_DIR'] = library.include, library.lib
        end
    end
    variables.LIBLAPACK_ONLY, variables.LIBLAPACK_MT_ONLY = variables.LIBLAPACK, variables.LIBLAPACK_MT
    return variables
end

local linear_algebra, transforms = { 'BLAS', 'LAPACK', 'BLAS_LAPACK' }, { 'FFT', 'FFTW' }

---@param parts string[]
---@param names string
---@param root string
---@param headers? string below include
---@return MathsLibrary
local function free_library(parts, names, root, headers)
    local include = root .. '/include' .. (headers or '')
    return { parts = parts, serial = names, threaded = names .. ' pthread', include = include, lib = root .. '/lib' }
end

---@param compilers string the toolchain below
---@param runtime string the Fortran compiler's libraries, each after a space
---@param openmp string the compiler's flag
---@return Toolchain
function maths.flexiblas(compilers, runtime, openmp)
    local threaded = {}
    for _, part in ipairs(transforms) do
        name_libraries(threaded, part, 'fftw3', 'fftw3_omp fftw3 pthread')
    end
    return {
        description = compilers .. ', FlexiBLAS and FFTW.',
        subtoolchains = { compilers },
        variables = get_library_variables({
            free_library(linear_algebra, 'flexiblas' .. runtime, '$EBROOTFLEXIBLAS', '/flexiblas'),
            free_library(transforms, 'fftw3', '$EBROOTFFTW'),
        }, {
            CPPFLAGS = '-I$EBROOTFFTW/include -I$EBROOTFLEXIBLAS/include -I$EBROOTFLEXIBLAS/include/flexiblas',
            LDFLAGS = '-L$EBROOTFFTW/lib -L$EBROOTFLEXIBLAS/lib',
        }),
        options = { common.standard_option('openmp', openmp, { variables = threaded }) },
    }
end

---@param description string
---@param subtoolchains string[] one with MPI, and one with FlexiBLAS
---@param runtime string
---@return Toolchain
function maths.scalapack(description, subtoolchains, runtime)
    local scalapack_only = ('scalapack' .. runtime):gsub('%S+', '-l%0')
    local parallel = get_library_variables({ free_library(transforms, 'fftw3_mpi fftw3', '$EBROOTFFTWMPI') })
    for name in pairs(parallel) do
        parallel[name] = not name:find('_MT$') and parallel[name] or nil
    end
    return {
        description = description,
        subtoolchains = subtoolchains,
        variables = get_library_variables(
            { free_library({ 'SCALAPACK' }, 'scalapack flexiblas' .. runtime, '$EBROOTSCALAPACK') },
            { LIBSCALAPACK_ONLY = scalapack_only, LIBSCALAPACK_MT_ONLY = scalapack_only }
        ),
        options = { mpi.usempi(parallel) },
    }
end

---@param interface 'intel'|'gf' the Fortran compiler's conventions
---@param blacs? 'intelmpi'|'openmpi' adds ScaLAPACK for that MPI
---@return table<string, string>
function maths.mkl(interface, blacs)
    local threads = interface == 'gf' and 'mkl_gnu_thread mkl_core gomp' or 'mkl_intel_thread mkl_core iomp5'
    local function library(parts, first, headers)
        first = ('%smkl_%s_lp64 '):format(first, interface)
        return {
            parts = parts,
            serial = first .. 'mkl_sequential mkl_core',
            threaded = first .. threads .. ' pthread',
            include = '$MKLROOT/include' .. headers,
            lib = '$MKLROOT/lib/intel64',
        }
    end
    return get_library_variables({
        library(linear_algebra, '', ''),
        library(transforms, '', '/fftw'),
        blacs and library({ 'SCALAPACK' }, ('mkl_scalapack_lp64 mkl_blacs_%s_lp64 '):format(blacs), ''),
    })
end

return maths
