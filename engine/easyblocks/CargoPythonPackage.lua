local cargo = require('lib.cargo')
local pip = require('lib.pip')
local python = require('lib.python')

---@type Easyblock
return {
    description = 'A PythonPackage with Rust code, and the crates that the recipe lists.',
    parent = 'PythonPackage',
    parameters = cargo.parameters,
    steps = {
        after_extract = function(b)
            pip.unpack_wheel(b)
            cargo.vendor(b, 2)
        end,
        after_prepare = function(b)
            cargo.prepare(b)
            python.prepare(b)
        end,
    },
}
