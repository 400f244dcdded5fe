// Downloads one URL with libcurl. Only the helper programs call these functions.
#pragma once

#include "base/error.h"
#include "source/retry.h"

// A transfer that stays below this rate for the duration of the timeout is aborted.
constexpr int MIN_BYTES_PER_SECOND = 1024;

struct download_request {
    const char *url;
    // The caller verifies the result. A partial file may therefore be resumed, and an HTTPS URL may
    // redirect to an unencrypted one.
    bool has_checksum;
    int timeout_seconds;
    int channel; // receives progress messages; 0 for none
};

// Makes one attempt to download `request` to `path`. The attempt resumes an interrupted transfer
// for as long as that makes progress. If the transfer fails, `advice` says whether to retry it.
[[nodiscard]] bool download_file(const struct download_request *request, const char *path,
                                 struct retry_advice *advice, struct error *error);
// Downloads `request`, which is the index page of `project`, and sets `file_url` from the page's
// link to `filename`. Fails if there is no such link, or if a remote page links to a local file. If
// the transfer fails, `advice` says whether to retry it.
[[nodiscard]] bool download_find_in_index(const struct download_request *request,
                                          const char *project, const char *filename,
                                          const char **file_url, struct retry_advice *advice,
                                          struct error *error);
// Downloads at most `max_bytes` from `url` in a binary cache to `descriptor`, with a few short
// retries. The caller must verify the result. Fails with STATUS_NO_SOURCE if the server has no such
// file, and with STATUS_HOST if no server responds within `timeout_seconds`.
[[nodiscard]] bool download_to_descriptor(const char *url, int descriptor, long long max_bytes,
                                          int timeout_seconds, struct error *error);
