#include "source/archive_util.h"

#include "base/descriptor.h"
#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

void archive_cleanup(struct archive **archive)
{
    archive_free(*archive);
}

void archive_cleanup_entry(struct archive_entry **entry)
{
    archive_entry_free(*entry);
}

bool fail_archive_writer(struct archive *writer, struct error *error)
{
    int error_number = archive_errno(writer);
    return fail(error, STATUS_GENERAL, "cannot write the archive: %s",
                error_number > 0 ? strerror(error_number) : archive_error_string(writer));
}

bool archive_add_file_content(struct archive *writer, const char *path, struct error *error)
{
    AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (descriptor < 0)
        return fail_system(error, "cannot read %s", path);
    char chunk[128 * 1024];
    ssize_t length;
    while ((length = read(descriptor, chunk, sizeof chunk)) > 0)
        if (archive_write_data(writer, chunk, (size_t)length) != length)
            return fail_archive_writer(writer, error);
    if (length < 0)
        return fail_system(error, "cannot read %s", path);
    return true;
}
