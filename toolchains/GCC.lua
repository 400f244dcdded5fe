---@type Toolchain
return {
    description = 'GCCcore with its binutils.',
    subtoolchains = { 'GCCcore' },
    compiler = 'GCC',
}
