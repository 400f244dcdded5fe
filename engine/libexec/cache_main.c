// eb-lite-cache: serves the requests that read and write binary caches.
#include "base/descriptor.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/helper.h"
#include "base/path.h"
#include "recipe/naming.h"
#include "source/download.h"
#include "store/cache/push.h"
#include "store/cache/signature.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

// Copies the file at the path or URL `source` to `descriptor`, and stops once it exceeds
// `max_bytes`. Only such a private copy can be verified, because the cache may change at any time.
[[nodiscard]] static bool copy_from_cache(const struct cache_payload *request, const char *source,
                                          int descriptor, long long max_bytes, struct error *error)
{
    if (cache_is_url(source))
        return download_to_descriptor(source, descriptor, max_bytes, request->timeout_seconds,
                                      error);
    AUTO_CLOSE int input = open(source, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (input < 0)
        return fail_system(error, "cannot copy %s", source);
    // With the extra byte, the copy of a file that is too long fails its verification.
    long long remaining_bytes = max_bytes + 1;
    ssize_t length;
    while ((length = sendfile(descriptor, input, nullptr, (size_t)remaining_bytes)) > 0)
        remaining_bytes -= length;
    if (length < 0)
        return fail_system(error, "cannot copy %s", source);
    return true;
}

// Copies the archive of `entry` to the archive path of `request`, and verifies it.
[[nodiscard]] static bool copy_archive(const struct cache_payload *request,
                                       const struct cache_entry *entry, struct error *error)
{
    const char *path = request->archive_path;
    AUTO_CLOSE int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return fail_system(error, "cannot write %s", path);
    const char *source = cache_entry_get_archive_path(request->location, entry);
    if (!copy_from_cache(request, source, descriptor, entry->byte_count, error))
        return fail_with_context(error, STATUS_DOWNLOAD, "cannot get the entry's archive");
    if (lseek(descriptor, 0, SEEK_END) < entry->byte_count)
        return fail(error, STATUS_CHECKSUM, "the entry's archive is truncated");
    const char *sha256;
    if (!digest_file("sha256", path, &sha256, error))
        return false;
    if (!str_equal(sha256, entry->sha256))
        return fail(error, STATUS_CHECKSUM, "the entry's archive was altered");
    return true;
}

// Sets `json_line` to the entry that `request` asks for, if a trusted key has signed it.
[[nodiscard]] static bool read_signed_entry(const struct cache_payload *request,
                                            const char **json_line, struct error *error)
{
    const char *source = cache_entry_get_path(request->location, request->module, request->key);
    AUTO_CLOSE int descriptor = descriptor_from_bytes("", 0);
    if (!copy_from_cache(request, source, descriptor, MAX_CACHE_ENTRY_BYTES, error))
        return false;
    struct buffer content = {};
    if (lseek(descriptor, 0, SEEK_SET) != 0 ||
        !descriptor_read(descriptor, MAX_CACHE_ENTRY_BYTES, &content))
        return fail_system(error, "cannot read the entry");
    return signature_verify(&content, request->trusted_keys, false, json_line, error);
}

[[nodiscard]] static bool find_entry(const struct cache_payload *request,
                                     struct reply_payload *reply, struct error *error)
{
    const char *json_line;
    struct cache_entry entry;
    if (!read_signed_entry(request, &json_line, error) ||
        !cache_entry_parse(json_line, &entry, error))
        return false;
    if (!str_equal(entry.key, request->key) ||
        !str_equal(module_get_visible_name(entry.module), module_get_visible_name(request->module)))
        return fail(error, STATUS_CHECKSUM, "the entry was signed for another build");
    reply->result = json_line;
    if (!request->archive_path)
        return true;
    return copy_archive(request, &entry, error);
}

[[nodiscard]] static bool check_keys(const struct cache_payload *request, struct error *error)
{
    EACH (path, request->trusted_keys)
        if (!signature_check_key(*path, false, error))
            return false;
    if (!request->private_key)
        return true;
    return signature_check_key(request->private_key, true, error);
}

[[nodiscard]] static bool serve_request(const struct message *request, struct reply_payload *reply,
                                        struct error *error)
{
    const struct cache_payload *cache = &request->cache;
    if (request->type == MESSAGE_CACHE_FIND)
        return find_entry(cache, reply, error);
    if (request->type == MESSAGE_CACHE_CHECK_KEYS)
        return check_keys(cache, error);
    struct cache_push_result result = {};
    if (!cache_add_installation(cache->install_directory, cache->location, cache->private_key,
                                &result, error))
        return false;
    reply->byte_count = result.byte_count;
    reply->result = result.skip_reason;
    return true;
}

int main(void)
{
    return helper_serve("eb-lite-cache", serve_request);
}
