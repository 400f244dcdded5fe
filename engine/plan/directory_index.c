#include "plan/directory_index.h"

#include "base/descriptor.h"
#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

// For a larger directory, testing each path is faster than reading all entries.
constexpr size_t MAX_INDEXED_ENTRIES = 2048;

// Calls getdents64 directly, since readdir needs two more system calls for each directory.
bool directory_scan(int descriptor, directory_entry_visitor *visit, void *context)
{
    alignas(struct dirent64) char entries[32 * 1024];
    for (;;) {
        long length = syscall(SYS_getdents64, descriptor, entries, sizeof entries);
        if (length <= 0)
            return length == 0;
        const struct dirent64 *entry = nullptr;
        for (long offset = 0; offset < length; offset += entry->d_reclen) {
            entry = (const struct dirent64 *)(entries + offset);
            if (!visit(entry->d_name, entry->d_type != DT_REG, context))
                return false;
        }
        if (entry->d_off == INT64_MAX) // ext4's end marker; no larger offset exists
            return true;
    }
}

static bool collect_entry_name(const char *name, bool, void *context)
{
    string_list *names = context;
    PUSH(*names, str_to_lower(name)); // the file system may be case-insensitive
    return names->count <= MAX_INDEXED_ENTRIES;
}

static void index_directory(struct directory_index *index, size_t directory_number)
{
    AUTO_CLOSE int descriptor =
        open(index->directories.items[directory_number], O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0 && errno == ENOENT)
        return;
    string_list names = {};
    if (descriptor < 0 || !directory_scan(descriptor, collect_entry_name, &names)) {
        PUSH(index->unindexed, directory_number);
        return;
    }
    EACH (name, names) {
        directory_index_list *matches =
            map_get_or_create(&index->indexes_by_name, *name, sizeof *matches);
        if (!matches->count || matches->items[matches->count - 1] != directory_number)
            PUSH(*matches, directory_number);
    }
}

static directory_index_list merge_sorted_indexes(directory_index_list left,
                                                 directory_index_list right)
{
    directory_index_list merged = {};
    for (size_t i = 0, j = 0; i < left.count || j < right.count;) {
        bool takes_left = j == right.count || (i < left.count && left.items[i] < right.items[j]);
        size_t next = takes_left ? left.items[i++] : right.items[j++];
        PUSH(merged, next);
    }
    return merged;
}

directory_index_list directory_index_lookup(struct directory_index *index, const char *path)
{
    for (size_t i = 0; !index->is_built && i < index->directories.count; i++)
        index_directory(index, i);
    index->is_built = true;
    struct arena_mark mark = arena_get_mark();
    const directory_index_list *matches =
        map_get(&index->indexes_by_name, str_to_lower(str_ndup(path, strcspn(path, "/"))));
    arena_release(mark);
    if (!matches)
        return index->unindexed;
    return index->unindexed.count ? merge_sorted_indexes(*matches, index->unindexed) : *matches;
}
