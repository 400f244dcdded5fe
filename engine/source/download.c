#include "source/download.h"

#include "base/channel.h"
#include "base/clock.h"
#include "base/descriptor.h"
#include "base/file.h"
#include "base/process.h"
#include "base/version.h"
#include "source/certificates.h"
#include "source/pypi.h"
#include "source/url_util.h"

#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

constexpr int MAX_REQUESTS_PER_ATTEMPT = 30;
constexpr long MAX_REDIRECTS = 20;
constexpr long long MAX_INDEX_PAGE_BYTES = 256 * 1024 * 1024;
constexpr double PROGRESS_INTERVAL_SECONDS = 0.1;
// A binary cache is an optimization, so it is not worth a long wait.
constexpr int MAX_CACHE_ATTEMPTS = 3;
constexpr int MAX_CACHE_DELAY_SECONDS = 5;

struct transfer_state {
    int descriptor;         // of the output file
    long long max_bytes;    // 0 for no limit
    int channel;            // receives progress messages; 0 for none
    long long start_offset; // at which the current request has resumed the file
    double last_report_time;

    const char *final_url; // after a success: the URL that the redirects led to

    // After a failure.
    int write_errno;
    long response_code; // 0 if no server responded
    bool is_not_found;
    struct retry_advice advice;
};

// The write callback of libcurl. A result other than the number of bytes aborts the transfer.
static size_t write_received_bytes(char *bytes, size_t item_size, size_t item_count, void *context)
{
    struct transfer_state *state = context;
    size_t length = item_size * item_count;
    if (state->max_bytes &&
        lseek(state->descriptor, 0, SEEK_CUR) + (long long)length > state->max_bytes) {
        state->write_errno = EFBIG;
        return 0;
    }
    if (!descriptor_write(state->descriptor, bytes, length)) {
        state->write_errno = errno;
        return 0;
    }
    return length;
}

// The progress callback of libcurl.
static int report_progress(void *context, curl_off_t total_bytes, curl_off_t done_bytes, curl_off_t,
                           curl_off_t)
{
    struct transfer_state *state = context;
    if (!state->channel || !done_bytes ||
        get_monotonic_seconds() - state->last_report_time < PROGRESS_INTERVAL_SECONDS)
        return 0;
    state->last_report_time = get_monotonic_seconds();
    struct message message = {
        .type = MESSAGE_DOWNLOAD_PROGRESS,
        .progress = {.done_bytes = state->start_offset + done_bytes,
                     .total_bytes = total_bytes ? state->start_offset + total_bytes : 0},
    };
    struct arena_mark mark = arena_get_mark();
    channel_send(state->channel, &message);
    arena_release(mark);
    return 0;
}

// No redirect may lead to a local file. With `requires_https`, none may leave HTTPS.
static void restrict_protocols(CURL *curl, bool requires_https)
{
#if LIBCURL_VERSION_NUM >= 0x075500
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "https,http,ftp,ftps,file");
    curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR,
                     requires_https ? "https" : "https,http,ftp,ftps");
#else
    long remote_protocols = CURLPROTO_HTTPS | CURLPROTO_HTTP | CURLPROTO_FTP | CURLPROTO_FTPS;
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS, remote_protocols | CURLPROTO_FILE);
    curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS,
                     requires_https ? (long)CURLPROTO_HTTPS : remote_protocols);
#endif
}

static void configure_curl(CURL *curl, const struct download_request *request,
                           struct transfer_state *state)
{
    curl_easy_setopt(curl, CURLOPT_URL, str_replace(request->url, " ", "%20"));
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "eb-lite/" EB_LITE_VERSION);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, MAX_REDIRECTS);
    restrict_protocols(curl, !request->has_checksum &&
                                 str_starts_with(str_to_lower(request->url), "https:"));
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)request->timeout_seconds);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, (long)MIN_BYTES_PER_SECOND);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)request->timeout_seconds);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, write_received_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, state);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, report_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, state);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    const char *ca_bundle = certificates_find_bundle();
    if (ca_bundle)
        curl_easy_setopt(curl, CURLOPT_CAINFO, ca_bundle);
}

// `was_too_slow` means that data arrived, but below MIN_BYTES_PER_SECOND.
static struct retry_advice classify_failure(CURL *curl, CURLcode code, long response_code,
                                            bool was_too_slow)
{
    long redirect_count = 0;
    curl_easy_getinfo(curl, CURLINFO_REDIRECT_COUNT, &redirect_count);
    // A redirector may choose another mirror next time.
    struct retry_advice advice = {.kind = redirect_count ? FAILURE_UNREACHABLE : FAILURE_PERMANENT};
    switch (code) {
    case CURLE_HTTP_RETURNED_ERROR:
#if LIBCURL_VERSION_NUM >= 0x074200
        curl_off_t retry_after_seconds = 0;
        curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after_seconds);
        advice.retry_after_seconds = retry_after_seconds;
#endif
        if (response_code == 429)
            advice.kind = FAILURE_RATE_LIMITED;
        else if (response_code == 408 || response_code >= 500 || advice.retry_after_seconds > 0)
            advice.kind = FAILURE_TRANSIENT;
        break;
    case CURLE_OPERATION_TIMEDOUT:
        advice.kind = was_too_slow ? FAILURE_TOO_SLOW : FAILURE_TRANSIENT;
        break;
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
        advice.kind = FAILURE_UNREACHABLE;
        break;
    case CURLE_WRITE_ERROR:
    case CURLE_TOO_MANY_REDIRECTS:
        advice.kind = FAILURE_PERMANENT;
        break;
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_FILE_COULDNT_READ_FILE:
    case CURLE_REMOTE_FILE_NOT_FOUND:
    case CURLE_REMOTE_ACCESS_DENIED:
    case CURLE_LOGIN_DENIED:
        break;
    default:
        advice.kind = FAILURE_TRANSIENT;
    }
    return advice;
}

// Sets the failure members of `state`, and `error`. `curl_message` may be empty.
[[nodiscard]] static bool fail_transfer(struct transfer_state *state, CURLcode code,
                                        long response_code, const char *curl_message,
                                        struct error *error)
{
    state->response_code = response_code;
    state->is_not_found = response_code == 404 || response_code == 410 ||
                          code == CURLE_FILE_COULDNT_READ_FILE ||
                          code == CURLE_REMOTE_FILE_NOT_FOUND;
    if (state->write_errno)
        return fail(error, STATUS_DOWNLOAD, "cannot store the download: %s",
                    strerror(state->write_errno));
    if (code == CURLE_UNSUPPORTED_PROTOCOL && response_code / 100 == 3)
        return fail(error, STATUS_DOWNLOAD, "rejected a redirect to a less secure URL scheme");
    if (state->advice.retry_after_seconds > 0)
        return fail(error, STATUS_DOWNLOAD, "HTTP status %ld with Retry-After: %lld", response_code,
                    state->advice.retry_after_seconds);
    return fail(error, STATUS_DOWNLOAD, "%s",
                *curl_message ? curl_message : curl_easy_strerror(code));
}

static void free_curl(CURL **curl)
{
    curl_easy_cleanup(*curl);
}

// Downloads `request` to the file in `state`. With `can_resume`, appends to what that file already
// contains, and sends further requests while an interrupted transfer makes progress.
[[nodiscard]] static bool run_transfer(const struct download_request *request,
                                       struct transfer_state *state, bool can_resume,
                                       struct error *error)
{
    char curl_message[CURL_ERROR_SIZE] = "";
    CLEANUP(free_curl) CURL *curl = curl_easy_init();
    configure_curl(curl, request, state);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, curl_message);

    CURLcode code = CURLE_OK;
    long response_code = 0;
    for (int request_count = 0; request_count < MAX_REQUESTS_PER_ATTEMPT; request_count++) {
        if (!can_resume && ftruncate(state->descriptor, 0) != 0)
            return fail_system(error, "cannot truncate the partial download");
        state->start_offset = lseek(state->descriptor, 0, SEEK_END);
        curl_easy_setopt(curl, CURLOPT_RESUME_FROM_LARGE, (curl_off_t)state->start_offset);
        double start_time = get_monotonic_seconds();
        code = curl_easy_perform(curl);
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response_code);
        if (code == CURLE_OK) {
            const char *final_url = nullptr;
            curl_easy_getinfo(curl, CURLINFO_EFFECTIVE_URL, &final_url);
            state->final_url = str_dup(final_url ? final_url : request->url);
            return true;
        }
        bool is_range_rejected =
            code == CURLE_RANGE_ERROR || code == CURLE_BAD_DOWNLOAD_RESUME || response_code == 416;
        if (state->start_offset && is_range_rejected) {
            can_resume = false;
            continue;
        }
        long long received_bytes = lseek(state->descriptor, 0, SEEK_END) - state->start_offset;
        double elapsed_seconds = get_monotonic_seconds() - start_time;
        bool made_progress = (double)received_bytes > MIN_BYTES_PER_SECOND * elapsed_seconds;
        state->advice =
            classify_failure(curl, code, response_code, received_bytes && !made_progress);
        if (!can_resume || !made_progress || state->advice.kind == FAILURE_PERMANENT)
            break;
    }
    return fail_transfer(state, code, response_code, curl_message, error);
}

bool download_file(const struct download_request *request, const char *path,
                   struct retry_advice *advice, struct error *error)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor < 0)
        return fail_system(error, "cannot write %s", path);
    struct transfer_state state = {.descriptor = descriptor, .channel = request->channel};
    bool succeeded = run_transfer(request, &state, request->has_checksum, error);
    *advice = state.advice;
    if (close(descriptor) != 0)
        return fail_system(error, "cannot write %s", path);
    return succeeded;
}

// Returns the absolute URL of `link` on the page at `page_url`, or nullptr if `link` is malformed.
static const char *resolve_link(const char *page_url, const char *link)
{
    CURLU *url = curl_url();
    char *resolved_url = nullptr;
    if (curl_url_set(url, CURLUPART_URL, page_url, 0) == CURLUE_OK &&
        curl_url_set(url, CURLUPART_URL, str_replace(link, " ", "%20"), 0) == CURLUE_OK)
        curl_url_get(url, CURLUPART_URL, &resolved_url, 0);
    const char *result = resolved_url ? str_dup(resolved_url) : nullptr;
    curl_free(resolved_url);
    curl_url_cleanup(url);
    return result;
}

bool download_find_in_index(const struct download_request *request, const char *project,
                            const char *filename, const char **file_url,
                            struct retry_advice *advice, struct error *error)
{
    AUTO_CLOSE int descriptor = descriptor_from_bytes("", 0);
    struct transfer_state state = {.descriptor = descriptor, .max_bytes = MAX_INDEX_PAGE_BYTES};
    if (!run_transfer(request, &state, false, error)) {
        *advice = state.advice;
        return false;
    }
    struct buffer page = {};
    if (lseek(descriptor, 0, SEEK_SET) != 0 || !descriptor_read(descriptor, NO_SIZE_LIMIT, &page))
        return fail_system(error, "cannot read the index page of %s", project);
    const char *link = pypi_find_link(buffer_get_string(&page), project, filename);
    *file_url = link ? resolve_link(state.final_url, link) : nullptr;
    if (!*file_url)
        return fail(error, STATUS_DOWNLOAD, "the index has no link to %s", filename);
    if (url_has_scheme(*file_url, "file") && !url_has_scheme(request->url, "file"))
        return fail(error, STATUS_DOWNLOAD, "rejected a remote index's link to a local file");
    return true;
}

bool download_to_descriptor(const char *url, int descriptor, long long max_bytes,
                            int timeout_seconds, struct error *error)
{
    struct download_request request = {
        .url = url, .has_checksum = true, .timeout_seconds = timeout_seconds};
    struct transfer_state state = {.descriptor = descriptor, .max_bytes = max_bytes};
    for (int attempt_count = 1;; attempt_count++) {
        if (run_transfer(&request, &state, true, error))
            return true;
        double delay_seconds = retry_get_delay(state.advice, attempt_count, MAX_CACHE_ATTEMPTS);
        if (delay_seconds < 0 || delay_seconds > MAX_CACHE_DELAY_SECONDS ||
            state.advice.kind == FAILURE_UNREACHABLE)
            break;
        usleep((useconds_t)(delay_seconds * 1e6));
    }
    if (state.is_not_found)
        error->status = STATUS_NO_SOURCE;
    else if (!state.response_code && !state.write_errno)
        error->status = STATUS_HOST;
    return false;
}
