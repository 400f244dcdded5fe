// --shell: opens a shell in the sandbox of a failed or stopped build. The sandbox gets its own
// pseudoterminal, so that its processes cannot inject input into the user's terminal.
#include "cli/commands.h"
#include "config/plan_lockfile.h"
#include "config/settings.h"
#include "install/installer.h"
#include "install/package_paths.h"
#include "install/resume_state.h"
#include "plan/build_check.h"
#include "report/console.h"
#include "report/pty_relay.h"

#include <fcntl.h>
#include <unistd.h>

constexpr int STANDARD_STREAM_COUNT = 3;

static bool has_saved_build(const struct package *package, const struct store *store,
                            struct workspace_roots roots)
{
    const char *label = installer_get_workspace_label(package);
    struct install_paths paths = package_get_install_paths(package, store);
    roots = resume_find_workspace_roots(roots, roots, label, paths.directory);
    struct workspace workspace = workspace_get_paths(roots, label, paths.directory);
    return resume_read_checkpoint(&workspace).title;
}

// Returns the first requested package of `plan` that has a saved build, else the first dependency
// that has one, else nullptr.
static const struct package *find_package_with_saved_build(const struct plan *plan,
                                                           const struct store *store,
                                                           struct workspace_roots roots)
{
    const struct package *first_dependency = nullptr;
    EACH (entry, plan->packages) {
        const struct package *package = *entry;
        if (package->action != ACTION_BUILD || (first_dependency && !package->is_requested))
            continue;
        if (!has_saved_build(package, store, roots))
            continue;
        if (package->is_requested)
            return package;
        first_dependency = package;
    }
    return first_dependency;
}

// Creates a plan in which only the `selected` package, which has a saved build, is built.
[[nodiscard]] static bool create_shell_plan(const struct options *options,
                                            struct build_settings *settings, struct plan *plan,
                                            const struct package **selected, struct error *error)
{
    if (!settings_open_store(options, error))
        return false;
    struct plan_request request;
    if (!plan_request_from_options(options, &request, error))
        return false;
    request.action = ACTION_BUILD;
    request.with_dependencies = true;
    request.rebuild = settings->rebuild = true;
    settings->fetch.search_path = request.search_path;
    if (!planning_make_plan(options, &request, plan, error))
        return false;

    struct workspace_roots roots;
    if (!workspace_choose_roots(settings->build_path, settings->temporary_path, &roots, error))
        return false;
    *selected = find_package_with_saved_build(plan, &settings->store, roots);
    if (!*selected) {
        error_set(error, STATUS_GENERAL,
                  "no failed or stopped build of these recipes or their dependencies is kept in %s",
                  roots.builds);
        return fail_with_hint(error, "use the options of the run that failed, on the same node; "
                                     "--stop=STEP keeps a build that does not fail");
    }
    for (size_t i = 0; i < plan->packages.count; i++)
        plan_get_mutable_package(plan, i)->action =
            i == (*selected)->index ? ACTION_BUILD : ACTION_KEEP;
    return plan_check_buildable(plan, false, error);
}

// `relay` is nullptr if standard input is not a terminal.
static void handle_event(const struct event *event, void *relay)
{
    if (event->type == EVENT_NOTICE)
        fprintf(stderr, "== %s: %s\n", event->package->module, sanitize_for_terminal(event->text));
    else if (event->type == EVENT_STEP && event->result->step == STEP_SHELL && relay)
        pty_relay_start(relay);
}

bool cmd_open_shell(const struct options *options, struct error *error)
{
    struct build_settings settings = build_settings_from_options(options);
    struct plan plan;
    const struct package *package;
    if (!create_shell_plan(options, &settings, &plan, &package, error))
        return false;
    struct pty_relay relay;
    bool is_interactive = isatty(STDIN_FILENO);
    if (is_interactive && !pty_relay_open(&relay, error))
        return false;
    int streams[STANDARD_STREAM_COUNT];
    for (int fd = 0; fd < STANDARD_STREAM_COUNT; fd++)
        streams[fd] =
            is_interactive ? relay.slave_fd : fcntl(fd, F_DUPFD_CLOEXEC, STANDARD_STREAM_COUNT);
    settings.shell_streams = streams;
    settings.last_step = STEP_NONE;
    settings.cache.locations = (string_list){};

    struct build_result *results;
    bool has_run = install_plan(&plan, &settings, handle_event, is_interactive ? &relay : nullptr,
                                &results, error);
    if (is_interactive)
        pty_relay_close(&relay);
    if (!has_run)
        return false;
    const struct build_result *result = &results[package->index];
    *error = result->error;
    if (result->step == STEP_SHELL)
        error->message = nullptr; // only the shell's exit status is passed on
    return result->status != BUILD_FAILED;
}
