#include "slurm/submit.h"

#include "base/digest.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/lock.h"
#include "base/path.h"
#include "base/version.h"
#include "install/package_paths.h"
#include "install/priority_queue.h"
#include "recipe/hash.h"
#include "recipe/site_config.h"
#include "slurm/job_state.h"
#include "slurm/plan_serializer.h"

#include <unistd.h>

struct submitter {
    const struct plan *plan;
    const struct build_settings *settings;
    const struct build_result *fetch_results;
    const struct job_request *request;
    struct submit_result *result;
    struct submission submission;
    struct map active_members; // module to member_status, for what active jobs have yet to install
    size_t active_job_count;   // of this user in this prefix

    // These arrays are indexed by package index.
    struct job_member *members;
    const struct member_status **delegated; // not nullptr if an earlier job installs the package
};

package_job_list submit_preview_jobs(const struct plan *plan, const struct build_settings *settings,
                                     size_t max_jobs)
{
    return jobs_partition_plan(plan, plan_estimate_costs(plan, &settings->fetch), max_jobs);
}

// Finds the active members and jobs, and removes this user's submissions that have no active job.
[[nodiscard]] static bool scan_submissions(struct submitter *submitter, struct error *error)
{
    submission_list submissions = submissions_read_all(&submitter->settings->store);
    struct map queue;
    if (!job_state_query_queue(submissions, &queue, error))
        return false;
    EACH (submission, submissions) {
        member_status_list statuses = job_state_get_submission_status(submission, &queue);
        bool has_active_job = false;
        EACH (status, statuses) {
            has_active_job |= status->job_is_active;
            if (status->state == MEMBER_STATE_QUEUED || status->state == MEMBER_STATE_BUILDING)
                map_put(&submitter->active_members, status->member->module, status);
        }
        if (submission->owner != getuid())
            continue;
        submitter->active_job_count += job_state_list_active_jobs(submission, &queue).count;
        struct error ignored; // the next submission tries again
        if (!has_active_job)
            (void)tree_remove(submission->directory, &ignored);
    }
    return true;
}

// Leaves `package` to the earlier job that `active` describes, if that job has the same effect.
[[nodiscard]] static bool delegate_member(struct submitter *submitter,
                                          const struct package *package,
                                          const struct member_status *active, struct error *error)
{
    struct job_member *member = &submitter->members[package->index];
    if (!str_equal(active->member->recipe_hash, member->recipe_hash)) {
        error_set(error, STATUS_DEPENDENCY, "job %s will install %s from another recipe",
                  active->job_id, package->module);
        return fail_with_hint(error, "wait for that job, or if it is yours, stop it with "
                                     "--job-cancel");
    }
    // A new job is needed to mark the package as requested, or to rebuild it.
    if ((member->requested && !active->member->requested) ||
        (member->forced && !active->member->forced))
        return true;
    submitter->delegated[package->index] = active;
    submitter->result->already_submitted_count++;
    member->submission_name = active->member->submission_name;
    member->job_number = active->member->job_number;
    member->job_name = active->member->job_name;
    return true;
}

[[nodiscard]] static bool create_member(struct submitter *submitter, const struct package *package,
                                        struct error *error)
{
    const struct build_settings *settings = submitter->settings;
    struct job_member *member = &submitter->members[package->index];
    *member = (struct job_member){
        .module = package->module,
        .modulefile = package_get_install_paths(package, &settings->store).modulefile,
        .submission_name = submitter->submission.name,
        .requested = package->is_requested,
        .forced = package->modulefile || install_has_last_step(settings, package),
    };
    if (!recipe_compute_hash(package->recipe, &member->recipe_hash, error))
        return false;
    // An earlier job would not wait for a dependency that this submission builds.
    bool has_new_dependency = false;
    package_list dependencies = jobs_find_pending_dependencies(package);
    EACH (dependency, dependencies) {
        PUSH(member->dependencies, (*dependency)->module);
        has_new_dependency |= !submitter->delegated[(*dependency)->index];
    }
    const struct member_status *active = map_get(&submitter->active_members, package->module);
    if (!active || has_new_dependency)
        return true;
    return delegate_member(submitter, package, active, error);
}

static const char *format_job_label(const struct package_job *job)
{
    const struct package *last = job->packages.items[job->packages.count - 1];
    return str_format("%s-%s", last->name, last->version);
}

// Creates the submission's members and partitions them into jobs.
[[nodiscard]] static bool assign_jobs(struct submitter *submitter, struct error *error)
{
    const struct plan *plan = submitter->plan;
    long long *costs = plan_estimate_costs(plan, &submitter->settings->fetch);
    EACH (package, plan->packages) {
        if ((*package)->action != ACTION_KEEP && !create_member(submitter, *package, error))
            return false;
        if (submitter->delegated[(*package)->index])
            costs[(*package)->index] = 0;
    }
    size_t max_jobs = submitter->request->max_jobs, active_count = submitter->active_job_count;
    package_job_list jobs =
        jobs_partition_plan(plan, costs, max_jobs > active_count ? max_jobs - active_count : 0);
    if (jobs.count && max_jobs && max_jobs <= active_count) {
        error_set(error, STATUS_OPTION,
                  "you have %zu jobs for this prefix already, and --job-max-jobs is %zu",
                  active_count, max_jobs);
        return fail_with_hint(error, "run this command again after --job-wait");
    }
    EACH (job, jobs)
        EACH (package, job->packages) {
            struct job_member *member = &submitter->members[(*package)->index];
            member->job_number = (int)(job - jobs.items) + 1;
            member->job_name = str_format("%s@eb-%s-%d", format_job_label(job),
                                          submitter->submission.name, member->job_number);
        }
    EACH (package, plan->packages)
        if ((*package)->action != ACTION_KEEP)
            PUSH(submitter->submission.members, submitter->members[(*package)->index]);
    submitter->submission.modules = package_list_get_modules(plan->packages);
    submitter->result->jobs = jobs;
    return true;
}

// Appends `site` to `pairs`. Its easyblocks and toolchains may be edited while the jobs wait, so
// the jobs use copies in `directory`.
[[nodiscard]] static bool serialize_site(const struct site_config *site, const char *directory,
                                         kv_list *pairs, struct error *error)
{
    struct site_config snapshot = *site;
    struct map copies_by_library = {};
    snapshot.definitions = (kv_list){};
    EACH (definition, site->definitions) {
        const char *path = kv_get_value(*definition);
        const char *library = path_join(path_dirname(path), "lib");
        const char *copy_directory = map_get(&copies_by_library, library);
        if (!copy_directory) {
            copy_directory =
                str_format("%s/definitions/%zu", directory, copies_by_library.entries.count);
            map_put(&copies_by_library, library, copy_directory);
            if (is_directory(library) &&
                !tree_copy(library, path_join(copy_directory, "lib"), error))
                return false;
        }
        const char *copy_path = path_join(copy_directory, path_basename(path));
        if (!file_copy(path, copy_path, error))
            return false;
        kv_list_add(&snapshot.definitions, kv_get_key(*definition), copy_path);
    }
    members_pack(site_members, &snapshot, pairs);
    return true;
}

// The file is private because it may contain secrets. Its `digest` goes into each job script, which
// Slurm stores where other users of the prefix cannot change it.
[[nodiscard]] static bool write_plan(const struct submitter *submitter, const char **digest,
                                     struct error *error)
{
    const char *directory = submitter->submission.directory;
    kv_list pairs = STRING_LIST("engine=" EB_LITE_VERSION);
    kv_list_add(&pairs, "output_directory", submitter->request->output_directory);
    string_list_add_all(&pairs, submitter->request->settings);
    if (!serialize_site(submitter->settings->site, directory, &pairs, error))
        return false;
    if (!plan_serialize(submitter->plan, submitter->result->jobs, submitter->fetch_results,
                        directory, &pairs, error))
        return false;
    struct buffer content = kv_list_pack(pairs);
    *digest = digest_sha256_bytes(content.bytes, content.length);
    return file_write(path_join(directory, PLAN_FILE), content.bytes, content.length, 0600, error);
}

// Sets the IDs of the jobs that `slurm_job` waits for, including those of earlier submissions.
static void add_job_dependencies(const struct submitter *submitter, const struct package_job *job,
                                 struct slurm_job *slurm_job)
{
    string_list job_ids = submitter->result->job_ids;
    EACH (index, job->after_success)
        PUSH(slurm_job->after_success, job_ids.items[*index]);
    EACH (index, job->after_end)
        PUSH(slurm_job->after_end, job_ids.items[*index]);
    EACH (package, job->packages) {
        package_list dependencies = jobs_find_pending_dependencies(*package);
        EACH (dependency, dependencies) {
            const struct member_status *delegated = submitter->delegated[(*dependency)->index];
            if (delegated)
                string_list_add_unique(&slurm_job->after_end, delegated->job_id);
        }
    }
}

[[nodiscard]] static bool submit_job(const struct submitter *submitter,
                                     const struct package_job *job, const char *plan_digest,
                                     struct error *error)
{
    const struct job_member *member = &submitter->members[job->packages.items[0]->index];
    struct slurm_job slurm_job = submitter->request->job_defaults;
    slurm_job.name = member->job_name;
    slurm_job.output_prefix =
        path_join(submitter->request->output_directory, format_job_label(job));
    slurm_job.script =
        str_format("#!/bin/sh\nexec %s " RUN_JOB_FLAG " %s %d %s\n",
                   shell_quote(path_realpath("/proc/self/exe")),
                   shell_quote(submitter->submission.directory), member->job_number, plan_digest);
    add_job_dependencies(submitter, job, &slurm_job);
    const char *job_id;
    if (slurm_submit_job(&slurm_job, &job_id, error)) {
        PUSH(submitter->result->job_ids, job_id);
        return true;
    }
    bool may_be_job_limit = submitter->result->job_ids.count || strstr(error->message, "Submit") ||
                            strstr(error->message, "temporarily unavailable");
    if (may_be_job_limit)
        error_set_hint(error, "the same command submits the rest later; if Slurm limits your "
                              "jobs, --job-max-jobs makes fewer and larger ones");
    return false;
}

[[nodiscard]] static bool write_and_submit_jobs(struct submitter *submitter, struct error *error)
{
    const char *plan_digest;
    if (!assign_jobs(submitter, error) || !write_plan(submitter, &plan_digest, error))
        return false;
    if (!submission_write(&submitter->submission, error))
        return false;
    EACH (job, submitter->result->jobs)
        if (!submit_job(submitter, job, plan_digest, error))
            return false;
    return true;
}

[[nodiscard]] static bool submit_under_lock(struct submitter *submitter, struct error *error)
{
    if (!scan_submissions(submitter, error) ||
        !submission_create(&submitter->settings->store, &submitter->submission, error))
        return false;
    if (write_and_submit_jobs(submitter, error))
        return true;
    struct error ignored; // the next submission tries again
    if (!submitter->result->job_ids.count)
        (void)tree_remove(submitter->submission.directory, &ignored);
    return false;
}

bool submit_plan(const struct plan *plan, const struct build_settings *settings,
                 const struct build_result *fetch_results, const struct job_request *request,
                 struct submit_result *result, struct error *error)
{
    *result = (struct submit_result){};
    struct submitter submitter = {
        .plan = plan,
        .settings = settings,
        .fetch_results = fetch_results,
        .request = request,
        .result = result,
        .members = arena_allocate(plan->packages.count * sizeof *submitter.members),
        .delegated = arena_allocate(plan->packages.count * sizeof *submitter.delegated),
    };
    if (!directory_create(request->output_directory, error))
        return false;
    if (access(request->output_directory, W_OK) != 0)
        return fail_system(error, "the jobs cannot write their output in %s",
                           request->output_directory);
    struct lock lock;
    const char *lock_path = path_join(submissions_get_directory(&settings->store), "lock");
    if (!lock_acquire(&lock, lock_path, nullptr, nullptr, error))
        return false;
    bool succeeded = submit_under_lock(&submitter, error);
    lock_release(&lock, false);
    return succeeded;
}
