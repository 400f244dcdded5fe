#include "worker/python_bytecode.h"

#include "base/descriptor.h"
#include "base/file.h"
#include "base/path.h"

const char *bytecode_get_source(const char *path)
{
    if (!str_ends_with(path, ".pyc") || !str_ends_with(path_dirname(path), "/__pycache__"))
        return nullptr;
    const char *name = path_basename(path);
    const char *source_path =
        str_format("%s/%.*s.py", path_dirname(path_dirname(path)), (int)strcspn(name, "."), name);
    return is_file(source_path) ? source_path : nullptr;
}

// Returns true if relocation would turn the path that starts with `match` into `path`.
static bool is_relocated_to(const struct prefix_match *match, const char *bytes, size_t length,
                            const char *path)
{
    if (!path || !path_is_within(path, match->mapping->new_path))
        return false;
    const char *suffix = path + strlen(match->mapping->new_path);
    size_t end = match->start + match->length;
    return length - end >= strlen(suffix) && memcmp(bytes + end, suffix, strlen(suffix)) == 0;
}

enum bytecode_state bytecode_get_state(prefix_map mappings, const char *bytes, size_t length,
                                       const char *source_path)
{
    struct buffer source = {};
    struct error ignored;
    if (!file_read(source_path, NO_SIZE_LIMIT, &source, &ignored) ||
        prefix_map_has_match(mappings, source.bytes, source.length))
        return BYTECODE_STALE;
    for (struct prefix_match match = {}; prefix_map_find_next(mappings, bytes, length, &match);)
        if (!is_relocated_to(&match, bytes, length, source_path) &&
            !is_relocated_to(&match, bytes, length, path_realpath(source_path)))
            return BYTECODE_NOT_RELOCATABLE;
    return BYTECODE_VALID;
}
