// -D, -M and -x: print what an installation would do.
#include "cli/cmd_job_submit.h"
#include "cli/commands.h"
#include "config/plan_lockfile.h"
#include "config/settings.h"
#include "install/dry_run.h"
#include "install/preflight.h"
#include "plan/build_check.h"
#include "report/console.h"
#include "report/listing.h"

#include <stdio.h>

// Creates a plan that tolerates missing dependencies. The two flags are those of plan_request.
[[nodiscard]] static bool create_query_plan(const struct options *options, bool with_dependencies,
                                            bool with_dry_run_list, struct plan *plan,
                                            struct error *error)
{
    // A lock may belong to a killed run, whose transaction must be recovered first.
    struct store store = build_settings_from_options(options).store;
    if (store_list_lock_names(&store).count && !settings_open_store(options, error))
        return false;
    struct plan_request request;
    if (!plan_request_from_options(options, &request, error))
        return false;
    request.with_dependencies = with_dependencies;
    request.with_dry_run_list = with_dry_run_list;
    request.tolerate_missing = true;
    return planning_make_plan(options, &request, plan, error);
}

static package_list list_requested_packages(const struct plan *plan)
{
    package_list requested = {};
    EACH (package, plan->packages)
        if ((*package)->is_requested)
            PUSH(requested, *package);
    return requested;
}

bool cmd_print_dry_run(const struct options *options, struct error *error)
{
    struct plan plan;
    bool with_dependencies = option_is_enabled(options, OPTION_ROBOT);
    if (!create_query_plan(options, with_dependencies, with_dependencies, &plan, error))
        return false;
    build_blocker_list blockers = plan_find_build_blockers(&plan, true);
    if (option_is_on_command_line(options, OPTION_JOB)) {
        report_blockers(blockers);
        return job_preview_plan(options, &plan, error);
    }
    package_list packages = with_dependencies ? plan.dry_run_list : list_requested_packages(&plan);
    if (option_is_enabled(options, OPTION_JSON))
        report_packages_json(packages, blockers);
    else
        report_dry_run(packages, with_dependencies,
                       settings_get_listing_style(options, OPTION_DRY_RUN_SHORT),
                       option_is_enabled(options, OPTION_FORCE) ? 'F' : 'R');
    report_blockers(blockers);
    return true;
}

bool cmd_list_missing_modules(const struct options *options, struct error *error)
{
    struct plan plan;
    if (!create_query_plan(options, true, true, &plan, error))
        return false;
    build_blocker_list blockers = plan_find_build_blockers(&plan, true);
    package_list missing = {};
    EACH (package, plan.dry_run_list)
        if (!(*package)->modulefile)
            PUSH(missing, *package);
    if (option_is_enabled(options, OPTION_JSON))
        report_packages_json(missing, blockers);
    else
        report_missing_modules(missing, plan.dry_run_list.count,
                               option_is_enabled(options, OPTION_TERSE));
    report_blockers(blockers);
    return true;
}

static void print_dry_run_log(const struct package *package, const char *log)
{
    const struct easyblock *easyblock = package->recipe->easyblock;
    printf("*** DRY RUN using '%s' easyblock ***\n\n== building and installing %s...\n%s\n\n",
           easyblock ? easyblock->name : "no", package->module, sanitize_for_terminal(log));
}

static json_t *dry_run_log_to_json(const struct package *package, const char *log)
{
    return json_pack("{so so}", "module", json_from_string(package->module), "lines",
                     json_from_string_list(str_split(log, "\n")));
}

bool cmd_print_extended_dry_run(const struct options *options, struct error *error)
{
    // The steps of a requested package are shown even if it is installed.
    struct options rebuild_options = *options;
    rebuild_options.values[OPTION_REBUILD].is_enabled = true;
    struct plan plan;
    if (!create_query_plan(&rebuild_options, option_is_enabled(options, OPTION_ROBOT), false, &plan,
                           error))
        return false;
    struct build_settings settings = build_settings_from_options(options);
    if (!plan_check_buildable(&plan, install_is_fetch_only(&settings), error))
        return false;

    json_auto_t *logs = json_array();
    EACH (package, plan.packages) {
        if ((*package)->action == ACTION_KEEP)
            continue;
        struct arena_mark mark = arena_get_mark();
        string_list lines = {};
        if (!dry_run_package(*package, &settings, &lines, error))
            return false;
        const char *log = string_list_join(lines, "\n");
        if (option_is_enabled(options, OPTION_JSON))
            json_array_append_new(logs, dry_run_log_to_json(*package, log));
        else
            print_dry_run_log(*package, log);
        arena_release(mark);
    }
    if (option_is_enabled(options, OPTION_JSON))
        report_json(json_incref(logs));
    return true;
}
