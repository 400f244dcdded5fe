local software = require('lib.software')

local SMOKE_TEST = [[
#include <ft2build.h>
#include FT_FREETYPE_H
int main(void) { FT_Library library; return FT_Init_FreeType(&library); }]]

---@type Easyblock
return {
    description = 'FreeType, whose headers are in a subdirectory.',
    parent = 'ConfigureMake',
    parameters = {
        sanity_check_paths = software.sanity_files('include/freetype2/ft2build.h lib/libfreetype.a lib/libfreetype.so'),
    },
    steps = {
        after_sanitycheck = function(b)
            software.run_test_program(b, SMOKE_TEST, 'gcc -x c', '-lfreetype')
        end,
    },
    module = function()
        return { paths = { CPP_HEADERS = 'include/freetype2' }, flat = { 'CPP_HEADERS' } }
    end,
}
