// Tests of a Slurm job's journal, and of how a job uses the journals to skip packages.
#include "slurm/journal.h"

#include "base/digest.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/version.h"
#include "slurm/job_plan.h"
#include "slurm/submission.h"
#include "slurm/submit.h"
#include "support.h"

static const char *read_field(struct journal journal, const char *module, const char *key)
{
    json_auto_t *entries = journal_read_latest(journal);
    return str_dup(json_get_string(json_object_get(entries, module), key));
}

static void test_journal_of_unstarted_job_is_empty(void **)
{
    json_auto_t *entries = journal_read_latest((struct journal){".", 0});
    assert_true(json_is_object(entries));
    assert_int_equal(json_object_size(entries), 0);
}

static void test_last_entry_of_each_module_is_read(void **)
{
    struct journal journal = {".", 3};
    journal_record_job(journal, "42", "/job.out", nullptr);
    journal_record_package(journal, "a/1", "building", nullptr, nullptr);
    journal_record_package(journal, "b/1", "done", nullptr, nullptr);
    journal_record_package(journal, "a/1", "failed", "first line\nsecond line", "/a.log");

    assert_string_equal(read_field(journal, "a/1", "state"), "failed");
    assert_string_equal(read_field(journal, "a/1", "reason"), "first line\nsecond line");
    assert_string_equal(read_field(journal, "a/1", "log"), "/a.log");
    assert_string_equal(read_field(journal, "b/1", "state"), "done");
    assert_string_equal(read_field(journal, JOURNAL_JOB_KEY, "id"), "42");
    assert_string_equal(read_field(journal, JOURNAL_JOB_KEY, "output"), "/job.out");
    assert_string_equal(read_field((struct journal){".", 4}, "a/1", "state"), "");
}

static void test_partial_line_does_not_hide_other_entries(void **)
{
    struct journal journal = {".", 0};
    write_file("0.journal", "{\"state\": \"done\", \"module\": \"a/1\"}\n{\"state\": \"buil");
    journal_record_package(journal, "b/1", "queued", nullptr, nullptr);
    assert_string_equal(read_field(journal, "a/1", "state"), "done");
    assert_string_equal(read_field(journal, "b/1", "state"), "queued");
}

// Adds `module` to job `job_number` of `submission`, and to `plan` as job 1 would deserialize it.
static struct package *add_member(struct submission *submission, struct plan *plan,
                                  const char *module, int job_number, const char *dependency)
{
    PUSH(submission->members, ((struct job_member){.module = module,
                                                   .modulefile = path_join("absent", module),
                                                   .recipe_hash = "",
                                                   .submission_name = submission->name,
                                                   .job_number = job_number,
                                                   .job_name = str_format("job-%d", job_number),
                                                   .dependencies = STRING_LIST(dependency)}));
    struct package *package = NEW(struct package);
    package->module = module;
    package->action = job_number == 1 ? ACTION_BUILD : ACTION_KEEP;
    package->is_requested = true;
    plan_add_package(plan, package);
    return package;
}

static void test_job_skips_done_and_blocked_packages(void **)
{
    struct submission submission = {.name = "submission",
                                    .directory = path_make_absolute("submission")};
    struct plan plan = {};
    add_member(&submission, &plan, "good/1", 0, nullptr);
    add_member(&submission, &plan, "bad/1", 0, nullptr);
    const struct package *done = add_member(&submission, &plan, "done/1", 1, "good/1");
    const struct package *ready = add_member(&submission, &plan, "ready/1", 1, "good/1");
    const struct package *later = add_member(&submission, &plan, "later/1", 1, "ready/1");
    const struct package *direct = add_member(&submission, &plan, "direct/1", 1, "bad/1");
    add_member(&submission, &plan, "indirect/1", 1, "direct/1");
    struct error error;
    assert_true(directory_create(submission.directory, &error));
    assert_true(submission_write(&submission, &error));
    struct journal other_journal = {submission.directory, 0}, journal = {submission.directory, 1};
    journal_record_package(other_journal, "good/1", "done", nullptr, nullptr);
    journal_record_package(other_journal, "bad/1", "failed", "error", nullptr);
    journal_record_package(journal, "done/1", "done", nullptr, nullptr);

    blocked_package_list blocked = job_plan_skip_done_and_blocked(&plan, journal);

    assert_int_equal(blocked.count, 2);
    assert_string_equal(blocked.items[0].module, "direct/1");
    assert_string_equal(blocked.items[0].missing_dependency, "bad/1");
    assert_string_equal(blocked.items[1].module, "indirect/1");
    assert_string_equal(blocked.items[1].missing_dependency, "direct/1");
    assert_int_equal(done->action, ACTION_KEEP);
    assert_int_equal(ready->action, ACTION_BUILD);
    assert_int_equal(later->action, ACTION_BUILD);
    assert_int_equal(direct->action, ACTION_KEEP);
    assert_true(done->is_requested);
    assert_false(direct->is_requested);
    assert_string_equal(read_field(journal, "later/1", "state"), "queued");
    assert_string_equal(read_field(journal, "direct/1", "state"), "blocked");
    assert_string_equal(read_field(journal, "direct/1", "reason"), "bad/1");
}

// Writes a plan file as eb-lite `version` would, and returns its digest.
static const char *write_plan_file(const char *version)
{
    struct buffer content = kv_list_pack(STRING_LIST(str_format("engine=%s", version)));
    struct error error;
    assert_true(file_write(PLAN_FILE, content.bytes, content.length, 0644, &error));
    return digest_sha256_bytes(content.bytes, content.length);
}

static void test_job_rejects_modified_or_newer_plan(void **)
{
    kv_list serialized;
    struct error error;
    assert_true(job_plan_read(".", write_plan_file("0.1.0"), &serialized, &error));
    assert_string_equal(kv_list_get(serialized, "engine"), "0.1.0");
    const char *current_digest = write_plan_file(EB_LITE_VERSION);
    assert_true(job_plan_read(".", current_digest, &serialized, &error));

    const char *newer_digest = write_plan_file("999.0");
    assert_false(job_plan_read(".", current_digest, &serialized, &error));
    assert_int_equal(error.status, STATUS_CHECKSUM);
    assert_false(job_plan_read(".", newer_digest, &serialized, &error));
    assert_non_null(strstr(error.message, "eb-lite 999.0 submitted this job"));
}

TEST_GROUP("journal", TEST(test_journal_of_unstarted_job_is_empty),
           TEST(test_last_entry_of_each_module_is_read),
           TEST(test_partial_line_does_not_hide_other_entries),
           TEST(test_job_skips_done_and_blocked_packages),
           TEST(test_job_rejects_modified_or_newer_plan))
