---@meta
-- Declares the globals that recipes have in addition to Lua's, for lua-language-server. This file is never run.

---Evaluates another recipe as the base of this one. The call must precede all assignments.
---@param recipe string the file name of the base recipe
---@param pins? table<string, any> parameters that keep these values while the base recipe is evaluated
function extends(recipe, pins) end

---Declares a build option that `--set` can override, and returns its value.
---@param name string
---@param declaration { default: boolean|string, help: string, values?: string[] }
---@return any
function option(name, declaration) end

---Makes the recipe follow EasyBuild's rules, as an upstream easyconfig does.
function easybuild_rules() end

---Marks `choices` as alternatives of which one is enough, for example among the paths of a sanity check.
---@param choices any[]
---@return any
function any_of(choices) end

---Marks `items` as the equivalent of a Python tuple.
---@param items any[]
---@return any
function tuple(items) end

---Returns a map that preserves the order of `entries`, a list of `{ key, value }` pairs.
---@param entries any[]
---@return any
function ordered(entries) end

---Represents an absent value in a table, which cannot contain nil.
---@type any
None = nil
