#include "cli/cmd_job_submit.h"

#include "cli/cmd_cache_push.h"
#include "cli/cmd_install.h"
#include "cli/commands.h"
#include "config/install_setup.h"
#include "config/job_settings.h"
#include "config/settings.h"
#include "install/dry_run.h"
#include "install/plan_state.h"
#include "install/preflight.h"
#include "plan/build_check.h"
#include "recipe/validate_build.h"
#include "report/slurm_jobs.h"

// Detects the errors that would occur in the jobs, before those have waited in the queue.
[[nodiscard]] static bool check_plan(const struct plan *plan, const struct store *store,
                                     struct error *error)
{
    if (!plan_check_buildable(plan, false, error))
        return false;
    if (!preflight_check_store_paths(store, error))
        return false;
    EACH (package, plan->packages)
        if ((*package)->action == ACTION_BUILD &&
            !dry_run_check_recipe((*package)->recipe, false, error))
            return false;
    return true;
}

// Runs only the fetch step of the plan of `report`, and prints only failures.
[[nodiscard]] static bool fetch_sources(const struct run_report *report,
                                        struct build_result **results, struct error *error)
{
    struct build_settings fetch_settings = *report->settings;
    fetch_settings.last_step = STEP_FETCH;
    struct run_report fetch_report = *report;
    fetch_report.settings = &fetch_settings;
    fetch_report.reports_only_failures = true;
    return install_run_plan(&fetch_report, results, error);
}

[[nodiscard]] static bool submit_and_report(const struct options *options,
                                            const struct run_report *report, struct error *error)
{
    const struct plan *plan = report->plan;
    const struct build_settings *settings = report->settings;
    struct job_request request;
    if (!job_request_from_options(options, &request, error))
        return false;
    if (!check_plan(plan, &settings->store, error))
        return false;
    struct build_result *fetch_results;
    if (!fetch_sources(report, &fetch_results, error))
        return false;
    install_mark_requested(plan, settings);
    // The jobs push what they build; this pushes the packages that are already installed.
    if (settings->cache.push_directory && !cache_push_and_report(report, fetch_results, error))
        return false;

    struct submit_result result;
    if (!submit_plan(plan, settings, fetch_results, &request, &result, error)) {
        if (result.job_ids.count) // the jobs before the failed one stay in the queue
            report_submission(report->stream, &result, request.output_directory);
        return false;
    }
    bool waits = option_is_enabled(options, OPTION_JOB_WAIT);
    if (!waits && option_is_enabled(options, OPTION_JSON))
        report_jobs_json(result.jobs, result.job_ids);
    else
        report_submission(report->stream, &result, request.output_directory);
    if (waits)
        return cmd_wait_for_jobs(options, error);
    return true;
}

bool cmd_submit_jobs(const struct options *options, struct error *error)
{
    struct prepared_install prepared;
    if (!install_prepare_plan(options, &prepared, error))
        return false;
    if (!plan_state_has_work(&prepared.plan) || install_is_fetch_only(&prepared.settings))
        return install_run_and_summarize(options, &prepared.report, error); // needs no job
    return submit_and_report(options, &prepared.report, error);
}

bool job_preview_plan(const struct options *options, const struct plan *plan, struct error *error)
{
    struct build_settings settings = build_settings_from_options(options);
    size_t max_jobs;
    if (!job_settings_get_max_jobs(options, &max_jobs, error))
        return false;
    // Validation lists a recipe's sources, on which the partition into jobs depends.
    struct error ignored; // the caller has reported invalid sources as build blockers
    EACH (package, plan->packages)
        if ((*package)->action == ACTION_BUILD)
            (void)recipe_validate_sources((*package)->recipe, &ignored);
    package_job_list jobs = submit_preview_jobs(plan, &settings, max_jobs);
    if (option_is_enabled(options, OPTION_JSON))
        report_jobs_json(jobs, (string_list){});
    else
        report_jobs(stdout, jobs, (string_list){});
    return true;
}
