#include "store/cache/pack.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "source/archive_util.h"
#include "store/manifest.h"
#include "store/store.h"

struct pack_context {
    const char *root;
    const json_t *files;
    struct archive *writer;
    struct map names_by_inode; // the first name of each file that has several hard links
};

// Returns the name under which another hard link to the same file was packed, or nullptr. In the
// latter case, remembers `name` for the other links.
static const char *find_hardlink_target(struct pack_context *context, const char *name,
                                        const struct stat *status)
{
    if (!S_ISREG(status->st_mode) || status->st_nlink <= 1)
        return nullptr;
    const char *inode = str_format("%llx", (unsigned long long)status->st_ino);
    const char *first_name = map_get(&context->names_by_inode, inode);
    if (!first_name)
        map_put(&context->names_by_inode, inode, str_dup(name));
    return first_name;
}

[[nodiscard]] static bool pack_file(const char *path, const struct stat *status,
                                    void *visitor_context, struct error *error)
{
    struct pack_context *context = visitor_context;
    if (str_equal(path, context->root))
        return true;
    const char *name = path + strlen(context->root) + 1;
    if (path_is_within(name, RECORD_DIRECTORY))
        return true;
    if (!S_ISDIR(status->st_mode) && !manifest_has_file(context->files, name))
        return true;

    const char *hardlink_target = find_hardlink_target(context, name, status);
    bool has_content = S_ISREG(status->st_mode) && !hardlink_target;
    CLEANUP(archive_cleanup_entry) struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, status->st_mode & (S_IFMT | 0777));
    archive_entry_set_mtime(entry, status->st_mtime, 0);
    archive_entry_set_size(entry, has_content ? status->st_size : 0);
    if (hardlink_target)
        archive_entry_set_hardlink(entry, hardlink_target);
    if (S_ISLNK(status->st_mode))
        archive_entry_set_symlink(entry, symlink_read(path));
    if (archive_write_header(context->writer, entry) != ARCHIVE_OK)
        return fail_archive_writer(context->writer, error);
    if (!has_content)
        return true;
    return archive_add_file_content(context->writer, path, error);
}

bool cache_pack_installation(const char *directory, const json_t *files, const char *archive_path,
                             struct error *error)
{
    CLEANUP(archive_cleanup) struct archive *writer = archive_write_new();
    // GNU's format stores names as bytes, whatever their encoding.
    if (archive_write_set_format_gnutar(writer) != ARCHIVE_OK ||
        archive_write_add_filter_zstd(writer) != ARCHIVE_OK)
        return fail_archive_writer(writer, error);
    if (archive_write_open_filename(writer, archive_path) != ARCHIVE_OK)
        return fail_archive_writer(writer, error);
    struct pack_context context = {.root = directory, .files = files, .writer = writer};
    if (!tree_walk(directory, pack_file, &context, error))
        return false;
    if (archive_write_close(writer) != ARCHIVE_OK)
        return fail_archive_writer(writer, error);
    return true;
}
