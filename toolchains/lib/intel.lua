-- Intel has classic and oneAPI compilers, and the release decides which are the default.
local intel = {}

local languages = {
    { CC = { 'icx', 'icc' }, CXX = { 'icpx', 'icpc' } },
    { F77 = { 'ifx', 'ifort' }, F90 = { 'ifx', 'ifort' }, FC = { 'ifx', 'ifort' } },
}

---@param groups table<string, string[]>[]
---@param generation 1|2
---@param add? fun(variables: table<string, string>, name: string, compiler: string, classic: boolean)
---@return table<string, string>
local function select_compilers(groups, generation, add)
    local variables = {}
    for _, group in ipairs(groups) do
        for name, compilers in pairs(group) do
            variables[name] = compilers[generation]
            if add then
                add(variables, name, compilers[generation], generation == 2)
            end
        end
    end
    return variables
end

-- `add` sets what else follows from the choice of a compiler, such as an MPI's variable.
---@param add? fun(variables: table<string, string>, name: string, compiler: string, classic: boolean)
---@return ToolchainOption, ToolchainOption, ToolchainOption
function intel.generations(add)
    local function option(name, groups, since, help)
        return {
            name = name,
            default = since and '$EBVERSIONINTELMINCOMPILERS >=' .. since,
            variables = select_compilers(groups, 1, add),
            off = { variables = select_compilers(groups, 2, add) },
            help = help,
        }
    end
    return option('oneapi_c_cxx', { languages[1] }, '2022.2', 'False gives icc and icpc.'),
        option('oneapi_fortran', { languages[2] }, '2024', 'False gives ifort.'),
        option('oneapi', languages, nil, "True gives the oneAPI compilers, and false Intel's classic ones.")
end

return intel
