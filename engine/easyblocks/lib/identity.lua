-- Returns the EBROOT and EBVERSION variables of a package.
---@param name string the package's
---@param root? string
---@param version? string
---@return table<string, string>
return function(name, root, version)
    local stem = name:gsub('[-+.]', { ['-'] = 'MIN', ['+'] = 'PLUS', ['.'] = '' }):upper()
    return { ['EBROOT' .. stem] = root, ['EBVERSION' .. stem] = version }
end
