#include "slurm/job_plan.h"

#include "base/descriptor.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/path.h"
#include "base/version.h"
#include "recipe/version_compare.h"
#include "slurm/job_state.h"
#include "slurm/submit.h"

bool job_plan_read(const char *submission_directory, const char *expected_digest,
                   kv_list *serialized, struct error *error)
{
    struct buffer content = {};
    const char *path = path_join(submission_directory, PLAN_FILE);
    if (!file_read(path, NO_SIZE_LIMIT, &content, error))
        return fail_with_hint(error, "the prefix must be on a file system that the nodes share");
    const char *digest = digest_sha256_bytes(buffer_get_string(&content), content.length);
    if (!str_equal(digest, expected_digest))
        return fail(error, STATUS_CHECKSUM, "%s has changed since the job was submitted", path);

    *serialized = kv_list_unpack(content.bytes, content.length);
    const char *submitter_version = kv_list_get(*serialized, "engine");
    if (submitter_version && version_compare(submitter_version, EB_LITE_VERSION) <= 0)
        return true;
    error_set(error, STATUS_GENERAL,
              "eb-lite %s submitted this job, but the job runs an older version, " EB_LITE_VERSION,
              submitter_version ? submitter_version : "of an unknown version");
    return fail_with_hint(error, "run the same command again");
}

// Returns the last dependency of `member` that is neither done nor among the `queued_modules` of
// this job, or nullptr if there is none.
static const char *find_missing_dependency(const struct job_member *member,
                                           const struct map *statuses_by_module,
                                           const struct map *queued_modules)
{
    const char *missing = nullptr;
    EACH (module, member->dependencies) {
        const struct member_status *status = map_get(statuses_by_module, *module);
        if (status && status->state != MEMBER_STATE_DONE && !map_get(queued_modules, *module))
            missing = *module;
    }
    return missing;
}

blocked_package_list job_plan_skip_done_and_blocked(struct plan *plan, struct journal journal)
{
    struct submission submission = submission_read(journal.submission_directory);
    member_status_list statuses = job_state_get_submission_status(&submission, &(struct map){});
    struct map statuses_by_module = {}, queued_modules = {};
    EACH (status, statuses)
        map_put(&statuses_by_module, status->member->module, status);

    blocked_package_list blocked = {};
    for (size_t i = 0; i < plan->packages.count; i++) {
        struct package *package = plan_get_mutable_package(plan, i);
        const struct member_status *status = map_get(&statuses_by_module, package->module);
        if (package->action == ACTION_KEEP || !status)
            continue;
        enum member_state state = MEMBER_STATE_DONE;
        const char *missing = nullptr;
        if (status->state != MEMBER_STATE_DONE) {
            missing = find_missing_dependency(status->member, &statuses_by_module, &queued_modules);
            state = missing ? MEMBER_STATE_BLOCKED : MEMBER_STATE_QUEUED;
        }
        journal_record_package(journal, package->module, member_state_names[state], missing,
                               nullptr);
        if (state == MEMBER_STATE_QUEUED)
            map_put(&queued_modules, package->module, package);
        else
            package->action = ACTION_KEEP;
        if (missing) {
            package->is_requested = false;
            PUSH(blocked, ((struct blocked_package){package->module, missing}));
        }
    }
    return blocked;
}
