#include "source/scaffold/scaffold_archive.h"

#include "base/digest.h"
#include "base/directory.h"
#include "base/helper.h"
#include "base/path.h"
#include "source/download_attempts.h"
#include "source/file_kind.h"
#include "source/url_util.h"
#include "source/verify.h"

// Returns the last segment of `url` that has an archive suffix. SourceForge and other sites append
// further segments to the file name.
static const char *extract_archive_name(const char *url)
{
    string_list segments = str_split(url_skip_scheme(url), "/?&=#");
    for (size_t i = segments.count; i-- > 1;)
        if (*scaffold_get_archive_suffix(segments.items[i]))
            return str_replace(str_replace(segments.items[i], "%2B", "+"), "%2b", "+");
    return "download.tar.gz";
}

static const char *format_file_url(const char *absolute_path)
{
    const char *escaped = str_replace(absolute_path, "%", "%25");
    escaped = str_replace(escaped, "?", "%3F");
    escaped = str_replace(escaped, "#", "%23");
    return str_format("file://%s", escaped);
}

static void set_archive_url(struct scaffold *scaffold, const char *url)
{
    scaffold->url = url_strip_credentials(str_ndup(url, strcspn(url, "#")));
    scaffold->filename = extract_archive_name(url);
    if (!url_has_scheme(url, "https ftps file"))
        PUSH(scaffold->warnings, "the archive was downloaded without https; compare its checksum "
                                 "with one that its authors publish");
    if (!str_equal(url_strip_credentials(url), url))
        PUSH(scaffold->warnings, "the user and password in the URL are omitted from the recipe");
}

bool scaffold_set_archive_location(struct scaffold *scaffold, const char *location,
                                   struct error *error)
{
    if (url_has_scheme(location, DOWNLOAD_SCHEMES)) {
        set_archive_url(scaffold, location);
        return true;
    }
    scaffold->filename = path_basename(location);
    if (!is_file(location) || !is_archive_name(location))
        return fail(error, STATUS_NO_SOURCE, "%s is neither an archive nor the URL of one",
                    location);
    // The recipe is written to the current directory, and needs no URL for a file next to it.
    const char *path = path_make_absolute(location);
    if (!str_equal(path_realpath(path_dirname(path)), path_realpath(".")))
        scaffold->url = format_file_url(path);
    return true;
}

[[nodiscard]] static bool attempt_download(const struct download_candidate *, const void *request,
                                           struct retry_advice *advice, struct error *error)
{
    return download_request_transfer(request, &(struct reply_payload){}, advice, error);
}

bool scaffold_download_archive(const char *url, const char *path,
                               const struct fetch_settings *settings, struct error *error)
{
    if (settings->offline && !url_has_scheme(url, "file"))
        return fail(error, STATUS_OPTION, "--offline forbids a download of %s",
                    url_strip_credentials(url));
    struct message request = {
        .type = MESSAGE_DOWNLOAD_FILE,
        .transfer = {.url = url, .path = path, .timeout_seconds = settings->timeout_seconds}};
    download_candidates candidates = {};
    PUSH(candidates, ((struct download_candidate){.url = url}));
    if (download_try_candidates(candidates, settings->max_attempts, 0, attempt_download, &request,
                                error))
        return true;
    if (error->status != STATUS_INTERRUPTED)
        error->message = str_format("cannot download %s", str_trim(error->message));
    return false;
}

[[nodiscard]] static bool extract_archive(struct scaffold *scaffold, const char *path,
                                          const char *directory, struct error *error)
{
    if (!directory_create(directory, error))
        return false;
    if (!verify_file_content(path, scaffold->filename, error))
        return false;
    struct message request = {
        .type = MESSAGE_UNPACK_ARCHIVE,
        .archive = {.path = path, .filename = scaffold->filename, .target = directory}};
    struct reply_payload reply;
    if (!helper_call(&request, &reply, error))
        return false;
    scaffold->source_directory = reply.result;
    return true;
}

bool scaffold_unpack_archive(struct scaffold *scaffold, const char *path, const char *directory,
                             struct error *error)
{
    if (!extract_archive(scaffold, path, directory, error))
        return fail_with_context(error, error->status, "cannot unpack %s", scaffold->filename);
    return digest_file("sha256", path, &scaffold->sha256, error);
}
