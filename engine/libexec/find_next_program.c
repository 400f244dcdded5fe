#include "libexec/find_next_program.h"

#include "base/path.h"

#include <stdlib.h>

// An earlier program is the last resort, because it may be another wrapper that has run this one.
const char *find_next_program(const char *name)
{
    const char *self_path = path_realpath("/proc/self/exe");
    const char *earlier_path = nullptr;
    bool has_passed_self = false;
    string_list directories = str_split(getenv("PATH"), ":");
    EACH (directory, directories) {
        const char *candidate = path_find_program(name, *directory);
        if (!candidate)
            continue;
        if (str_equal(path_realpath(candidate), self_path))
            has_passed_self = true;
        else if (has_passed_self)
            return candidate;
        else if (!earlier_path)
            earlier_path = candidate;
    }
    return earlier_path;
}

const char *find_other_program(const char *name, const char *search_path)
{
    string_list directories = str_split(search_path, ":");
    EACH (directory, directories) {
        const char *candidate = path_find_program(name, *directory);
        if (candidate && !str_equal(path_realpath(candidate), path_realpath("/proc/self/exe")))
            return candidate;
    }
    return nullptr;
}
