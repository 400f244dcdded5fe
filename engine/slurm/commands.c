#include "slurm/commands.h"

#include "base/path.h"
#include "base/process.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>

// These variables would filter a listing, make a command prompt, redirect a job's streams, or make
// sbatch wait or start a job array.
constexpr char REMOVED_VARIABLES[] =
    "@(SQUEUE_*|SINFO_*|SCANCEL_*|SBATCH_WAIT|SBATCH_ARRAY_INX|SBATCH_ERROR|SBATCH_INPUT)";
constexpr char FINAL_STATES[] = "BOOT_FAIL CANCELLED COMPLETED DEADLINE FAILED NODE_FAIL "
                                "OUT_OF_MEMORY PREEMPTED REVOKED TIMEOUT";
constexpr long long MAX_TIME_FIELD = 1'000'000;

// Runs `command` with `input` as its standard input, and sets `lines` to its non-empty output
// lines.
[[nodiscard]] static bool run_slurm_command(string_list command, const char *input,
                                            string_list *lines, struct error *error)
{
    const char *name = command.items[0];
    command.items[0] = path_find_program(name, getenv("PATH"));
    if (!command.items[0])
        return fail(error, STATUS_HOST, "Slurm's %s is not on PATH", name);
    struct buffer input_buffer = {}, output = {}, diagnostics = {};
    buffer_add(&input_buffer, input);
    struct process process = {.arguments = command,
                              .input = &input_buffer,
                              .output = &output,
                              .diagnostics = &diagnostics};
    kv_list environment = process_get_environment();
    EACH (variable, environment)
        if (fnmatch(REMOVED_VARIABLES, kv_get_key(*variable), FNM_EXTMATCH) != 0)
            PUSH(process.environment, *variable);
    if (!process_run(&process, error))
        return false;
    *lines = str_split(buffer_get_string(&output), "\n");
    if (process.wait_status)
        return fail(error, STATUS_HOST, "%s %s: %s", name, format_wait_status(process.wait_status),
                    str_trim(buffer_get_string(&diagnostics)));
    return true;
}

static void add_flag(string_list *command, const char *name, const char *value)
{
    if (str_is_nonempty(value))
        PUSH(*command, str_format("--%s=%s", name, value));
}

bool slurm_submit_job(const struct slurm_job *job, const char **job_id, struct error *error)
{
    // A job that is requeued after a node failure skips the packages that it has installed.
    string_list command =
        STRING_LIST("sbatch", "--parsable", "--nodes=1", "--ntasks=1", "--export=ALL", "--chdir=/",
                    "--requeue", "--open-mode=append", "--kill-on-invalid-dep=yes");
    string_list conditions = {}, lines;
    if (job->after_success.count)
        PUSH(conditions, str_format("afterok:%s", string_list_join(job->after_success, ":")));
    if (job->after_end.count)
        PUSH(conditions, str_format("afterany:%s", string_list_join(job->after_end, ":")));
    add_flag(&command, "dependency", string_list_join(conditions, ","));
    add_flag(&command, "job-name", job->name);
    add_flag(&command, "output",
             str_format("%s-%%j.out", str_replace(job->output_prefix, "%", "%%")));
    add_flag(&command, "time", str_format("%lld", job->time_limit_minutes));
    add_flag(&command, "cpus-per-task",
             job->core_count ? str_format("%d", job->core_count) : nullptr);
    add_flag(&command, "account", job->account);
    add_flag(&command, "partition", job->partition);
    if (!run_slurm_command(command, job->script, &lines, error))
        return false;
    // A site's sbatch wrapper may print other lines first.
    const char *last_line = lines.count ? lines.items[lines.count - 1] : "";
    *job_id = str_ndup(last_line, strspn(last_line, "0123456789"));
    if (!str_is_nonempty(*job_id))
        return fail(error, STATUS_HOST, "sbatch printed no job id: %s", last_line);
    return true;
}

bool slurm_cancel_jobs(string_list job_ids, struct error *error)
{
    if (!job_ids.count)
        return true;
    string_list command = STRING_LIST("scancel", "--quiet"), lines;
    string_list_add_all(&command, job_ids);
    return run_slurm_command(command, "", &lines, error);
}

bool slurm_query_queue(string_list user_ids, struct map *jobs, struct error *error)
{
    string_list command =
        STRING_LIST("squeue", "--noheader", "--all", "--states=all", "--format=%i|%T|%r|%j");
    string_list lines;
    add_flag(&command, "user", string_list_join(user_ids, ","));
    *jobs = (struct map){};
    if (!run_slurm_command(command, "", &lines, error))
        return false;
    EACH (line, lines) {
        string_list fields = str_split(*line, "|");
        if (fields.count != 4)
            continue;
        struct queued_job *job = map_get_or_create(jobs, fields.items[3], sizeof *job);
        *job = (struct queued_job){.id = fields.items[0],
                                   .state = fields.items[1],
                                   .reason = fields.items[2],
                                   .is_active = !is_word_in(fields.items[1], FINAL_STATES)};
    }
    return true;
}

bool slurm_parse_time(const char *text, long long *minutes)
{
    static const long long seconds_per_field[] = {1, 60, 3600, 86400};
    string_list fields = str_split(text, "-:");
    bool has_days = strchr(text, '-');
    long long seconds = 0, number;
    if (fields.count < 2 || fields.count > COUNT_OF(seconds_per_field) ||
        has_days != (fields.count == 4))
        return false;
    for (size_t i = 0; i < fields.count; i++) {
        if (!str_parse_integer(fields.items[i], &number) || number > MAX_TIME_FIELD)
            return false;
        seconds += number * seconds_per_field[fields.count - 1 - i];
    }
    *minutes = (seconds + 59) / 60;
    return true;
}

// sinfo appends an asterisk to the `name` of the default partition.
static bool is_selected_partition(const char *name, string_list selected_names)
{
    if (!selected_names.count)
        return str_ends_with(name, "*");
    return string_list_contains(selected_names, str_remove_suffix(name, "*"));
}

bool slurm_query_time_limit(const char *partition, long long *minutes, struct error *error)
{
    string_list selected_names = str_split(partition ? partition : getenv("SBATCH_PARTITION"), ",");
    string_list lines;
    *minutes = 0;
    if (!run_slurm_command(STRING_LIST("sinfo", "--noheader", "--all", "--format=%P %l"), "",
                           &lines, error))
        return false;
    EACH (line, lines) {
        string_list fields = str_split(*line, " ");
        if (fields.count != 2 || !is_selected_partition(fields.items[0], selected_names))
            continue;
        long long limit;
        if (!slurm_parse_time(fields.items[1], &limit))
            limit = LLONG_MAX;
        if (*minutes < limit)
            *minutes = limit;
    }
    if (!*minutes)
        *minutes = LLONG_MAX;
    return true;
}
