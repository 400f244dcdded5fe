// --job-status, --job-wait and --job-cancel, which apply to all the user's jobs for the prefix.
#include "base/clock.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "cli/commands.h"
#include "config/settings.h"
#include "report/console.h"
#include "report/slurm_jobs.h"
#include "report/units.h"
#include "slurm/commands.h"

#include <poll.h>
#include <unistd.h>

// Slurm's manual asks programs not to call squeue in a tight loop, so the interval between queries
// grows with the waiting time. Reading the journals puts no load on Slurm.
constexpr int JOURNAL_POLL_MILLISECONDS = 1000;
constexpr double MAX_QUERY_INTERVAL_SECONDS = 30;
// The jobs continue while the controller is unreachable, so failed queries are retried this long.
constexpr double CONTROLLER_TIMEOUT_SECONDS = 600;

// The prefix's submissions, and their jobs as the last query of Slurm's queue returned them.
struct job_snapshot {
    submission_list submissions;
    struct map queue;
};

// `command` is the option that the error message names if `options` has recipe arguments.
[[nodiscard]] static bool read_snapshot(const struct options *options, enum option_id command,
                                        struct job_snapshot *snapshot, struct error *error)
{
    struct store store = build_settings_from_options(options).store;
    if (options->arguments.count && !option_is_enabled(options, OPTION_JOB)) {
        error_set(error, STATUS_OPTION, "--%s takes no recipe argument; got '%s'",
                  option_definitions[command].name, options->arguments.items[0]);
        return fail_with_hint(error, "the option applies to all your jobs in the prefix; to submit "
                                     "a recipe and wait for it, use --job --job-wait");
    }
    snapshot->submissions = submissions_read_all(&store);
    return job_state_query_queue(snapshot->submissions, &snapshot->queue, error);
}

static member_status_list read_statuses(const struct job_snapshot *snapshot)
{
    return job_state_get_user_status(snapshot->submissions, &snapshot->queue);
}

static void print_statuses(const struct options *options, member_status_list statuses)
{
    if (option_is_enabled(options, OPTION_JSON))
        report_job_statuses_json(statuses);
    else
        report_job_statuses(statuses,
                            build_settings_from_options(options).store.software_directory);
}

bool cmd_print_job_status(const struct options *options, struct error *error)
{
    struct job_snapshot snapshot;
    if (!read_snapshot(options, OPTION_JOB_STATUS, &snapshot, error))
        return false;
    print_statuses(options, read_statuses(&snapshot));
    return true;
}

bool cmd_cancel_jobs(const struct options *options, struct error *error)
{
    struct job_snapshot snapshot;
    if (!read_snapshot(options, OPTION_JOB_CANCEL, &snapshot, error))
        return false;
    string_list job_ids = {};
    EACH (submission, snapshot.submissions)
        if (submission->owner == getuid())
            string_list_add_all(&job_ids, job_state_list_active_jobs(submission, &snapshot.queue));
    // Cancelling a job could start the one that waits for it, so the last job is cancelled first.
    string_list reversed_ids = {};
    for (size_t i = job_ids.count; i-- > 0;)
        PUSH(reversed_ids, job_ids.items[i]);
    bool is_dry_run = options_request_dry_run(options);
    if (!is_dry_run && !slurm_cancel_jobs(reversed_ids, error))
        return false;

    if (option_is_enabled(options, OPTION_JSON))
        report_json(json_pack("{so}", "cancelled", json_from_string_list(job_ids)));
    else
        printf("== %s %s%s%s\n", is_dry_run ? "Dry run: would cancel" : "Cancelled",
               format_count(job_ids.count, "job"), job_ids.count ? ": " : "",
               string_list_join(job_ids, " "));
    return true;
}

// The state of --job-wait.
struct job_monitor {
    struct job_snapshot snapshot;
    FILE *stream;
    struct map printed_states; // an enum member_state for each module
    double backoff_start_time, last_reply_time, next_query_time;
    bool has_pending_packages; // some are queued or building
    bool is_finished;          // no package is pending, and all jobs have ended
};

// Reads the journals, prints each state that has changed, and updates the flags of `monitor`.
static void poll_journals(struct job_monitor *monitor)
{
    struct arena_mark mark = arena_get_mark();
    member_status_list statuses = read_statuses(&monitor->snapshot);
    bool has_active_job = false;
    monitor->has_pending_packages = false;
    EACH (status, statuses) {
        enum member_state *printed = map_get(&monitor->printed_states, status->member->module);
        if (printed && *printed != status->state) {
            report_job_status_change(monitor->stream, status);
            *printed = status->state;
        }
        if (status->state == MEMBER_STATE_QUEUED || status->state == MEMBER_STATE_BUILDING)
            monitor->has_pending_packages = true;
        if (status->job_is_active && status->job_is_in_submission)
            has_active_job = true;
    }
    monitor->is_finished = !monitor->has_pending_packages && !has_active_job;
    arena_release(mark);
}

// Queries Slurm if a query is due. A failed query is tolerated until the controller times out.
[[nodiscard]] static bool poll_queue(struct job_monitor *monitor, struct error *error)
{
    double now = get_monotonic_seconds();
    if (now < monitor->next_query_time)
        return true;
    double interval = 1 + (now - monitor->backoff_start_time) / 4;
    if (interval > MAX_QUERY_INTERVAL_SECONDS)
        interval = MAX_QUERY_INTERVAL_SECONDS;
    monitor->next_query_time = now + interval;
    struct map queue;
    if (!job_state_query_queue(monitor->snapshot.submissions, &queue, error))
        return !is_interrupted() && now - monitor->last_reply_time < CONTROLLER_TIMEOUT_SECONDS;
    monitor->snapshot.queue = queue;
    monitor->last_reply_time = now;
    return true;
}

[[nodiscard]] static bool wait_until_finished(struct job_monitor *monitor, struct error *error)
{
    for (poll_journals(monitor); !monitor->is_finished; poll_journals(monitor)) {
        bool had_pending_packages = monitor->has_pending_packages;
        poll(nullptr, 0, JOURNAL_POLL_MILLISECONDS);
        if (is_interrupted()) {
            (void)fail_interrupted(error);
            return fail_with_hint(error, "the jobs continue; --job-cancel stops them");
        }
        if (!poll_queue(monitor, error))
            return false;
        poll_journals(monitor);
        // After the last package the jobs are about to end, so the short interval applies again.
        if (had_pending_packages && !monitor->has_pending_packages)
            monitor->backoff_start_time = monitor->next_query_time = get_monotonic_seconds();
    }
    return true;
}

bool cmd_wait_for_jobs(const struct options *options, struct error *error)
{
    double now = get_monotonic_seconds();
    struct job_monitor monitor = {
        .stream = option_is_enabled(options, OPTION_JSON) ? stderr : stdout,
        .backoff_start_time = now,
        .last_reply_time = now,
    };
    if (!read_snapshot(options, OPTION_JOB_WAIT, &monitor.snapshot, error))
        return false;
    member_status_list statuses = read_statuses(&monitor.snapshot);
    EACH (status, statuses) {
        enum member_state *printed =
            map_get_or_create(&monitor.printed_states, status->member->module, sizeof *printed);
        *printed = MEMBER_STATE_QUEUED;
    }
    if (!wait_until_finished(&monitor, error))
        return false;

    statuses = read_statuses(&monitor.snapshot);
    print_statuses(options, statuses);
    *error = (struct error){.status = STATUS_GENERAL};
    EACH (status, statuses)
        if (status->state != MEMBER_STATE_DONE || *status->warning)
            return false;
    return true;
}
