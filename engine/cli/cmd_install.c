#include "cli/cmd_install.h"

#include "base/interrupt.h"
#include "base/process.h"
#include "cli/cmd_cache_push.h"
#include "cli/commands.h"
#include "config/install_setup.h"
#include "config/settings.h"
#include "install/package_paths.h"
#include "install/plan_state.h"
#include "install/preflight.h"
#include "install/spider_update.h"
#include "module/spider_cache.h"
#include "plan/build_check.h"
#include "report/console.h"
#include "report/installations.h"
#include "report/summary.h"
#include "report/time_estimate.h"
#include "store/requested_flag.h"

#include <signal.h>
#include <stdlib.h>

// With fewer packages, `module spider` is fast enough without a cache.
constexpr size_t MIN_PACKAGES_FOR_SPIDER_HINT = 50;

static enum status get_run_status(const struct plan *plan, const struct build_result *results)
{
    if (is_interrupted())
        return STATUS_INTERRUPTED;
    for (size_t i = 0; i < plan->packages.count; i++)
        if (results[i].status == BUILD_FAILED && results[i].error.status != STATUS_OK)
            return results[i].error.status;
    return STATUS_OK;
}

bool install_run_plan(const struct run_report *report, struct build_result **results,
                      struct error *error)
{
    const struct plan *plan = report->plan;
    const struct build_settings *settings = report->settings;
    if (!plan_check_buildable(plan, install_is_fetch_only(settings), error))
        return false;
    signal(SIGPIPE, SIG_IGN); // closing a pager must not terminate the builds
    struct run_report active_report = *report;
    struct build_result *new_results;
    report_start(&active_report);
    bool has_run = install_plan(plan, settings, report_event, &active_report, &new_results, error);
    report_stop(&active_report);
    if (!has_run)
        return false;
    estimate_record_build_times(plan, new_results);
    *results = new_results;
    *error = (struct error){.status = get_run_status(plan, new_results)};
    return error->status == STATUS_OK;
}

void install_mark_requested(const struct plan *plan, const struct build_settings *settings)
{
    if (settings->last_step != STEP_NONE || settings->rebuild)
        return;
    EACH (entry, plan->packages) {
        const struct package *package = *entry;
        if (!package->is_requested || package->action == ACTION_CHECK)
            continue;
        struct install_paths paths = package_get_install_paths(package, &settings->store);
        struct error error;
        if (!requested_flag_set(paths, &error))
            report_warning("--gc may still remove %s: %s", package->module, error.message);
    }
}

size_t install_update_spider_cache(const struct build_settings *settings,
                                   string_list removed_modulefiles)
{
    struct spider_counts counts;
    struct error error;
    if (spider_update_caches(settings, removed_modulefiles, &counts, &error))
        report_debug("the spider cache contains %zu packages, %zu rescanned", counts.package_count,
                     counts.rescanned_count);
    else
        report_debug("the spider cache was not updated: %s", error.message);
    return counts.package_count;
}

static bool has_written_modulefile(const struct plan *plan, const struct build_result *results)
{
    EACH (package, plan->packages)
        if (results[(*package)->index].status == BUILD_SUCCEEDED &&
            ((*package)->action == ACTION_BUILD || (*package)->action == ACTION_WRITE_MODULE))
            return true;
    return false;
}

// Updates the spider cache, and tells the user how to enable it if that is worthwhile.
static void update_spider_cache_with_hint(const struct run_report *report)
{
    size_t package_count = install_update_spider_cache(report->settings, (string_list){});
    if (package_count < MIN_PACKAGES_FOR_SPIDER_HINT)
        return;
    const char *lmod_rc = getenv("LMOD_RC"), *path = spider_cache_get_lmodrc_path();
    if (!string_list_contains(str_split(lmod_rc, ":"), path))
        fprintf(report->stream, "== For a faster `module spider`: export LMOD_RC=%s%s\n",
                str_is_nonempty(lmod_rc) ? "\"$LMOD_RC\":" : "",
                sanitize_for_terminal(shell_quote(path)));
}

bool install_run_and_summarize(const struct options *options, const struct run_report *report,
                               struct error *error)
{
    const struct plan *plan = report->plan;
    const struct build_settings *settings = report->settings;
    struct build_result *results = nullptr;
    bool has_succeeded = install_run_plan(report, &results, error);
    if (!is_interrupted())
        install_mark_requested(plan, settings);
    if (!results)
        return false;
    if (!is_interrupted() && has_written_modulefile(plan, results))
        update_spider_cache_with_hint(report);
    if (!is_interrupted())
        report_outdated_notices(report->stream, outdated_find_dependents(plan, results, settings));
    if (!is_interrupted() && settings->cache.push_directory) {
        struct error ignored; // the status of a failed build takes precedence
        if (!cache_push_and_report(report, results, has_succeeded ? error : &ignored))
            has_succeeded = false;
    }
    report_summary(report, results);
    if (option_is_enabled(options, OPTION_JSON))
        report_results_json(report, results);
    return has_succeeded;
}

bool cmd_install_recipes(const struct options *options, struct error *error)
{
    struct prepared_install prepared;
    return install_prepare_plan(options, &prepared, error) &&
           install_run_and_summarize(options, &prepared.report, error);
}
