local files = require('lib.files')

---@type Easyblock
return {
    description = '`cmake`, `make`, and then copies files from where they were built into the installation.',
    parent = 'CMakeMake',
    parameters = {
        files_to_copy = files.to_copy,
        with_configure = { type = 'boolean', help = 'Has no effect: CMake always runs.' },
    },
    steps = { install = files.copy_listed },
}
