-- The configure step of CMakeMake.
local command = require('lib.command')
local extension = require('lib.extension')
local files = require('lib.files')

local cmake = {}

---@param output string
---@param engine_options table<string, string?>
---@return string[]
local function find_unused_variables(output, engine_options)
    local unused = {}
    local block = output:match('variables were not used by the project:%s*\n(.-)\n%s*\n') or ''
    for name in block:gmatch('%S+') do
        -- These are CMake's own, and a project is free to ignore them.
        if not name:find('^CMAKE_') and not name:find('^BUILD_') and not engine_options[name] then
            unused[#unused + 1] = name
        end
    end
    return unused
end

-- CMake's find_path and find_library do not look where the compiler does.
---@param b Build
local function set_search_paths(b)
    local sources = {
        CMAKE_INCLUDE_PATH = { flags = 'CPPFLAGS', flag = ' %-I(%S+)', path = 'CPATH' },
        CMAKE_LIBRARY_PATH = { flags = 'LDFLAGS', flag = ' %-L(%S+)', path = 'LD_LIBRARY_PATH' },
    }
    for variable, source in pairs(sources) do
        local directories = {}
        for directory in (' ' .. (b:getenv(source.flags) or '')):gmatch(source.flag) do
            directories[#directories + 1] = directory
        end
        directories[#directories + 1] = b:getenv(source.path)
        directories[#directories + 1] = b:getenv(variable)
        if #directories > 0 then
            b:setenv(variable, table.concat(directories, ':'))
        end
    end
end

---@param b Build
---@param program string
---@return string
local function find_program(b, program)
    local found = b:run('command -v ' .. b:quote(program) .. ' || true', { capture = true }):match('[^\n]+')
    return found or program
end

-- An existing CMake cache takes precedence over the environment, so its values are overridden.
---@param b Build
---@param options table<string, string?>
local function add_compilers(b, options)
    local cached = not b.rehearsal and b:exists('CMakeCache.txt')
    local languages = { C = { 'CC', 'CFLAGS' }, CXX = { 'CXX', 'CXXFLAGS' }, Fortran = { 'F90', 'FFLAGS' } }
    for language, variables in pairs(languages) do
        local compiler = b:getenv(variables[1])
        if compiler and b.params.abs_path_compilers then
            options['CMAKE_' .. language .. '_COMPILER'] = find_program(b, compiler)
        elseif cached then
            options['CMAKE_' .. language .. '_COMPILER'] = compiler
        end
        options['CMAKE_' .. language .. '_FLAGS'] = cached and b:getenv(variables[2]) or nil
    end
end

-- CMake's own search for Python, Boost and CUDA could select the host's copy.
---@param b Build
---@param options table<string, string?>
local function add_dependency_hints(b, options)
    local python, boost = b:root('Python'), b:root('Boost')
    if python and b:exists(python .. '/bin/python') then
        local major = (b:version_of('Python') or ''):match('^%d') or '3'
        for _, stem in ipairs({ 'PYTHON', 'Python', 'Python' .. major }) do
            options[stem .. '_EXECUTABLE'] = python .. '/bin/python'
        end
    end
    if boost and not b.params.allow_system_boost then
        options.BOOST_ROOT, options.Boost_NO_SYSTEM_PATHS = boost, 'ON'
        -- Boost's own CMake files fail when it has both a plain and a threaded variant.
        local variants = boost .. '/lib/cmake/boost_system*/libboost_system-variant'
        if #b:glob(variants .. '*-shared.cmake') > 1 and b:exists(variants .. '-shared.cmake') then
            options.Boost_NO_BOOST_CMAKE = 'ON'
        end
    end
    if b:root('CUDA') then
        local architectures = b:expand('%(cuda_cc_cmake)s')
        if architectures == '' and b.lenient then
            b:fail(
                'a build with CUDA needs compute capabilities',
                'set them, as in --cuda-compute-capabilities=8.0,9.0'
            )
        end
        options.CMAKE_CUDA_ARCHITECTURES = architectures ~= '' and architectures or nil
        options.CMAKE_CUDA_COMPILER = find_program(b, 'nvcc')
        options.CMAKE_CUDA_HOST_COMPILER = find_program(b, b:getenv('CXX') or 'g++')
    end
end

---@param b Build
---@return table<string, string?>
local function get_cache_options(b)
    local params, toolchainopts = b.params, b.params.toolchainopts
    local subdirectory = params.install_target_subdir
    local default_type = toolchainopts.noopt and 'Debug' or toolchainopts.debug and 'RelWithDebInfo' or 'Release'
    local options = {
        CMAKE_INSTALL_PREFIX = subdirectory and (subdirectory:find('^/') and '' or b.installdir .. '/') .. subdirectory
            or b.installdir,
        ['CMAKE_INSTALL_LIBDIR:PATH'] = params.install_libdir or nil,
        CMAKE_BUILD_TYPE = params.build_type or default_type,
        CMAKE_POSITION_INDEPENDENT_CODE = toolchainopts.pic and 'ON' or nil,
        CMAKE_FIND_USE_PACKAGE_REGISTRY = 'OFF',
        CMAKE_VERBOSE_MAKEFILE = 'ON',
    }
    -- Under these prefixes, GNUInstallDirs puts these three directories outside the installation.
    if b.installdir:find('^/opt') or b.installdir:find('^/usr') then
        options.CMAKE_INSTALL_SYSCONFDIR = b.installdir .. '/etc'
        options.CMAKE_INSTALL_LOCALSTATEDIR = b.installdir .. '/var'
        options.CMAKE_INSTALL_RUNSTATEDIR = b.installdir .. '/var/run'
    end
    add_compilers(b, options)
    add_dependency_hints(b, options)
    return options
end

-- A project's script that replaces CMake would not understand CMake's arguments.
---@param b Build
---@return boolean
local function runs_cmake(b)
    local program = b.params.configure_cmd
    return program == 'cmake' or not b.lenient and program:find('%f[^%s/\0]cmake%d*%f[%s\0]') ~= nil
end

---@param b Build
---@param extra_options? table<string, string> the cache variables of a derived easyblock
function cmake.configure(b, extra_options)
    local params, separate = b.params, b.params.separate_build_dir
    set_search_paths(b)
    -- CMake 4 otherwise rejects a project that requires a version below 3.5.
    b:setenv('CMAKE_POLICY_VERSION_MINIMUM', b:getenv('CMAKE_POLICY_VERSION_MINIMUM') or '3.5')
    if separate then
        files.enter_object_directory(b, separate ~= true and separate or nil)
    end
    local words, trailing_words, options = { params.configure_cmd }, {}, {}
    if params.build_shared_libs ~= nil then
        trailing_words[1] = '-DBUILD_SHARED_LIBS=' .. (params.build_shared_libs and 'ON' or 'OFF')
    end
    if runs_cmake(b) then
        options = extension.merge_tables(get_cache_options(b), extra_options or {})
        words[2] = params.generator and '-G ' .. b:quote(params.generator) or ''
        for name, value in pairs(options) do
            words[#words + 1] = ('-D%s=%s'):format(name, b:quote(value or ''))
        end
        local source, start = params.srcdir, separate and b.start_dir or '.'
        source = source and (source:find('^/') and '' or start .. '/') .. source or start
        -- A stock recipe may use the shell's variables and patterns there.
        trailing_words[#trailing_words + 1] = b.lenient and source:find('[$*]') and source or b:quote(source)
    end
    local output = b:run(command.text(b, 'config', words, trailing_words), { capture = true })
    if not b.lenient then
        command.reject_unknown_options(b, 'CMake', find_unused_variables(output, options))
    end
end

return cmake
