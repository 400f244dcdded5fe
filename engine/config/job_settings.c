#include "config/job_settings.h"

#include "base/path.h"

#include <stdlib.h>

constexpr long long DEFAULT_WALLTIME_MINUTES = 24 * 60;
constexpr double MAX_WALLTIME_HOURS = 100000;

bool job_settings_get_max_jobs(const struct options *options, size_t *max_jobs, struct error *error)
{
    const char *text = option_get_string(options, OPTION_JOB_MAX_JOBS);
    long long number = 0;
    if (text && (!str_parse_integer(text, &number) || number < 0))
        return fail(error, STATUS_OPTION,
                    "--job-max-jobs takes a whole number, or 0 for no limit, not '%s'", text);
    *max_jobs = (size_t)number;
    return true;
}

// Parses `text` as a positive number of hours or as H:MM:SS, and rounds up to whole `minutes`.
[[nodiscard]] static bool parse_walltime(const char *text, long long *minutes)
{
    char *end;
    double hours = strtod(text, &end);
    if (!*end) {
        *minutes = hours > 0 && hours < MAX_WALLTIME_HOURS ? (long long)(hours * 60 + 0.999) : 0;
        return *minutes > 0;
    }
    // One colon is ambiguous: Slurm reads 1:30 as minutes and seconds, and most users do not.
    if (strchr(text, ':') == strrchr(text, ':'))
        return false;
    return slurm_parse_time(text, minutes) && *minutes > 0;
}

// Sets the time limit of `job`. Slurm may accept a job that exceeds the partition's limit and then
// never start it, so the limit is checked here.
[[nodiscard]] static bool set_time_limit(const struct options *options, struct slurm_job *job,
                                         struct error *error)
{
    const char *text = option_get_string(options, OPTION_JOB_MAX_WALLTIME);
    long long minutes = DEFAULT_WALLTIME_MINUTES, max_minutes;
    if (text && !parse_walltime(text, &minutes))
        return fail(error, STATUS_OPTION,
                    "--job-max-walltime takes hours, such as 2 or 0.5, or H:MM:SS, not '%s'", text);
    if (!slurm_query_time_limit(job->partition, &max_minutes, error))
        return false;
    if (text && minutes > max_minutes)
        return fail(error, STATUS_OPTION,
                    "--job-max-walltime=%s exceeds the partition's limit of %lld:%02lld:00", text,
                    max_minutes / 60, max_minutes % 60);
    job->time_limit_minutes = minutes < max_minutes ? minutes : max_minutes;
    return true;
}

// Unsets the path option `id` if it is in the runtime directory of the login session, which does
// not exist on the compute nodes.
static void unset_session_path(struct options *options, enum option_id id)
{
    const char *session_directory = getenv("XDG_RUNTIME_DIR");
    if (str_is_nonempty(session_directory) && option_is_enabled(options, id) &&
        path_is_within(option_get_string(options, id), session_directory))
        options->values[id] = (struct option_value){};
}

static kv_list serialize_job_settings(const struct options *options)
{
    struct options job_options = options_copy(options);
    unset_session_path(&job_options, OPTION_BUILDPATH);
    unset_session_path(&job_options, OPTION_TMPDIR);
    job_options.values[OPTION_KEEP_GOING].is_enabled = true;
    job_options.values[OPTION_JSON].is_enabled = false;
    kv_list serialized = {};
    options_serialize(&job_options, &serialized);
    string_list directories = str_split(getenv("MODULEPATH"), ":");
    EACH (directory, directories)
        kv_list_add(&serialized, "module_path", path_make_absolute(*directory));
    return serialized;
}

bool job_request_from_options(const struct options *options, struct job_request *request,
                              struct error *error)
{
    *request = (struct job_request){
        .job_defaults = {.account = option_get_string(options, OPTION_JOB_ACCOUNT),
                         .partition = option_get_string(options, OPTION_JOB_PARTITION),
                         .core_count = options->values[OPTION_JOB_CORES].number},
        .output_directory = option_is_enabled(options, OPTION_JOB_OUTPUT_DIR)
                                ? option_get_string(options, OPTION_JOB_OUTPUT_DIR)
                                : path_make_absolute("."),
        .settings = serialize_job_settings(options),
    };
    if (strchr(request->output_directory, '\\')) {
        error_set(error, STATUS_OPTION, "Slurm cannot write to %s, whose name has a backslash",
                  request->output_directory);
        return fail_with_hint(error, "specify another directory with --job-output-dir");
    }
    return job_settings_get_max_jobs(options, &request->max_jobs, error) &&
           set_time_limit(options, &request->job_defaults, error);
}
