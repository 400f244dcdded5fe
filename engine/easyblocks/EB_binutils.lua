local make = require('lib.make')
local software = require('lib.software')

-- The first binutils must keep working under a GCCcore, whose C++ library may be older than the host's.
---@param b Build
local function keep_host_runtime(b)
    if b.params.toolchain.name == 'system' then
        local found = b:run('$CXX -print-file-name=libstdc++.so.6', { capture = true }):match('^(/[^\n]*)/')
        local flags = found and ('-Wl,--disable-new-dtags,-rpath,%s/lib,-rpath,%s '):format(b.installdir, found)
        b:setenv('LDFLAGS', (flags or '') .. (b:getenv('LDFLAGS') or ''))
    end
end

-- By default, configure links whichever of these libraries the host has.
---@param b Build
local function configure(b)
    keep_host_runtime(b)
    make.configure(
        b,
        software.filter_options(b, {
            b:root('zlib') and '--with-system-zlib' or false,
            b:root('msgpack-c') and '--with-msgpack' or '--without-msgpack',
            b:root('zstd') and '--with-zstd' or '--without-zstd',
            b.params.use_debuginfod and '--with-debuginfod' or '--without-debuginfod',
            '--with-sysroot=/',
            '--enable-shared',
            '--enable-static',
            '--enable-plugins',
            '--enable-ld=default',
            not software.is_at_least(b.version, '2.44') and '--enable-gold', -- later sources do not include it
            b.params.install_libiberty and '--enable-install-libiberty',
        })
    )
end

-- libiberty is only static, and others link it into their shared libraries.
---@param b Build
local function build(b)
    local flags = (b:getenv('CFLAGS') or '-g -O2') .. ' -fPIC'
    make.build(b, b.params.install_libiberty and { 'CFLAGS=' .. b:quote(flags) } or nil)
end

---@type Easyblock
return {
    description = "GNU's assembler and linkers, with their libraries.",
    parent = 'ConfigureMake',
    parameters = {
        install_libiberty = software.boolean_parameter(true, 'Install libiberty too.'),
        use_debuginfod = software.boolean_parameter(false, "Link the host's libdebuginfod."),
        sanity_check_paths = software.sanity_files(
            'bin/ar bin/as bin/ld bin/nm bin/readelf include/bfd.h lib/libbfd.so'
        ),
        sanity_check_commands = software.sanity_commands({
            'as </dev/null && ld -shared -o a.so a.out && readelf -h a.so',
        }),
    },
    steps = {
        after_prepare = software.use_older_standards,
        configure = configure,
        build = build,
        after_install = function(b)
            software.link(b, 'include', {
                ['demangle.h'] = 'libiberty/demangle.h',
                ['libiberty.h'] = 'libiberty/libiberty.h',
            })
        end,
    },
}
