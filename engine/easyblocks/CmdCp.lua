---@param b Build
---@param filename string
---@return string
local function find_command(b, filename)
    for _, entry in ipairs(b.params.cmds_map) do
        if type(entry) ~= 'table' or type(entry[1]) ~= 'string' or type(entry[2]) ~= 'string' then
            b:fail('an entry of cmds_map must be { expression, command }')
        end
        if b:matches(filename, b:expand(entry[1])) then
            return entry[2]
        end
    end
    b:fail(('no entry of cmds_map matches %s'):format(filename))
    return ''
end

---@param b Build
local function build(b)
    for _, source in ipairs(b.sources) do
        local filename = source.filename:match('[^/]*$')
        local values = { source = b:quote(source.path), target = b:quote(filename:match('^(.+)%.') or filename) }
        local text = find_command(b, filename)
        -- EasyBuild formats the command twice, so stock recipes double every sign, once for each time.
        text = b.lenient and text:gsub('%%%%%%%%', '%%') or text
        text = text:gsub('%%?%%%(([%w_]+)%)s', function(name)
            return values[name] and values[name]:gsub('%%%(', '%%%%(')
        end)
        b:run(b:expand(text), { parallel = not b.lenient })
    end
end

---@type Easyblock
return {
    description = 'Runs a command for each source, and then copies files into the installation.',
    parent = 'MakeCp',
    parameters = {
        cmds_map = {
            type = 'list',
            as_written = true,
            default = { { '.*', '$CC $CFLAGS %(source)s -o %(target)s' } },
            help = "`{ expression, command }`: the first whose regular expression, in Python's syntax, matches "
                .. "the start of a source's name. `%(source)s` is its path, and `%(target)s` its stem.",
        },
    },
    steps = { build = build },
}
