---@meta
-- The types that the engine gives to easyblocks, for lua-language-server. It is never run.

---@class RunOptions
---@field parallel? boolean whether make may use the jobserver; the default is true in the build step
---@field capture? boolean return what the command prints
---@field hint? string for the error, if it fails

---@class BuildSource
---@field filename string
---@field path string the fetched file
---@field directory string where it was unpacked
---@field crate? string[] its entry in `crates`

---@class ModuleAdditions
---@field paths? table<string, string|string[]> to prepend to each variable; relative to the installation
---@field flat? string[] variables whose default directories are added only if they directly contain a file
---@field variables? table<string, string|table> a table is as in modextravars
---@field footer? string Lua for the end of the modulefile

---@class Build
---@field role 'package'|'component'|'extension'
---@field optarch string as --optarch gives it; may be empty
---@field lenient boolean the recipe follows EasyBuild's rules
---@field shortcuts boolean build accelerators may be used
---@field rehearsal boolean this is a dry run: nothing is run, read or written
---@field sources BuildSource[]
---@field extensions { name: string, version: string }[]
---@field succeeds fun(self: Build, command: string|string[], options?: RunOptions): boolean
---@field is_set fun(self: Build, parameter: string): boolean
---@field version_of fun(self: Build, name: string): string?
---@field require_eula fun(self: Build, name?: string)
---@field processor_has fun(self: Build, instruction_set: string): boolean
---@field option fun(self: Build, name: string): boolean|string
---@field refuse fun(self: Build, message: string, hint: string) stops a build before it starts; -x only warns
---@field name string
---@field version string
---@field installdir string
---@field builddir string
---@field start_dir string
---@field params table<string, any> the recipe's parameters, with their templates expanded
---@field run fun(self: Build, command: string|string[], options?: RunOptions): string
---@field glob fun(self: Build, pattern: string): string[]
---@field exists fun(self: Build, pattern: string): boolean
---@field copy fun(self: Build, pattern: string, target: string)
---@field remove fun(self: Build, pattern: string)
---@field read fun(self: Build, path: string): string
---@field write fun(self: Build, path: string, text: string, options?: { executable: boolean })
---@field edit fun(self: Build, path: string, pattern: string, replacement: string|function)
---@field mkdir fun(self: Build, path: string)
---@field symlink fun(self: Build, target: string, path: string)
---@field chdir fun(self: Build, path: string)
---@field setenv fun(self: Build, name: string, value: string?)
---@field getenv fun(self: Build, name: string): string?
---@field root fun(self: Build, name: string): string?
---@field expand fun(self: Build, text: string): string
---@field quote fun(self: Build, text: string): string
---@field matches fun(self: Build, text: string, expression: string): boolean
---@field notice fun(self: Build, text: string)
---@field fail fun(self: Build, message: string, hint?: string)
---@field jobs fun(self: Build): integer

---@class Parameter
---@field type string
---@field help string
---@field default? any
---@field per_pass? boolean a list has one item for each pass of the build
---@field as_written? boolean its templates are not expanded
---@field refused? string why a recipe that sets it cannot be built

---@class Easyblock
---@field description string
---@field parent? string the easyblock from which this one inherits parameters and steps
---@field parameters? table<string, Parameter>
---@field options? table<string, { default: boolean|string, help: string, values?: string[] }> for --set
---@field steps? table<string, fun(b: Build)> each may have a before_<step> and an after_<step>
---@field module? fun(b: Build): ModuleAdditions?
---@field needs_components? fun(b: Build): boolean is called after the install step; false skips the components
---@field is_installed? fun(b: Build): boolean is called for an extension under --skip
---@field installed_version? fun(b: Build): string? of an extension in b.installdir, from its metadata

---@class ToolchainEffect
---@field flags? string with a %s, the option takes a string to put there
---@field variables? table<string, string>

---@class ToolchainOption: ToolchainEffect
---@field name string
---@field help string
---@field default? boolean|string for a boolean option, it may be a condition, such as '$EBVERSIONX >=2'
---@field group? string of the options in a group, the last that is on wins
---@field only? string[] the variables that get the flags, if not those of all languages
---@field off? ToolchainEffect for when it is set to false
---@field generic? string of optarch: the flags for GENERIC
---@field module? string of optarch: the module to load instead of flags, with %s for the target

---@class Toolchain
---@field description string
---@field subtoolchains? string[] dependencies are looked for there too, and it inherits from them
---@field like? string inherits this toolchain's variables and options, but not its software
---@field family? string its name in --optarch=FAMILY:...
---@field compiler? string the module that adds its compiler level to MODULEPATH; the default is inherited, or itself
---@field mpi? string the module that adds its MPI level to MODULEPATH
---@field vendor_directories? string[] directories below these are not added to RPATH
---@field variables? table<string, string> $NAME is an inherited value, else one that the modules set
---@field options? ToolchainOption[]

-- Any step may have a before_<step> and an after_<step>.
---@class Hooks
---@field parse? fun(recipe: table<string, any>) reads and changes the parameters
---@field module? fun(b: Build, text: string): string? returns the modulefile's text
---@field [string] function

-- Easyblocks, toolchains and hooks see the constants of recipes.
---@type string
ARCH = ''
