-- Helpers for Perl modules: their directories below a prefix, their versions and their replacement.
local extension = require('lib.extension')

local perl = {}

local PROBE = [[print "\nprobe\n", map { substr($Config{$_}, length $Config{siteprefix}) . "\n" } qw(sitelib sitearch)]]
local library, architecture_library

---@param b Build
---@return string library
---@return string architecture_library for modules with compiled code
function perl.get_directories(b)
    if b.rehearsal then
        return '<sitelib>', '<sitelib>/<archname>'
    end
    if not library then
        local output = b:run({ 'perl', '-MConfig', '-e', PROBE }, { capture = true })
        library, architecture_library = output:match('\nprobe\n/*(.-)\n/*(.-)\n')
    end
    return library, architecture_library
end

-- Whether the recipe's own easyblock is one of Perl's.
perl.is_main_easyblock = false

---@param b Build
function perl.prepare(b)
    if b.role == 'package' then
        perl.is_main_easyblock = true
        return
    end
    for _, directory in ipairs({ perl.get_directories(b) }) do -- it may need earlier extensions
        extension.prepend(b, 'PERL5LIB', b.installdir .. '/' .. directory)
    end
end

-- Prints the version of a module's first copy below a prefix, without running the module.
local VERSION_PROBE = [[
my ($prefix, $file) = @ARGV;
my ($path) = grep { -f } map { "$_/$file" } grep { index("$_/", "$prefix/") == 0 } @INC;
print "\nversion: ", eval { require ExtUtils::MM; MM->parse_version($path) } || "undef", "\n" if $path]]

---@param b Build
---@return string # such as Foo/Bar
local function get_module_path(b)
    return (extension.get_module_name(b):gsub('::', '/'):gsub('-', '/'))
end

---@param b Build
---@return string?
function perl.get_installed_version(b)
    local words = { 'perl' }
    for _, directory in ipairs({ perl.get_directories(b) }) do
        words[#words + 1] = ('-I%s/%s'):format(b.installdir, directory)
    end
    table.move({ '-e', VERSION_PROBE, b.installdir, get_module_path(b) .. '.pm' }, 1, 4, #words + 1, words)
    return b:run(words, { capture = true }):match('\nversion: (%S+)\n')
end

-- Returns the paths in a .packlist, whose lines may end in attributes such as `type=file`.
---@param text string
---@return string[]
local function parse_packlist(text)
    local paths = {}
    for line in text:gmatch('[^\n]+') do
        paths[#paths + 1] = line:match('^(/.-) %w+=') or line:match('^/.*')
    end
    return paths
end

---@param b Build
---@return string?
local function find_packlist(b)
    local _, architecture_directory = perl.get_directories(b)
    return b:glob(('%s/%s/auto/%s/.packlist'):format(b.installdir, architecture_directory, get_module_path(b)))[1]
end

-- Runs `install`, and then removes the files that only an earlier version of the module had.
---@param b Build
---@param install fun()
function perl.replace_module(b, install)
    local old_files = {}
    if not b.rehearsal then
        local packlist = find_packlist(b)
        if packlist then
            old_files = parse_packlist(b:read(packlist))
            b:remove(packlist) -- the installer would merge it into the new one
        end
    end
    install()
    if #old_files == 0 then
        return
    end
    -- With no new .packlist, the new version's files cannot be told from the old ones.
    if find_packlist(b) then
        local find = { 'find', b.installdir .. '/', '-name', '.packlist', '-exec', 'cat', '{}', '+' }
        extension.remove_stale_files(b, old_files, parse_packlist(b:run(find, { capture = true })))
    end
end

---@param filter string
---@return table<string, Parameter>
function perl.parameters(filter)
    return extension.merge_tables(extension.parameters({ filter, '' }), {
        runtest = { type = 'string|boolean', default = 'test', help = 'The target that runs the tests.' },
        prefix_opt = { type = 'string', help = 'Instead of `PREFIX` or `--prefix`.' },
    })
end

return perl
