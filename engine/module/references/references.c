#include "module/references/references.h"

#include "base/map.h"
#include "base/path.h"
#include "module/modulefile_parser.h"
#include "module/references/scan.h"

constexpr size_t MAX_INCLUDED_FILE_COUNT = 32;
constexpr size_t MAX_SUFFIX_COUNT = 32;

// Returns the distinct patterns of `scan`, with each unknown start replaced by every candidate.
static string_list resolve_patterns(const struct reference_scan *scan)
{
    struct map resolved = {}, known_suffixes = {};
    EACH (pattern, scan->patterns) {
        size_t unknown_length = strspn(*pattern, UNKNOWN_TEXT);
        map_put(unknown_length ? &known_suffixes : &resolved, *pattern + unknown_length, *pattern);
    }
    string_list suffixes = map_list_keys(&known_suffixes);
    if (suffixes.count > MAX_SUFFIX_COUNT)
        suffixes = STRING_LIST(UNKNOWN_TEXT);
    EACH (suffix, suffixes)
        EACH (candidate, scan->candidates.entries)
            map_put(&resolved, str_format("%s%s", candidate->key, *suffix), candidate);
    return map_list_keys(&resolved);
}

struct module_references references_read(const char *path, const char *module)
{
    struct reference_scan scan = {
        .path = path, .module = module, .included_paths = STRING_LIST(path)};
    bool is_lua = str_ends_with(path, ".lua");
    for (size_t i = 0; i < scan.included_paths.count && i <= MAX_INCLUDED_FILE_COUNT; i++) {
        const char *file = scan.included_paths.items[i];
        if (i > 0 && *file != '/') // a relative path depends on the directory at load time
            continue;
        const char *text = modulefile_read_text(file);
        if (!text)
            continue;
        if (is_lua)
            scan_lua(&scan, text);
        else
            scan_tcl(&scan, text);
    }
    return (struct module_references){.patterns = resolve_patterns(&scan),
                                      .inherits = scan.inherits};
}
