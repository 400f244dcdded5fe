#include "base/file.h"

#include "base/descriptor.h"
#include "base/directory.h"
#include "base/path.h"
#include "base/shared_group.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read(const char *path, size_t limit, struct buffer *content, struct error *error)
{
    AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0 && descriptor_read(descriptor, limit, content))
        return true;
    if (errno == EFBIG)
        return fail(error, STATUS_GENERAL, "%s is larger than the limit of %zu KiB", path,
                    limit / 1024);
    return fail_system(error, "cannot read %s", path);
}

struct buffer file_read_range(const char *path, off_t offset, size_t length)
{
    AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char *bytes = arena_allocate(length + 1);
    ssize_t count = pread(descriptor, bytes, length, offset);
    return (struct buffer){bytes, count > 0 ? (size_t)count : 0, length + 1};
}

[[nodiscard]] static bool reject_encoding(const char *path, const char *text, size_t valid_length,
                                          struct error *error)
{
    bool is_utf16 = str_starts_with(text, "\xff\xfe") || str_starts_with(text, "\xfe\xff");
    error_set(error, STATUS_GENERAL,
              is_utf16 ? "the file is UTF-16 text" : "the file is not UTF-8 text");
    error->file = path;
    error->line = 1;
    for (size_t i = 0; i < valid_length; i++)
        error->line += text[i] == '\n';
    return fail_with_hint(error, "save the file as UTF-8");
}

bool file_read_text(const char *path, size_t limit, const char **text, struct error *error)
{
    struct buffer content = {};
    if (!file_read(path, limit, &content, error))
        return false;
    const char *bytes = buffer_get_string(&content);
    size_t valid_length = utf8_get_valid_length(bytes, strlen(bytes));
    if (valid_length < content.length)
        return reject_encoding(path, bytes, valid_length, error);
    if (str_starts_with(bytes, "\xef\xbb\xbf"))
        bytes += 3;
    if (strchr(bytes, '\r'))
        bytes = str_replace(str_replace(bytes, "\r\n", "\n"), "\r", "\n");
    *text = bytes;
    return true;
}

const char *make_unique_suffix(void)
{
    unsigned long long unique = 0;
    if (getentropy(&unique, sizeof unique) != 0)
        abort();
    return str_format("%llx", unique);
}

// The trailing tilde hides a half-written modulefile from Lmod.
const char *file_make_temporary_path(const char *path)
{
    return str_format("%s/.draft-%s~", path_dirname(path), make_unique_suffix());
}

static int create_file(const char *temporary_path, mode_t mode)
{
    return open(temporary_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
}

// Closes `descriptor`, and renames `temporary_path` to `path` unless they are the same pointer. If
// `is_written` is false, errno must have the reason.
[[nodiscard]] static bool commit_file(int descriptor, bool is_written, const char *temporary_path,
                                      const char *path, struct error *error)
{
    if (descriptor < 0)
        return fail_system(error, "cannot write %s", path);
    int write_errno = errno;
    file_apply_shared_group(temporary_path);
    errno = write_errno;
    // Network file systems report an exceeded quota at close().
    bool is_complete = close(descriptor) == 0 && is_written;
    if (is_complete && (temporary_path == path || rename(temporary_path, path) == 0))
        return true;
    error_set_system(error, "cannot write %s", path);
    unlink(temporary_path);
    return false;
}

bool file_write(const char *path, const char *bytes, size_t length, mode_t mode,
                struct error *error)
{
    if (!directory_create(path_dirname(path), error))
        return false;
    const char *temporary_path = file_make_temporary_path(path);
    int descriptor = create_file(temporary_path, mode);
    bool is_written = descriptor >= 0 && descriptor_write(descriptor, bytes, length);
    return commit_file(descriptor, is_written, temporary_path, path, error);
}

bool file_write_text(const char *path, const char *text, struct error *error)
{
    return file_write(path, text, strlen(text), 0666, error);
}

[[nodiscard]] static bool copy_via_path(const char *from, const char *temporary_path,
                                        const char *to, struct error *error)
{
    struct stat status;
    AUTO_CLOSE int input = open(from, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (input < 0 || fstat(input, &status) != 0)
        return fail_system(error, "cannot read %s", from);
    if (temporary_path != to && !directory_create(path_dirname(to), error))
        return false;
    int output = create_file(temporary_path, status.st_mode & 0111 ? 0777 : 0666);
    ssize_t count = output < 0 ? -1 : 1;
    while (count > 0)
        count = sendfile(output, input, nullptr, INT_MAX);
    bool is_written =
        count == 0 && futimens(output, (struct timespec[]){status.st_atim, status.st_mtim}) == 0;
    return commit_file(output, is_written, temporary_path, to, error);
}

bool file_copy(const char *from, const char *to, struct error *error)
{
    return copy_via_path(from, file_make_temporary_path(to), to, error);
}

bool file_copy_new(const char *from, const char *to, struct error *error)
{
    return copy_via_path(from, to, to, error);
}

bool file_rename(const char *from, const char *to, struct error *error)
{
    if (rename(from, to) != 0)
        return fail_system(error, "cannot rename %s to %s", from, to);
    return true;
}

bool symlink_create(const char *target, const char *path, struct error *error)
{
    if (!directory_create(path_dirname(path), error))
        return false;
    unlink(path);
    if (symlink(target, path) != 0)
        return fail_system(error, "cannot make the link %s", path);
    return true;
}

const char *symlink_read(const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    return length < 0 ? nullptr : str_ndup(target, (size_t)length);
}
