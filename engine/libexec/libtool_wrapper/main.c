// eb-lite-libtool-wrapper. The BASH_ENV hook from worker/accel/accel.c runs it before bash reads a
// libtool script. It has two command lines:
//
//     --libtool CACHE_DIRECTORY SHELL SCRIPT ARGUMENT...   replaces a run of the script
//     --record COMPILER ARGUMENT...                        is the mock compiler of a recording run
#include "base/descriptor.h"
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/process.h"
#include "libexec/libtool_wrapper/libtool.h"
#include "worker/accel/wrapper_protocol.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// Returns false if `arguments` include an option that the wrapper does not support.
[[nodiscard]] static bool parse_arguments(string_list arguments, struct libtool_call *call)
{
    EACH (argument, arguments) {
        if (call->command.count || **argument != '-')
            PUSH(call->command, *argument);
        else if (is_word_in(*argument, "--silent --quiet"))
            call->is_silent = true;
        else if (str_starts_with(*argument, "--mode=") && !call->mode)
            call->mode = *argument + strlen("--mode=");
        else if (str_starts_with(*argument, "--tag=") ||
                 str_equal(*argument, "--preserve-dup-deps"))
            PUSH(call->options, *argument);
        else
            return false;
    }
    return call->command.count && libtool_is_shell_safe(call->command.items[0]);
}

// Returns the value for the `context` member of `call`, or nullptr if the script is not GNU
// libtool.
static const char *format_context(const struct libtool_call *call)
{
    struct buffer script = {}, context = {};
    struct error ignored;
    if (!file_read(call->script, NO_SIZE_LIMIT, &script, &ignored) ||
        !strstr(buffer_get_string(&script), "\n# ### BEGIN LIBTOOL CONFIG\n"))
        return nullptr;
    buffer_format(&context, "%s %" PRIx64 " %s\n", call->shell, map_hash_key(script.bytes),
                  call->mode);
    EACH (option, call->options)
        buffer_format(&context, "%s\n", shell_quote(*option));
    kv_list environment = process_get_environment();
    string_list_sort(&environment);
    EACH (variable, environment)
        if (!libtool_is_per_directory_variable(kv_get_key(*variable)))
            buffer_format(&context, "%s\n", shell_quote(*variable));
    return context.bytes;
}

// Produces the files that `shell script arguments` would. Returns the exit status.
static int run_accelerated(const char *cache_directory, const char *shell, const char *script,
                           string_list arguments)
{
    const char *working_directory = path_realpath(".");
    struct libtool_call call = {.cache_directory = cache_directory, .shell = shell};
    if (!working_directory || !getenv("PATH") || !parse_arguments(arguments, &call))
        return LIBTOOL_WRAPPER_DECLINED;
    if (!str_equal(call.mode, "compile") && !str_equal(call.mode, "link"))
        return LIBTOOL_WRAPPER_DECLINED;
    call.script = path_join(working_directory, script);
    call.context = format_context(&call);
    if (!call.context)
        return LIBTOOL_WRAPPER_DECLINED;
    if (str_equal(call.mode, "compile"))
        return libtool_compile(&call);
    return libtool_archive(&call);
}

int main(int argc, char **argv)
{
    const char *const *arguments = (const char *const *)argv;
    if (argc > 4 && str_equal(argv[1], "--libtool"))
        return run_accelerated(argv[2], argv[3], argv[4], string_list_from_array(arguments + 5));
    if (argc > 2 && str_equal(argv[1], "--record"))
        return libtool_record_compiler_call(string_list_from_array(arguments + 2));
    fputs(LIBTOOL_WRAPPER_NAME " is for eb-lite's own use\n", stderr);
    return STATUS_OPTION;
}
