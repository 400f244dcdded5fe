#include "config/tweak_options.h"

#include "install/workspace.h"
#include "plan/tweak/tweak.h"
#include "recipe/naming.h"
#include "report/console.h"

bool tweak_options_are_set(const struct options *options)
{
    for (enum option_id id = OPTION_TRY_TOOLCHAIN; id <= OPTION_TRY_AMEND; id++)
        if (id != OPTION_MAP_TOOLCHAINS && option_is_enabled(options, id))
            return true;
    return false;
}

// Reads the NAME,VERSION option `id`. If it is not set, reads the two options that follow it in the
// option table, which specify only the name and only the version.
[[nodiscard]] static bool read_name_and_version(const struct options *options, enum option_id id,
                                                const char **name, const char **version,
                                                struct error *error)
{
    const char *pair = option_get_string(options, id);
    string_list items = str_split(pair, ", ");
    if (items.count == 2) {
        *name = items.items[0];
        *version = items.items[1];
    } else if (option_is_enabled(options, id)) {
        return fail(error, STATUS_OPTION, "%s takes NAME,VERSION, not '%s'",
                    options->values[id].label, pair);
    } else {
        *name = option_get_string(options, id + 1);
        *version = option_get_string(options, id + 2);
    }
    if ((*name && !name_check(*name, "name", error)) ||
        (*version && !name_check(*version, "version", error)))
        return fail_with_context(error, STATUS_OPTION, "--%s", option_definitions[id].name);
    return true;
}

[[nodiscard]] static bool read_tweak_request(const struct options *options,
                                             struct tweak_request *tweak, struct error *error)
{
    *tweak = (struct tweak_request){
        .amendments = options->values[OPTION_TRY_AMEND].items,
        .map_toolchains = option_is_enabled(options, OPTION_MAP_TOOLCHAINS),
        .update_dependencies = option_is_enabled(options, OPTION_TRY_UPDATE_DEPS)};
    EACH (amendment, tweak->amendments)
        if (!strchr(*amendment, '=') || !is_variable_name(kv_get_key(*amendment)))
            return fail(error, STATUS_OPTION, "--try-amend takes PARAMETER=VALUE, not '%s'",
                        *amendment);
    if (!read_name_and_version(options, OPTION_TRY_SOFTWARE, &tweak->name, &tweak->version, error))
        return false;
    return read_name_and_version(options, OPTION_TRY_TOOLCHAIN, &tweak->toolchain.name,
                                 &tweak->toolchain.version, error);
}

bool tweak_options_find_recipe(const struct options *options, const struct plan_request *request,
                               string_list *paths, struct error *error)
{
    struct tweak_request tweak;
    if (!read_tweak_request(options, &tweak, error))
        return false;
    if (!tweak.name)
        return true;
    const char *path;
    if (!tweak_find_nearest_recipe(&tweak, request, &path, error))
        return false;
    PUSH(*paths, path);
    return true;
}

bool tweak_options_apply(const struct options *options, struct plan_request *request,
                         struct error *error)
{
    if (!tweak_options_are_set(options))
        return true;
    struct tweak_request tweak;
    if (!read_tweak_request(options, &tweak, error))
        return false;
    struct tweak_result result;
    bool is_applied = tweak_apply(&tweak, request, &result, error);
    EACH (warning, result.warnings)
        report_warning("%s", *warning);
    if (!is_applied)
        return false;
    struct workspace_roots roots;
    if (!workspace_choose_roots(option_get_string(options, OPTION_BUILDPATH),
                                option_get_string(options, OPTION_TMPDIR), &roots, error))
        return false;
    return tweak_write_recipes(&result, roots.temporary, request, error);
}
