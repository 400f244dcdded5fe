local make = require('lib.make')
local software = require('lib.software')

-- Unlike PYTHONPATH, this reads .pth files, suits several Pythons, and lets a virtual environment win.
local SITE_CUSTOMIZATION = [[
# Adds the packages below each directory in EBPYTHONPREFIXES, ahead of this Python's own.
import os, site, sys

def _add_prefixes():
    own, before = os.path.dirname(os.path.abspath(__file__)), list(sys.path)
    for prefix in filter(None, os.environ.get('EBPYTHONPREFIXES', '').split(os.pathsep)):
        directory = os.path.join(prefix, 'lib', 'python%d.%d' % sys.version_info[:2], 'site-packages')
        if os.path.isdir(directory):
            site.addsitedir(directory)
    index = before.index(own) if own in before else len(before)
    sys.path[:] = before[:index] + [path for path in sys.path if path not in before] + before[index:]

_add_prefixes()
]]

-- Python builds without a module whose library it does not find, and prints only a warning.
local MODULES = {
    { 'bzip2', 'bz2' },
    { 'libffi', 'ctypes' },
    { 'libreadline', 'readline' },
    { 'ncurses', 'curses' },
    { 'OpenSSL', 'ssl' },
    { 'SQLite', 'sqlite3' },
    { 'Tk', 'tkinter' },
    { 'XZ', 'lzma' },
    { 'zlib', 'zlib' },
}

---@param b Build
local function configure(b)
    local params, is_3 = b.params, software.is_at_least(b.version, '3.7')
    local gcc = params.toolchain.name:find('^GCC') and params.toolchain.version or b:version_of('GCCcore')
    local lto = params.use_lto or params.use_lto == nil and software.is_at_least(gcc, '8')
    make.configure(
        b,
        software.filter_options(b, {
            '--enable-shared',
            not software.is_at_least(b.version, '3') and '--enable-unicode=ucs4',
            is_3 and lto and '--with-lto',
            is_3 and params.optimized and '--enable-optimizations',
            '--with-ensurepip=' .. (params.install_pip and 'upgrade' or 'no'),
            is_3 and software.with(b, 'OpenSSL', 'openssl'),
        })
    )
end

---@param b Build
local function finish_installation(b)
    local series = b.version:match('^%d+%.%d+')
    software.link(b, 'bin', {
        python = 'python' .. series,
        ['python-config'] = ('python%s-config'):format(series),
        pip = 'pip' .. series,
    })
    if b.params.ebpythonprefixes then
        b:write(('%s/lib/python%s/site-packages/sitecustomize.py'):format(b.installdir, series), SITE_CUSTOMIZATION)
    end
end

---@param b Build
local function check_modules(b)
    local names = { 'sys' }
    for _, pair in ipairs(MODULES) do
        names[#names + 1] = b:root(pair[1]) and pair[2] or nil
    end
    b:run({ b.installdir .. '/bin/python', '-c', 'import ' .. table.concat(names, ', ') })
end

---@type Easyblock
return {
    description = 'Python, with the packages in `exts_list`.',
    parent = 'ConfigureMake',
    parameters = {
        optimized = software.boolean_parameter(true, 'Profile-guided optimization.'),
        use_lto = software.boolean_parameter(nil, 'Link-time optimization. The default is true with GCC 8 or later.'),
        install_pip = software.boolean_parameter(true, 'Install the pip that comes with it.'),
        ebpythonprefixes = software.boolean_parameter(
            true,
            'It also finds packages below the directories in `EBPYTHONPREFIXES`.'
        ),
        ulimit_unlimited = software.unsupported_parameter('write prebuildopts = "ulimit -s unlimited && "'),
        patch_ctypes_ld_library_path = {
            type = 'string',
            help = 'Has no effect: it is for modules that do not set `LD_LIBRARY_PATH`.',
        },
        exts_defaultclass = { type = 'string', default = 'PythonPackage', help = 'For the extensions.' },
        sanity_check_paths = software.sanity_files('bin/python bin/python-config'),
    },
    steps = { configure = configure, after_install = finish_installation, after_sanitycheck = check_modules },
}
