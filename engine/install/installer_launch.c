// Runs the worker in its sandbox, and handles its messages.
#include "base/descriptor.h"
#include "base/process_tree.h"
#include "install/installer_internal.h"

#include "base/channel.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "install/sandbox_policy.h"
#include "sandbox/install_view.h"
#include "worker/host_probe_cache.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

constexpr size_t MAX_DENIALS_IN_NOTICE = 3;

struct worker_run {
    struct installer *installer;
    struct sandbox_policy policy;
    int channel; // the installer's end of the channel to the worker and its supervisor
    string_list denials;
    string_list significant_denials; // of accesses that would have succeeded outside the sandbox
};

void installer_report_workspace(const struct installer *installer, const char *build_directory,
                                const char *log)
{
    struct message message = {.type = MESSAGE_WORKSPACE, .workspace = {build_directory, log}};
    channel_send(installer->channel, &message);
}

static void handle_swap_request(const struct worker_run *run)
{
    struct installer *installer = run->installer;
    struct message reply = {.type = MESSAGE_REPLY, .reply = {}};
    struct error error;
    if (installer->guards_old_install && !transaction_swap(&installer->transaction, &error))
        reply.error = error;
    channel_send(run->channel, &reply);
}

static void handle_worker_message(const struct message *message, void *context)
{
    struct worker_run *run = context;
    struct installation_record *record = &run->installer->record;
    switch (message->type) {
    case MESSAGE_SWAP_INSTALLATION:
        handle_swap_request(run);
        break;
    case MESSAGE_ACCESS_DENIED:
        PUSH(run->denials, message->denial.access);
        if (message->denial.changes_result)
            PUSH(run->significant_denials, message->denial.access);
        channel_send(run->installer->channel, message);
        break;
    case MESSAGE_COMPILED_PATHS:
        record->compiled_paths = message->compiled_paths;
        break;
    case MESSAGE_TEST_FAILURE_IGNORED:
        record->ignored_test_failure = true;
        break;
    case MESSAGE_HOST_LIBRARY:
        string_list_add_unique(&record->host_libraries, message->text);
        break;
    case MESSAGE_DEPENDENCY_LIBRARY:
        string_list_add_unique(&record->dependency_libraries, message->text);
        break;
    default:
        break;
    }
}

static struct sandbox_policy create_worker_policy(const struct installer *installer)
{
    const char *output_directory = installer->output_directory;
    struct sandbox_policy policy =
        sandbox_policy_create(installer->settings, &installer->request, &installer->workspace);
    policy.network = package_needs_network(installer->package);
    policy.lock = installer->transaction.lock.descriptor;
    if (!output_directory)
        return policy;
    policy.install_directory = installer->paths.directory;
    policy.guards_old_installation = installer->guards_old_install;
    // If the new files start as a copy of the old ones, the build may see the old ones.
    if (installer->guards_old_install && !directory_list_names(output_directory).count)
        policy.empty_replacement = output_directory;
    if (installer->host->sandbox.can_remap) {
        bool is_in_workspace = str_equal(output_directory, installer->workspace.saved_install);
        policy.install_parent = str_format(
            "%s~parent", is_in_workspace ? output_directory : installer->paths.staging_directory);
    }
    return policy;
}

// A build that tolerates a denied access, as a configure check does, may install different files.
static void report_denials(const struct worker_run *run)
{
    string_list shown = run->significant_denials;
    if (!shown.count)
        return;
    const char *remainder = "";
    if (shown.count > MAX_DENIALS_IN_NOTICE) {
        remainder = str_format(" and %zu more (see the end of the log)",
                               shown.count - MAX_DENIALS_IN_NOTICE);
        shown.count = MAX_DENIALS_IN_NOTICE;
    }
    channel_send_notice(run->installer->channel,
                        "the sandbox denied %s%s; the build succeeded, but may differ from one "
                        "with --sandbox=none",
                        string_list_join(shown, ", "), remainder);
}

static void add_inherited_descriptors(const struct worker_request *request, int lock,
                                      struct process *worker)
{
    const int descriptors[] = {request->log_fd,
                               request->scheduler_channel,
                               request->installer_channel,
                               lock,
                               request->checkpoint_fd,
                               request->shell_stdin,
                               request->shell_stdout,
                               request->shell_stderr};
    for (size_t i = 0; i < COUNT_OF(descriptors); i++)
        if (descriptors[i] > 0)
            PUSH(worker->inherited_descriptors, descriptors[i]);
}

// Runs the worker with the descriptors in the installer's request, and kills what it leaves behind.
[[nodiscard]] static bool run_worker_process(struct worker_run *run, struct error *error)
{
    const struct worker_request *request = &run->installer->request;
    struct buffer input = kv_list_pack(worker_request_serialize(request)), output = {};
    struct process worker = {
        .arguments = sandbox_build_command(&run->installer->host->sandbox, &run->policy,
                                           STRING_LIST(path_get_helper("eb-lite-worker"))),
        .input = &input,
        .stops_gracefully = true,
        .log = request->log_fd,
        .output = &output,
        .on_message = handle_worker_message,
        .context = run,
        .channel = run->channel,
    };
    // The worker may need this variable to find its own libraries.
    kv_list_add(&worker.environment, "LD_LIBRARY_PATH", getenv("LD_LIBRARY_PATH"));
#ifdef __SANITIZE_ADDRESS__
    // Tests disable leak detection under strace.
    kv_list_add(&worker.environment, "ASAN_OPTIONS", getenv("ASAN_OPTIONS"));
#endif
    lmod_preload_export_to_helper(&worker);
    AUTO_CLOSE int probe_cache = host_probe_cache_export(&worker);
    add_inherited_descriptors(request, run->policy.lock, &worker);
    descendants_become_subreaper();
    bool has_run = process_run(&worker, error);
    descendants_kill();
    // Denials are logged last, because during the build they could split a line of its output.
    EACH (denial, run->denials)
        dprintf(request->log_fd, "== the sandbox denied %s\n", *denial);
    if (!has_run)
        return false;
    // A failed step has already sent its own error, which takes precedence over this one.
    if (worker.wait_status)
        return fail(error, STATUS_GENERAL, "the worker %s\n%s",
                    format_wait_status(worker.wait_status), str_trim(buffer_get_string(&output)));
    return true;
}

// Opens the log, the checkpoint file and the channel, and runs the worker with them.
[[nodiscard]] static bool launch_worker(struct worker_run *run, struct error *error)
{
    struct installer *installer = run->installer;
    const struct workspace *workspace = &installer->workspace;
    AUTO_CLOSE int log = open(workspace->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (log < 0)
        return fail_system(error, "cannot write in %s", workspace->directory);
    AUTO_CLOSE int checkpoint = -1;
    if (installer_builds_from_source(installer)) {
        checkpoint = open(workspace->checkpoint, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        if (checkpoint < 0)
            return fail_system(error, "cannot write in %s", workspace->directory);
        installer->request.checkpoint_fd = checkpoint;
    }
    int ends[2];
    if (!channel_open(ends, error))
        return false;
    installer_report_workspace(installer, workspace->directory, workspace->log);
    channel_send_text(installer->channel, MESSAGE_JOBSERVER_FIFO, workspace->fifo);
    installer->request.log_fd = log;
    installer->request.installer_channel = ends[1];
    run->policy.channel = ends[1];
    run->channel = ends[0];
    bool succeeded = run_worker_process(run, error);
    close(ends[0]);
    close(ends[1]);
    return succeeded;
}

// Moves the new files back to the output directory, which the build may have removed or replaced.
[[nodiscard]] static bool collect_output(const struct installer *installer,
                                         const struct sandbox_policy *policy, struct error *error)
{
    const char *directory = installer->output_directory;
    if (!directory || !lock_is_held(&installer->transaction.lock))
        return true;
    if (policy->install_parent) {
        if (!install_view_close(directory, policy->install_parent,
                                path_basename(policy->install_directory), error))
            return false;
    } else if (!path_exists(directory)) { // the staging directory was swapped in
        directory = policy->install_directory;
    }
    if (str_equal(installer->host->sandbox.name, "none") && path_exists(directory))
        return true;
    return install_view_check(directory, error);
}

bool installer_run_worker(struct installer *installer, struct error *error)
{
    struct worker_run run = {.installer = installer, .policy = create_worker_policy(installer)};
    if (run.policy.install_parent &&
        !install_view_open(installer->output_directory, run.policy.install_parent,
                           path_basename(run.policy.install_directory), error))
        return false;
    if (!launch_worker(&run, error)) {
        struct error ignored; // the worker's error is the one to report
        (void)collect_output(installer, &run.policy, &ignored);
        return false;
    }
    if (!collect_output(installer, &run.policy, error))
        return false;
    report_denials(&run);
    return true;
}
