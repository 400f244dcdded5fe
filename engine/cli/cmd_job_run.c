// The command that a Slurm job runs: installs the job's share of the submitted plan, and records
// the progress in the job's journal.
#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/process.h"
#include "cli/cmd_install.h"
#include "cli/commands.h"
#include "config/install_setup.h"
#include "config/settings.h"
#include "install/plan_state.h"
#include "recipe/site_config.h"
#include "report/console.h"
#include "report/diagnosis.h"
#include "slurm/job_plan.h"
#include "slurm/job_state.h"
#include "slurm/plan_serializer.h"
#include "slurm/submit.h"

#include <stdlib.h>

struct running_job {
    struct journal journal;
    const char *id; // Slurm's job ID
    const char *output_directory;
    const struct build_settings *settings;
};

static void record_job(const struct running_job *job, const char *warning)
{
    // Slurm chooses the name of the output file, and passes the file only as standard output.
    journal_record_job(job->journal, job->id, path_realpath("/proc/self/fd/1"), warning);
}

static void record_state(const struct running_job *job, const struct package *package,
                         enum member_state state)
{
    journal_record_package(job->journal, package->module, member_state_names[state], nullptr,
                           nullptr);
}

// Copies the build log, which only this node can read, to the job's output directory. Returns the
// path of the copy, or nullptr if there is none.
static const char *save_log(const struct running_job *job, const struct package *package,
                            const struct build_result *result)
{
    const char *path = str_format("%s/%s-%s-%s.log", job->output_directory, package->name,
                                  package->version, job->id);
    struct error ignored;
    if (!result->log_path || !file_copy(result->log_path, path, &ignored))
        return nullptr;
    return path;
}

static void record_failure(const struct running_job *job, const struct package *package,
                           const struct build_result *result)
{
    struct diagnosis diagnosis = diagnose_failure(package, result, job->settings);
    const char *step = step_get_name(result->step);
    if (!step)
        step = step_get_name(STEP_PREPARE);
    string_list lines =
        STRING_LIST(str_format("in the %s step, %s", step, error_format(&result->error)));
    string_list_add_all(&lines, STRING_LIST(excerpt_get_error_line(diagnosis.excerpt)));
    string_list_add_all(&lines, STRING_LIST(diagnosis.cause, diagnosis.fix));
    journal_record_package(job->journal, package->module, member_state_names[MEMBER_STATE_FAILED],
                           string_list_join(lines, "\n"), save_log(job, package, result));
}

static void record_event(const struct event *event, void *context)
{
    const struct running_job *job = context;
    if (event->type == EVENT_START)
        record_state(job, event->package, MEMBER_STATE_BUILDING);
    if (event->type != EVENT_END)
        return;
    if (event->result->status != BUILD_FAILED)
        record_state(job, event->package, MEMBER_STATE_DONE);
    else if (!is_interrupted()) // a build that Slurm has terminated counts as stopped
        record_failure(job, event->package, event->result);
}

// Lowers --max-parallel to the job's core count, because Slurm may not confine a job to its cores.
static void limit_parallelism_to_allocation(struct options *options)
{
    int *max_parallel = &options->values[OPTION_MAX_PARALLEL].number;
    int requested_cores = options->values[OPTION_JOB_CORES].number;
    if (requested_cores) {
        *max_parallel = requested_cores;
        return;
    }
    const char *text = getenv("SLURM_CPUS_ON_NODE");
    long long allocated_cores;
    if (!text || !str_parse_integer(text, &allocated_cores))
        return;
    if (allocated_cores > 0 && allocated_cores < *max_parallel)
        *max_parallel = (int)allocated_cores;
}

[[nodiscard]] static bool run_job(struct running_job *job, const char *plan_digest,
                                  struct error *error)
{
    const char *directory = job->journal.submission_directory;
    kv_list serialized;
    if (!job_plan_read(directory, plan_digest, &serialized, error))
        return false;
    kv_list header = plan_get_serialized_header(serialized);
    struct options options = options_deserialize(header);
    limit_parallelism_to_allocation(&options);
    options.site = NEW(struct site_config);
    members_unpack(site_members, options.site, header);
    setenv("MODULEPATH", string_list_join(kv_list_get_all(header, "module_path"), ":"), true);
    job->output_directory = kv_list_get(header, "output_directory");
    if (!settings_open_store(&options, error))
        return false;

    struct deserialized_plan submitted;
    if (!plan_deserialize(options.site, serialized, job->journal.job_number, directory, &submitted,
                          error))
        return false;
    blocked_package_list blocked = job_plan_skip_done_and_blocked(&submitted.plan, job->journal);
    EACH (package, blocked)
        printf("== %s is skipped, because its dependency %s is not installed\n", package->module,
               sanitize_for_terminal(package->missing_dependency));
    struct build_settings settings = build_settings_from_options(&options);
    settings.prefetched_sources = submitted.sources;
    struct plan_state_request state_request = {.plan = &submitted.plan, .ignores_recipes = true};
    outdated_list outdated; // the submission has reported these
    if (!plan_state_check(state_request, &settings, &outdated, error))
        return false;

    job->settings = &settings;
    struct run_report report = install_create_report(&options, &submitted.plan, &settings);
    report.observer = record_event;
    report.observer_context = job;
    if (!install_run_and_summarize(&options, &report, error))
        return false;
    *error = (struct error){.status = STATUS_DEPENDENCY};
    return !blocked.count;
}

bool cmd_run_job(string_list arguments, struct error *error)
{
    long long job_number;
    if (arguments.count != 3 || !str_parse_integer(arguments.items[1], &job_number))
        return fail(error, STATUS_OPTION, "%s is only for eb-lite's own job scripts", RUN_JOB_FLAG);
    const char *id = getenv("SLURM_JOB_ID");
    struct running_job job = {.journal = {arguments.items[0], (int)job_number},
                              .id = id ? id : "0"};
    record_job(&job, nullptr);
    if (run_job(&job, arguments.items[2], error))
        return true;
    if (error->message && !is_interrupted())
        record_job(&job, error_format(error));
    return false;
}
