#include "worker/linkage/shebang.h"

#include "base/file.h"
#include "base/path.h"

#include <limits.h>

static constexpr char PIP_LAUNCHER[] = "#!/bin/sh\n'''exec' ";

// Returns the program that env runs for `arguments`, of which the first is env itself.
static struct shebang parse_env_arguments(string_list arguments)
{
    for (size_t i = 1; i < arguments.count; i++) {
        const char *argument = arguments.items[i];
        if (is_word_in(argument, "-u --unset -C --chdir"))
            i++;
        else if (argument[0] != '-' && !strchr(argument, '='))
            return (struct shebang){argument, !strchr(argument, '/')};
    }
    return (struct shebang){arguments.items[0], false};
}

struct shebang shebang_read(const char *path)
{
    const char *text = file_read_range(path, 0, PATH_MAX).bytes;
    if (str_starts_with(text, SHEBANG_TRAMPOLINE))
        text += strlen(SHEBANG_TRAMPOLINE);
    if (str_starts_with(text, PIP_LAUNCHER)) {
        const char *command = text + strlen(PIP_LAUNCHER);
        command += strspn(command, "\"'");
        if (command[0] == '/')
            return (struct shebang){str_ndup(command, strcspn(command, "\"' \n")), false};
    }
    if (!str_starts_with(text, "#!"))
        return (struct shebang){};
    string_list arguments = str_split(str_ndup(text + 2, strcspn(text + 2, "\n")), " \t");
    if (!arguments.count)
        return (struct shebang){};
    if (str_equal(path_basename(arguments.items[0]), "env") && is_file(arguments.items[0]))
        return parse_env_arguments(arguments);
    return (struct shebang){arguments.items[0], false};
}
