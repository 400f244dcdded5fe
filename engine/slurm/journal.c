#include "slurm/journal.h"

#include "base/descriptor.h"
#include "base/file.h"
#include "base/shared_group.h"

#include <fcntl.h>

static const char *get_journal_path(struct journal journal)
{
    return str_format("%s/%d.journal", journal.submission_directory, journal.job_number);
}

// Takes over the reference to `entry`.
static void append_entry(struct journal journal, const char *module, json_t *entry)
{
    json_put(entry, "module", json_from_string(module));
    // The leading newline terminates a partial line that a failed node may have left.
    const char *line = str_format("\n%s\n", json_serialize(entry, 0));
    const char *path = get_journal_path(journal);
    AUTO_CLOSE int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0644);
    file_apply_shared_group(path);
    (void)descriptor_write(file, line, strlen(line));
}

void journal_record_package(struct journal journal, const char *module, const char *state,
                            const char *reason, const char *log_path)
{
    append_entry(journal, module,
                 json_pack("{ss so so}", "state", state, "reason", json_from_string(reason), "log",
                           json_from_string(log_path)));
}

void journal_record_job(struct journal journal, const char *job_id, const char *output_path,
                        const char *warning)
{
    append_entry(journal, JOURNAL_JOB_KEY,
                 json_pack("{so so so}", "id", json_from_string(job_id), "output",
                           json_from_string(output_path), "warning", json_from_string(warning)));
}

json_t *journal_read_latest(struct journal journal)
{
    struct buffer content = {};
    struct error ignored; // the file does not exist until the job starts
    (void)file_read(get_journal_path(journal), NO_SIZE_LIMIT, &content, &ignored);
    json_t *entries = json_object();
    string_list lines = str_split(buffer_get_string(&content), "\n");
    EACH (line, lines) {
        json_t *entry = json_loads(*line, 0, nullptr);
        if (entry)
            json_put(entries, json_get_string(entry, "module"), entry);
    }
    return entries;
}
