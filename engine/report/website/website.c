#include "report/website/website.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/path.h"
#include "report/website/html.h"

static constexpr size_t PAGES_PER_THREAD = 64;
static constexpr char INDEX_FILE[] = "index.html";
static const char *const asset_files[] = {"style.css", "site.js"};
// Each asset starts with this text, which identifies it as HTML_GENERATOR_TAG identifies a page.
static constexpr char ASSET_MARKER[] = "/* Of eb-lite's software library.";
// A marker is within this many bytes of the start of a file.
static constexpr size_t MARKER_SEARCH_BYTES = 512;

static bool is_generated_file(const char *path)
{
    const char *head = file_read_range(path, 0, MARKER_SEARCH_BYTES).bytes;
    return strstr(head, HTML_GENERATOR_TAG) || str_starts_with(head, ASSET_MARKER);
}

[[nodiscard]] static bool check_replaceable(const char *path, struct error *error)
{
    if (!path_exists(path) || is_generated_file(path))
        return true;
    error_set(error, STATUS_GENERAL, "%s already exists, and eb-lite did not write it", path);
    return fail_with_hint(error, "specify another directory for --library");
}

struct page_job {
    const struct website_package *package;
    const char *path;
    struct error error; // has a message only after a failure
};

// A parallel_job whose context is the array of `jobs`.
static void write_package_page(size_t index, void *jobs)
{
    struct page_job *job = (struct page_job *)jobs + index;
    struct arena_mark mark = arena_get_mark();
    if (!check_replaceable(job->path, &job->error))
        return;
    if (!file_write_text(job->path, website_render_package_page(job->package), &job->error))
        return;
    arena_release(mark); // only after a success, because an error's message is in the arena
}

// Removes each generated page in `directory` that is not a key of `current_paths`.
[[nodiscard]] static bool remove_stale_pages(const char *directory, const struct map *current_paths,
                                             struct error *error)
{
    string_list paths = directory_glob(directory, "*.html");
    EACH (path, paths)
        if (!map_get(current_paths, *path) && is_generated_file(*path) &&
            !tree_remove(*path, error))
            return false;
    return true;
}

[[nodiscard]] static bool write_package_pages(website_package_list packages, const char *directory,
                                              struct error *error)
{
    struct map paths = {};
    LIST(struct page_job) jobs = {};
    EACH (package, packages) {
        const char *path = str_format("%s/%s.html", directory, (*package)->name);
        PUSH(jobs, ((struct page_job){.package = *package, .path = path}));
        map_put(&paths, path, path);
    }
    parallel_for_each(jobs.count, jobs.count / PAGES_PER_THREAD, write_package_page, jobs.items);
    EACH (job, jobs)
        if (job->error.message) {
            *error = job->error;
            return false;
        }
    return remove_stale_pages(directory, &paths, error);
}

[[nodiscard]] static bool copy_assets(const char *directory, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(asset_files); i++) {
        const char *source = path_get_bundled(path_join("engine/report/website", asset_files[i]));
        if (!file_copy(source, path_join(directory, asset_files[i]), error))
            return false;
    }
    return true;
}

bool website_write(const struct plan_request *request, const char *directory,
                   struct website_result *result, struct error *error)
{
    const char *index_path = path_join(directory, INDEX_FILE);
    if (!check_replaceable(index_path, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(asset_files); i++)
        if (!check_replaceable(path_join(directory, asset_files[i]), error))
            return false;
    const char *package_directory = path_join(directory, PACKAGE_DIRECTORY);
    if (!directory_create(package_directory, error))
        return false;

    website_package_list packages = website_collect_packages(request, &result->errors);
    result->package_count = packages.count;
    result->recipe_count = website_count_recipes(packages);
    if (!website_load_notes(packages, error))
        return false;
    if (!write_package_pages(packages, package_directory, error))
        return false;
    if (!copy_assets(directory, error))
        return false;
    return file_write_text(index_path, website_render_index_page(packages), error);
}
