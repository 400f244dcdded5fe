-- Helpers for the compiler toolchains.
local common = {}

common.fortran = { 'FFLAGS', 'FCFLAGS', 'F90FLAGS' }

---@param c string
---@param cxx string
---@param fortran string
---@param others? table<string, string>
---@return table<string, string>
function common.compilers(c, cxx, fortran, others)
    local variables = { CC = c, CXX = cxx, F77 = fortran, F90 = fortran, FC = fortran }
    for name, value in pairs(others or {}) do
        variables[name] = value
    end
    return variables
end

-- The option's flags go in one more variable, beside those of the languages.
---@param variable string
---@param option ToolchainOption
---@return ToolchainOption
local function add_to_variable(variable, option)
    local languages = option.only or { 'CFLAGS', 'CXXFLAGS', table.unpack(common.fortran) }
    option.only = { variable, table.unpack(languages) }
    return option
end

---@param flags string
---@return ToolchainOption
function common.default_level(flags)
    local option = {
        name = 'defaultopt',
        group = 'level',
        default = true,
        flags = flags,
        help = 'The default optimization level.',
    }
    return add_to_variable('OPTFLAGS', option)
end

-- A compiler's own options go after the levels and before the extra flags, which must come last.
---@param own ToolchainOption[]
---@param default_level? string
---@return ToolchainOption[]
function common.options(own, default_level)
    local options = {
        { name = 'opt', group = 'level', flags = '-O3', help = 'A higher optimization level.' },
        { name = 'lowopt', group = 'level', flags = '-O1', help = 'A lower optimization level.' },
        { name = 'noopt', group = 'level', flags = '-O0', help = 'No optimization.' },
    }
    for _, level in ipairs(options) do
        add_to_variable('OPTFLAGS', level)
    end
    table.insert(options, 1, common.default_level(default_level or '-O2'))
    local last = {
        { name = 'pic', flags = '-fPIC', help = 'Position-independent code.' },
        { name = 'debug', flags = '-g', help = 'Debugging symbols.' },
        { name = 'shared', flags = '-shared', help = 'Link shared libraries.' },
        { name = 'static', flags = '-static', help = 'Link statically.' },
        { name = 'cciscxx', variables = { CXX = '$CC' }, help = 'Compile C++ with the C compiler.' },
        { name = 'packed-linker-options', help = 'Has no effect: no variable holds options for the linker itself.' },
        { name = 'cstd', flags = '-std=%s', only = { 'CFLAGS', 'CXXFLAGS' }, help = 'The C or C++ standard.' },
        { name = 'extra_cflags', flags = '%s', only = { 'CFLAGS' }, help = 'More flags for C.' },
        { name = 'extra_cxxflags', flags = '%s', only = { 'CXXFLAGS' }, help = 'More flags for C++.' },
        { name = 'extra_fflags', flags = '%s', only = common.fortran, help = 'More flags for Fortran.' },
        { name = 'extra_fcflags', flags = '%s', only = { 'FCFLAGS' }, help = 'More flags in FCFLAGS alone.' },
        { name = 'extra_f90flags', flags = '%s', only = { 'F90FLAGS' }, help = 'More flags in F90FLAGS alone.' },
    }
    table.move(own, 1, #own, #options + 1, options)
    return table.move(last, 1, #last, #options + 1, options)
end

local descriptions = {
    vectorize = 'Vectorize loops.',
    optarch = "Build for `--optarch`, else for the build host's processor. A string is taken instead of either.",
    defaultprec = 'Default floating-point behavior.',
    loose = 'Faster, less exact maths.',
    veryloose = 'The fastest maths.',
    precise = 'No fused operations.',
    strict = 'Maths exactly as written.',
    openmp = 'OpenMP.',
    unroll = 'Unroll loops.',
    ieee = 'IEEE comparisons.',
    lto = 'Optimise when linking.',
    verbose = 'Show what the compiler runs.',
    i8 = "Fortran's integers have 8 bytes.",
    r8 = "Fortran's reals have 8 bytes.",
}
local precisions = { defaultprec = true, loose = true, veryloose = true, precise = true, strict = true }

-- One of the options that every compiler has, and spells in its own way.
---@param name string
---@param flags? string
---@param more? table<string, any>
---@return ToolchainOption
function common.standard_option(name, flags, more)
    local option = more or {}
    option.name, option.flags, option.help = name, flags, descriptions[name]
    option.group = precisions[name] and 'precision' or nil
    option.only = option.only or (name == 'i8' or name == 'r8') and common.fortran or nil
    if name == 'defaultprec' or name == 'optarch' then
        option.default = true
    end
    if name == 'vectorize' or name == 'openmp' or name == 'optarch' then
        return add_to_variable('OPTFLAGS', option)
    end
    return precisions[name] and add_to_variable('PRECFLAGS', option) or option
end

-- As GCC and Clang spell it.
---@return ToolchainOption
function common.gnu_optarch()
    local generic = { x86_64 = '-march=x86-64 -mtune=generic', aarch64 = '-mcpu=generic -mtune=generic' }
    return common.standard_option(
        'optarch',
        ARCH == 'x86_64' and '-march=native' or '-mcpu=native',
        { generic = generic[ARCH] }
    )
end

return common
