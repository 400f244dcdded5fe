#include "plan/search.h"

#include "base/descriptor.h"
#include "base/file.h"
#include "base/map.h"
#include "base/parallel.h"
#include "base/path.h"
#include "plan/directory_index.h"
#include "recipe/naming.h"
#include "recipe/recipe_search.h"
#include "recipe/version_compare.h"

#include <ctype.h>
#include <fcntl.h>
#include <regex.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

// The search path may contain a home directory, which is too large to traverse completely.
constexpr int MAX_DIRECTORY_DEPTH = 4;
constexpr size_t MAX_SUGGESTIONS = 6;
constexpr size_t MIN_FUZZY_MATCH_LENGTH = 3;
constexpr size_t DIRECTORIES_PER_THREAD = 16;

// At most one member is set; with neither, every name matches. A literal avoids regexec, which is
// slow and serializes the threads.
struct name_pattern {
    const char *literal;
    const regex_t *compiled;
};

// A directory that is being read.
struct search_directory {
    const char *path;
    int descriptor, depth;
    struct name_pattern pattern;
    string_list files;               // the paths of the matching files
    string_list subdirectories;      // the names of the entries that may be directories
    string_list *subdirectory_files; // the matching files under each subdirectory
};

static bool pattern_matches(struct name_pattern pattern, const char *name)
{
    if (pattern.literal)
        return strcasestr(name, pattern.literal) != nullptr;
    return !pattern.compiled || regexec(pattern.compiled, name, 0, nullptr, 0) == 0;
}

static bool collect_entry(const char *name, bool may_be_directory, void *context)
{
    struct search_directory *directory = context;
    if (name[0] == '.' || str_equal(name, "extends") || str_equal(name, "__archive__"))
        return true;
    if (str_ends_with(name, ".eb") || str_ends_with(name, ".patch")) {
        if (pattern_matches(directory->pattern, name))
            PUSH(directory->files, path_join(directory->path, name));
    } else if (may_be_directory && directory->depth < MAX_DIRECTORY_DEPTH) {
        PUSH(directory->subdirectories, str_dup(name));
    }
    return true;
}

static string_list list_files(int parent, const char *name, struct search_directory directory);

static void list_subdirectory(size_t index, void *context)
{
    const struct search_directory *directory = context;
    const char *name = directory->subdirectories.items[index];
    directory->subdirectory_files[index] =
        list_files(directory->descriptor, name,
                   (struct search_directory){.path = path_join(directory->path, name),
                                             .depth = directory->depth + 1,
                                             .pattern = directory->pattern});
}

// Returns the matching files under the directory `name`, which is relative to the descriptor
// `parent`. Subdirectories are read in parallel.
static string_list list_files(int parent, const char *name, struct search_directory directory)
{
    AUTO_CLOSE int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return (string_list){};
    directory.descriptor = descriptor;
    // After a read error, the entries that were read are still searched.
    (void)directory_scan(descriptor, collect_entry, &directory);
    directory.subdirectory_files =
        arena_allocate(directory.subdirectories.count * sizeof *directory.subdirectory_files);
    parallel_for_each(directory.subdirectories.count,
                      directory.subdirectories.count / DIRECTORIES_PER_THREAD, list_subdirectory,
                      &directory);
    for (size_t i = 0; i < directory.subdirectories.count; i++)
        string_list_add_all(&directory.files, directory.subdirectory_files[i]);
    return directory.files;
}

bool search_is_version_start(const char *text)
{
    return isdigit((unsigned char)(text[0] == 'v' ? text[1] : text[0]));
}

size_t search_get_name_length(const char *filename)
{
    const char *dash = strchr(filename, '-');
    while (dash && !search_is_version_start(dash + 1))
        dash = strchr(dash + 1, '-');
    return dash ? (size_t)(dash - filename) : strcspn(filename, ".");
}

// A path with its sort keys.
struct found_file {
    const char *path, *name, *version;
};

static struct found_file parse_found_file(const char *path)
{
    const char *stem =
        str_ndup(path_basename(path), (size_t)(strrchr(path, '.') - path_basename(path)));
    size_t length = search_get_name_length(stem);
    return (struct found_file){path, str_to_lower(str_ndup(stem, length)),
                               stem + length + (stem[length] != '\0')};
}

static int compare_files(const void *first, const void *second)
{
    const struct found_file *left = first, *right = second;
    int order = strcmp(left->name, right->name);
    if (!order)
        order = version_compare(left->version, right->version);
    return order ? order : strcmp(left->path, right->path);
}

static string_list list_sorted_files(string_list search_path, struct name_pattern pattern)
{
    struct map paths = {}; // removes duplicates, since search directories may be nested
    EACH (directory, search_path) {
        string_list found =
            list_files(AT_FDCWD, *directory,
                       (struct search_directory){.path = *directory, .pattern = pattern});
        LIST(struct found_file) files = {};
        EACH (path, found)
            PUSH(files, parse_found_file(*path));
        if (files.count)
            qsort(files.items, files.count, sizeof *files.items, compare_files);
        EACH (file, files)
            map_put(&paths, file->path, file->path);
    }
    return map_list_keys(&paths);
}

bool search_files(string_list search_path, const char *pattern, string_list *paths,
                  struct error *error)
{
    // A plus is literal, as in GTK+, unless it follows a bracket expression or a dot. EasyBuild's
    // patterns use \d for a digit, which POSIX does not support.
    const char *posix_pattern =
        str_replace(str_replace(str_replace(pattern, "\\+", "+"), "+", "\\+"), "\\d", "[0-9]");
    posix_pattern = str_replace(str_replace(posix_pattern, "]\\+", "]+"), ".\\+", ".+");
    regex_t compiled;
    int code = regcomp(&compiled, posix_pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB);
    if (code) {
        char reason[256];
        regerror(code, &compiled, reason, sizeof reason);
        return fail(error, STATUS_OPTION, "'%s' is not a regular expression: %s", pattern, reason);
    }
    *paths = list_sorted_files(search_path, strpbrk(posix_pattern, "\\^$.[]|()*+?{}")
                                                ? (struct name_pattern){.compiled = &compiled}
                                                : (struct name_pattern){.literal = posix_pattern});
    regfree(&compiled);
    return true;
}

static const char *get_software_name(const char *filename)
{
    return str_to_lower(str_ndup(filename, search_get_name_length(filename)));
}

// Returns the software names in `filenames` that the lowercase `name` may refer to: the exact name,
// or else the name that it misspells, or else all names that contain it.
static string_list guess_software_names(string_list filenames, const char *name)
{
    struct map known = {};
    EACH (filename, filenames)
        map_put(&known, get_software_name(*filename), *filename);
    string_list names = map_list_keys(&known), matches = {};
    EACH (other, names)
        if (str_starts_with(*other, str_format("%s-", name)))
            PUSH(matches, *other);
    const char *nearest = find_similar_name(name, names);
    if (map_get(&known, name) ||
        (!matches.count && nearest && strlen(name) >= MIN_FUZZY_MATCH_LENGTH))
        return STRING_LIST(nearest);
    EACH (other, names)
        if (strlen(name) >= MIN_FUZZY_MATCH_LENGTH && strstr(*other, name))
            string_list_add_unique(&matches, *other);
    return matches;
}

static size_t get_common_prefix_length(const char *left, const char *right)
{
    size_t length = 0;
    while (left[length] && left[length] == right[length])
        length++;
    return length;
}

// If there are too many matches, keeps the newest of those whose versions have the longest common
// prefix with the requested version.
string_list search_find_similar(string_list search_path, const char *filename)
{
    string_list paths = list_sorted_files(search_path, (struct name_pattern){});
    string_list filenames = {}, similar = {};
    EACH (path, paths)
        if (str_ends_with(*path, ".eb"))
            PUSH(filenames, path_basename(*path));
    if (string_list_contains(filenames, str_format("%s.eb", filename)))
        return STRING_LIST(str_format("%s.eb", filename));
    string_list software_names = guess_software_names(filenames, get_software_name(filename));
    EACH (other, filenames)
        if (string_list_contains(software_names, get_software_name(*other)))
            string_list_add_unique(&similar, *other);

    const char *version = filename + search_get_name_length(filename);
    for (size_t length = 1; similar.count > MAX_SUGGESTIONS; length++) {
        string_list closer_matches = {};
        EACH (other, similar)
            if (get_common_prefix_length(version, *other + search_get_name_length(*other)) >=
                length)
                PUSH(closer_matches, *other);
        if (!closer_matches.count)
            return string_list_from_array(similar.items + similar.count - MAX_SUGGESTIONS);
        similar = closer_matches;
    }
    return similar;
}

[[nodiscard]] static bool add_directory_recipes(const char *directory, string_list *paths,
                                                struct error *error)
{
    string_list files =
        list_sorted_files(STRING_LIST(path_make_absolute(directory)), (struct name_pattern){});
    size_t initial_count = paths->count;
    EACH (file, files)
        if (str_ends_with(*file, ".eb"))
            PUSH(*paths, *file);
    if (paths->count == initial_count)
        return fail(error, STATUS_NO_RECIPE, "there are no recipes in the directory %s", directory);
    return true;
}

// Tries the conventional locations first, and then traverses the search path.
static const char *find_on_search_path(string_list search_path, const char *argument)
{
    const char *path = recipe_find_file(search_path, argument, (string_list){});
    if (path || strchr(argument, '/'))
        return path;
    string_list files = list_sorted_files(search_path, (struct name_pattern){.literal = argument});
    EACH (file, files)
        if (str_equal(path_basename(*file), argument))
            return *file;
    return nullptr;
}

bool search_resolve_argument(string_list search_path, const char *argument, string_list *paths,
                             struct error *error)
{
    struct stat status;
    mode_t mode = stat(argument, &status) == 0 ? status.st_mode : 0;
    if (S_ISDIR(mode))
        return add_directory_recipes(argument, paths, error);
    const char *path =
        S_ISREG(mode) ? path_make_absolute(argument) : find_on_search_path(search_path, argument);
    if (path) {
        PUSH(*paths, path_make_absolute(path));
        return true;
    }
    error_set(error, STATUS_NO_RECIPE, "One or more files not found: %s (search paths: %s)",
              argument, string_list_join(search_path, ", "));
    bool is_module_name = !str_ends_with(argument, ".eb") && !is_directory(path_dirname(argument));
    string_list similar = search_find_similar(
        search_path, is_module_name ? str_replace(argument, "/", "-") : path_basename(argument));
    if (similar.count)
        error_set_hint(error, "did you mean %s?", string_list_join(similar, " or "));
    return false;
}
