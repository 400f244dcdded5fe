local extension = require('lib.extension')
local perl = require('lib.perl')

---@type Easyblock
return {
    description = 'Perl modules in one installation. Its parameters are the defaults of those in `exts_list`.',
    parent = 'Bundle',
    parameters = extension.merge_tables(perl.parameters("perl -e 'require %(ext_name)s'"), {
        exts_defaultclass = { type = 'string', default = 'PerlModule', help = 'For the extensions.' },
    }),
    steps = { after_prepare = perl.prepare },
    module = function(b)
        local library, compiled = perl.get_directories(b)
        -- Perl looks below the library by itself, but a distribution's may keep compiled modules elsewhere.
        local is_separate = compiled:sub(1, #library) ~= library
            and b:exists(('%s/%s/*.pm'):format(b.installdir, compiled))
        local paths = { PERL5LIB = is_separate and { compiled, library } or { library } }
        return extension.merge_tables(require('Bundle').module(b), { paths = paths })
    end,
}
