// Validates aliases: recipes that give another version of their software a second module name.
#include "plan/resolver.h"

bool recipe_is_alias(const struct recipe *recipe)
{
    return recipe->easyblock && easyblock_find_parameter(recipe->easyblock, "module_alias") &&
           value_is_true(recipe_get_value(recipe, "module_alias"));
}

bool resolver_check_alias(struct package *package, struct error *error)
{
    const struct recipe *recipe = package->recipe;
    size_t runtime_dependency_count = 0;
    EACH (dependency, recipe->dependencies)
        runtime_dependency_count += !dependency->is_build_only;
    const struct dependency_edge *target = nullptr;
    EACH (edge, package->edges)
        if (!edge->dependency.is_build_only)
            target = edge;
    if (runtime_dependency_count != 1 ||
        (target && !str_equal(target->dependency.name, recipe->name))) {
        error_set(error, STATUS_BAD_RECIPE,
                  "an alias needs exactly one dependency, on another version of %s", recipe->name);
        return fail_with_parameter_location(recipe, "dependencies", nullptr, error);
    }
    if (!target) {
        error_set(error, STATUS_DEPENDENCY, "the alias %s has no target", package->module);
        return fail_with_hint(error, "the dependency of an alias must not be external or filtered");
    }
    package->alias_target = target->package;
    if (!value_is_true(recipe_get_value(recipe, "check_version")) ||
        str_equal(recipe->version, "default") ||
        str_starts_with(target->dependency.version, recipe->version))
        return true;
    error_set(error, STATUS_BAD_RECIPE, "the alias's version %s is not a prefix of %s",
              recipe->version, target->dependency.version);
    error_set_hint(error, "if this is intended, turn check_version off");
    return fail_with_parameter_location(recipe, "version", nullptr, error);
}
