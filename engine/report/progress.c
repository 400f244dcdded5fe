#include "report/progress.h"

#include "base/path.h"
#include "install/plan_state.h"
#include "report/console.h"
#include "report/failure.h"
#include "report/progress_terminal.h"
#include "report/terminal.h"
#include "report/units.h"

void report_start(struct run_report *report)
{
    EACH (package, report->plan->packages)
        if ((*package)->is_requested && (*package)->action == ACTION_KEEP)
            fprintf(report->stream, "== %s is already installed (module found), skipping\n",
                    (*package)->module);
    if (!plan_state_has_work(report->plan))
        fputs("== No easyconfigs left to be built.\n", report->stream);
    else if (terminal_is_interactive(report->stream))
        report->terminal = progress_terminal_open(report->stream, report->plan, report->settings);
}

void report_stop(const struct run_report *report)
{
    if (report->terminal)
        progress_terminal_close(report->terminal);
}

static void erase_display(const struct run_report *report)
{
    if (report->terminal)
        progress_terminal_erase(report->terminal);
}

static void print_line(const struct run_report *report, const char *text)
{
    erase_display(report);
    report_progress(report->stream, text);
}

static void print_installation_details(const struct run_report *report, const char *module,
                                       const struct build_result *result)
{
    if (result->usage.file_count && !report->terminal) {
        string_list libraries = {};
        EACH (path, result->host_libraries)
            PUSH(libraries, path_basename(*path));
        print_line(report, str_format("%s: %s%s%s", module, format_disk_usage(result->usage),
                                      libraries.count ? "; from the host: " : "",
                                      sanitize_for_terminal(string_list_join(libraries, " "))));
    }
    if (result->restored_from)
        print_line(report, str_format("%s: restored from %s", module,
                                      sanitize_for_terminal(result->restored_from)));
    if (result->build_directory)
        print_line(report,
                   str_format("The build directory is kept at %s", result->build_directory));
}

static void print_package_end(const struct run_report *report, const struct package *package,
                              const struct build_result *result)
{
    // Without a terminal, the line is EasyBuild's, which scripts match on.
    const char *label = "COMPLETED", *easybuild_text = "Installation ended successfully: ";
    bool has_failed = result->status == BUILD_FAILED;
    if (has_failed) {
        label = "FAILED";
        easybuild_text = "Installation ended unsuccessfully: ";
    } else if (result->status == BUILD_STOPPED) {
        label = report->terminal ? "STOPPED" : "COMPLETED";
        easybuild_text = "Installation STOPPED successfully: ";
    }
    label = terminal_apply_style(report->stream, has_failed ? STYLE_ERROR : STYLE_SUCCESS, label);
    print_line(report,
               str_format("%s: %s%s (took %s)", label, report->terminal ? "" : easybuild_text,
                          package->module, format_duration(result->elapsed_seconds)));
    if (!has_failed)
        print_installation_details(report, package->module, result);
    else if (result->error.status != STATUS_INTERRUPTED)
        report_failure(package, result, report->settings);
}

static const char *format_package_start(const struct event *event)
{
    static const char *const action_verbs[] = {[ACTION_BUILD] = "building and installing",
                                               [ACTION_WRITE_MODULE] = "writing the module of",
                                               [ACTION_CHECK] = "checking"};
    const struct package *package = event->package;
    return str_format(
        "%s %s...%s", event->result->is_restoring ? "restoring" : action_verbs[package->action],
        package->module, package_needs_network(package) ? " (with network access)" : "");
}

// Prints the line for `event`, unless the terminal display already shows the same information.
static void print_event(const struct run_report *report, const struct event *event)
{
    const struct package *package = event->package;
    switch (event->type) {
    case EVENT_SANDBOX:
        print_line(report, str_format("sandbox: %s", event->text));
        break;
    case EVENT_DOWNLOAD:
        if (!report->terminal)
            print_line(report, str_format("%s: fetching %s", package->module,
                                          sanitize_for_terminal(event->text)));
        break;
    case EVENT_START:
        if (!report->terminal || package_needs_network(package))
            print_line(report, format_package_start(event));
        break;
    case EVENT_STEP:
        if (!report->terminal)
            print_line(report, str_format("%s: %s...", package->module,
                                          sanitize_for_terminal(event->text)));
        break;
    case EVENT_NOTICE:
        print_line(report, str_format("%s: %s: %s",
                                      terminal_apply_style(report->stream, STYLE_WARNING, "NOTICE"),
                                      package->module, sanitize_for_terminal(event->text)));
        break;
    case EVENT_END:
        if (!report->reports_only_failures || event->result->status == BUILD_FAILED)
            print_package_end(report, package, event->result);
        break;
    case EVENT_LOG:
        erase_display(report);
        report_debug("%s: log: %s", package->module, event->text);
        break;
    default:
        break;
    }
}

void report_event(const struct event *event, void *context)
{
    const struct run_report *report = context;
    if (report->terminal)
        progress_terminal_handle_event(report->terminal, event);
    print_event(report, event);
    if (report->observer)
        report->observer(event, report->observer_context);
}
