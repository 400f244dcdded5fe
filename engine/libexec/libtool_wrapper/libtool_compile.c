// The compile mode of the libtool wrapper. bash takes 30 ms to interpret libtool for each source
// file. The script therefore runs only once for each distinct command line, in a scratch directory,
// with placeholders for the filenames and with a mock compiler. The recorded compiler calls, output
// and .lo file are then replayed with the real filenames.
#include "base/descriptor.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "libexec/libtool_wrapper/libtool.h"
#include "worker/accel/wrapper_protocol.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PLACEHOLDER "EB_LITE_PLACEHOLDER_"
static constexpr char CALLS_FILE[] = PLACEHOLDER "calls";
static constexpr char MOCK_OBJECT_TEXT[] = "mock object\n";

// A compiler command in which placeholders replace the filenames.
struct compilation {
    string_list command;
    const char *libtool_object; // the .lo file, with placeholders
    kv_list substitutions;      // the text for each placeholder
};

static const char *add_placeholder(struct compilation *compilation, const char *text)
{
    const char *placeholder = str_format(PLACEHOLDER "%zu_", compilation->substitutions.count);
    kv_list_add(&compilation->substitutions, placeholder, text);
    return placeholder;
}

static const char *expand_placeholders(const struct compilation *compilation, const char *text)
{
    EACH (substitution, compilation->substitutions)
        text = str_replace(text, kv_get_key(*substitution), kv_get_value(*substitution));
    return text;
}

// The result keeps the suffix of `path` and whether it has a directory, because libtool's behavior
// depends on both.
static const char *replace_with_placeholders(struct compilation *compilation, const char *path)
{
    const char *name = path_basename(path), *suffix = strrchr(name, '.');
    if (!libtool_is_shell_safe(path) || *path == '-' || !suffix || suffix == name ||
        name == path + 1)
        return path;
    const char *stem = add_placeholder(compilation, str_remove_suffix(name, suffix));
    if (name == path)
        return str_format("%s%s", stem, suffix);
    const char *directory = add_placeholder(compilation, str_ndup(path, (size_t)(name - path - 1)));
    return str_format("%s/%s%s", directory, stem, suffix);
}

// Returns false if the command of `call` cannot be recorded with placeholders.
[[nodiscard]] static bool parse_compilation(const struct libtool_call *call,
                                            struct compilation *compilation)
{
    const char **arguments = call->command.items;
    size_t count = call->command.count;
    size_t source_index =
        count > 2 && str_equal(arguments[count - 2], "-o") ? count - 3 : count - 1;
    PUSH(compilation->command, arguments[0]);
    for (size_t i = 1; i < count; i++) {
        bool is_path = i == source_index || is_word_in(arguments[i - 1], "-o -MT -MF");
        PUSH(compilation->command,
             is_path ? replace_with_placeholders(compilation, arguments[i]) : arguments[i]);
        if (str_equal(arguments[i - 1], "-o"))
            compilation->libtool_object = compilation->command.items[i];
    }
    return compilation->libtool_object &&
           str_starts_with(compilation->libtool_object, PLACEHOLDER) &&
           str_ends_with(compilation->libtool_object, ".lo") &&
           !strstr(call->context, PLACEHOLDER) &&
           !strstr(string_list_join(call->command, " "), PLACEHOLDER);
}

// Returns the paths of the PIC object and the non-PIC object for the .lo file `libtool_object`.
static string_list list_object_paths(const char *libtool_object)
{
    const char *name = str_format("%s.o", str_remove_suffix(path_basename(libtool_object), ".lo"));
    return STRING_LIST(libtool_get_sibling_path(libtool_object, str_format(".libs/%s", name)),
                       libtool_get_sibling_path(libtool_object, name));
}

static bool is_null_device(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISCHR(status.st_mode);
}

int libtool_record_compiler_call(string_list command)
{
    const char *object = command.items[command.count - 1];
    if (command.count < 3 || !str_equal(command.items[command.count - 2], "-o") ||
        path_escapes(object))
        return EXIT_FAILURE;
    kv_list record = {};
    kv_list_add(&record, "object", object);
    kv_list_add_each(&record, str_format("argument %s", object), command);
    kv_list_add_each(&record, str_format("variable %s", object), process_get_environment());
    kv_list_add_number(&record, str_format("quiet %s", object), is_null_device(STDERR_FILENO));
    struct buffer packed = kv_list_pack(record);
    struct error ignored;
    AUTO_CLOSE int descriptor = open(CALLS_FILE, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (descriptor < 0 || path_exists(object) ||
        !descriptor_write(descriptor, packed.bytes, packed.length))
        return EXIT_FAILURE;
    if (!file_write_text(object, MOCK_OBJECT_TEXT, &ignored))
        return EXIT_FAILURE;
    return EXIT_SUCCESS;
}

// The mock compiler is a shell function, so that libtool sees the compiler's real name. Returns the
// output of the script, or nullptr if it failed.
static const char *run_with_mock_compiler(const struct libtool_call *call,
                                          const struct compilation *compilation,
                                          const char *directory)
{
    const char *compiler = shell_quote(compilation->command.items[0]);
    const char *hook = getenv("BASH_ENV");
    const char *startup_file = path_join(directory, "startup");
    const char *startup_text =
        str_format("%s\ncd %s/work || exit\nfunction %s { %s --record %s \"$@\"; }\n",
                   hook ? str_format("BASH_ENV=%s", shell_quote(hook)) : "unset BASH_ENV",
                   shell_quote(directory), compiler,
                   shell_quote(path_get_helper(LIBTOOL_WRAPPER_NAME)), compiler);
    struct error ignored;
    AUTO_CLOSE int output = descriptor_from_bytes("", 0);
    if (output < 0 || !file_write_text(startup_file, startup_text, &ignored))
        return nullptr;
    const char *object_path = str_format("%s/work/%s", directory, compilation->libtool_object);
    if (!directory_create(path_dirname(object_path), &ignored))
        return nullptr;
    kv_list environment = process_get_environment();
    kv_list_set(&environment, "BASH_ENV", startup_file);
    string_list command = libtool_make_command(call, compilation->command, call->is_silent);
    if (libtool_spawn(command, environment, output, output) != 0)
        return nullptr;
    return libtool_read_memfd(output).bytes;
}

[[nodiscard]] static bool count_file(const char *, const struct stat *status, void *file_count,
                                     struct error *)
{
    *(size_t *)file_count += !S_ISDIR(status->st_mode);
    return true;
}

// Returns true if the script did nothing in `directory` but compile `objects` and write the .lo
// file.
static bool has_only_objects(const char *directory, const struct compilation *compilation,
                             string_list objects)
{
    EACH (object, objects) {
        struct buffer text = {};
        struct error ignored;
        if (!string_list_contains(list_object_paths(compilation->libtool_object), *object) ||
            !file_read(path_join(directory, *object), NO_SIZE_LIMIT, &text, &ignored) ||
            !str_equal(text.bytes, MOCK_OBJECT_TEXT))
            return false;
    }
    size_t file_count = 0;
    struct error ignored;
    return tree_walk(directory, count_file, &file_count, &ignored) &&
           file_count == objects.count + 2; // the .lo file and CALLS_FILE
}

// Runs the script in the scratch `directory`. The recording has the content of the .lo file under
// the key "text". It is empty if the run cannot be replayed.
static kv_list record_compilation(const struct libtool_call *call,
                                  const struct compilation *compilation, const char *directory)
{
    const char *output = run_with_mock_compiler(call, compilation, directory);
    const char *work_directory = path_join(directory, "work");
    struct buffer calls = {}, text = {};
    struct error ignored;
    if (!output ||
        !file_read(path_join(work_directory, CALLS_FILE), NO_SIZE_LIMIT, &calls, &ignored) ||
        !file_read(path_join(work_directory, compilation->libtool_object), NO_SIZE_LIMIT, &text,
                   &ignored))
        return (kv_list){};
    kv_list recording = kv_list_unpack(calls.bytes, calls.length);
    string_list objects = kv_list_get_all(recording, "object");
    string_list lines = str_split(output, "\n");
    if (lines.count != (call->is_silent ? 0 : objects.count) ||
        !has_only_objects(work_directory, compilation, objects))
        return (kv_list){};
    for (size_t i = 0; i < lines.count; i++)
        kv_list_add(&recording, str_format("line %s", objects.items[i]), lines.items[i]);
    kv_list_add(&recording, "text", buffer_get_string(&text));
    return recording;
}

static kv_list get_or_create_recording(const struct libtool_call *call,
                                       const struct compilation *compilation)
{
    struct buffer key = {};
    buffer_format(&key, "%s%d", call->context, call->is_silent);
    EACH (argument, compilation->command)
        buffer_format(&key, " %s", shell_quote(*argument));
    kv_list recording = libtool_load_recording(call, key.bytes);
    if (recording.count)
        return recording;
    const char *directory = str_format("%s/scratch%s", call->cache_directory, make_unique_suffix());
    recording = record_compilation(call, compilation, directory);
    struct error ignored;
    (void)tree_remove(directory, &ignored); // TMPDIR is removed after the build in any case
    libtool_store_recording(call, key.bytes, recording);
    return recording;
}

// Returns the wait status, or -1 if the compiler cannot start.
static int replay_compiler_call(const struct compilation *compilation, kv_list recording,
                                const char *object)
{
    struct error ignored;
    if (str_ends_with(path_dirname(object), ".libs") &&
        !directory_create(path_dirname(expand_placeholders(compilation, object)), &ignored))
        return -1;
    string_list command = kv_list_get_all(recording, str_format("argument %s", object));
    kv_list environment = kv_list_get_all(recording, str_format("variable %s", object));
    EACH (argument, command)
        *argument = expand_placeholders(compilation, *argument);
    EACH (variable, environment)
        *variable = expand_placeholders(compilation, *variable);
    const char *line = kv_list_get(recording, str_format("line %s", object));
    if (line)
        dprintf(STDOUT_FILENO, "%s\n", expand_placeholders(compilation, line));
    bool is_quiet = kv_list_get_number(recording, str_format("quiet %s", object));
    AUTO_CLOSE int output = is_quiet ? open("/dev/null", O_WRONLY | O_CLOEXEC) : -1;
    return libtool_spawn(command, libtool_update_environment(environment), output, output);
}

int libtool_compile(const struct libtool_call *call)
{
    struct compilation compilation = {};
    if (!parse_compilation(call, &compilation))
        return LIBTOOL_WRAPPER_DECLINED;
    // The recording does not show what libtool does with existing outputs.
    const char *libtool_object = expand_placeholders(&compilation, compilation.libtool_object);
    string_list outputs = list_object_paths(libtool_object);
    string_list_add_all(&outputs, STRING_LIST(libtool_object, str_format("%sT", libtool_object)));
    EACH (path, outputs)
        if (path_exists(*path))
            return LIBTOOL_WRAPPER_DECLINED;

    kv_list recording = get_or_create_recording(call, &compilation);
    const char *text = kv_list_get(recording, "text");
    if (!text)
        return LIBTOOL_WRAPPER_DECLINED;
    string_list objects = kv_list_get_all(recording, "object");
    EACH (object, objects) {
        int status = replay_compiler_call(&compilation, recording, *object);
        if (status == 0)
            continue;
        EACH (path, outputs)
            unlink(*path);
        return status < 0 ? LIBTOOL_WRAPPER_DECLINED : EXIT_FAILURE;
    }
    struct error ignored;
    if (!file_write_text(libtool_object, expand_placeholders(&compilation, text), &ignored))
        return LIBTOOL_WRAPPER_DECLINED;
    return EXIT_SUCCESS;
}
