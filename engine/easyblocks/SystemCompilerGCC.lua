---@type Easyblock
return {
    description = "A module for the host's GCC.",
    parent = 'SystemCompiler',
    parameters = {
        compiler_cmd = { type = 'string', default = 'gcc', help = 'The compiler.' },
    },
}
