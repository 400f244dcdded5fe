local files = require('lib.files')
local make = require('lib.make')
local software = require('lib.software')

---@param b Build
local function reject_offload(b)
    local requested = {}
    for _, parameter in ipairs({ 'withnvptx', 'withamdgcn' }) do
        requested[#requested + 1] = b.params[parameter] and parameter or nil
    end
    if #requested > 0 and b:option('offload') then
        b:refuse(
            ('%s asks for GPU offload compilers (%s), which eb-lite cannot build yet'):format(
                b.name,
                table.concat(requested, ', ')
            ),
            ('--set %s:offload=false builds it without them'):format(b.name)
        )
    end
end

-- GCC builds these for itself when it finds them in its source tree, and links them statically.
---@param b Build
local function link_bundled_libraries(b)
    for _, source in ipairs(b.sources) do
        local name = source.filename:match('^%a+')
        name = name == 'mpclib' and 'mpc' or name
        if name == 'gmp' or name == 'mpfr' or name == 'mpc' or name == 'isl' and b.params.withisl then
            b:symlink(source.directory, b.start_dir .. '/' .. name)
        end
    end
    if b.params.withisl then -- from 0.25, its tests need C++17, and GCC has them compiled as an older dialect
        b:run({ 'sed', '-i', 's/^PROGRAMS = .*/PROGRAMS =/', b.start_dir .. '/isl/Makefile.in' })
    end
end

---@param b Build
local function configure(b)
    local params = b.params
    reject_offload(b)
    link_bundled_libraries(b)
    local gold = params.use_gold_linker or params.use_gold_linker == nil and not software.is_at_least(b.version, '11.3')
    files.enter_object_directory(b)
    make.configure(
        b,
        software.filter_options(b, {
            #params.languages > 0 and '--enable-languages=' .. table.concat(params.languages, ','),
            software.enable(params.withlto, 'lto'),
            '--enable-checking=release',
            software.enable(params.multilib, 'multilib'),
            params.multilib and '--with-multilib-list=m32,m64',
            '--enable-shared=yes',
            '--enable-static=yes',
            '--enable-threads=posix',
            '--enable-plugins',
            gold and '--enable-gold=default --enable-ld --with-plugin-ld=ld.gold'
                or '--disable-gold --enable-ld=default',
            params.withlibiberty and '--enable-install-libiberty',
            not params.withisl and '--without-isl',
            '--with-local-prefix=' .. b:quote(b.installdir), -- or it would search /usr/local first
            '--enable-bootstrap',
        })
    )
end

local SMOKE_TESTS = {
    c = { 'int main(void) { return 0; }', 'gcc -fopenmp -x c' },
    ['c++'] = { 'int main() { return std::string().size(); }', 'g++ -include string -x c++' },
    fortran = { 'print *, 1; end', 'gfortran -ffree-form -x f95' },
}

---@type Easyblock
return {
    description = 'GCC, with GMP, MPFR, MPC and isl among its sources. It has no GPU offload compilers.',
    parent = 'ConfigureMake',
    options = {
        offload = { default = true, help = 'False leaves out the GPU offload compilers that the recipe asks for.' },
    },
    parameters = {
        configure_cmd = { type = 'string', default = '%(start_dir)s/configure', help = 'The configure command.' },
        languages = { type = 'strings', default = {}, help = "By default GCC selects them." },
        withisl = software.boolean_parameter(false, 'Build isl, for the Graphite loop optimizer.'),
        withlto = software.boolean_parameter(true, 'Link-time optimization.'),
        withlibiberty = software.boolean_parameter(false, 'Install libiberty too.'),
        withnvptx = software.boolean_parameter(
            false,
            "Offload to NVIDIA's GPUs. A build then needs the option `offload=false`."
        ),
        withamdgcn = software.boolean_parameter(false, "Offload to AMD's GPUs, with the same restriction."),
        multilib = software.boolean_parameter(false, 'Also compile for 32 bits.'),
        use_gold_linker = software.boolean_parameter(nil, 'Use gold. The default is true before GCC 11.3.'),
        generic = software.boolean_parameter(
            nil,
            'Has no effect: the compiler runs on any processor of the architecture.'
        ),
        profiled = software.unsupported_parameter('write buildopts = "profiledbootstrap"'),
        withcloog = software.unsupported_parameter('GCC 5 and later have no use for it'),
        withppl = software.unsupported_parameter('GCC 4.8 and later have no use for it'),
        prefer_lib_subdir = software.unsupported_parameter("it changes GCC's own layout"),
        rename_include_fixed = software.unsupported_parameter('remove the directory in postinstallcmds'),
        sanity_check_paths = software.sanity_files('bin/gcc bin/cc bin/cpp lib/libgcc_s.so lib/libgomp.so'),
    },
    steps = {
        after_prepare = software.use_older_standards,
        configure = configure,
        after_install = function(b)
            software.link(b, 'bin', { cc = 'gcc', f77 = 'gfortran', f95 = 'gfortran' })
        end,
        after_sanitycheck = function(b)
            for _, language in ipairs(b.params.languages) do
                if SMOKE_TESTS[language] then
                    software.run_test_program(b, table.unpack(SMOKE_TESTS[language]))
                end
            end
        end,
    },
    module = function()
        return { flat = { 'CPP_HEADERS' } } -- the compiler finds its own headers
    end,
}
