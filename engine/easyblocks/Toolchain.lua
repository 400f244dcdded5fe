---@type Easyblock
return {
    description = "A toolchain's module: it loads the compiler and libraries.",
    parent = 'Bundle',
    parameters = {
        set_env_external_modules = {
            type = 'boolean',
            refused = 'each build sets these variables from the metadata; for users, put them in modextravars',
            help = 'Not supported.',
        },
    },
}
