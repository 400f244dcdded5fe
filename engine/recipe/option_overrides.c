#include "recipe/option_overrides.h"

#include "recipe/recipe_loader.h"

bool option_overrides_parse(string_list arguments, option_override_list *overrides,
                            struct error *error)
{
    *overrides = (option_override_list){};
    EACH (argument, arguments) {
        const char *key = str_trim(kv_get_key(*argument));
        const char *colon = strchr(key, ':');
        if (!strchr(*argument, '=') || !*key || colon == key || str_ends_with(key, ":"))
            return fail(error, STATUS_OPTION,
                        "--set takes NAME=VALUE or PACKAGE:NAME=VALUE, not '%s'", *argument);
        struct option_override override = {.name = key, .value = str_trim(kv_get_value(*argument))};
        if (colon) {
            override.package = str_ndup(key, (size_t)(colon - key));
            override.name = colon + 1;
        }
        PUSH(*overrides, override);
    }
    return true;
}

static bool is_applicable(const struct option_override *override, const struct recipe *recipe,
                          bool is_requested)
{
    return override->package ? str_equal(override->package, recipe->name) : is_requested;
}

bool option_overrides_apply(option_override_list overrides, struct recipe *base, bool is_requested,
                            struct recipe **result, struct error *error)
{
    kv_list option_values = {};
    EACH (override, overrides)
        if (is_applicable(override, base, is_requested))
            kv_list_set(&option_values, override->name, override->value);
    if (!recipe_apply_option_values(base, option_values, result, error))
        return false;
    EACH (override, overrides) {
        if (!is_applicable(override, base, is_requested) || override->is_used)
            continue;
        override->is_matched = true;
        // The overrides outlive the recipe, whose memory the caller may release.
        EACH (option, (*result)->options)
            string_list_add_unique_copy(arena_get_persistent(), &override->available_names,
                                        option->name);
        override->is_used = string_list_contains(override->available_names, override->name);
    }
    return true;
}

bool option_overrides_check_used(option_override_list overrides, struct error *error)
{
    EACH (override, overrides) {
        bool is_for_other_runs =
            override->is_persistent && override->package && !override->is_matched;
        if (override->is_used || is_for_other_runs)
            continue;
        if (override->package) {
            error_set(error, STATUS_OPTION, "no recipe of %s in the plan has the option '%s'",
                      override->package, override->name);
            error_set_hint(error, "-Dr lists the plan, and --check lists a recipe's options");
        } else {
            error_set(error, STATUS_OPTION, "no requested recipe has the option '%s'",
                      override->name);
            error_set_hint(error, "for a dependency's option, write --set PACKAGE:%s=...",
                           override->name);
        }
        if (override->available_names.count)
            error_set_suggestion(error, override->name, override->available_names);
        return false;
    }
    return true;
}
