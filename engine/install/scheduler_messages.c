// Turns the messages of the scheduler's children into results and events.
#include "install/scheduler_internal.h"

#include "source/url_util.h"

#include <fcntl.h>

void scheduler_emit_event(const struct scheduler *scheduler, enum event_type type,
                          const struct package *package, const char *text)
{
    struct event event = {.type = type,
                          .package = package,
                          .result = scheduler_get_result(scheduler, package),
                          .text = text};
    scheduler->listener(&event, scheduler->listener_context);
}

void scheduler_emit_fetch_event(const struct scheduler *scheduler, const struct child *child,
                                struct event event)
{
    event.package = child->package;
    event.result = scheduler_get_result(scheduler, child->package);
    event.source_index = child->fetch.source_index;
    scheduler->listener(&event, scheduler->listener_context);
}

static void store_installation_summary(struct build_result *result, const struct message *message)
{
    result->usage =
        (struct disk_usage){message->installation.file_count, message->installation.byte_count};
    result->host_libraries = str_split(message->installation.host_libraries, "\n");
    result->restored_from = message->installation.restored_from;
    result->resumed = message->installation.was_resumed;
    result->replaced_installation = message->installation.has_replaced_installation;
}

static void handle_installer_message(struct scheduler *scheduler, struct child *child,
                                     const struct message *message)
{
    struct build_result *result = scheduler_get_result(scheduler, child->package);
    switch (message->type) {
    case MESSAGE_WORKSPACE:
        result->log_path = message->workspace.log;
        result->build_directory = message->workspace.build_directory;
        if (result->build_directory)
            scheduler_emit_event(scheduler, EVENT_LOG, child->package, result->log_path);
        break;
    case MESSAGE_JOBSERVER_FIFO:
        // The installer sends this before the worker starts. A later path would come from inside
        // the sandbox, and the jobserver would write its tokens to that file.
        if (child->lease->fifo < 0)
            child->lease->fifo = open(message->text, O_RDWR | O_NONBLOCK | O_CLOEXEC);
        break;
    case MESSAGE_STEP_STARTED:
        result->step = message->step;
        result->denials = (string_list){};
        break;
    case MESSAGE_STEP_ACTIVE:
        scheduler_emit_event(scheduler, EVENT_STEP, child->package, message->text);
        break;
    case MESSAGE_ACCESS_DENIED:
        PUSH(result->denials, message->denial.access);
        break;
    case MESSAGE_RECORD_WRITTEN:
        store_installation_summary(result, message);
        break;
    case MESSAGE_SHARE_JOBS:
        jobserver_share_tokens(child->lease, message->job_count);
        break;
    case MESSAGE_RESERVE_JOBS:
        jobserver_reserve_tokens(child->lease, message->job_count);
        break;
    case MESSAGE_RELEASE_JOBS:
        jobserver_return_tokens(&scheduler->jobserver, child->lease);
        break;
    case MESSAGE_INSTALL_DONE:
        child->has_reported_success = true;
        jobserver_release_lease(&scheduler->jobserver, child->lease);
        scheduler_state_finish_install(&scheduler->state, child->package, true);
        break;
    default:
        break;
    }
}

// Removes the cache at `location` for the rest of the run, and reports that once.
static void disable_cache(struct scheduler *scheduler, const struct package *package,
                          const char *location, const char *reason)
{
    string_list *locations = &scheduler->settings.cache.locations, remaining = {};
    EACH (candidate, *locations)
        if (!str_equal(*candidate, location))
            PUSH(remaining, *candidate);
    if (remaining.count < locations->count)
        scheduler_emit_event(scheduler, EVENT_NOTICE, package,
                             str_format("skipping the cache %s for the rest of this run: %s",
                                        url_strip_credentials(location), reason));
    *locations = remaining;
}

// An installation's first failure is the cause of any others, but each failed source is reported.
static void store_failure(struct build_result *result, const struct child *child,
                          const struct message *message)
{
    if (!result->error.message) {
        result->error = message->error;
        result->command = message->failed_command.command;
        result->command_directory = message->failed_command.directory;
        result->output_offset = message->failed_command.output_offset;
    } else if (child->kind == CHILD_FETCH) {
        result->error.message =
            str_format("%s\n%s", result->error.message, error_format(&message->error));
    }
}

static void handle_fetch_message(struct scheduler *scheduler, const struct child *child,
                                 const struct message *message)
{
    struct build_result *result = scheduler_get_result(scheduler, child->package);
    switch (message->type) {
    case MESSAGE_DOWNLOAD_STARTED:
        scheduler_emit_fetch_event(scheduler, child,
                                   (struct event){.type = EVENT_DOWNLOAD, .text = message->text});
        break;
    case MESSAGE_DOWNLOAD_PROGRESS:
        scheduler_emit_fetch_event(scheduler, child,
                                   (struct event){.type = EVENT_TRANSFER,
                                                  .transferred_bytes = message->progress.done_bytes,
                                                  .total_bytes = message->progress.total_bytes});
        break;
    case MESSAGE_SOURCE_FETCHED:
        result->sources[child->fetch.source_index] =
            (struct fetched_source){message->fetched_source.path, message->fetched_source.sha256};
        break;
    case MESSAGE_CACHE_HIT:
        result->is_restoring = true;
        break;
    default:
        break;
    }
}

void scheduler_handle_message(struct scheduler *scheduler, struct child *child,
                              const struct message *message)
{
    struct build_result *result = scheduler_get_result(scheduler, child->package);
    switch (message->type) {
    case MESSAGE_NOTICE:
        scheduler_emit_event(scheduler, EVENT_NOTICE, child->package, message->text);
        break;
    case MESSAGE_CACHE_ENTRY_REJECTED:
        scheduler_emit_event(scheduler, EVENT_NOTICE, child->package,
                             str_format("the cache entry in %s is rejected: %s",
                                        url_strip_credentials(message->cache_failure.location),
                                        message->cache_failure.reason));
        break;
    case MESSAGE_CACHE_UNREACHABLE:
        disable_cache(scheduler, child->package, message->cache_failure.location,
                      message->cache_failure.reason);
        break;
    case MESSAGE_FAILED:
        store_failure(result, child, message);
        break;
    default:
        if (child->kind == CHILD_FETCH)
            handle_fetch_message(scheduler, child, message);
        else if (!child->has_reported_success)
            handle_installer_message(scheduler, child, message);
    }
}
