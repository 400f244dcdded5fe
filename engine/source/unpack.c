#include "source/unpack.h"

#include "base/descriptor.h"
#include "base/file.h"
#include "base/path.h"
#include "source/archive_util.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

constexpr size_t READ_BLOCK_BYTES = 256 * 1024;

// The limits against decompression bombs. An archive may unpack to BASE_LIMIT_GIB plus
// MAX_COMPRESSION_RATIO times its own size, but never to more than MAX_UNPACKED_GIB.
constexpr int MAX_ENTRIES = 1000000;
constexpr int MAX_UNPACKED_GIB = 100;
constexpr int BASE_LIMIT_GIB = 1;
constexpr int MAX_COMPRESSION_RATIO = 500;

// What remains of the limits.
struct unpack_budget {
    long long entry_count, byte_count;
    bool is_limited_by_ratio;
};

static struct unpack_budget compute_budget(const char *path)
{
    struct stat status = {};
    stat(path, &status);
    long long absolute_limit = (long long)MAX_UNPACKED_GIB << 30;
    long long ratio_limit =
        ((long long)BASE_LIMIT_GIB << 30) + (long long)MAX_COMPRESSION_RATIO * status.st_size;
    bool is_limited_by_ratio = ratio_limit < absolute_limit;
    return (struct unpack_budget){
        .entry_count = MAX_ENTRIES,
        .byte_count = is_limited_by_ratio ? ratio_limit : absolute_limit,
        .is_limited_by_ratio = is_limited_by_ratio,
    };
}

static const char *describe_exceeded_limit(const struct unpack_budget *budget)
{
    if (budget->entry_count < 0)
        return str_format("%d files", MAX_ENTRIES);
    if (budget->is_limited_by_ratio)
        return str_format("%d GiB plus %d times its own size", BASE_LIMIT_GIB,
                          MAX_COMPRESSION_RATIO);
    return str_format("%d GiB", MAX_UNPACKED_GIB);
}

[[nodiscard]] static bool consume_budget(struct unpack_budget *budget, long long entry_count,
                                         long long byte_count, struct error *error)
{
    budget->entry_count -= entry_count;
    if (budget->entry_count < 0 || byte_count > budget->byte_count) {
        error_set(error, STATUS_EXTRACT, "the archive unpacks to more than the limit of %s",
                  describe_exceeded_limit(budget));
        return fail_with_hint(error, "if that is expected, give the source an extract_cmd");
    }
    if (byte_count > 0)
        budget->byte_count -= byte_count;
    return true;
}

// Sets `error` from the last failure of the reader or writer `archive`.
[[nodiscard]] static bool fail_extraction(struct archive *archive, struct error *error)
{
    const char *reason = archive_error_string(archive);
    if (archive_errno(archive) > 0 && reason && !strstr(reason, "format"))
        reason = str_format("%s (%s)", reason, strerror(archive_errno(archive)));
    return fail(error, STATUS_EXTRACT, "%s", reason ? reason : "the archive is damaged");
}

// Returns true for a name such as data.txt.gz.
static bool may_be_single_compressed_file(const char *filename)
{
    const char *dot = strrchr(filename, '.');
    return dot && is_word_in(str_to_lower(dot + 1), "gz xz bz2 zst lz lzma z") &&
           !strstr(filename, ".tar.");
}

[[nodiscard]] static bool open_archive(struct archive *reader, const char *path,
                                       const char *filename, struct error *error)
{
    archive_read_support_filter_all(reader);
    archive_read_support_format_tar(reader);
    archive_read_support_format_zip_seekable(reader);
    archive_read_support_format_7zip(reader);
    archive_read_support_format_cpio(reader);
    if (may_be_single_compressed_file(filename))
        archive_read_support_format_raw(reader);
    if (archive_read_open_filename(reader, path, READ_BLOCK_BYTES) != ARCHIVE_OK)
        return fail_extraction(reader, error);
    return true;
}

// Sets `entry` to the next entry of `reader`, or to nullptr at the end of the archive. Charges the
// entry and its declared size to `budget`.
[[nodiscard]] static bool read_next_entry(struct archive *reader, struct archive_entry **entry,
                                          struct unpack_budget *budget, struct error *error)
{
    int result = archive_read_next_header(reader, entry);
    if (result == ARCHIVE_EOF) {
        *entry = nullptr;
        return true;
    }
    if (result < ARCHIVE_WARN)
        return fail_extraction(reader, error);
    return consume_budget(budget, 1, archive_entry_size(*entry), error);
}

// Copies the data of the current entry of `reader` to `writer`, or only reads it if `writer` is
// nullptr. `declared_size` may be missing or false, so the data beyond it is charged to `budget`.
[[nodiscard]] static bool copy_entry_data(struct archive *reader, struct archive *writer,
                                          long long declared_size, struct unpack_budget *budget,
                                          struct error *error)
{
    const void *block;
    size_t size;
    la_int64_t offset;
    int result;
    while ((result = archive_read_data_block(reader, &block, &size, &offset)) == ARCHIVE_OK) {
        bool exceeds_declared_size = offset > declared_size - (long long)size;
        if (exceeds_declared_size && !consume_budget(budget, 0, (long long)size, error))
            return false;
        if (writer && archive_write_data_block(writer, block, size, offset) < ARCHIVE_OK)
            return fail_extraction(writer, error);
    }
    if (result != ARCHIVE_EOF)
        return fail_extraction(reader, error);
    return true;
}

bool archive_check_integrity(const char *path, const char *filename, struct error *error)
{
    CLEANUP(archive_cleanup) struct archive *reader = archive_read_new();
    struct unpack_budget budget = compute_budget(path);
    if (!open_archive(reader, path, filename, error))
        return false;
    while (true) {
        struct archive_entry *entry;
        if (!read_next_entry(reader, &entry, &budget, error))
            return false;
        if (!entry)
            return true;
        if (!copy_entry_data(reader, nullptr, archive_entry_size(entry), &budget, error))
            return false;
    }
}

// The arrays are not in the arena, because the memory of each entry is released.
struct unpack_context {
    const char *root;          // the canonical path of the output directory
    bool is_working_directory; // `root` is the current directory
    struct unpack_budget budget;
    char last_parent[PATH_MAX], last_real_parent[PATH_MAX]; // a cache for resolve_directory()
    char top_name[PATH_MAX]; // the first path component of the latest entry
    bool has_multiple_top_names;
};

// Returns the canonical path of `directory`, which need not exist yet. Returns nullptr if a
// symbolic link in it is dangling or leads out of the root.
static const char *resolve_directory(const struct unpack_context *context, const char *directory)
{
    if (!path_exists(directory)) {
        const char *real_parent = resolve_directory(context, path_dirname(directory));
        return real_parent ? path_join(real_parent, path_basename(directory)) : nullptr;
    }
    const char *real_path = path_realpath(directory);
    return real_path && path_is_within(real_path, context->root) ? real_path : nullptr;
}

static void update_top_name(struct unpack_context *context, const char *top_name)
{
    if (*context->top_name && !str_equal(context->top_name, top_name))
        context->has_multiple_top_names = true;
    snprintf(context->top_name, PATH_MAX, "%s", top_name);
}

// Sets `destination` to the absolute path for the entry `name`, with its parents resolved. Fails if
// that path is outside the root.
[[nodiscard]] static bool resolve_entry_name(struct unpack_context *context, const char *name,
                                             const char **destination, struct error *error)
{
    if (path_escapes(name))
        return fail(error, STATUS_EXTRACT,
                    "rejected the entry '%s': its path is outside the build directory", name);
    string_list name_components = str_split(name, "/");
    string_list components = STRING_LIST(context->root);
    EACH (component, name_components)
        if (!str_equal(*component, "."))
            PUSH(components, *component);
    if (components.count == 1) {
        *destination = context->root;
        return true;
    }
    const char *path = string_list_join(components, "/");
    if (strlen(path) >= PATH_MAX)
        return fail(error, STATUS_EXTRACT, "rejected the entry '%.100s...': its name is too long",
                    name);
    update_top_name(context, components.items[1]);
    const char *parent = path_dirname(path);
    if (!str_equal(parent, context->last_parent)) {
        const char *real_parent = resolve_directory(context, parent);
        if (!real_parent || strlen(real_parent) >= PATH_MAX)
            return fail(error, STATUS_EXTRACT,
                        "rejected the entry '%s': its path contains a link that leads out of the "
                        "build directory",
                        name);
        snprintf(context->last_parent, PATH_MAX, "%s", parent);
        snprintf(context->last_real_parent, PATH_MAX, "%s", real_parent);
    }
    *destination = path_join(context->last_real_parent, path_basename(path));
    return true;
}

// Returns `path` relative to the current directory, if that is the root. libarchive checks each
// component of each path for a symbolic link, which takes three system calls.
static const char *shorten_path(const struct unpack_context *context, const char *path)
{
    const char *suffix = path + strlen(context->root);
    return context->is_working_directory && *suffix == '/' ? suffix + 1 : path;
}

[[nodiscard]] static bool unpack_entry(struct unpack_context *context, struct archive *reader,
                                       struct archive *writer, struct archive_entry *entry,
                                       struct error *error)
{
    const char *name = archive_entry_pathname(entry);
    const char *hardlink_name = archive_entry_hardlink(entry);
    mode_t type = archive_entry_filetype(entry);
    if (!name)
        return fail(error, STATUS_EXTRACT, "the archive has an entry whose name cannot be read");
    if (type == AE_IFBLK || type == AE_IFCHR)
        return fail(error, STATUS_EXTRACT, "rejected the entry '%s', which is a device", name);
    const char *destination;
    if (!resolve_entry_name(context, name, &destination, error))
        return false;
    if (str_equal(destination, context->root))
        return true;
    archive_entry_set_pathname(entry, shorten_path(context, destination));
    if (hardlink_name) {
        const char *hardlink_target;
        if (!resolve_entry_name(context, hardlink_name, &hardlink_target, error))
            return false;
        archive_entry_set_hardlink(entry, shorten_path(context, hardlink_target));
    }
    // A new link can change what the cached parent resolves to.
    if (type == AE_IFLNK || hardlink_name)
        context->last_parent[0] = '\0';
    // Patches and builds write into the sources, so the owner always gets write access.
    mode_t owner_permissions = type == AE_IFDIR ? 0700 : 0600;
    archive_entry_set_perm(entry, (archive_entry_perm(entry) & 0777) | owner_permissions);
    if (archive_write_header(writer, entry) < ARCHIVE_WARN)
        return fail_extraction(writer, error);
    if (!copy_entry_data(reader, writer, archive_entry_size(entry), &context->budget, error))
        return false;
    if (archive_write_finish_entry(writer) < ARCHIVE_WARN)
        return fail_extraction(writer, error);
    return true;
}

// macOS adds a ._NAME file, or a __MACOSX directory, to the top level of an archive.
static bool is_macos_metadata(const char *name)
{
    if (!name)
        return false;
    if (str_starts_with(name, "./"))
        name += strlen("./");
    return path_is_within(name, "__MACOSX") || (str_starts_with(name, "._") && !strchr(name, '/'));
}

// Creating files is slow. If the first entries take very few compressed bytes, the rest of the
// archive is counted before it is unpacked, so that one with too many entries is rejected at once.
static bool should_count_entries_now(const struct unpack_context *context, struct archive *reader)
{
    constexpr long long SAMPLE_ENTRY_COUNT = 5000;
    constexpr long long MIN_BYTES_PER_ENTRY = 100;
    return MAX_ENTRIES - context->budget.entry_count == SAMPLE_ENTRY_COUNT &&
           archive_filter_bytes(reader, -1) < SAMPLE_ENTRY_COUNT * MIN_BYTES_PER_ENTRY;
}

// Returns the name of the content of the single compressed file `filename`.
static const char *get_uncompressed_name(const char *filename)
{
    return path_basename(str_ndup(filename, (size_t)(strrchr(filename, '.') - filename)));
}

[[nodiscard]] static bool unpack_entries(struct unpack_context *context, struct archive *reader,
                                         const char *path, const char *filename,
                                         struct error *error)
{
    CLEANUP(archive_cleanup) struct archive *writer = archive_write_disk_new();
    // The modification times are restored, because make would otherwise run the autotools again.
    archive_write_disk_set_options(writer, ARCHIVE_EXTRACT_TIME | ARCHIVE_EXTRACT_SECURE_SYMLINKS |
                                               ARCHIVE_EXTRACT_SECURE_NODOTDOT);
    bool omits_macos_metadata = !str_equal(filename, INSTALLATION_ARCHIVE_NAME);
    while (true) {
        struct archive_entry *entry;
        if (!read_next_entry(reader, &entry, &context->budget, error))
            return false;
        if (!entry)
            break;
        if (should_count_entries_now(context, reader) &&
            !archive_check_integrity(path, filename, error))
            return false;
        struct arena_mark mark = arena_get_mark();
        if (archive_format(reader) == ARCHIVE_FORMAT_RAW)
            archive_entry_set_pathname(entry, get_uncompressed_name(filename));
        bool is_omitted = omits_macos_metadata && is_macos_metadata(archive_entry_pathname(entry));
        if (!is_omitted && !unpack_entry(context, reader, writer, entry, error))
            return false;
        arena_release(mark);
    }
    if (archive_write_close(writer) < ARCHIVE_WARN)
        return fail_extraction(writer, error);
    return true;
}

static const char *find_top_directory(const struct unpack_context *context, const char *directory)
{
    if (context->has_multiple_top_names)
        return directory;
    const char *path = path_join(directory, str_dup(context->top_name));
    return is_directory(path) && !is_symlink(path) ? path : directory;
}

bool archive_unpack(const char *path, const char *filename, const char *directory,
                    const char **top_directory, struct error *error)
{
    CLEANUP(archive_cleanup) struct archive *reader = archive_read_new();
    struct unpack_context context = {.root = path_realpath(directory),
                                     .budget = compute_budget(path)};
    if (!context.root)
        return fail_system(error, "cannot enter %s", directory);
    path = path_make_absolute(path);
    if (!open_archive(reader, path, filename, error))
        return false;
    AUTO_CLOSE int previous_directory = open(".", O_PATH | O_CLOEXEC);
    context.is_working_directory = previous_directory >= 0 && chdir(context.root) == 0;
    bool succeeded = unpack_entries(&context, reader, path, filename, error);
    if (context.is_working_directory && fchdir(previous_directory) != 0)
        return fail_system(error, "cannot leave %s", directory);
    if (!succeeded)
        return false;
    *top_directory = find_top_directory(&context, directory);
    return true;
}
