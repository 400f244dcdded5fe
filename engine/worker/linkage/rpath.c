#include "worker/linkage/rpath.h"

#include "base/directory.h"
#include "base/path.h"
#include "worker/elf_file.h"
#include "worker/linkage/path_trace.h"

#include <ctype.h>

string_list rpath_split(const char *search_path)
{
    string_list entries = {};
    for (const char *start = search_path; start;) {
        const char *colon = strchr(start, ':');
        PUSH(entries, colon ? str_ndup(start, (size_t)(colon - start)) : start);
        start = colon ? colon + 1 : nullptr;
    }
    return entries;
}

// Returns the length of the token `name` at the start of `text`, or 0 if it is not there.
static size_t get_token_length(const char *text, const char *name)
{
    size_t length = strlen(name);
    if (str_starts_with(text, "${"))
        return str_starts_with(text + 2, name) && text[2 + length] == '}' ? length + 3 : 0;
    if (text[0] != '$' || !str_starts_with(text + 1, name))
        return 0;
    char next = text[1 + length];
    return isalnum((unsigned char)next) || next == '_' ? 0 : length + 1;
}

const char *rpath_expand_token(const char *entry, const char *name, const char *value)
{
    if (!strchr(entry, '$'))
        return entry;
    struct buffer expanded = {};
    while (*entry) {
        size_t token_length = get_token_length(entry, name);
        if (token_length)
            buffer_add(&expanded, value);
        else
            buffer_add_bytes(&expanded, entry, 1);
        entry += token_length ? token_length : 1;
    }
    return buffer_get_string(&expanded);
}

const char *rpath_check_entry(struct rpath_checker *checker, const char *file_path,
                              const char *entry)
{
    if (!*entry)
        return "empty";
    const char *directory = rpath_expand_token(entry, "ORIGIN", path_dirname(file_path));
    if (directory[0] != '/')
        return "relative";
    const char *result = map_get(&checker->results, directory);
    if (!result) {
        bool is_unsafe =
            path_trace_enters(path_trace_resolve(directory), checker->build_directories);
        result = is_unsafe ? "in the build directory" : "";
        map_put(&checker->results, directory, result);
    }
    return *result ? result : nullptr;
}

struct rpath_scan {
    const char *root, *build_root;
    struct rpath_checker checker;
    string_list *descriptions;
};

[[nodiscard]] static bool scan_file(const char *path, const struct stat *status, void *context,
                                    struct error *)
{
    struct rpath_scan *scan = context;
    struct elf_file file;
    if (!S_ISREG(status->st_mode) || !elf_file_read(path, &file))
        return true;
    if (scan->build_root && !scan->checker.build_directories.count)
        PUSH(scan->checker.build_directories, path_trace_resolve(scan->build_root).target);
    string_list entries = rpath_split(file.runpath ? file.runpath : file.rpath);
    string_list descriptions = {};
    EACH (entry, entries) {
        const char *reason = rpath_check_entry(&scan->checker, path, *entry);
        if (reason)
            string_list_add_unique(
                &descriptions, str_format("%s: %s entry '%s' is %s", path + strlen(scan->root) + 1,
                                          file.runpath ? "RUNPATH" : "RPATH", *entry, reason));
    }
    string_list_add_all(scan->descriptions, descriptions);
    return true;
}

bool rpath_list_unsafe_entries(const char *directory, const char *build_root,
                               string_list *descriptions, struct error *error)
{
    struct rpath_scan scan = {.root = directory,
                              .build_root = str_is_nonempty(build_root) ? build_root : nullptr,
                              .descriptions = descriptions};
    return tree_walk_types(directory, scan_file, &scan, error);
}
