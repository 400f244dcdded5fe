#include "base/step.h"

#include "base/string.h"

#define STEP_NAME_ROW(identifier, name) [identifier] = (name),
static const char *const step_names[] = {[STEP_MODULE] = "module",     [STEP_LINKAGE] = "linkage",
                                         [STEP_FETCH] = "fetch",       [STEP_PUBLISH] = "publish",
                                         [STEP_SHELL] = "shell",       [STEP_RESTORE] = "restore",
                                         RECIPE_STEPS(STEP_NAME_ROW, )};

const char *step_get_name(enum step_id step)
{
    return (size_t)step < COUNT_OF(step_names) ? step_names[step] : nullptr;
}

enum step_id step_find_by_name(const char *name)
{
    for (size_t step = 0; step < COUNT_OF(step_names); step++)
        if (str_equal(step_names[step], name))
            return (enum step_id)step;
    return STEP_NONE;
}
