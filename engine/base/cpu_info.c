#include "base/cpu_info.h"

#include "base/file.h"
#include "base/string.h"

#include <fnmatch.h>

constexpr size_t FIRST_CORE_BYTES = 8192;
#define MODEL_KEYS "@(vendor_id|cpu family|model|cpu|isa|Features|CPU implementer|CPU part)"
// x86's other flags depend on the kernel and the microcode.
#define INSTRUCTION_SETS                                                                           \
    "@(*sse*|avx*|amx*|apx*|fma*|bmi*|*aes|*clmul*|sha_ni|f16c|popcnt|abm|adx|gfni|movbe|xop)"

static string_list read_first_core_lines(void)
{
    string_list lines =
                    str_split_lines(file_read_range("/proc/cpuinfo", 0, FIRST_CORE_BYTES).bytes),
                core_lines = {};
    for (size_t i = 0; i < lines.count && *lines.items[i]; i++)
        PUSH(core_lines, lines.items[i]);
    return core_lines;
}

const char *cpu_get_description(void)
{
    string_list lines = read_first_core_lines(), description = {};
    for (size_t i = 0; i < lines.count; i++) {
        size_t colon = strcspn(lines.items[i], ":");
        const char *name = str_trim(str_ndup(lines.items[i], colon));
        string_list flags =
            str_split(str_equal(name, "flags") ? lines.items[i] + colon : nullptr, " ");
        if (fnmatch(MODEL_KEYS, name, FNM_EXTMATCH) == 0)
            PUSH(description, lines.items[i]);
        EACH (flag, flags)
            if (fnmatch(INSTRUCTION_SETS, *flag, FNM_EXTMATCH) == 0)
                PUSH(description, *flag);
    }
    return string_list_join(description, " ");
}
