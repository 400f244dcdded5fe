local blas = require('lib.blas')
local cmake = require('lib.cmake')
local software = require('lib.software')

---@param b Build
local function configure(b)
    local params, backends, cache_options = b.params, {}, {}
    for _, name in ipairs(params.backends or { 'OpenBLAS', 'BLIS' }) do
        if name == 'AOCL-BLAS' then
            backends[#backends + 1], cache_options.AOCL_mt_LIBRARY = 'AOCL_mt', 'blis-mt' -- FlexiBLAS's name for it
        elseif name ~= 'imkl' and (params.backends or b:root(name)) then
            backends[#backends + 1] = name
            cache_options[name .. '_LIBRARY'] = name:lower()
        end
    end
    cache_options.BLAS_AUTO_DETECT = params.blas_auto_detect and 'ON' or 'OFF'
    cache_options.EXTRA = table.concat(backends, ';')
    cache_options.FLEXIBLAS_DEFAULT = params.flexiblas_default or backends[1]
    cache_options.LAPACK = params.enable_lapack and 'ON' or 'OFF'
    cmake.configure(b, cache_options)
end

---@type Easyblock
return {
    description = 'FlexiBLAS, which chooses a BLAS when a program runs. It has no backend for MKL.',
    parent = 'CMakeMake',
    parameters = {
        backends = { type = 'strings', help = 'The default is OpenBLAS and BLIS, if they are dependencies.' },
        flexiblas_default = { type = 'string', help = 'The default is the first backend.' },
        blas_auto_detect = software.boolean_parameter(false, "Also take the host's BLAS libraries."),
        enable_lapack = software.boolean_parameter(true, 'LAPACK too.'),
        runtest = { type = 'string|boolean', default = 'test', help = 'The target that runs the tests.' },
        sanity_check_paths = software.sanity_files('bin/flexiblas include/flexiblas/cblas.h lib/libflexiblas.so'),
    },
    steps = {
        configure = configure,
        after_sanitycheck = function(b)
            blas.run_smoke_test(b, 'flexiblas')
        end,
    },
    module = function()
        return { paths = { CPP_HEADERS = 'include/flexiblas' } }
    end,
}
