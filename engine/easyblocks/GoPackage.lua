local command = require('lib.command')
local extension = require('lib.extension')

-- What each level of GOAMD64 adds, as /proc/cpuinfo names it.
local LEVELS = {
    'cx16 lahf_lm popcnt pni sse4_1 sse4_2 ssse3',
    'avx avx2 bmi1 bmi2 f16c fma abm movbe xsave',
    'avx512f avx512bw avx512cd avx512dq avx512vl',
}

-- Go has no "native". A site that names any other target gets the baseline, which runs there too.
---@param b Build
---@return string
local function detect_cpu_level(b)
    local flags = b.optarch == '' and b:run('grep -m1 ^flags /proc/cpuinfo || true', { capture = true }) or ''
    for level, required_flags in ipairs(LEVELS) do
        for flag in required_flags:gmatch('%S+') do
            if not flags:find(' ' .. flag .. '%s') then
                return 'v' .. level
            end
        end
    end
    return 'v' .. #LEVELS + 1
end

---@param b Build
local function configure(b)
    extension.warn_unused_options(b, { 'config', 'build' })
    b:setenv('GO111MODULE', 'on')
    b:setenv('GOBIN', b.installdir .. '/bin')
    b:setenv('GOPATH', b.builddir)
    b:setenv('GOFLAGS', '-modcacherw') -- or the build directory could not be removed
    if not b.params.network then
        b:setenv('GOPROXY', 'off')
        b:setenv('GOTOOLCHAIN', 'local')
    end
    if b:expand('%(arch)s') == 'x86_64' then
        b:setenv('GOAMD64', detect_cpu_level(b))
    end
end

---@param b Build
---@return RunOptions
local function get_run_options(b)
    b:setenv('GOMAXPROCS', tostring(b:jobs()))
    return {
        parallel = false,
        hint = extension.get_network_hint(b, 'use a source that has the result of `go mod vendor`'),
    }
end

-- Code from before Go had modules is made into one.
---@param b Build
local function build(b)
    local params = b.params
    local has_module = not b.rehearsal and b:exists('go.mod')
    if params.modulename and not has_module then
        b:run({ 'go', 'mod', 'init', params.modulename })
    end
    for _, dependency in ipairs(params.forced_deps) do
        if type(dependency) ~= 'table' or #dependency ~= 2 then
            b:fail('each of forced_deps must be a module and its version')
        end
        b:run({ 'go', 'get', dependency[1] .. '@' .. dependency[2] }, get_run_options(b))
    end
    if params.modulename and not has_module then
        b:run('go mod tidy', get_run_options(b))
    end
end

---@param b Build
local function test(b)
    local runtest = b.params.runtest
    if runtest and runtest ~= '' then
        command.run(b, 'test', { runtest == true and 'go test ./...' or runtest }, get_run_options(b))
    end
end

---@type Easyblock
return {
    description = '`go install`. Modules come from the `vendor` directory, or need `network = true`.',
    parameters = {
        modulename = { type = 'string', help = 'The name for `go mod init`, if the source has no go.mod.' },
        forced_deps = { type = 'list', default = {}, help = '`{ module, version }`, for `go get`.' },
        sanity_check_paths = {
            type = 'map',
            default = { files = { 'bin/%(namelower)s' }, dirs = {} },
            help = 'The default is the program.',
        },
        sanity_check_commands = {
            type = 'string|strings',
            default = { '%(namelower)s --help' },
            help = 'The default runs the program with `--help`.',
        },
    },
    steps = {
        configure = configure,
        build = build,
        test = test,
        install = function(b)
            command.run(b, 'install', { 'go install' }, get_run_options(b))
        end,
    },
}
