#include "module/spider_cache.h"

#include "base/digest.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "module/modulefile_parser.h"

#include <fcntl.h>
#include <unistd.h>

// Lmod ignores a name that ends in a tilde.
constexpr char CACHE_FILENAME[] = ".eb-lite-spider~";
constexpr char HEADER_PREFIX[] = "eb-lite spider cache 1\t";

// What a file must satisfy to be cached.
struct cache_criteria {
    time_t current_time; // according to the file system's clock
    gid_t cache_group;
    mode_t
        cache_read_bits; // the group and other read permissions that a new cache file would grant
};

const char *spider_cache_get_lmodrc_path(void)
{
    return path_get_bundled("engine/module/spider/lmodrc.lua");
}

// White space would break the format, and Lmod must read modulerc and version files itself.
static bool is_cacheable_name(const char *name)
{
    for (const char *cursor = name; *cursor; cursor++)
        if ((unsigned char)*cursor <= ' ')
            return false;
    return !is_modulerc_filename(name);
}

// The cache must not disclose a file to anybody who cannot read that file.
static bool is_readable_by_cache_readers(const struct cache_criteria *criteria,
                                         const struct stat *status)
{
    mode_t required_bits = criteria->cache_read_bits | S_IRUSR;
    if (S_ISDIR(status->st_mode))
        required_bits |= required_bits >> 2; // the corresponding search permissions
    if ((status->st_mode & required_bits) != required_bits)
        return false;
    return status->st_gid == criteria->cache_group || (status->st_mode & S_IROTH) ||
           !(required_bits & S_IRGRP);
}

// Returns "/CTIME" for `path`, or nullptr if it is not of the file `type` or cannot be cached.
static const char *read_stamp(const struct cache_criteria *criteria, const char *path, mode_t type)
{
    struct stat status;
    if (!is_cacheable_name(path_basename(path)) || lstat(path, &status) != 0)
        return nullptr;
    if ((status.st_mode & S_IFMT) != type || !is_readable_by_cache_readers(criteria, &status))
        return nullptr;
    // Lmod sees only whole seconds, so it could not detect another change within the current
    // second.
    if (status.st_ctime >= criteria->current_time)
        return nullptr;
    return str_format("/%lld", (long long)status.st_ctime);
}

// Returns the stamps of the package in `directory`, or nullptr unless it has only cacheable Lua
// modulefiles. Symlinks, Tcl files, default versions and aliases are left to Lmod.
static const char *read_package_stamps(const struct cache_criteria *criteria, const char *directory)
{
    const char *directory_stamp = read_stamp(criteria, directory, S_IFDIR);
    if (!directory_stamp)
        return nullptr;
    string_list files = directory_list_names(directory), stamps = STRING_LIST(directory_stamp);
    EACH (file, files) {
        if (!str_ends_with(*file, ".lua"))
            return nullptr;
        const char *stamp = read_stamp(criteria, path_join(directory, *file), S_IFREG);
        if (!stamp)
            return nullptr;
        PUSH(stamps, str_format("%s%s", *file, stamp));
    }
    return files.count ? string_list_join(stamps, " ") : nullptr;
}

static const char *format_header(const char *lmod_id, const char *body)
{
    return str_format("%s%s\t%s", HEADER_PREFIX, lmod_id ? lmod_id : "",
                      digest_sha256_string(body));
}

// Returns a map from "NAME<tab>STAMPS" to the entry in the cache file `path`, and sets the header
// and Lmod ID of `cache`. A damaged file, or one of another format, has no entries.
static struct map read_stored_entries(const char *path, struct spider_cache *cache)
{
    struct map entries = {};
    struct stat status;
    if (stat(path, &status) != 0)
        return entries;
    char *body = file_read_range(path, 0, (size_t)status.st_size).bytes;
    const char *header = strsep(&body, "\n");
    if (!header || !body || !str_starts_with(header, HEADER_PREFIX))
        return entries;
    const char *fields = header + strlen(HEADER_PREFIX);
    const char *lmod_id = str_ndup(fields, strcspn(fields, "\t"));
    if (!str_equal(header, format_header(lmod_id, body)))
        return entries;
    cache->stored_header = header;
    cache->lmod_id = lmod_id;
    while (body) {
        char *line = strsep(&body, "\n");
        char *last_tab = strrchr(line, '\t');
        if (last_tab) {
            *last_tab = '\0';
            map_put(&entries, line, last_tab + 1);
        }
    }
    return entries;
}

[[nodiscard]] static bool determine_criteria(const char *directory, const char *cache_path,
                                             struct cache_criteria *criteria, struct error *error)
{
    // Touching the directory sets its ctime from the file system's clock.
    struct stat directory_status, cache_status;
    if (utimensat(AT_FDCWD, directory, nullptr, 0) != 0 ||
        stat(directory, &directory_status) != 0 || stat(cache_path, &cache_status) != 0)
        return fail_system(error, "cannot write %s", cache_path);
    mode_t mask = umask(0);
    umask(mask);
    // Reading the cache also requires search permission on the directory.
    mode_t reachable_read_bits = directory_status.st_mode << 2;
    *criteria = (struct cache_criteria){
        .current_time = directory_status.st_ctime,
        .cache_group = cache_status.st_gid,
        .cache_read_bits = (S_IRGRP | S_IROTH) & ~mask & reachable_read_bits,
    };
    return true;
}

bool spider_cache_scan(const char *directory, struct spider_cache *cache, struct error *error)
{
    const char *cache_path = path_join(directory, CACHE_FILENAME);
    *cache = (struct spider_cache){.directory = directory};
    string_list names = directory_list_names(directory);
    // A directory without packages gets no cache file, because that would count toward a file
    // quota.
    if (!names.count || (names.count == 1 && str_equal(names.items[0], CACHE_FILENAME))) {
        cache->stored_header = format_header(nullptr, "");
        return tree_remove(cache_path, error);
    }
    if (!path_exists(cache_path) && !spider_cache_write(cache, error))
        return false;
    struct cache_criteria criteria;
    if (!determine_criteria(directory, cache_path, &criteria, error))
        return false;

    struct map stored_entries = read_stored_entries(cache_path, cache);
    EACH (name, names) {
        const char *path = path_join(directory, *name);
        const char *stamps = read_package_stamps(&criteria, path);
        if (stamps) {
            const char *entry = map_get(&stored_entries, str_format("%s\t%s", *name, stamps));
            PUSH(cache->packages, ((struct spider_package){*name, stamps, entry}));
        } else if (str_starts_with(*name, ".draft-") && str_ends_with(*name, "~")) {
            // A killed run has left this temporary file. At worst, a concurrent run loses its
            // update.
            unlink(path);
        }
    }
    return true;
}

bool spider_cache_write(const struct spider_cache *cache, struct error *error)
{
    struct buffer lines = {};
    EACH (package, cache->packages)
        buffer_format(&lines, "%s\t%s\t%s\n", package->name, package->stamps,
                      package->entry ? package->entry : "-");
    const char *body = buffer_get_string(&lines);
    const char *header = format_header(cache->lmod_id, body);
    if (str_equal(header, cache->stored_header))
        return true;
    return file_write_text(path_join(cache->directory, CACHE_FILENAME),
                           string_list_join(STRING_LIST(header, body), "\n"), error);
}
