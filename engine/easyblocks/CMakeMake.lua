local cmake = require('lib.cmake')
local command = require('lib.command')

---@param b Build
local function test(b)
    b:setenv('CTEST_OUTPUT_ON_FAILURE', 'True')
    if b.params.runtest == true and not b.params.test_cmd then
        command.run(b, 'test', { 'ctest' })
    else
        require('ConfigureMake').steps.test(b)
    end
end

---@type Easyblock
return {
    description = '`cmake`, `make`, `make install`. With `runtest = true`, `ctest`.',
    parent = 'ConfigureMake',
    parameters = {
        configure_cmd = {
            type = 'string',
            default = 'cmake',
            help = 'A command other than CMake gets only `configopts`.',
        },
        generator = { type = 'string', help = "CMake's generator." },
        srcdir = { type = 'string', help = 'Where CMakeLists.txt is, relative to the start directory.' },
        separate_build_dir = {
            type = 'boolean|string',
            default = true,
            help = 'Build outside the source. A string says where in the build directory.',
        },
        build_type = {
            type = 'string',
            help = '`CMAKE_BUILD_TYPE`. The default is Debug with `noopt`, RelWithDebInfo with `debug`, else Release.',
        },
        build_shared_libs = { type = 'boolean', help = '`BUILD_SHARED_LIBS`.' },
        install_libdir = { type = 'string|boolean', default = 'lib', help = '`CMAKE_INSTALL_LIBDIR`; false for none.' },
        install_target_subdir = { type = 'string', help = 'Install in this directory of the installation.' },
        abs_path_compilers = { type = 'boolean', default = false, help = 'Name the compilers by their full paths.' },
        allow_system_boost = { type = 'boolean', default = false, help = "Let CMake find the host's Boost too." },
    },
    steps = { configure = cmake.configure, test = test },
}
