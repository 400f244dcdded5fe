#include "slurm/job_state.h"

#include "base/path.h"
#include "slurm/commands.h"
#include "slurm/journal.h"

#include <unistd.h>

const char *const member_state_names[MEMBER_STATE_COUNT] = {"done",   "building", "queued",
                                                            "failed", "stopped",  "blocked"};

bool job_state_query_queue(submission_list submissions, struct map *queue, struct error *error)
{
    string_list owners = {};
    *queue = (struct map){};
    EACH (submission, submissions)
        string_list_add_unique(&owners, str_format("%u", (unsigned)submission->owner));
    if (!owners.count)
        return true;
    return slurm_query_queue(owners, queue, error);
}

// `job` is nullptr if Slurm no longer lists it.
static const char *get_stop_reason(const struct queued_job *job, bool has_started)
{
    static const struct {
        const char *slurm_state, *reason;
    } reasons[] = {
        {"TIMEOUT", "the job reached the time limit"},
        {"CANCELLED", "the job was cancelled"},
        {"NODE_FAIL", "the job's node was lost"},
        {"OUT_OF_MEMORY", "the job ran out of memory"},
        {"PREEMPTED", "the job was preempted"},
    };
    for (size_t i = 0; job && i < COUNT_OF(reasons); i++)
        if (str_equal(job->state, reasons[i].slurm_state))
            return reasons[i].reason;
    return has_started ? "the job ended early" : "the job did not run";
}

// Returns the first dependency of `member` that will not be installed, or nullptr.
static const char *find_blocking_dependency(const struct job_member *member,
                                            const struct map *statuses_by_module)
{
    EACH (module, member->dependencies) {
        const struct member_status *status = map_get(statuses_by_module, *module);
        if (status && status->state >= MEMBER_STATE_FAILED)
            return *module;
    }
    return nullptr;
}

static bool has_state(const json_t *journal_entry, enum member_state state)
{
    return str_equal(json_get_string(journal_entry, "state"), member_state_names[state]);
}

// Sets the state and reason of `status`. `entry` is the package's latest journal entry; it and
// `job` may be nullptr.
static void derive_state(struct member_status *status, const json_t *entry,
                         const struct queued_job *job, const struct map *statuses_by_module)
{
    const struct job_member *member = status->member;
    const char *blocker = find_blocking_dependency(member, statuses_by_module);
    if (has_state(entry, MEMBER_STATE_DONE) ||
        (!member->forced && !status->job_is_active && path_exists(member->modulefile))) {
        status->state = MEMBER_STATE_DONE;
    } else if (has_state(entry, MEMBER_STATE_FAILED)) {
        status->state = MEMBER_STATE_FAILED;
        status->reason = json_get_string(entry, "reason");
        status->log_path = json_get_string(entry, "log");
    } else if (blocker || has_state(entry, MEMBER_STATE_BLOCKED)) {
        status->state = MEMBER_STATE_BLOCKED;
        status->reason =
            str_format("needs %s", blocker ? blocker : json_get_string(entry, "reason"));
    } else if (job && job->is_active) {
        bool is_building =
            has_state(entry, MEMBER_STATE_BUILDING) && str_equal(job->state, "RUNNING");
        status->state = is_building ? MEMBER_STATE_BUILDING : MEMBER_STATE_QUEUED;
        if (str_equal(job->state, "PENDING") && !str_equal(job->reason, "None"))
            status->reason = job->reason;
    } else {
        status->state = MEMBER_STATE_STOPPED;
        status->reason = get_stop_reason(job, str_is_nonempty(status->output_path));
    }
}

// `journals` caches the result by job name, and owns it.
static const json_t *get_journal(json_t *journals, const struct submission *submission,
                                 const struct job_member *member)
{
    if (!json_object_get(journals, member->job_name)) {
        const char *directory =
            path_join(path_dirname(submission->directory), member->submission_name);
        json_put(journals, member->job_name,
                 journal_read_latest((struct journal){directory, member->job_number}));
    }
    return json_object_get(journals, member->job_name);
}

member_status_list job_state_get_submission_status(const struct submission *submission,
                                                   const struct map *queue)
{
    member_status_list statuses = {};
    struct map statuses_by_module = {};
    json_auto_t *journals = json_object();
    RESERVE(statuses, submission->members.count); // the map points into the list
    EACH (member, submission->members) {
        const json_t *journal = get_journal(journals, submission, member);
        const json_t *job_entry = json_object_get(journal, JOURNAL_JOB_KEY);
        const struct queued_job *job = map_get(queue, member->job_name);
        struct member_status status = {
            .member = member,
            .job_is_active = job && job->is_active,
            .job_is_in_submission = str_equal(member->submission_name, submission->name),
            .job_id = job ? job->id : json_get_string(job_entry, "id"),
            .reason = "",
            .log_path = "",
            .output_path = json_get_string(job_entry, "output"),
            .warning = json_get_string(job_entry, "warning"),
        };
        derive_state(&status, json_object_get(journal, member->module), job, &statuses_by_module);
        PUSH(statuses, status);
        map_put(&statuses_by_module, member->module, &statuses.items[statuses.count - 1]);
    }
    return statuses;
}

member_status_list job_state_get_user_status(submission_list submissions, const struct map *queue)
{
    struct map latest_by_module = {};
    EACH (submission, submissions) {
        if (submission->owner != getuid())
            continue;
        member_status_list statuses = job_state_get_submission_status(submission, queue);
        EACH (status, statuses)
            map_put(&latest_by_module, status->member->module, status);
    }
    member_status_list latest = {};
    EACH (entry, latest_by_module.entries)
        PUSH(latest, *(const struct member_status *)entry->value);
    return latest;
}

string_list job_state_list_active_jobs(const struct submission *submission, const struct map *queue)
{
    struct map jobs_by_id = {};
    EACH (member, submission->members) {
        const struct queued_job *job = map_get(queue, member->job_name);
        if (job && job->is_active && str_equal(member->submission_name, submission->name))
            map_put(&jobs_by_id, job->id, job);
    }
    return map_list_keys(&jobs_by_id);
}

// Returns true if the journals lack a final state for a member of `submission`. With an empty
// queue, such a member appears as stopped.
static bool has_unfinished_member(const struct submission *submission)
{
    member_status_list statuses = job_state_get_submission_status(submission, &(struct map){});
    EACH (status, statuses)
        if (status->state == MEMBER_STATE_STOPPED)
            return true;
    return false;
}

string_list job_state_list_modules_in_use(const struct store *store)
{
    submission_list submissions = submissions_read_all(store), unfinished = {};
    EACH (submission, submissions)
        if (has_unfinished_member(submission))
            PUSH(unfinished, *submission);
    struct map queue;
    struct error ignored;
    bool has_queue = job_state_query_queue(unfinished, &queue, &ignored);
    string_list modules = {};
    EACH (submission, unfinished)
        if (!has_queue || job_state_list_active_jobs(submission, &queue).count)
            string_list_add_all(&modules, submission->modules);
    return modules;
}
