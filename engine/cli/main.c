// The entry point of eb-lite: reads the options, selects a command, sets up the site for it, and
// turns its result into the exit status.
#include "cli/commands.h"
#include "config/action_arguments.h"
#include "config/config_errors.h"
#include "config/easystack.h"
#include "config/site_setup.h"
#include "report/console.h"
#include "slurm/submit.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int HEAP_TRIM_THRESHOLD_BYTES = 8 * 1024 * 1024;
constexpr int MMAP_THRESHOLD_BYTES = 1024 * 1024;

// What must be done with the settings before a command runs.
enum setup_level {
    SETUP_NONE,        // the command works even with invalid settings
    SETUP_SITE,        // reject invalid values, and load the site's configuration
    SETUP_SITE_STRICT, // also reject the EasyBuild settings that eb-lite does not support
};

struct command {
    enum option_id option; // selects the command; OPTION_COUNT for the default command
    enum setup_level setup_level;
    command_function *run;
};

// The first command whose option is enabled runs. Queries come first, so that adding one to a
// command line makes it harmless. The dry runs follow the commands that handle -D themselves.
static const struct command commands[] = {
    {OPTION_HELP, SETUP_NONE, cmd_print_help},
    {OPTION_VERSION, SETUP_NONE, cmd_print_version},
    {OPTION_REFERENCE, SETUP_SITE, cmd_print_reference},
    {OPTION_AVAIL_PARAMS, SETUP_SITE, cmd_print_reference},
    {OPTION_LIST_EASYBLOCKS, SETUP_SITE, cmd_print_reference},
    {OPTION_LIST_TOOLCHAINS, SETUP_SITE, cmd_print_reference},
    {OPTION_MAN_PAGE, SETUP_NONE, cmd_print_man_page},
    {OPTION_COMPLETION, SETUP_NONE, cmd_print_completion},
    {OPTION_LUA_DEFINITIONS, SETUP_SITE, cmd_print_lua_definitions},
    {OPTION_SHOW_CONFIG, SETUP_NONE, cmd_show_config},
    {OPTION_DOCTOR, SETUP_NONE, cmd_diagnose_host},
    {OPTION_NEW, SETUP_SITE, cmd_generate_recipe},
    {OPTION_LIBRARY, SETUP_SITE_STRICT, cmd_write_website},
    {OPTION_SBOM, SETUP_SITE, cmd_print_sbom},
    {OPTION_SEARCH, SETUP_SITE, cmd_search_recipes},
    {OPTION_SEARCH_SHORT, SETUP_SITE, cmd_search_recipes},
    {OPTION_SEARCH_FILENAME, SETUP_SITE, cmd_search_recipes},
    {OPTION_LAST_LOG, SETUP_SITE, cmd_print_last_log},
    {OPTION_SHOW_EC, SETUP_SITE, cmd_show_recipes},
    {OPTION_COPY_EC, SETUP_SITE, cmd_copy_recipes},
    {OPTION_EVALUATE, SETUP_SITE_STRICT, cmd_evaluate_recipes},
    {OPTION_CHECK, SETUP_SITE_STRICT, cmd_check_recipes},
    {OPTION_CONVERT, SETUP_SITE, cmd_convert_recipe},
    {OPTION_LIST_INSTALLED, SETUP_SITE, cmd_list_installations},
    {OPTION_WHY, SETUP_SITE, cmd_list_dependents},
    {OPTION_OUTDATED, SETUP_SITE_STRICT, cmd_list_outdated},
    {OPTION_VERIFY, SETUP_SITE, cmd_verify_installations},
    {OPTION_UNINSTALL, SETUP_SITE, cmd_uninstall_modules},
    {OPTION_GC, SETUP_SITE, cmd_collect_garbage},
    {OPTION_JOB_STATUS, SETUP_SITE, cmd_print_job_status},
    {OPTION_DEP_GRAPH, SETUP_SITE_STRICT, cmd_write_dependency_graph},
    {OPTION_MISSING_MODULES, SETUP_SITE_STRICT, cmd_list_missing_modules},
    {OPTION_JOB_CANCEL, SETUP_SITE, cmd_cancel_jobs},
    {OPTION_EXTENDED_DRY_RUN, SETUP_SITE_STRICT, cmd_print_extended_dry_run},
    {OPTION_DRY_RUN, SETUP_SITE_STRICT, cmd_print_dry_run},
    {OPTION_DRY_RUN_SHORT, SETUP_SITE_STRICT, cmd_print_dry_run},
    {OPTION_INJECT_CHECKSUMS, SETUP_SITE_STRICT, cmd_inject_checksums},
    {OPTION_SHELL, SETUP_SITE_STRICT, cmd_open_shell},
};

static struct command select_command(const struct options *options)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (option_is_enabled(options, commands[i].option))
            return commands[i];
    // A --job from the environment or a config file does not turn a bare --job-wait into a
    // submission.
    bool uses_jobs = option_is_enabled(options, OPTION_JOB);
    bool submits =
        (uses_jobs && options->arguments.count) || option_is_on_command_line(options, OPTION_JOB);
    if (option_is_enabled(options, OPTION_JOB_WAIT) && !submits)
        return (struct command){OPTION_JOB_WAIT, SETUP_SITE, cmd_wait_for_jobs};
    if (uses_jobs)
        return (struct command){OPTION_JOB, SETUP_SITE_STRICT, cmd_submit_jobs};
    return (struct command){OPTION_COUNT, SETUP_SITE_STRICT, cmd_install_recipes};
}

// Prints `error` unless it has no message, and returns the exit status.
static int finish_with_error(const struct options *options, const struct error *error)
{
    if (error->message) {
        report_error(error);
        if (option_is_enabled(options, OPTION_JSON))
            report_json(json_pack("{sb so}", "success", false, "error", error_to_json(error)));
    }
    return (int)error->status;
}

// Flushes standard output after a successful command, and returns the exit status.
static int finish_with_success(const struct options *options)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return STATUS_OK;
    struct error error;
    error_set_system(&error, "cannot write the output");
    return finish_with_error(options, &error);
}

// Fails if any setting is rejected. So that the user sees all errors at once, prints all but the
// last, which it stores in `error`.
[[nodiscard]] static bool check_settings(const struct options *options, enum setup_level level,
                                         struct error *error)
{
    error_list errors = config_collect_errors(options, level == SETUP_SITE_STRICT);
    if (!errors.count)
        return true;
    for (size_t i = 0; i + 1 < errors.count; i++)
        report_error(&errors.items[i]);
    *error = errors.items[errors.count - 1];
    return false;
}

[[nodiscard]] static bool prepare_command(struct options *options, struct command command,
                                          struct error *error)
{
    options->site = NEW(struct site_config);
    report_set_debug(option_is_enabled(options, OPTION_DEBUG));
    EACH (path, options->config_files)
        report_debug("config file: %s", *path);
    if (!action_check_arguments(options, command.option, error))
        return false;
    if (command.setup_level == SETUP_NONE)
        return true;
    if (!site_setup_definitions(options, error))
        return false;
    if (!check_settings(options, command.setup_level, error))
        return false;
    return site_setup_engine(options, error);
}

// Runs the command that `options` select, and returns the exit status.
static int run_command(struct options *options)
{
    struct command command = select_command(options);
    struct error error;
    if (!prepare_command(options, command, &error) || !command.run(options, &error))
        return finish_with_error(options, &error);
    return finish_with_success(options);
}

// Calls run_command() in a child process, and returns its exit status as a shell would.
static int run_command_in_child(struct options *options)
{
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        exit(run_command(options));
    }
    // The child receives Ctrl-C too, and the prompt must not return before it has cleaned up.
    void (*previous_handler)(int) = signal(SIGINT, SIG_IGN);
    int status = 0;
    bool has_exited = child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child;
    signal(SIGINT, previous_handler);
    if (!has_exited) {
        struct error error;
        error_set_system(&error, "cannot start a process for the easystack");
        return finish_with_error(options, &error);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

// Runs the batches of the easystack in order until one fails, and returns the exit status.
static int run_easystack(const struct options *options)
{
    options_list batches;
    struct error error;
    if (!easystack_read(option_get_string(options, OPTION_EASYSTACK), options, &batches, &error))
        return finish_with_error(options, &error);
    // A batch's options can change the state of the process, such as the umask, so each batch but
    // the last runs in a child process.
    for (size_t i = 0; i + 1 < batches.count; i++) {
        int status = run_command_in_child(&batches.items[i]);
        if (status != STATUS_OK)
            return status;
    }
    return run_command(&batches.items[batches.count - 1]);
}

int main(int argc, char **argv)
{
    signal(SIGCHLD, SIG_DFL); // an inherited SIG_IGN would discard the children's exit statuses
    // With the default thresholds, the heap shrinks after each recipe, and the next recipe faults
    // the pages in again.
    mallopt(M_TRIM_THRESHOLD, HEAP_TRIM_THRESHOLD_BYTES);
    mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD_BYTES);

    struct options options = {};
    struct error error;
    if (argc > 1 && str_equal(argv[1], RUN_JOB_FLAG)) {
        if (!cmd_run_job(string_list_from_array((const char *const *)argv + 2), &error))
            return finish_with_error(&options, &error);
        return finish_with_success(&options);
    }
    if (!site_setup_environment(&error) || !options_read(argc, argv, &options, &error))
        return finish_with_error(&options, &error);
    if (option_is_enabled(&options, OPTION_EASYSTACK))
        return run_easystack(&options);
    return run_command(&options);
}
