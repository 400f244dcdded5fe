local function skip_step() end

---@type Easyblock
return {
    description = 'A second name for another version of the package, such as Java/11 for Java/11.0.20.',
    parameters = {
        module_alias = { type = 'boolean', default = true, help = 'Write an alias instead of a modulefile.' },
        check_version = { type = 'boolean', default = true, help = "The target's version must start with this one." },
    },
    -- The store writes the alias. Its target has been loaded by then, and has checks of its own.
    steps = { module = skip_step, sanitycheck = skip_step },
}
