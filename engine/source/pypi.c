#include "source/pypi.h"

#include "base/path.h"
#include "source/url_util.h"

#include <ctype.h>
#include <strings.h>

constexpr char SOURCE_DIRECTORY[] = "/packages/source/";
constexpr char PYPI_HOSTS[] = "pypi.python.org pypi.org pypi.io files.pythonhosted.org";
constexpr char NAME_SEPARATORS[] = "-_.";
#define WHITESPACE " \t\r\n"

bool pypi_parse_url(const char *url, struct pypi_file *file)
{
    const char *directory = strstr(url, SOURCE_DIRECTORY);
    if (!directory)
        return false;
    string_list segments = str_split(directory + strlen(SOURCE_DIRECTORY), "/");
    if (segments.count < 2)
        return false;
    const char *host = url_skip_scheme(url);
    *file = (struct pypi_file){
        .root_url = str_ndup(url, (size_t)(directory - url)),
        .project = segments.items[segments.count - 2],
        .filename = url_decode(segments.items[segments.count - 1]),
        .is_on_pypi = is_word_in(str_to_lower(str_ndup(host, strcspn(host, "/"))), PYPI_HOSTS),
    };
    return true;
}

// Returns the project `name` in the normalized form of PEP 503.
static const char *normalize_name(const char *name)
{
    return string_list_join(str_split(str_to_lower(name), NAME_SEPARATORS), "-");
}

const char *pypi_get_page_url(const char *index_url, const char *project)
{
    return str_format("%s/%s/%s", str_remove_suffix(index_url, "/"), normalize_name(project),
                      url_has_scheme(index_url, "file") ? "index.html" : "");
}

// Returns what follows any spelling of "PROJECT-" at the start of `filename`, or nullptr.
static const char *skip_project_name(const char *filename, const char *project)
{
    for (const char *dash = strchr(filename, '-'); dash; dash = strchr(dash + 1, '-')) {
        const char *prefix = str_ndup(filename, (size_t)(dash - filename));
        if (str_equal(normalize_name(prefix), normalize_name(project)))
            return dash + 1;
    }
    return nullptr;
}

// Returns the value of each href attribute in the HTML `page`.
static string_list list_links(const char *page)
{
    string_list links = {};
    for (const char *cursor = page; *cursor; cursor++) {
        if (!isspace((unsigned char)*cursor) ||
            strncasecmp(cursor + 1, "href", strlen("href")) != 0)
            continue;
        const char *value = cursor + 1 + strlen("href");
        value += strspn(value, WHITESPACE);
        if (*value != '=')
            continue;
        value += 1 + strspn(value + 1, WHITESPACE);
        const char *terminators = WHITESPACE ">";
        if (*value == '"' || *value == '\'') {
            terminators = *value == '"' ? "\"" : "'";
            value++;
        }
        size_t length = strcspn(value, terminators);
        PUSH(links, str_replace(str_ndup(value, length), "&amp;", "&"));
        cursor = value + length - 1;
    }
    return links;
}

const char *pypi_find_link(const char *page, const char *project, const char *filename)
{
    const char *suffix = skip_project_name(filename, project);
    const char *normalized_match = nullptr;
    string_list links = list_links(page);
    EACH (link, links) {
        const char *target = str_ndup(*link, strcspn(*link, "#"));
        const char *name = url_decode(path_basename(str_ndup(target, strcspn(target, "?"))));
        if (str_equal(name, filename))
            return target;
        if (!normalized_match && str_equal(skip_project_name(name, project), suffix))
            normalized_match = target;
    }
    return normalized_match;
}
