#include "worker/worker.h"

#include "base/channel.h"
#include "base/descriptor.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/redact.h"

const struct value *worker_get_parameter(struct worker *worker, const char *name)
{
    const struct value *value = recipe_get_value(worker->recipe, name);
    const struct parameter *parameter = easyblock_find_parameter(worker->recipe->easyblock, name);
    if (parameter && parameter->is_per_pass && value_is_sequence(value))
        value = value_or_default(value_get_item(value, worker->pass), parameter->default_value);
    // Lua treats the integer 0 as true.
    if (parameter && str_equal(parameter->type, "boolean") && value->kind == VALUE_INTEGER &&
        value->integer == 0)
        return &value_false;
    // With --skip, the copy of the old installation already has the effects of these parameters.
    if (worker->request->adds_extensions && !worker_is_subpackage(worker) &&
        is_word_in(name, "postinstallcmds postinstallpatches"))
        return &value_none;
    return template_expand_parameter(&worker->templates, name, value);
}

const char *worker_resolve_path(const struct worker *worker, const char *path)
{
    return path_join(worker->working_directory, path);
}

const char *worker_get_temporary_directory(const struct worker *worker)
{
    return kv_list_get(worker->request->clean_environment, "TMPDIR");
}

void worker_log(struct worker *worker, const char *format_string, ...)
{
    va_list arguments;
    va_start(arguments, format_string);
    const char *text = redact_passwords(str_vformat(format_string, arguments));
    va_end(arguments);
    if (worker_is_dry_run(worker)) {
        PUSH(*worker->dry_run_log, str_format("  %s", text));
        return;
    }
    if (worker->pending_title)
        channel_send_text(worker->request->scheduler_channel, MESSAGE_STEP_ACTIVE,
                          worker->pending_title);
    worker->pending_title = nullptr;
    const char *line = str_format("== %s\n", text);
    // A lost log line does not fail the build.
    (void)descriptor_write(worker->request->log_fd, line, strlen(line));
}

void worker_send_notice(struct worker *worker, const char *text)
{
    worker_log(worker, "notice: %s", text);
    if (!worker_is_dry_run(worker))
        channel_send_notice(worker->request->scheduler_channel, "%s", text);
}

bool worker_copy_path(struct worker *worker, const char *source, const char *destination,
                      struct error *error)
{
    worker_log(worker, "copying %s to %s", source, destination);
    if (worker_is_dry_run(worker))
        return true;
    return tree_copy(source, destination, error);
}
