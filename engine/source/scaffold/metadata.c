// Detects the name, version, description and homepage of the software in a source.
#include "source/scaffold/scaffold.h"

#include "base/path.h"
#include "base/regex.h"

#include <ctype.h>

// Fragments of the regular expressions below.
#define NAME "([[:alnum:]][[:alnum:]._+-]*)"
#define VERSION "([0-9][[:alnum:]._+-]*)"
#define URL "(https?://[^][:space:]\"'<>,)]+)"
#define QUOTED_ASSIGNMENT "[[:space:]]*=[[:space:]]*[\"']"
#define ANY_ARGUMENTS "([^)]|\n)*"
#define PROJECT_CALL "^[[:space:]]*(project|PROJECT)[[:space:]]*\\([[:space:]]*"

static const struct metadata_pattern name_patterns[] = {
    {"PKG-INFO", "^Name: " NAME "$"},
    {"DESCRIPTION", "^Package: " NAME "$"},
    {"Cargo.toml", "^name" QUOTED_ASSIGNMENT NAME},
    {"pyproject.toml", "^name" QUOTED_ASSIGNMENT NAME},
    {"configure", "^PACKAGE_TARNAME='" NAME "'"},
    {"configure.ac", "^AC_INIT\\(\\[?" NAME},
    {"CMakeLists.txt", PROJECT_CALL "\"?" NAME},
    {"meson.build", PROJECT_CALL "'" NAME},
    {"go.mod", "^module .*/([[:alpha:]][[:alnum:]_-]+)$"},
    {},
};
static const struct metadata_pattern version_patterns[] = {
    {"PKG-INFO", "^Version: " VERSION "$"},
    {"DESCRIPTION", "^Version: " VERSION "$"},
    {"Cargo.toml", "^version" QUOTED_ASSIGNMENT VERSION},
    {"pyproject.toml", "^version" QUOTED_ASSIGNMENT VERSION},
    {"configure", "^PACKAGE_VERSION='" VERSION "'"},
    {"configure.ac", "^AC_INIT\\([^,]*, *\\[?" VERSION},
    {"CMakeLists.txt", PROJECT_CALL ANY_ARGUMENTS "VERSION[[:space:]]+\"?" VERSION},
    {"meson.build", "(^|[^_])version *: *'" VERSION},
    {"VERSION", "^v?" VERSION "$"},
    {},
};
static const struct metadata_pattern description_patterns[] = {
    {"PKG-INFO", "^Summary: (.+)$"},
    {"DESCRIPTION", "^Title: (.+)$"},
    {"Cargo.toml", "^description *= *\"([^\"]+)\""},
    {"pyproject.toml", "^description *= *\"([^\"]+)\""},
    {"META.yml", "^abstract: '?([^']+)'?$"},
    {"CMakeLists.txt", PROJECT_CALL ANY_ARGUMENTS "DESCRIPTION[[:space:]]+\"([^\"$]+)\""},
    {},
};
static const struct metadata_pattern homepage_patterns[] = {
    {"PKG-INFO", "^(Home-page: |Project-URL: [Hh]omepage, )" URL},
    {"DESCRIPTION", "^URL: " URL},
    {"Cargo.toml", "^(homepage|repository)" QUOTED_ASSIGNMENT URL},
    {"pyproject.toml", "^[Hh]omepage" QUOTED_ASSIGNMENT URL},
    {"configure", "^PACKAGE_URL='" URL},
    {"CMakeLists.txt", "HOMEPAGE_URL[[:space:]]+\"?" URL},
    {},
};

// Both are nullptr if no version was found. Otherwise, the name may be empty.
struct name_and_version {
    const char *name, *version;
};

// Returns whether `string` starts with a version. With `needs_minor`, a single number is not
// enough.
static bool starts_with_version(const char *string, bool needs_minor)
{
    if (*string == 'v' || *string == 'V')
        string++;
    const char *end = string + strspn(string, "0123456789");
    if (end == string)
        return false;
    return !needs_minor || ((*end == '.' || *end == '_') && isdigit((unsigned char)end[1]));
}

// Returns whether `index` in `stem` follows a dash, an underscore, or a dot that follows a letter.
static bool follows_separator(const char *stem, size_t index)
{
    char previous = stem[index - 1];
    if (previous == '.')
        return index > 1 && isalpha((unsigned char)stem[index - 2]);
    return previous == '-' || previous == '_';
}

// Splits `stem` before the first version that is at its start or follows a separator.
static struct name_and_version split_at_version(const char *stem, bool needs_minor)
{
    // A single number that starts a word, as in 7zip, is a part of the name.
    bool may_start_with_version = needs_minor || !regex_capture(stem, "[[:alpha:]]{2}");
    for (size_t i = 0; stem[i]; i++) {
        bool is_boundary = i ? follows_separator(stem, i) : may_start_with_version;
        if (!is_boundary || !starts_with_version(stem + i, needs_minor))
            continue;
        const char *version = isdigit((unsigned char)stem[i]) ? stem + i : stem + i + 1;
        return (struct name_and_version){
            .name = str_ndup(stem, i ? i - 1 : 0),
            .version = strchr(version, '.') ? version : str_replace(version, "_", "."),
        };
    }
    return (struct name_and_version){};
}

// Parses the name of a directory, or of an archive without its suffix, such as hdf5-1.14.3,
// boost_1_82_0, tcl8.6.13-src or v1.2.
static struct name_and_version parse_stem(const char *stem)
{
    string_list suffix = regex_match(stem, "([._+-](orig|src|[Ss]ources?|full|dfsg[0-9]*))+$");
    if (suffix.count)
        stem = str_remove_suffix(stem, suffix.items[0]);
    struct name_and_version result = split_at_version(stem, true);
    if (!result.version)
        result = split_at_version(stem, false);
    if (result.version)
        return result;
    string_list groups = regex_match(stem, "^([[:alpha:]_-]+)([0-9]+\\.[0-9].*)$");
    if (!groups.count)
        return result;
    return (struct name_and_version){.name = groups.items[1], .version = groups.items[2]};
}

// Returns the first sentence of a README that starts a paragraph and says what the software is or
// provides, or nullptr.
static const char *find_description_in_readme(const struct scaffold *scaffold)
{
    string_list filenames = STRING_LIST("README.md", "README", "README.rst", "README.txt");
    EACH (filename, filenames) {
        // The byte \1 separates the paragraphs, whose lines are joined.
        const char *content = str_replace(scaffold_read_file(scaffold, *filename), "\n\n", "\1");
        content = str_replace(str_replace(content, "\n", " "), "**", "");
        string_list groups = regex_match(
            content,
            "(^|\1) *([[:alpha:]][^]\1:<=#`]{0,60} (is an?|provides) [^]\1<=#.]{10,200}\\.)");
        if (groups.count)
            return string_list_join(str_split(groups.items[2], " \t"), " ");
    }
    return nullptr;
}

// Returns the project page in a GitHub or GitLab `url`, the site of another `url`, or nullptr.
static const char *derive_homepage_from_url(const char *url)
{
    string_list match =
        regex_match(url ? url : "", "^https://(github|gitlab)\\.com/[^/]+/[^/]+|^https?://[^/]+");
    return match.count ? match.items[0] : nullptr;
}

// Returns the first of the `count` `candidates` that is neither nullptr nor empty, or else the
// first.
static const char *select_first_nonempty(const char *const *candidates, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (str_is_nonempty(candidates[i]))
            return candidates[i];
    return candidates[0];
}

static const char *get_dotted_version(struct name_and_version parsed)
{
    return parsed.version && strchr(parsed.version, '.') ? parsed.version : nullptr;
}

static void detect_name_and_version(struct scaffold *scaffold)
{
    const char *stem =
        str_remove_suffix(scaffold->filename, scaffold_get_archive_suffix(scaffold->filename));
    struct name_and_version from_archive = parse_stem(stem);
    struct name_and_version from_directory = parse_stem(path_basename(scaffold->source_directory));
    const char *declared_name = scaffold_find_metadata(scaffold, name_patterns);
    // Python and R identify a package by its declared name. Otherwise the directory's name comes
    // first, because upstream chose it, whereas anyone may have renamed the archive.
    bool is_language_package =
        scaffold_has_file(scaffold, "PKG-INFO") || scaffold_has_file(scaffold, "NAMESPACE");
    const char *const names[] = {
        scaffold->name,      is_language_package ? declared_name : nullptr,
        from_directory.name, from_archive.name,
        declared_name,       from_archive.version ? nullptr : stem,
    };
    const char *const versions[] = {
        scaffold->version,
        get_dotted_version(from_archive),
        get_dotted_version(from_directory),
        scaffold_find_metadata(scaffold, version_patterns),
        from_archive.version,
        from_directory.version,
    };
    scaffold->name = select_first_nonempty(names, COUNT_OF(names));
    scaffold->version = select_first_nonempty(versions, COUNT_OF(versions));
}

void scaffold_detect_metadata(struct scaffold *scaffold)
{
    detect_name_and_version(scaffold);
    scaffold->description = scaffold_find_metadata(scaffold, description_patterns);
    if (!scaffold->description)
        scaffold->description = find_description_in_readme(scaffold);
    scaffold->homepage = scaffold_find_metadata(scaffold, homepage_patterns);
    if (!scaffold->homepage)
        scaffold->homepage = derive_homepage_from_url(scaffold->url);
}
