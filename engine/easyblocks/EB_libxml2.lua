local make = require('lib.make')
local software = require('lib.software')

---@param b Build
local function configure(b)
    if b:root('Python') then
        b:refuse("eb-lite cannot build libxml2's Python bindings", 'leave Python out of the dependencies')
    end
    make.configure(
        b,
        software.filter_options(b, {
            software.format_assignment(b, 'CC', 'gcc'),
            software.format_assignment(b, 'CXX', 'g++'),
            b.params.toolchainopts.pic and '--with-pic' or false,
            software.with(b, 'zlib', 'zlib'),
            software.with(b, 'XZ', 'lzma'),
            '--without-python',
            '--enable-static',
        })
    )
end

---@type Easyblock
return {
    description = 'libxml2, without its Python bindings.',
    parent = 'ConfigureMake',
    parameters = {
        runtest = { type = 'string|boolean', default = 'check', help = 'The target that runs the tests.' },
        sanity_check_paths = software.sanity_files(
            'bin/xmllint include/libxml2/libxml/tree.h lib/libxml2.a lib/libxml2.so'
        ),
        sanity_check_commands = software.sanity_commands({
            "echo '<a>7</a>' | xmllint --xpath 'string(a)' - | grep -qx 7",
        }),
    },
    steps = { configure = configure },
    module = function()
        return { paths = { CPP_HEADERS = 'include/libxml2' } }
    end,
}
