#include "source/mirrors.h"

#include "base/path.h"
#include "recipe/naming.h"
#include "source/pypi.h"
#include "source/url_util.h"

// The URLs of GNU's download directory, without the scheme. A URL precedes its own prefixes.
constexpr char GNU_ROOT_URLS[] =
    "ftp.gnu.org/gnu ftp.gnu.org/pub/gnu ftpmirror.gnu.org/gnu ftpmirror.gnu.org";

struct candidate_list {
    const struct fetch_settings *settings;
    download_candidates candidates;
};

// Skips a duplicate, and a remote URL under --offline.
static void add_candidate(struct candidate_list *list, struct download_candidate candidate)
{
    if (list->settings->offline && !url_has_scheme(candidate.url, "file"))
        return;
    EACH (other, list->candidates)
        if (str_equal(other->url, candidate.url))
            return;
    PUSH(list->candidates, candidate);
}

static void add_url(struct candidate_list *list, const char *url)
{
    add_candidate(list, (struct download_candidate){.url = url});
}

static void add_fallback(struct candidate_list *list, const char *url)
{
    add_candidate(list, (struct download_candidate){.url = url, .is_fallback = true});
}

static void add_index_page(struct candidate_list *list, const char *index_url,
                           const struct pypi_file *file)
{
    add_candidate(list, (struct download_candidate){
                            .url = pypi_get_page_url(index_url, file->project),
                            .project = file->project,
                            .filename = file->filename,
                        });
}

// Recent source archives have underscores in the project's name (PEP 625).
static void add_underscore_url(struct candidate_list *list, const char *url,
                               const struct pypi_file *file)
{
    const char *filename = path_basename(url);
    if (str_starts_with(filename, str_format("%s-", file->project)) &&
        str_ends_with(filename, ".tar.gz"))
        add_url(list, str_format("%s/%s%s", path_dirname(url), str_replace(file->project, "-", "_"),
                                 filename + strlen(file->project)));
}

// PyPI redirects a URL in /packages/source/ only for a source archive with exactly that name, so
// the project's index page is a candidate too.
static void add_recipe_url(struct candidate_list *list, const char *url)
{
    struct pypi_file file;
    if (!pypi_parse_url(url, &file)) {
        add_url(list, url);
    } else if (file.is_on_pypi) {
        add_index_page(list, list->settings->pypi_index_url, &file);
        add_url(list, url);
        add_underscore_url(list, url, &file);
    } else {
        add_url(list, url);
        add_index_page(list, path_join(file.root_url, "simple"), &file);
    }
}

// Returns the part of `url` below GNU's download directory, with its leading slash, or nullptr.
static const char *find_gnu_path(const char *url, string_list mirror_urls)
{
    string_list roots = {};
    string_list_add_all(&roots, mirror_urls);
    string_list_add_all(&roots, str_split(GNU_ROOT_URLS, " "));
    EACH (root, roots)
        if (str_starts_with(url_skip_scheme(url), str_format("%s/", url_skip_scheme(*root))))
            return url_skip_scheme(url) + strlen(url_skip_scheme(*root));
    return nullptr;
}

static void add_gnu_mirrors(struct candidate_list *list, const char *url)
{
    const char *path = find_gnu_path(url, list->settings->gnu_mirror_urls);
    if (!path)
        return;
    EACH (mirror_url, list->settings->gnu_mirror_urls)
        add_fallback(list, str_format("%s%s", *mirror_url, path));
}

// A mirror for EasyBuild has each file under its upstream name. A copy of a source path has the
// local name instead, and has the sources of extensions in a subdirectory.
static void add_source_mirror(struct candidate_list *list, const char *mirror_url,
                              const struct source *source, const char *software_name)
{
    const char *filename = source->filename;
    add_fallback(list,
                 str_format("%s/%.1s/%s/%s", mirror_url, str_to_lower(software_name), software_name,
                            source->download_filename ? source->download_filename : filename));
    const char *directory =
        str_format("%s/%s/%s", mirror_url, name_get_initial(software_name), software_name);
    add_fallback(list, str_format("%s/%s", directory, filename));
    if (source->is_for_extension)
        add_fallback(list, str_format("%s/extensions/%s", directory, filename));
}

download_candidates mirrors_list_candidates(const struct fetch_settings *settings,
                                            const struct source *source, const char *software_name,
                                            bool has_checksum)
{
    struct candidate_list list = {.settings = settings};
    EACH (url, source->urls)
        add_recipe_url(&list, *url);
    if (!has_checksum)
        return list.candidates;
    EACH (url, source->urls)
        add_gnu_mirrors(&list, *url);
    EACH (mirror_url, settings->extra_source_urls)
        add_source_mirror(&list, *mirror_url, source, software_name);
    return list.candidates;
}
