#include "install/os_dependencies.h"

#include "base/path.h"
#include "base/process.h"

#include <stdlib.h>

// Returns true if the program of `command` exists, succeeds, and prints `expected_output`.
static bool query_package_manager(string_list command, const char *expected_output)
{
    command.items[0] = path_find_program(command.items[0], getenv("PATH"));
    if (!command.items[0])
        return false;
    struct buffer output = {};
    struct process query = {
        .arguments = command, .environment = STRING_LIST("LC_ALL=C"), .output = &output};
    struct error ignored;
    if (!process_run(&query, &ignored) || query.wait_status)
        return false;
    return strstr(buffer_get_string(&output), expected_output);
}

static bool is_on_host(const char *name)
{
    if (query_package_manager(
            STRING_LIST("dpkg-query", "-W", "-f= ${db:Status-Status}", "--", name), " installed"))
        return true;
    if (query_package_manager(STRING_LIST("rpm", "-q", "--", name), ""))
        return true;
    return path_find_program(name, getenv("PATH"));
}

static bool is_any_on_host(string_list names)
{
    EACH (name, names)
        if (is_on_host(*name))
            return true;
    return false;
}

bool os_dependencies_check(const struct recipe *recipe, struct error *error)
{
    value_list dependencies = value_to_list(recipe_get_value(recipe, "osdependencies"));
    string_list missing = {};
    EACH (dependency, dependencies) {
        string_list alternatives = value_to_strings(*dependency);
        if (alternatives.count && !is_any_on_host(alternatives))
            PUSH(missing, string_list_join(alternatives, " or "));
    }
    if (!missing.count)
        return true;
    error_set(error, STATUS_HOST_PACKAGE, "%s needs OS dependencies that were not found: %s",
              recipe->module, string_list_join(missing, "; "));
    error_set_hint(error, "have those packages installed, or use --ignore-osdeps if they have "
                          "other names on this host");
    return fail_with_parameter_location(recipe, "osdependencies", nullptr, error);
}
