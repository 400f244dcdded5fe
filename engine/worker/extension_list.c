// The file has a line NAME<tab>RECIPE_VERSION<tab>DETECTED_VERSION for each build of an extension.
// If a name has several lines, the last one applies.
#include "worker/extension_list.h"

#include "base/descriptor.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "store/store.h"

#include <fcntl.h>

static void set_entry(struct map *list, const char *name, struct extension_entry entry)
{
    *(struct extension_entry *)map_get_or_create(list, name, sizeof entry) = entry;
}

struct map extension_list_read(const char *install_directory)
{
    struct map list = {};
    struct buffer content = {};
    struct error ignored;
    if (!file_read(path_join(install_directory, RECORD_EXTENSION_LIST), NO_SIZE_LIMIT, &content,
                   &ignored))
        return list;
    string_list lines = str_split_lines(buffer_get_string(&content));
    EACH (line, lines) {
        string_list columns = str_split(*line, "\t");
        if (columns.count >= 2)
            set_entry(&list, columns.items[0],
                      (struct extension_entry){columns.items[1],
                                               columns.count > 2 ? columns.items[2] : ""});
    }
    return list;
}

static bool has_entry(const struct map *list, const char *name, struct extension_entry expected)
{
    const struct extension_entry *entry = map_get(list, name);
    return entry && str_equal(entry->recipe_version, expected.recipe_version) &&
           str_equal(entry->detected_version, expected.detected_version);
}

bool extension_list_add(struct map *list, const char *install_directory, const char *name,
                        struct extension_entry entry, struct error *error)
{
    if (has_entry(list, name, entry))
        return true;
    set_entry(list, name, entry);
    const char *path = path_join(install_directory, RECORD_EXTENSION_LIST);
    if (!directory_create(path_dirname(path), error))
        return false;
    const char *line =
        str_format("%s\t%s\t%s\n", name, entry.recipe_version, entry.detected_version);
    AUTO_CLOSE int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (descriptor < 0 || !descriptor_write(descriptor, line, strlen(line)))
        return fail_system(error, "cannot write %s", path);
    return true;
}

bool extension_list_is_current(const struct map *list, const char *name,
                               struct extension_entry current)
{
    if (map_get(list, name))
        return has_entry(list, name, current);
    return str_equal(current.detected_version, current.recipe_version);
}
