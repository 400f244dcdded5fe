#include "install/module_load_cache.h"

#include "base/descriptor.h"
#include "base/file.h"
#include "module/lmod.h"

#include <fcntl.h>
#include <unistd.h>

// Each file takes a descriptor in the scheduler and in every process that it forks.
constexpr int MAX_OPEN_FILES = 64;

// A file contains the writer's HOME and TMPDIR, the resulting environment, and this marker, which
// shows that the file is complete.
constexpr char END_MARKER[] = "end=";
static const char *const private_variables[] = {"HOME", "TMPDIR"};

struct cache_slot {
    size_t pending_consumer_count;
    int file;
};

void load_cache_add_consumer(struct load_cache *cache, string_list commands)
{
    const char *key = string_list_join(commands, "\n");
    struct cache_slot *slot = map_get(&cache->entries, key);
    if (!slot) {
        slot = NEW(struct cache_slot);
        slot->file = -1;
        map_put(&cache->entries, key, slot);
    }
    slot->pending_consumer_count++;
}

int load_cache_take_file(struct load_cache *cache, string_list commands)
{
    struct cache_slot *slot = map_get(&cache->entries, string_list_join(commands, "\n"));
    if (!slot || !commands.count)
        return -1;
    if (--slot->pending_consumer_count == 0) {
        if (slot->file >= 0)
            cache->open_file_count--;
        return descriptor_take(&slot->file);
    }
    if (slot->file < 0 && cache->open_file_count < MAX_OPEN_FILES) {
        slot->file = descriptor_from_bytes("", 0);
        if (slot->file >= 0)
            cache->open_file_count++;
    }
    return fcntl(slot->file, F_DUPFD_CLOEXEC, 0);
}

// Returns the environment in `stored`, with the writer's HOME and TMPDIR replaced by those of
// `environment`. A module may have derived other values from them.
static kv_list adapt_environment(kv_list stored, kv_list environment)
{
    kv_list result = {};
    for (size_t i = COUNT_OF(private_variables); i < stored.count; i++) {
        const char *variable = stored.items[i];
        for (size_t j = 0; j < COUNT_OF(private_variables); j++)
            variable = str_replace(variable, kv_get_value(stored.items[j]),
                                   kv_list_get(environment, private_variables[j]));
        PUSH(result, variable);
    }
    return result;
}

[[nodiscard]] static bool run_with_locked_file(int file, string_list commands, kv_list *environment,
                                               struct error *error)
{
    struct buffer content = {};
    bool is_read = lseek(file, 0, SEEK_SET) == 0 && descriptor_read(file, NO_SIZE_LIMIT, &content);
    kv_list stored = kv_list_unpack(content.bytes, content.length);
    if (is_read && stored.count && str_equal(stored.items[stored.count - 1], END_MARKER)) {
        stored.count--;
        *environment = adapt_environment(stored, *environment);
        return true;
    }
    stored = (kv_list){};
    for (size_t i = 0; i < COUNT_OF(private_variables); i++)
        kv_list_add(&stored, private_variables[i], kv_list_get(*environment, private_variables[i]));
    if (!lmod_run_commands(commands, environment, error))
        return false;
    if (content.length) // an earlier writer was killed
        return true;
    string_list_add_all(&stored, *environment);
    PUSH(stored, END_MARKER);
    struct buffer packed = kv_list_pack(stored);
    // After a failed write, the other builds run Lmod themselves.
    (void)descriptor_write(file, packed.bytes, packed.length);
    return true;
}

bool load_cache_run_lmod(int file, string_list commands, kv_list *environment, struct error *error)
{
    if (file < 0 || fcntl(file, F_SETLKW, &(struct flock){.l_type = F_WRLCK}) != 0)
        return lmod_run_commands(commands, environment, error);
    bool succeeded = run_with_locked_file(file, commands, environment, error);
    fcntl(file, F_SETLK, &(struct flock){.l_type = F_UNLCK});
    return succeeded;
}
