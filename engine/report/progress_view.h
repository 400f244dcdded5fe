// Tracks the builds and downloads that are in progress, and renders them as lines of text.
#pragma once

#include "install/install.h"
#include "report/terminal.h"

// A package that is being built, or a source that is being downloaded.
struct activity {
    const struct package *package;
    const struct build_result *result;
    const char *title; // the current step of a build, or the file name of a download
    double start_time;
    size_t source_index;                   // of a download, into the recipe's sources
    long long received_bytes, total_bytes; // of a download; the total is 0 if it is unknown
};
typedef LIST(struct activity) activity_list;

struct progress_view {
    const struct plan *plan;
    int job_count;
    double start_time;
    activity_list builds, downloads;
    size_t total_count, succeeded_count, failed_count; // of the packages that are not kept

    // These arrays are indexed by package.
    const double *estimated_seconds;
    bool *is_finished; // also true if a failed dependency prevents the build
    bool *has_failed;
};

// Returns the initial view for running `plan` with `settings`.
struct progress_view progress_view_create(const struct plan *plan,
                                          const struct build_settings *settings);

// Updates `view` from `event`.
void progress_view_handle_event(struct progress_view *view, const struct event *event);

// Returns the lines of `view`, styled for `stream`: one per activity, up to half the rows of
// `size`, and a total. No line is wider than the terminal. `key_help` is appended to the total if
// it fits.
string_list progress_view_render(const struct progress_view *view, FILE *stream,
                                 struct terminal_size size, const char *key_help);
