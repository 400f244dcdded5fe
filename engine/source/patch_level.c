#include "source/patch_level.h"

#include "base/path.h"

constexpr int MAX_PATCH_LEVEL = 16;

// A name is nullptr where the patch has /dev/null.
struct patch_entry {
    const char *old_name, *new_name;
};
typedef LIST(struct patch_entry) patch_entry_list;

// Returns the file name in a header `line` that starts with "--- ", "+++ " or "*** ". A tab, or
// else two spaces, precede the timestamp. Git quotes a name that has special characters.
static const char *parse_header_name(const char *line)
{
    const char *start = line + strlen("--- ");
    const char *name = str_ndup(start, strcspn(start, "\t\r"));
    const char *spaces = strstr(name, "  ");
    if (spaces)
        name = str_ndup(name, (size_t)(spaces - name));
    name = str_trim(str_replace(name, "\"", ""));
    return str_starts_with(name, "/dev/null") ? nullptr : name;
}

static patch_entry_list parse_entries(const char *patch_text)
{
    patch_entry_list entries = {};
    string_list lines = str_split_lines(patch_text);
    for (size_t i = 0; i + 1 < lines.count; i++) {
        const char *first = lines.items[i];
        const char *second = lines.items[i + 1];
        const char *third = i + 2 < lines.count ? lines.items[i + 2] : "";
        bool is_unified_diff = str_starts_with(first, "--- ") && str_starts_with(second, "+++ ") &&
                               str_starts_with(third, "@@");
        bool is_context_diff = str_starts_with(first, "*** ") && str_starts_with(second, "--- ") &&
                               str_starts_with(third, "*****");
        if (is_unified_diff || is_context_diff)
            PUSH(entries,
                 ((struct patch_entry){parse_header_name(first), parse_header_name(second)}));
        // A rename or a mode change may have no hunk, and then has only git's header.
        if (str_starts_with(first, "diff --git ") &&
            (str_starts_with(second, "similarity ") || str_starts_with(second, "old mode "))) {
            string_list tokens = str_split(first, " \r");
            if (tokens.count == 4)
                PUSH(entries, ((struct patch_entry){tokens.items[2], tokens.items[3]}));
        }
    }
    return entries;
}

// Returns the path in `directory` that `name` refers to at `level`, or nullptr if there is none.
static const char *resolve_name(const char *name, int level, const char *directory)
{
    for (; name && level > 0; level--) {
        const char *slash = strchr(name, '/');
        name = slash ? slash + strspn(slash, "/") : nullptr;
    }
    if (!str_is_nonempty(name) || path_escapes(name))
        return nullptr;
    return path_join(directory, name);
}

// `path` may be nullptr, and may end with a timestamp after a single space.
static bool is_existing_file(const char *path)
{
    return path && (is_file(path) || is_file(str_ndup(path, strcspn(path, " "))));
}

static bool has_git_prefixes(patch_entry_list entries)
{
    EACH (entry, entries)
        if ((entry->old_name && !str_starts_with(entry->old_name, "a/")) ||
            (entry->new_name && !str_starts_with(entry->new_name, "b/")))
            return false;
    return true;
}

// Returns how well `entries` match `directory` at `level`, or 0 if they do not. An existing file
// scores more than git's a/ and b/ prefixes. The parent directories of new files decide only if
// there is neither.
static size_t score_level(patch_entry_list entries, int level, const char *directory)
{
    size_t existing_file_count = 0, existing_parent_count = 0;
    EACH (entry, entries) {
        const char *old_path = resolve_name(entry->old_name, level, directory);
        const char *new_path = resolve_name(entry->new_name, level, directory);
        if (entry->old_name && (is_existing_file(old_path) || is_existing_file(new_path)))
            existing_file_count++;
        if (new_path && is_directory(path_dirname(new_path)))
            existing_parent_count++;
    }
    size_t score = 2 * existing_file_count + (level == 1 && has_git_prefixes(entries));
    return score ? entries.count + score : existing_parent_count;
}

bool patch_find_level(const char *patch_text, const char *directory, int *level,
                      struct error *error)
{
    patch_entry_list entries = parse_entries(patch_text);
    if (!entries.count)
        return fail(error, STATUS_PATCH, "the patch contains no unified, context or git diff");
    size_t best_score = 0;
    for (int candidate = 0; candidate <= MAX_PATCH_LEVEL; candidate++) {
        size_t score = score_level(entries, candidate, directory);
        if (score > best_score) {
            best_score = score;
            *level = candidate;
        }
    }
    if (!best_score)
        return fail(error, STATUS_PATCH, "none of the files that the patch changes is in %s",
                    directory);
    return true;
}
