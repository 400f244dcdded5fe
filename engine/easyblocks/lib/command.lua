-- Puts a step's command between the recipe's pre<step>opts and <step>opts.
local command = {}

---@param value string|string[]|nil
---@return string[]
function command.list(value)
    if type(value) == 'table' then
        return value
    end
    return { value }
end

---@param b Build
---@param stem 'config'|'build'|'test'|'install'
---@param words string[] shell text; empty words are skipped
---@param trailing_words? string[] shell text that follows the recipe's options
---@return string
function command.text(b, stem, words, trailing_words)
    local all, nonempty_words = { b.params['pre' .. stem .. 'opts'], table.unpack(words) }, {}
    -- A long string has a line for each option, and the shell would take each line for a command.
    all[#all + 1] = b.params[stem .. 'opts']:gsub('\\?\n%s*%f[-]', ' '):match('^%s*(.-)%s*$')
    table.move(trailing_words or {}, 1, #(trailing_words or {}), #all + 1, all)
    for _, word in ipairs(all) do
        if word ~= '' then
            nonempty_words[#nonempty_words + 1] = word
        end
    end
    return table.concat(nonempty_words, ' ')
end

---@param b Build
---@param stem 'config'|'build'|'test'|'install'
---@param words string[]
---@param options? RunOptions
---@return string output
function command.run(b, stem, words, options)
    return b:run(command.text(b, stem, words), options)
end

-- Build systems only warn about an option that they do not know, and then build the wrong thing.
---@param b Build
---@param tool string
---@param unknown string[]
function command.reject_unknown_options(b, tool, unknown)
    local allowed, rejected = {}, {}
    for _, option in ipairs(command.list(b.params.unrecognized_configure_options)) do
        allowed[option:match('^[^=]*')] = true
    end
    for _, option in ipairs(unknown) do
        if not allowed[option] then
            allowed[option] = true
            rejected[#rejected + 1] = option
        end
    end
    if #rejected == 0 or allowed.ignore then
        return
    end
    local message = ('%s does not know %s'):format(tool, table.concat(rejected, ', '))
    if allowed.warn then
        b:notice(message)
        return
    end
    b:fail(message, 'correct configopts; list an option that is valid in unrecognized_configure_options')
end

return command
