#include "source/verify.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/helper.h"
#include "source/file_kind.h"

#include <sys/stat.h>

void expected_file_set_pin(struct expected_file *expected, const char *sha256,
                           const char *pins_path)
{
    struct checksum *pinned = NEW(struct checksum);
    *pinned = (struct checksum){.algorithm = "sha256", .digest = sha256};
    expected->checksum = pinned;
    expected->pins_path = pins_path;
}

// In this function and the next, `sha256` is the known digest of the file at `path`.
[[nodiscard]] static bool check_single_checksum(const char *path, const char *sha256,
                                                const struct checksum *checksum,
                                                struct error *error)
{
    const char *actual = sha256;
    if (str_equal(checksum->algorithm, "size")) {
        struct stat status;
        actual = str_format("%lld", stat(path, &status) == 0 ? (long long)status.st_size : -1);
    } else if (!str_equal(checksum->algorithm, "sha256")) {
        if (!digest_file(checksum->algorithm, path, &actual, error))
            return false;
    }
    if (!str_equal(actual, checksum->digest))
        return fail(error, STATUS_CHECKSUM, "wrong checksum: %s has the %s %s, not %s", path,
                    checksum->algorithm, actual, checksum->digest);
    return true;
}

[[nodiscard]] static bool check_checksum(const char *path, const char *sha256,
                                         const struct checksum *checksum, struct error *error)
{
    if (checksum->algorithm)
        return check_single_checksum(path, sha256, checksum, error);
    if (!checksum->accepts_any) {
        EACH (member, checksum->members)
            if (!check_checksum(path, sha256, *member, error))
                return false;
        return true;
    }
    EACH (alternative, checksum->members)
        if (check_checksum(path, sha256, *alternative, error))
            return true;
    error->message = str_format("%s, and no other alternative matches", error->message);
    return false;
}

bool verify_file_content(const char *path, const char *filename, struct error *error)
{
    struct buffer first_bytes = file_read_range(path, 0, 256);
    if (!first_bytes.length)
        return fail(error, STATUS_DOWNLOAD, "%s is empty", path);
    const char *start = str_to_lower(str_trim(str_replace(first_bytes.bytes, "\xef\xbb\xbf", "")));
    bool is_html = str_starts_with(start, "<!doctype html") || str_starts_with(start, "<html");
    if (is_html && !strstr(filename, ".htm"))
        return fail(error, STATUS_DOWNLOAD, "%s is a web page, not the requested file", path);
    return true;
}

[[nodiscard]] static bool check_integrity_if_archive(const char *path, const char *filename,
                                                     struct error *error)
{
    if (!is_archive_name(filename))
        return true;
    struct message request = {.type = MESSAGE_TEST_ARCHIVE,
                              .archive = {.path = path, .filename = filename}};
    if (!helper_call(&request, nullptr, error))
        return fail_with_context(error, STATUS_DOWNLOAD, "%s is truncated, damaged or too large",
                                 path);
    return true;
}

bool verify_file(const char *path, const struct expected_file *expected, const char **sha256,
                 struct error *error)
{
    if (!digest_file("sha256", path, sha256, error))
        return false;
    if (expected->checksum && !check_checksum(path, *sha256, expected->checksum, error)) {
        if (expected->pins_path)
            error_set_hint(error,
                           "the file has changed since it was first fetched; if that is expected, "
                           "put its sha256 in `checksums`, or remove %s",
                           expected->pins_path);
        // If the file is empty or a web page, that more specific error replaces the mismatch.
        if (!expected->is_user_supplied)
            (void)verify_file_content(path, expected->filename, error);
        return false;
    }
    if (expected->is_user_supplied || checksum_is_cryptographic(expected->checksum))
        return true;
    return verify_file_content(path, expected->filename, error) &&
           check_integrity_if_archive(path, expected->filename, error);
}
