#include "report/time_estimate.h"

#include "base/file.h"
#include "base/path.h"
#include "install/priority_queue.h"

#include <stdlib.h>
#include <sys/stat.h>

// This file in the user's cache has lines of the form module=seconds, with the most recent last.
static constexpr char HISTORY_FILE[] = "build-times";
constexpr size_t MAX_HISTORY_ENTRIES = 2000;
constexpr size_t MAX_HISTORY_BYTES = 1024 * 1024;
constexpr double MAX_PLAUSIBLE_SECONDS = 1e7;
constexpr int MILLISECONDS_PER_SECOND = 1000;

static kv_list read_history(void)
{
    struct buffer content = {};
    struct error ignored; // the file does not exist before the first build
    (void)file_read(path_get_in_user_cache(HISTORY_FILE), MAX_HISTORY_BYTES, &content, &ignored);
    return str_split(buffer_get_string(&content), "\n");
}

static void write_history(kv_list entries)
{
    if (entries.count > MAX_HISTORY_ENTRIES)
        entries = string_list_from_array(entries.items + entries.count - MAX_HISTORY_ENTRIES);
    // The umask of the sharing policy is meant for the prefix, not for the home directory.
    mode_t previous_umask = umask(077);
    struct error ignored; // only later estimates depend on the file
    (void)file_write_text(path_get_in_user_cache(HISTORY_FILE),
                          str_format("%s\n", string_list_join(entries, "\n")), &ignored);
    umask(previous_umask);
}

const double *estimate_build_times(const struct plan *plan)
{
    struct map times = {}; // by module, and by package name
    kv_list history = read_history();
    EACH (entry, history) {
        const char *module = kv_get_key(*entry);
        map_put(&times, module, kv_get_value(*entry));
        map_put(&times, path_dirname(module), kv_get_value(*entry));
    }
    double *estimates = arena_allocate(plan->packages.count * sizeof *estimates);
    EACH (entry, plan->packages) {
        const struct package *package = *entry;
        const char *text = map_get(&times, package->module);
        if (!text)
            text = map_get(&times, package->name);
        if (!text || package->action != ACTION_BUILD)
            continue;
        double seconds = strtod(text, nullptr);
        if (seconds > 0 && seconds < MAX_PLAUSIBLE_SECONDS)
            estimates[package->index] = seconds;
    }
    return estimates;
}

double estimate_remaining_time(const struct plan *plan, const double *remaining_seconds,
                               int job_count)
{
    long long *costs = arena_allocate(plan->packages.count * sizeof *costs);
    long long total_cost = 0;
    for (size_t i = 0; i < plan->packages.count; i++) {
        costs[i] = (long long)(remaining_seconds[i] * MILLISECONDS_PER_SECOND);
        total_cost += costs[i];
    }
    // The run takes at least the total divided among the jobs, and at least its critical path.
    priority_add_critical_path_costs(plan, costs);
    long long milliseconds = total_cost / job_count;
    for (size_t i = 0; i < plan->packages.count; i++)
        if (costs[i] > milliseconds)
            milliseconds = costs[i];
    return (double)milliseconds / MILLISECONDS_PER_SECOND;
}

void estimate_record_build_times(const struct plan *plan, const struct build_result *results)
{
    struct map new_entries = {}; // by module
    EACH (package, plan->packages) {
        const struct build_result *result = &results[(*package)->index];
        if (result->usage.file_count && !result->restored_from && !result->resumed)
            map_put(&new_entries, (*package)->module,
                    str_format("%s=%.3f", (*package)->module, result->elapsed_seconds));
    }
    if (!new_entries.entries.count)
        return;
    kv_list old_entries = read_history(), entries = {};
    EACH (entry, old_entries)
        if (!map_get(&new_entries, kv_get_key(*entry)))
            PUSH(entries, *entry);
    EACH (entry, new_entries.entries)
        PUSH(entries, entry->value);
    write_history(entries);
}
