#include "cli/cmd_cache_push.h"

#include "install/cache_push_plan.h"
#include "report/console.h"

constexpr double BYTES_PER_MIB = 1024 * 1024;

bool cache_push_and_report(const struct run_report *report, const struct build_result *results,
                           struct error *error)
{
    push_attempt_list attempts = cache_push_plan(report->plan, results, report->settings);
    size_t pushed_count = 0, present_count = 0, failed_count = 0;
    EACH (attempt, attempts) {
        const struct cache_push_result *result = &attempt->result;
        pushed_count += result->byte_count > 0;
        if (attempt->error.message) {
            failed_count++;
            error_set_context(&attempt->error, attempt->error.status, "cannot push %s",
                              attempt->module);
            report_error(&attempt->error);
        } else if (result->skip_reason) {
            fprintf(report->stream, "== NOTICE: %s: not pushed, since %s\n", attempt->module,
                    result->skip_reason);
        } else if (result->byte_count) {
            fprintf(report->stream, "== %s: pushed %.1f MiB\n", attempt->module,
                    (double)result->byte_count / BYTES_PER_MIB);
        } else {
            present_count++;
        }
    }
    const char *directory = report->settings->cache.push_directory;
    fprintf(report->stream, "== Pushed %zu to %s, which had %zu already\n", pushed_count,
            sanitize_for_terminal(directory), present_count);
    if (failed_count)
        return fail(error, STATUS_GENERAL, "%zu of %zu installations could not be pushed to %s",
                    failed_count, attempts.count, directory);
    return true;
}
