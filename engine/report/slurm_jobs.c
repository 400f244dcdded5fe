#include "report/slurm_jobs.h"

#include "report/console.h"

static const char *format_job_id(size_t index, string_list job_ids)
{
    return job_ids.count ? job_ids.items[index] : str_format("%zu", index + 1);
}

static string_list format_job_ids(job_index_list indexes, string_list job_ids)
{
    string_list formatted = {};
    EACH (index, indexes)
        PUSH(formatted, format_job_id(*index, job_ids));
    return formatted;
}

void report_jobs(FILE *stream, package_job_list jobs, string_list job_ids)
{
    size_t job_count = job_ids.count ? job_ids.count : jobs.count;
    for (size_t i = 0; i < job_count; i++) {
        const struct package_job *job = &jobs.items[i];
        string_list predecessors = format_job_ids(job->after_success, job_ids);
        string_list_add_all(&predecessors, format_job_ids(job->after_end, job_ids));
        fprintf(stream, " * job %s%s%s: %s\n", format_job_id(i, job_ids),
                predecessors.count ? ", after " : "", string_list_join(predecessors, " "),
                string_list_join(package_list_get_modules(job->packages), " "));
    }
}

void report_jobs_json(package_job_list jobs, string_list job_ids)
{
    json_t *list = json_array();
    for (size_t i = 0; i < jobs.count; i++) {
        const struct package_job *job = &jobs.items[i];
        json_t *json = json_object();
        json_put(json, "job", json_from_string(format_job_id(i, job_ids)));
        json_put(json, "modules", json_from_string_list(package_list_get_modules(job->packages)));
        json_put(json, "after_success",
                 json_from_string_list(format_job_ids(job->after_success, job_ids)));
        json_put(json, "after_end", json_from_string_list(format_job_ids(job->after_end, job_ids)));
        json_array_append_new(list, json);
    }
    report_json(list);
}

void report_submission(FILE *stream, const struct submit_result *result,
                       const char *output_directory)
{
    if (result->already_submitted_count)
        fprintf(stream, "== Earlier jobs have %zu of the packages\n",
                result->already_submitted_count);
    fprintf(stream, "== Submitted %zu of %zu jobs\n", result->job_ids.count, result->jobs.count);
    report_jobs(stream, result->jobs, result->job_ids);
    fprintf(stream, "== Output goes to %s. See --job-status, --job-wait and --job-cancel.\n",
            sanitize_for_terminal(output_directory));
}

static const char *format_status(const struct member_status *status)
{
    struct buffer line = {};
    buffer_format(&line, "[%s] %s", member_state_names[status->state], status->member->module);
    if (*status->job_id)
        buffer_format(&line, " (job %s)", status->job_id);
    if (*status->reason)
        buffer_format(&line, ": %s", str_replace(status->reason, "\n", "\n     "));
    return sanitize_for_terminal(buffer_get_string(&line));
}

void report_job_status_change(FILE *stream, const struct member_status *status)
{
    report_progress(stream, format_status(status));
}

static void print_status(const struct member_status *status)
{
    printf(" * %s\n", format_status(status));
    if (*status->log_path)
        printf("     log: %s\n", sanitize_for_terminal(status->log_path));
    bool has_started =
        status->state != MEMBER_STATE_QUEUED && status->state != MEMBER_STATE_BLOCKED;
    if (*status->output_path && has_started)
        printf("     output: %s\n", sanitize_for_terminal(status->output_path));
}

static void print_job_warnings(member_status_list statuses)
{
    string_list warnings = {}; // all packages of a job have that job's warning
    EACH (status, statuses)
        if (*status->warning)
            string_list_add_unique(&warnings, str_format("job %s: %s; see %s", status->job_id,
                                                         status->warning, status->output_path));
    EACH (warning, warnings)
        report_warning("%s", *warning);
}

static void print_state_counts(member_status_list statuses)
{
    size_t counts[MEMBER_STATE_COUNT] = {};
    EACH (status, statuses)
        counts[status->state]++;
    printf("== %zu of %zu done", counts[MEMBER_STATE_DONE], statuses.count);
    for (enum member_state state = MEMBER_STATE_BUILDING; state < MEMBER_STATE_COUNT; state++)
        if (counts[state])
            printf(", %zu %s", counts[state], member_state_names[state]);
    putchar('\n');
    if (counts[MEMBER_STATE_FAILED] || counts[MEMBER_STATE_STOPPED] || counts[MEMBER_STATE_BLOCKED])
        puts("== The same --job command submits the remaining packages again.");
}

void report_job_statuses(member_status_list statuses, const char *software_directory)
{
    if (!statuses.count) {
        printf("You have no jobs for %s.\n", sanitize_for_terminal(software_directory));
        return;
    }
    // Failures are printed last, where they stay visible on the screen.
    static constexpr enum member_state PRINT_ORDER[] = {MEMBER_STATE_QUEUED, MEMBER_STATE_BUILDING,
                                                        MEMBER_STATE_BLOCKED, MEMBER_STATE_STOPPED,
                                                        MEMBER_STATE_FAILED};
    for (size_t i = 0; i < COUNT_OF(PRINT_ORDER); i++)
        EACH (status, statuses)
            if (status->state == PRINT_ORDER[i])
                print_status(status);
    print_job_warnings(statuses);
    print_state_counts(statuses);
}

static json_t *json_from_nonempty_string(const char *text)
{
    return *text ? json_from_string(text) : json_null();
}

void report_job_statuses_json(member_status_list statuses)
{
    json_t *list = json_array();
    EACH (status, statuses) {
        json_t *json = json_object();
        json_put(json, "module", json_from_string(status->member->module));
        json_put(json, "state", json_from_string(member_state_names[status->state]));
        json_put(json, "job", json_from_nonempty_string(status->job_id));
        json_put(json, "reason", json_from_nonempty_string(status->reason));
        json_put(json, "log", json_from_nonempty_string(status->log_path));
        json_put(json, "output", json_from_nonempty_string(status->output_path));
        json_put(json, "warning", json_from_nonempty_string(status->warning));
        json_array_append_new(list, json);
    }
    report_json(list);
}
