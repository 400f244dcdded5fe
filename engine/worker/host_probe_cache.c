#include "worker/host_probe_cache.h"

#include "base/descriptor.h"
#include "base/file.h"

#include <stdlib.h>
#include <sys/stat.h>

// The value of this variable is the descriptor from which a worker reads its copy of the cache.
static constexpr char CACHE_FD_VARIABLE[] = "_EBLITE_HOST_FACTS";

// The key of each output identifies the version of the file that the output depends on.
static kv_list cached_outputs;

static void import_cache(void)
{
    const char *value = getenv(CACHE_FD_VARIABLE);
    long long descriptor;
    if (!value || !str_parse_integer(value, &descriptor))
        return;
    unsetenv(CACHE_FD_VARIABLE);
    struct buffer packed = {};
    if (descriptor_read((int)descriptor, NO_SIZE_LIMIT, &packed))
        cached_outputs = kv_list_unpack(packed.bytes, packed.length);
}

// Returns the output of `command`, which may be cached while the file `dependency_path` is
// unchanged.
static const char *run_probe(string_list command, kv_list environment, const char *dependency_path)
{
    struct stat status = {};
    bool is_cacheable = stat(dependency_path, &status) == 0 && status.st_ino != 0;
    const char *key = str_format("%llx:%llx:%llx.%lx", (unsigned long long)status.st_dev,
                                 (unsigned long long)status.st_ino,
                                 (unsigned long long)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    struct arena *previous_arena = arena_select(arena_get_persistent());
    import_cache();
    const char *result = kv_list_get(cached_outputs, key);
    if (!result) {
        struct buffer output = {};
        struct process probe = {
            .arguments = command, .environment = environment, .output = &output};
        struct error ignored;
        bool has_run = process_run(&probe, &ignored); // otherwise the output is empty
        result = buffer_get_string(&output);
        if (is_cacheable && has_run && probe.wait_status == 0)
            kv_list_add(&cached_outputs, key, result);
    }
    arena_restore(previous_arena);
    return result;
}

const char *host_get_make_version(const char *make_path, kv_list environment)
{
    return run_probe(STRING_LIST(make_path, "--version"), environment, make_path);
}

const char *host_get_loader_cache(void)
{
    return run_probe(STRING_LIST("/sbin/ldconfig", "-p"), (kv_list){}, "/etc/ld.so.cache");
}

// The loader logs its search for a library that does not exist, in directories that cannot exist.
// Unlike `ld.so --list-diagnostics`, this works before glibc 2.33 too.
#define LIB_PROBE "/dev/null/lib"
#define PLATFORM_PROBE "/dev/null/platform"
#define SUBDIRECTORY_PROBE "/dev/null/subdirectories"

static const char *get_loader_log(void)
{
    kv_list environment = STRING_LIST(
        "LD_DEBUG=libs", "LD_TRACE_LOADED_OBJECTS=1", "LD_PRELOAD=eb-lite-probe.so",
        "LD_LIBRARY_PATH=" LIB_PROBE "/$LIB:" PLATFORM_PROBE "/$PLATFORM:" SUBDIRECTORY_PROBE);
    return run_probe(STRING_LIST("/usr/bin/env"), environment, "/usr/bin/env");
}

// Returns the directories of the first line "search path=A:B:C\t\t(`source`)" in `log`.
static string_list get_logged_directories(const char *log, const char *source)
{
    string_list lines = str_split_lines(log);
    EACH (line, lines) {
        const char *start = strstr(*line, "search path=");
        if (start && str_ends_with(start, str_format("(%s)", source)))
            return str_split(kv_get_value(str_ndup(start, strcspn(start, "\t"))), ":");
    }
    return (string_list){};
}

struct loader_defaults host_get_loader_defaults(void)
{
    const char *log = get_loader_log();
    struct loader_defaults defaults = {.lib = "$LIB", .platform = "$PLATFORM"};
    // Each directory is logged after its subdirectories.
    string_list probes = get_logged_directories(log, "LD_LIBRARY_PATH");
    EACH (probe, probes) {
        if (str_starts_with(*probe, LIB_PROBE "/"))
            defaults.lib = *probe + strlen(LIB_PROBE "/");
        else if (str_starts_with(*probe, PLATFORM_PROBE "/"))
            defaults.platform = *probe + strlen(PLATFORM_PROBE "/");
        else if (str_starts_with(*probe, SUBDIRECTORY_PROBE "/"))
            string_list_add_unique(&defaults.subdirectories,
                                   *probe + strlen(SUBDIRECTORY_PROBE "/"));
    }
    string_list directories = get_logged_directories(log, "system search path");
    EACH (directory, directories) {
        bool is_subdirectory = false;
        EACH (subdirectory, defaults.subdirectories)
            is_subdirectory |= str_ends_with(*directory, str_format("/%s", *subdirectory));
        if (!is_subdirectory)
            PUSH(defaults.directories, *directory);
    }
    return defaults;
}

void host_probe_cache_populate(void)
{
    get_loader_log();
    host_get_make_version("/usr/bin/make", (kv_list){});
    host_get_loader_cache();
}

// Each worker gets its own copy, because a build could modify the file.
int host_probe_cache_export(struct process *worker)
{
    struct buffer packed = kv_list_pack(cached_outputs);
    int descriptor = cached_outputs.count ? descriptor_from_bytes(packed.bytes, packed.length) : -1;
    if (descriptor >= 0) {
        PUSH(worker->inherited_descriptors, descriptor);
        kv_list_add_number(&worker->environment, CACHE_FD_VARIABLE, descriptor);
    }
    return descriptor;
}
