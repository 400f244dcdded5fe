#include "plan/build_check.h"

#include "recipe/template.h"
#include "recipe/validate_build.h"

[[nodiscard]] static bool validate_recipe(struct recipe *recipe, bool is_query, struct error *error)
{
    if (is_query)
        return recipe_check_buildable(recipe, error);
    return recipe_validate(recipe, error);
}

build_blocker_list plan_find_build_blockers(const struct plan *plan, bool is_query)
{
    build_blocker_list blockers = {}, site_blockers = {};
    EACH (entry, plan->packages) {
        const struct package *package = *entry;
        if (package->action == ACTION_KEEP)
            continue;
        struct build_blocker blocker = {.package = package};
        if (!validate_recipe(package->recipe, is_query, &blocker.error))
            PUSH(blockers, blocker);
        else if (package->action == ACTION_BUILD &&
                 !template_check_gpu_capabilities(package->recipe, &blocker.error))
            PUSH(site_blockers, blocker);
    }
    EACH (blocker, site_blockers)
        PUSH(blockers, *blocker);
    return blockers;
}

static build_blocker_list find_fetch_blockers(const struct plan *plan)
{
    build_blocker_list blockers = {};
    EACH (package, plan->packages) {
        struct build_blocker blocker = {.package = *package};
        if ((*package)->action == ACTION_BUILD &&
            !recipe_validate_sources((*package)->recipe, &blocker.error))
            PUSH(blockers, blocker);
    }
    return blockers;
}

bool plan_check_buildable(const struct plan *plan, bool is_fetch_only, struct error *error)
{
    build_blocker_list blockers =
        is_fetch_only ? find_fetch_blockers(plan) : plan_find_build_blockers(plan, false);
    if (!blockers.count)
        return true;
    const struct build_blocker *first = &blockers.items[0];
    if (blockers.count == 1) {
        *error = first->error;
        return fail_with_context(error, first->error.status, "%s cannot be built",
                                 first->package->module);
    }
    struct buffer lines = {};
    EACH (blocker, blockers)
        buffer_format(&lines, "\n * %s: %s", blocker->package->module,
                      error_format(&blocker->error));
    error_set(error, first->error.status, "%zu packages cannot be built, so nothing is started:%s",
              blockers.count, buffer_get_string(&lines));
    if (first->error.hint)
        error_set_hint(error, "for %s: %s", first->package->module, first->error.hint);
    return false;
}
