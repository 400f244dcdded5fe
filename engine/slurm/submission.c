#include "slurm/submission.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/shared_group.h"

#include <time.h>
#include <unistd.h>

constexpr int MEMBERS_FORMAT = 1;
constexpr char MEMBERS_FILE[] = "members.json";

const char *submissions_get_directory(const struct store *store)
{
    return path_join(store->software_directory, ".jobs");
}

struct submission submission_read(const char *directory)
{
    struct stat status = {};
    lstat(directory, &status);
    json_auto_t *json = json_load_file(path_join(directory, MEMBERS_FILE), 0, nullptr);
    struct submission submission = {.name = path_basename(directory),
                                    .directory = directory,
                                    .owner = status.st_uid,
                                    .modules = json_get_string_list(json, "modules")};
    const json_t *members = json_object_get(json, "members");
    for (size_t i = 0; i < json_array_size(members); i++) {
        const json_t *member = json_array_get(members, i);
        PUSH(submission.members,
             ((struct job_member){
                 .module = json_get_string(member, "module"),
                 .modulefile = json_get_string(member, "modulefile"),
                 .recipe_hash = json_get_string(member, "recipe_hash"),
                 .submission_name = path_basename(json_get_string(member, "submission")),
                 .job_number = (int)json_integer_value(json_object_get(member, "job")),
                 .job_name = json_get_string(member, "job_name"),
                 .requested = json_is_true(json_object_get(member, "requested")),
                 .forced = json_is_true(json_object_get(member, "forced")),
                 .dependencies = json_get_string_list(member, "needs"),
             }));
    }
    return submission;
}

submission_list submissions_read_all(const struct store *store)
{
    submission_list submissions = {};
    directory_entry_list entries = directory_list_entries(submissions_get_directory(store));
    EACH (entry, entries)
        if (S_ISDIR(entry->type))
            PUSH(submissions,
                 submission_read(path_join(submissions_get_directory(store), entry->name)));
    return submissions;
}

bool submission_create(const struct store *store, struct submission *submission,
                       struct error *error)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *name = str_format("%011llx", (long long)now.tv_sec * 1000 + now.tv_nsec / 1000000);
    *submission =
        (struct submission){.name = name,
                            .directory = path_join(submissions_get_directory(store), name),
                            .owner = getuid()};
    if (mkdir(submission->directory, 0755) != 0)
        return fail_system(error, "cannot create the directory %s", submission->directory);
    file_apply_shared_group(submission->directory);
    return true;
}

bool submission_write(const struct submission *submission, struct error *error)
{
    json_t *members = json_array();
    EACH (member, submission->members)
        json_array_append_new(
            members,
            json_pack("{ss so ss ss si ss sb sb so}", "module", member->module, "modulefile",
                      json_from_string(member->modulefile), "recipe_hash", member->recipe_hash,
                      "submission", member->submission_name, "job", member->job_number, "job_name",
                      member->job_name, "requested", member->requested, "forced", member->forced,
                      "needs", json_from_string_list(member->dependencies)));
    const char *text =
        json_serialize(json_pack("{si so so}", "format", MEMBERS_FORMAT, "members", members,
                                 "modules", json_from_string_list(submission->modules)),
                       0);
    return file_write(path_join(submission->directory, MEMBERS_FILE), text, strlen(text), 0644,
                      error);
}
