#include "report/summary.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/process.h"
#include "install/package_paths.h"
#include "plan/load_commands.h"
#include "recipe/site_config.h"
#include "report/console.h"
#include "report/diagnosis.h"
#include "report/terminal.h"
#include "report/units.h"

// Returns the shell commands that load the requested modules that are installed.
static string_list list_load_commands(const struct run_report *report,
                                      const struct build_result *results)
{
    string_list use_commands = {}, load_commands = {};
    EACH (entry, report->plan->packages) {
        const struct package *package = *entry;
        bool is_installed =
            package->action == ACTION_KEEP || results[package->index].status == BUILD_SUCCEEDED;
        if (!package->is_requested || !is_installed)
            continue;
        string_list commands =
            load_get_shell_lines(package_make_singleton_list(package),
                                 store_get_module_root(&report->settings->store), (string_list){});
        // In a module hierarchy, the position of a `module use` among the loads matters.
        EACH (command, commands) {
            if (str_starts_with(*command, "module use") && !package->hierarchy_level)
                string_list_add_unique(&use_commands, *command);
            else
                PUSH(load_commands, *command);
        }
    }
    string_list_add_all(&use_commands, load_commands);
    return use_commands;
}

// A build that --stop has ended counts as successful.
static bool is_successful(const struct build_result *result)
{
    return result->status == BUILD_SUCCEEDED || result->status == BUILD_STOPPED;
}

// Returns the text in parentheses after `package` in the summary, or nullptr for none.
static const char *format_result_details(const struct package *package,
                                         const struct build_result *results)
{
    const struct build_result *result = &results[package->index];
    if (result->status == BUILD_FAILED) {
        if (result->error.status == STATUS_INTERRUPTED)
            return "interrupted";
        const char *step = step_get_name(result->step);
        return step ? str_format("in the %s step", step) : nullptr;
    }
    if (result->usage.file_count)
        return str_format("%s, %s", format_duration(result->elapsed_seconds),
                          format_disk_usage(result->usage));
    if (is_successful(result))
        return format_duration(result->elapsed_seconds);
    package_list dependencies = package_get_all_dependencies(package);
    EACH (dependency, dependencies)
        if ((*dependency)->action != ACTION_KEEP && !is_successful(&results[(*dependency)->index]))
            return str_format("needs %s", (*dependency)->module);
    return nullptr;
}

static const char *format_result_label(FILE *stream, const struct build_result *result)
{
    if (is_successful(result))
        return terminal_apply_style(stream, STYLE_SUCCESS, "[SUCCESS]");
    if (result->status == BUILD_FAILED)
        return terminal_apply_style(stream, STYLE_ERROR, "[FAILED] ");
    return terminal_apply_style(stream, STYLE_WARNING, "[SKIPPED]");
}

void report_summary(const struct run_report *report, const struct build_result *results)
{
    FILE *stream = report->stream;
    struct buffer rows = {};
    struct disk_usage total = {};
    size_t attempted_count = 0, succeeded_count = 0, installed_count = 0;
    EACH (package, report->plan->packages) {
        if ((*package)->action == ACTION_KEEP)
            continue;
        const struct build_result *result = &results[(*package)->index];
        attempted_count++;
        succeeded_count += is_successful(result);
        const char *details = format_result_details(*package, results);
        buffer_format(&rows, "   * %s %s%s\n", format_result_label(stream, result),
                      (*package)->module, details ? str_format(" (%s)", details) : "");
        if (result->status == BUILD_SUCCEEDED && result->usage.file_count) {
            installed_count++;
            total.file_count += result->usage.file_count;
            total.byte_count += result->usage.byte_count;
        }
    }
    fprintf(stream, "== Build succeeded %sfor %zu out of %zu\n",
            report->settings->site->ignore_test_failure ? "(with --ignore-test-failure) " : "",
            succeeded_count, attempted_count);
    if (attempted_count)
        fprintf(stream, "== Summary:\n%s", buffer_get_string(&rows));
    if (installed_count)
        fprintf(stream, "== Installed %s in %s: %s\n", format_count(installed_count, "package"),
                format_duration(get_monotonic_seconds() - report->start_time),
                format_disk_usage(total));
    string_list commands = list_load_commands(report, results);
    if (commands.count)
        fprintf(stream, "\nTo use it:\n\n  %s\n", string_list_join(commands, "\n  "));
}

static void add_failure_fields(json_t *json, const struct package *package,
                               const struct build_result *result,
                               const struct build_settings *settings)
{
    struct diagnosis diagnosis = diagnose_failure(package, result, settings);
    json_put(json, "denied", json_from_string_list(result->denials));
    json_put(json, "step", json_from_string(step_get_name(result->step)));
    json_put(json, "command", json_from_string(result->command));
    json_put(json, "output", json_from_string_list(diagnosis.excerpt.lines));
    json_put(json, "first_error", json_from_string(excerpt_get_error_line(diagnosis.excerpt)));
    json_put(json, "cause", json_from_string(diagnosis.cause));
    json_put(json, "fix", json_from_string(diagnosis.fix));
    json_put(json, "error", error_to_json(&result->error));
}

static json_t *result_to_json(const struct package *package, const struct build_result *result,
                              const struct build_settings *settings)
{
    static const char *const status_names[] = {[BUILD_NOT_RUN] = "skipped",
                                               [BUILD_SUCCEEDED] = "success",
                                               [BUILD_STOPPED] = "stopped",
                                               [BUILD_FAILED] = "failed"};
    const char *status =
        package->action == ACTION_KEEP ? "installed" : status_names[result->status];
    struct install_paths paths = {.modulefile = package->modulefile};
    if (result->status == BUILD_SUCCEEDED && package->action != ACTION_CHECK)
        paths = package_get_install_paths(package, &settings->store);
    json_t *json = json_object();
    json_put(json, "module", json_from_string(package->module));
    json_put(json, "result", json_from_string(status));
    json_put(json, "seconds", json_real(result->elapsed_seconds));
    json_put(json, "installdir", json_from_string(paths.directory));
    json_put(json, "modulefile", json_from_string(paths.modulefile));
    json_put(json, "log", json_from_string(result->log_path));
    if (result->usage.file_count) {
        json_put(json, "restored_from", json_from_string(result->restored_from));
        json_put(json, "files", json_integer(result->usage.file_count));
        json_put(json, "bytes", json_integer(result->usage.byte_count));
        json_put(json, "host_libraries", json_from_string_list(result->host_libraries));
    }
    if (result->status == BUILD_FAILED)
        add_failure_fields(json, package, result, settings);
    return json;
}

void report_results_json(const struct run_report *report, const struct build_result *results)
{
    json_t *packages = json_array();
    bool all_succeeded = true;
    EACH (package, report->plan->packages) {
        const struct build_result *result = &results[(*package)->index];
        all_succeeded &= (*package)->action == ACTION_KEEP || is_successful(result);
        if (!(*package)->is_external)
            json_array_append_new(packages, result_to_json(*package, result, report->settings));
    }
    report_json(json_pack("{sb so so}", "success", all_succeeded, "packages", packages, "commands",
                          json_from_string_list(list_load_commands(report, results))));
}
