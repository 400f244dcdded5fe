#include "config/install_setup.h"

#include "base/clock.h"
#include "config/plan_lockfile.h"
#include "config/settings.h"
#include "install/plan_state.h"
#include "install/preflight.h"
#include "report/console.h"
#include "report/installations.h"
#include "store/transaction.h"

[[nodiscard]] static bool create_plan(const struct options *options, struct plan_request *request,
                                      struct plan *plan, struct error *error)
{
    if (!planning_make_plan(options, request, plan, error))
        return false;
    // `--fetch --robot --sourcepath=DIR` collects sources for another host, on which the
    // packages that are installed here may be missing.
    request->ignore_installed = option_is_enabled(options, OPTION_FETCH) &&
                                request->with_dependencies &&
                                options->values[OPTION_SOURCEPATH].origin == ORIGIN_FLAG;
    if (!request->ignore_installed)
        return true;
    return planning_make_plan(options, request, plan, error);
}

static bool report_lock_wait(void *context)
{
    const struct install_paths *paths = context;
    report_warning("another run is replacing %s; waiting for that run", paths->directory);
    return true;
}

// While a run replaces an installation, its module is disabled and appears to be missing. The
// module returns when the rebuild succeeds, fails or is recovered. If the plan may need such a
// module, this function waits for the other run and plans again.
[[nodiscard]] static bool create_plan_after_recovery(const struct options *options,
                                                     struct prepared_install *prepared,
                                                     struct error *error)
{
    for (;;) {
        install_paths_list disabled =
            transaction_find_disabled_installations(&prepared->settings.store);
        if (!settings_open_store(options, error))
            return false;
        if (!plan_request_from_options(options, &prepared->request, error))
            return false;
        bool has_plan = create_plan(options, &prepared->request, &prepared->plan, error);
        bool is_module_missing =
            !has_plan && (error->status == STATUS_DEPENDENCY || error->status == STATUS_MODULE);
        bool has_waited = false;
        EACH (paths, disabled) {
            bool is_in_plan = has_plan && plan_state_uses_installation(&prepared->plan, paths);
            if (!is_module_missing && !is_in_plan)
                continue;
            if (!transaction_wait_and_recover(*paths, report_lock_wait, paths, error))
                return false;
            has_waited = true;
        }
        if (!has_waited)
            return has_plan;
    }
}

[[nodiscard]] static bool check_kept_installations(const struct options *options,
                                                   struct prepared_install *prepared,
                                                   struct error *error)
{
    // The lockfile is read again, because planning may have written it.
    locked_plan_list locked_plans = {};
    if (option_is_enabled(options, OPTION_LOCK) &&
        !lockfile_read(option_get_string(options, OPTION_LOCK), &locked_plans, error))
        return false;
    if (install_is_fetch_only(&prepared->settings))
        return true;
    struct plan_state_request request = {.plan = &prepared->plan};
    if (options->batch_index < locked_plans.count)
        request.locked_plan = &locked_plans.items[options->batch_index];
    outdated_list outdated;
    if (!plan_state_check(request, &prepared->settings, &outdated, error))
        return false;
    report_outdated_notices(prepared->report.stream, outdated);
    return true;
}

struct run_report install_create_report(const struct options *options, const struct plan *plan,
                                        const struct build_settings *settings)
{
    return (struct run_report){.stream = option_is_enabled(options, OPTION_JSON) ? stderr : stdout,
                               .plan = plan,
                               .settings = settings,
                               .start_time = get_monotonic_seconds()};
}

bool install_prepare_plan(const struct options *options, struct prepared_install *prepared,
                          struct error *error)
{
    prepared->settings = build_settings_from_options(options);
    if (!cache_check_settings(&prepared->settings.cache, error))
        return false;
    if (!create_plan_after_recovery(options, prepared, error))
        return false;
    prepared->settings.fetch.search_path = prepared->request.search_path;
    prepared->report = install_create_report(options, &prepared->plan, &prepared->settings);
    return check_kept_installations(options, prepared, error);
}
