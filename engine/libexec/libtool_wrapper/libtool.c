// The helpers that the two modes of the libtool wrapper share.
#include "libexec/libtool_wrapper/libtool.h"

#include "base/descriptor.h"
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"

#include <errno.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static constexpr char SHELL_SAFE_CHARACTERS[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/";
static constexpr char PER_DIRECTORY_VARIABLES[] =
    "PWD OLDPWD SHLVL _ MAKELEVEL MAKEFLAGS MFLAGS MAKEOVERRIDES";

bool libtool_is_shell_safe(const char *argument)
{
    return *argument && !argument[strspn(argument, SHELL_SAFE_CHARACTERS)];
}

const char *libtool_get_sibling_path(const char *path, const char *name)
{
    return str_format("%s%s", str_remove_suffix(path, path_basename(path)), name);
}

struct buffer libtool_read_memfd(int descriptor)
{
    struct buffer content = {};
    buffer_add(&content, "");
    if (lseek(descriptor, 0, SEEK_SET) == 0)
        (void)descriptor_read(descriptor, NO_SIZE_LIMIT, &content);
    return content;
}

// The BASH_ENV hook matches only --mode=MODE, so the two-argument form bypasses the wrapper.
string_list libtool_make_command(const struct libtool_call *call, string_list command,
                                 bool is_silent)
{
    string_list arguments =
        STRING_LIST(call->shell, call->script, is_silent ? "--silent" : nullptr);
    string_list_add_all(&arguments, call->options);
    string_list_add_all(&arguments, STRING_LIST("--mode", call->mode));
    string_list_add_all(&arguments, command);
    return arguments;
}

int libtool_spawn(string_list command, kv_list environment, int stdout_fd, int stderr_fd)
{
    const char *name = command.items[0];
    const char *program =
        strchr(name, '/') ? name : path_find_program(name, kv_list_get(environment, "PATH"));
    if (!program || kv_list_get(environment, str_format("BASH_FUNC_%s%%%%", name)))
        return -1;
    kv_list_set(&environment, "_", program);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (stdout_fd >= 0)
        posix_spawn_file_actions_adddup2(&actions, stdout_fd, STDOUT_FILENO);
    if (stderr_fd >= 0)
        posix_spawn_file_actions_adddup2(&actions, stderr_fd, STDERR_FILENO);
    pid_t child;
    int wait_status = -1;
    if (posix_spawn(&child, program, &actions, nullptr, (char **)command.items,
                    (char **)environment.items) == 0)
        TEMP_FAILURE_RETRY(waitpid(child, &wait_status, 0));
    posix_spawn_file_actions_destroy(&actions);
    return wait_status;
}

bool libtool_is_per_directory_variable(const char *name)
{
    return is_word_in(name, PER_DIRECTORY_VARIABLES);
}

kv_list libtool_update_environment(kv_list recorded)
{
    string_list names = str_split(PER_DIRECTORY_VARIABLES, " ");
    EACH (name, names)
        kv_list_set(&recorded, *name, getenv(*name));
    return recorded;
}

static const char *get_recording_path(const struct libtool_call *call, const char *key)
{
    return str_format("%s/%016" PRIx64, call->cache_directory, map_hash_key(key));
}

kv_list libtool_load_recording(const struct libtool_call *call, const char *key)
{
    struct buffer packed = {};
    struct error ignored;
    if (!file_read(get_recording_path(call, key), NO_SIZE_LIMIT, &packed, &ignored))
        return (kv_list){};
    kv_list recording = kv_list_unpack(packed.bytes, packed.length);
    return str_equal(kv_list_get(recording, "key"), key) ? recording : (kv_list){};
}

void libtool_store_recording(const struct libtool_call *call, const char *key, kv_list recording)
{
    kv_list_add(&recording, "key", key);
    struct buffer packed = kv_list_pack(recording);
    struct error ignored;
    (void)file_write(get_recording_path(call, key), packed.bytes, packed.length, 0666, &ignored);
}
