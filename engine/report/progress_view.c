#include "report/progress_view.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "install/preflight.h"
#include "report/console.h"
#include "report/time_estimate.h"
#include "report/units.h"

#include <sys/stat.h>

constexpr int BAR_WIDTH = 20;
constexpr size_t MIN_COLUMNS_FOR_DOWNLOAD_BAR = 60;
constexpr size_t MIN_COLUMNS_FOR_TOTAL_BAR = 70;
constexpr int MIN_NAME_WIDTH = 10;
// The columns that a line needs besides the name, for the elapsed time and the step.
constexpr int DETAILS_WIDTH = 22;
constexpr long long LOG_TAIL_BYTES = 4096;

struct progress_view progress_view_create(const struct plan *plan,
                                          const struct build_settings *settings)
{
    size_t package_count = plan->packages.count;
    struct progress_view view = {
        .plan = plan,
        .job_count = settings->jobs,
        .start_time = get_monotonic_seconds(),
        .is_finished = arena_allocate(package_count * sizeof(bool)),
        .has_failed = arena_allocate(package_count * sizeof(bool)),
    };
    if (install_is_fetch_only(settings))
        view.estimated_seconds = arena_allocate(package_count * sizeof(double));
    else
        view.estimated_seconds = estimate_build_times(plan);
    EACH (package, plan->packages)
        view.total_count += (*package)->action != ACTION_KEEP;
    return view;
}

static struct activity *find_activity(activity_list activities, const struct event *event)
{
    EACH (activity, activities)
        if (activity->package == event->package && activity->source_index == event->source_index)
            return activity;
    return nullptr;
}

static void remove_activity(activity_list *activities, const struct event *event)
{
    struct activity *activity = find_activity(*activities, event);
    if (!activity)
        return;
    // This count includes the zeroed item that follows the last.
    size_t following_count = activities->count - (size_t)(activity - activities->items);
    memmove(activity, activity + 1, following_count * sizeof *activity);
    activities->count--;
}

// Adds the activity that `event` starts. It replaces an earlier one for the same item, as when a
// download moves to another mirror or a build follows a failed restore.
static void start_activity(activity_list *activities, const struct event *event, const char *title)
{
    remove_activity(activities, event);
    PUSH(*activities, ((struct activity){.package = event->package,
                                         .result = event->result,
                                         .title = title,
                                         .start_time = get_monotonic_seconds(),
                                         .source_index = event->source_index}));
}

// Marks the dependents of failed packages as finished, because they will never start.
static void finish_blocked_packages(struct progress_view *view)
{
    struct arena_mark mark = arena_get_mark();
    bool *is_blocked = arena_allocate(view->plan->packages.count * sizeof *is_blocked);
    EACH (package, view->plan->packages) {
        package_list dependencies = package_get_all_dependencies(*package);
        size_t index = (*package)->index;
        is_blocked[index] = view->has_failed[index];
        EACH (dependency, dependencies)
            is_blocked[index] |= is_blocked[(*dependency)->index];
        view->is_finished[index] |= is_blocked[index];
    }
    arena_release(mark);
}

static void finish_package(struct progress_view *view, const struct event *event)
{
    remove_activity(&view->builds, event);
    view->is_finished[event->package->index] = true;
    if (event->result->status != BUILD_FAILED) {
        view->succeeded_count++;
        return;
    }
    view->failed_count++;
    view->has_failed[event->package->index] = true;
    finish_blocked_packages(view);
}

void progress_view_handle_event(struct progress_view *view, const struct event *event)
{
    switch (event->type) {
    case EVENT_START:
        start_activity(&view->builds, event, "starting");
        break;
    case EVENT_STEP: {
        struct activity *build = find_activity(view->builds, event);
        if (build)
            build->title = event->text;
        break;
    }
    case EVENT_END:
        finish_package(view, event);
        break;
    case EVENT_DOWNLOAD: {
        const struct source *source = &event->package->recipe->sources.items[event->source_index];
        start_activity(&view->downloads, event, path_basename(source->filename));
        break;
    }
    case EVENT_TRANSFER: {
        struct activity *download = find_activity(view->downloads, event);
        if (download) {
            download->received_bytes = event->transferred_bytes;
            download->total_bytes = event->total_bytes;
        }
        break;
    }
    case EVENT_FETCH_END:
        remove_activity(&view->downloads, event);
        break;
    default:
        break;
    }
}

struct line_builder {
    FILE *stream; // determines whether styles are applied
    size_t free_columns;
    struct buffer text;
};

// Appends as much of `text` as fits. Counting bytes is safe, because no character occupies more
// columns than it has bytes.
static void append_text(struct line_builder *line, enum text_style style, const char *text)
{
    char *visible = str_dup(sanitize_for_terminal(text));
    size_t length = utf8_get_valid_length(visible, strnlen(visible, line->free_columns));
    bool is_truncated = visible[length];
    line->free_columns = is_truncated ? 0 : line->free_columns - length;
    visible[length] = '\0';
    for (char *c = visible; *c; c++)
        if (*c == '\t' || *c == '\n')
            *c = ' ';
    if (length)
        buffer_add(&line->text, terminal_apply_style(line->stream, style, visible));
}

static void append_bar(struct line_builder *line, double fraction)
{
    int filled_width = (int)((fraction < 1 ? fraction : 1) * BAR_WIDTH);
    append_text(line, STYLE_PLAIN, "[");
    append_text(line, STYLE_SUCCESS, str_replace(str_format("%*s", filled_width, ""), " ", "="));
    append_text(line, STYLE_PLAIN, str_format("%*s] ", BAR_WIDTH - filled_width, ""));
}

static void append_name(struct line_builder *line, const char *name, int width)
{
    if (strlen(name) > (size_t)width)
        name = str_format("%.*s..", width - 2, name);
    append_text(line, STYLE_BOLD, str_format("  %-*s ", width, name));
}

static const char *format_time_since(double start_time)
{
    return format_elapsed_time(get_monotonic_seconds() - start_time);
}

// Returns the last non-blank line of the log, or "" if eb-lite itself wrote that line.
static const char *read_last_output_line(const char *log_path)
{
    struct stat status;
    if (!log_path || stat(log_path, &status) != 0)
        return "";
    long long offset = status.st_size > LOG_TAIL_BYTES ? status.st_size - LOG_TAIL_BYTES : 0;
    struct buffer tail = file_read_range(log_path, offset, LOG_TAIL_BYTES);
    // A progress meter ends its lines with a carriage return.
    string_list lines = str_split(tail.bytes, "\r\n");
    for (size_t i = lines.count; i-- > 0;) {
        const char *line = str_trim(lines.items[i]);
        if (*line)
            return str_starts_with(line, "== ") || str_starts_with(line, "(in /") ? "" : line;
    }
    return "";
}

static void append_build(struct line_builder *line, const struct progress_view *view,
                         const struct activity *build, int name_width)
{
    double estimate = view->estimated_seconds[build->package->index];
    append_name(line, build->package->module, name_width);
    append_text(line, STYLE_PLAIN, str_format("%5s", format_time_since(build->start_time)));
    if (estimate >= 1 && !build->result->is_restoring && line->free_columns > DETAILS_WIDTH)
        append_text(line, STYLE_FAINT, str_format(" of ~%s", format_elapsed_time(estimate)));
    append_text(line, STYLE_PLAIN, str_format("  %-11s  ", build->title));
    append_text(line, STYLE_FAINT, read_last_output_line(build->result->log_path));
}

static void append_download(struct line_builder *line, const struct activity *download,
                            int name_width)
{
    bool has_bar = line->free_columns >= MIN_COLUMNS_FOR_DOWNLOAD_BAR;
    append_name(line, download->title, name_width);
    append_text(line, STYLE_PLAIN, str_format("%5s  ", format_time_since(download->start_time)));
    if (!download->total_bytes) {
        const char *received =
            download->received_bytes ? format_byte_count(download->received_bytes) : "";
        append_text(line, STYLE_PLAIN, str_format("fetching  %s", received));
        return;
    }
    double fraction = (double)download->received_bytes / (double)download->total_bytes;
    if (has_bar)
        append_bar(line, fraction);
    append_text(
        line, STYLE_PLAIN,
        str_format("%d%% of %s", (int)(100 * fraction), format_byte_count(download->total_bytes)));
}

// Returns text such as ", about 3:05 left", or "" if there is no estimate. The estimate is a lower
// bound if a package has no recorded build time or has exceeded it.
static const char *format_remaining_time(const struct progress_view *view)
{
    double *remaining = arena_allocate(view->plan->packages.count * sizeof *remaining);
    bool is_lower_bound = false;
    EACH (package, view->plan->packages) {
        size_t index = (*package)->index;
        if (view->is_finished[index])
            continue;
        remaining[index] = view->estimated_seconds[index];
        is_lower_bound |= (*package)->action == ACTION_BUILD && remaining[index] <= 0;
    }
    EACH (build, view->builds) {
        size_t index = build->package->index;
        remaining[index] -= get_monotonic_seconds() - build->start_time;
        is_lower_bound |= remaining[index] <= 0;
        if (remaining[index] <= 0 || build->result->is_restoring)
            remaining[index] = 0;
    }
    double seconds = estimate_remaining_time(view->plan, remaining, view->job_count);
    if (seconds < 1)
        return "";
    return str_format(", %s %s left", is_lower_bound ? "at least" : "about",
                      format_elapsed_time(seconds));
}

static void append_total(struct line_builder *line, const struct progress_view *view,
                         const char *key_help)
{
    if (line->free_columns >= MIN_COLUMNS_FOR_TOTAL_BAR)
        append_bar(line, (double)view->succeeded_count / (double)view->total_count);
    append_text(line, STYLE_BOLD,
                str_format("%zu/%zu done", view->succeeded_count, view->total_count));
    if (view->failed_count)
        append_text(line, STYLE_ERROR, str_format(", %zu failed", view->failed_count));
    append_text(
        line, STYLE_PLAIN,
        str_format(", %s%s", format_time_since(view->start_time), format_remaining_time(view)));
    if (*key_help && line->free_columns >= strlen(key_help) + 2)
        append_text(line, STYLE_FAINT, str_format("  %s", key_help));
}

static int choose_name_width(const struct progress_view *view, int column_count)
{
    size_t max_length = 0;
    EACH (build, view->builds)
        if (strlen(build->package->module) > max_length)
            max_length = strlen(build->package->module);
    EACH (download, view->downloads)
        if (strlen(download->title) > max_length)
            max_length = strlen(download->title);
    int max_width = column_count / 2;
    if (max_width > column_count - DETAILS_WIDTH)
        max_width = column_count - DETAILS_WIDTH;
    if (max_width < MIN_NAME_WIDTH)
        max_width = MIN_NAME_WIDTH;
    return max_length < (size_t)max_width ? (int)max_length : max_width;
}

string_list progress_view_render(const struct progress_view *view, FILE *stream,
                                 struct terminal_size size, const char *key_help)
{
    // Writing to the last column would wrap the cursor to the next line.
    const struct line_builder empty_line = {stream, (size_t)size.columns - 1, {}};
    // The other half of the screen is left for the lines about finished packages.
    size_t max_line_count = (size_t)size.rows / 2;
    size_t activity_count = view->builds.count + view->downloads.count;
    int name_width = choose_name_width(view, size.columns);
    string_list lines = {};
    for (size_t i = 0; i < activity_count && i < max_line_count; i++) {
        struct line_builder line = empty_line;
        if (activity_count > max_line_count && i == max_line_count - 1)
            append_text(&line, STYLE_FAINT, str_format("  and %zu more", activity_count - i));
        else if (i < view->builds.count)
            append_build(&line, view, &view->builds.items[i], name_width);
        else
            append_download(&line, &view->downloads.items[i - view->builds.count], name_width);
        PUSH(lines, buffer_get_string(&line.text));
    }
    struct line_builder total = empty_line;
    append_total(&total, view, key_help);
    PUSH(lines, buffer_get_string(&total.text));
    return lines;
}
