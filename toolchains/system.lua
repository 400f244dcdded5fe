---@type Toolchain
return {
    description = "The host's compilers. It sets no variables, so each build system uses its own defaults.",
    options = {
        { name = 'rpath', default = true, help = 'Record where the libraries are. Every toolchain has it.' },
    },
}
