#include "source/scaffold/scaffold.h"

#include "base/file.h"
#include "base/path.h"
#include "base/regex.h"
#include "recipe/naming.h"
#include "source/url_util.h"

#include <ctype.h>

constexpr size_t MAX_FILE_BYTES = 1024 * 1024;
constexpr char TRY_SOFTWARE_HINT[] =
    "specify the name and version with --try-software=NAME,VERSION";

bool scaffold_has_file(const struct scaffold *scaffold, const char *path)
{
    const char *real_path = path_realpath(path_join(scaffold->source_directory, path));
    return real_path && path_is_within(real_path, path_realpath(scaffold->source_directory)) &&
           is_file(real_path);
}

const char *scaffold_read_file(const struct scaffold *scaffold, const char *path)
{
    if (!scaffold_has_file(scaffold, path))
        return "";
    const char *content =
        file_read_range(path_join(scaffold->source_directory, path), 0, MAX_FILE_BYTES).bytes;
    return str_replace(str_replace(content, "\r\n", "\n"), "\xef\xbb\xbf", "");
}

const char *scaffold_find_metadata(const struct scaffold *scaffold,
                                   const struct metadata_pattern *patterns)
{
    for (const struct metadata_pattern *pattern = patterns; pattern->filename; pattern++) {
        const char *value =
            regex_capture(scaffold_read_file(scaffold, pattern->filename), pattern->regex);
        if (str_is_nonempty(value) && !str_equal(value, "UNKNOWN"))
            return str_trim(value);
    }
    return nullptr;
}

static void append_escaped(struct buffer *literal, char character)
{
    if (iscntrl((unsigned char)character))
        buffer_format(literal, "\\%03d", character);
    else if (character == '\'' || character == '\\')
        buffer_format(literal, "\\%c", character);
    else
        buffer_add_bytes(literal, &character, 1);
}

const char *scaffold_quote_string(const char *string)
{
    struct buffer literal = {};
    const char *cursor = str_replace(string, "%(", "%%(");
    const char *end = cursor + strlen(cursor);
    while (cursor < end) {
        const char *valid_end = cursor + utf8_get_valid_length(cursor, (size_t)(end - cursor));
        for (; cursor < valid_end; cursor++)
            append_escaped(&literal, *cursor);
        if (cursor < end) {
            buffer_add(&literal, "?");
            cursor++;
        }
    }
    return str_format("'%s'", buffer_get_string(&literal));
}

const char *scaffold_get_archive_suffix(const char *filename)
{
    string_list match =
        regex_match(filename, "(\\.tar(\\.[[:alnum:]]+)?|\\.(t[gbx]z2?|tzst|zip|7z|crate))$");
    return match.count ? match.items[0] : "";
}

// Returns `string` as a Lua literal in which %(version)s replaces the version, except in a URL's
// host. An upgrade then needs only a new version and a new checksum.
static const char *quote_with_version_template(const struct scaffold *scaffold, const char *string)
{
    const char *literal = scaffold_quote_string(string);
    // A short version, such as a single digit, could match by coincidence.
    bool is_distinctive = strchr(scaffold->version, '.') || strlen(scaffold->version) > 3;
    if (!is_distinctive || strchr(string, '%'))
        return literal;
    const char *path = literal;
    if (strstr(literal, "://")) {
        const char *host = url_skip_scheme(literal);
        path = host + strcspn(host, "/");
    }
    return str_format("%.*s%s", (int)(path - literal), literal,
                      str_replace(path, scaffold->version, "%(version)s"));
}

static void append_sources(struct buffer *recipe, const struct scaffold *scaffold)
{
    const char *source = quote_with_version_template(scaffold, scaffold->filename);
    const char *url = scaffold->url;
    if (url) {
        const char *last_slash = memrchr(url, '/', strcspn(url, "?"));
        const char *base_url = str_ndup(url, (size_t)(last_slash - url));
        const char *download_filename = last_slash + 1;
        buffer_format(recipe, "source_urls = { %s }\n",
                      quote_with_version_template(scaffold, base_url));
        if (!str_equal(download_filename, scaffold->filename))
            source = str_format("{ filename = %s, download_filename = %s }", source,
                                quote_with_version_template(scaffold, download_filename));
    }
    buffer_format(recipe, "sources = { %s }\n", source);
    if (scaffold->extra_checksums.count)
        buffer_format(recipe, "checksums = {\n    '%s',\n    %s,\n}\n", scaffold->sha256,
                      string_list_join(scaffold->extra_checksums, ",\n    "));
    else
        buffer_format(recipe, "checksums = { '%s' }\n", scaffold->sha256);
}

// Appends an assignment of `value` to `parameter`, which is commented out if `value` is nullptr.
static void append_parameter(struct buffer *recipe, const char *parameter, const char *value)
{
    buffer_format(recipe, "%s%s = %s\n", value ? "" : "-- ", parameter,
                  scaffold_quote_string(value ? value : ""));
}

static const char *format_recipe(const struct scaffold *scaffold)
{
    struct buffer recipe = {};
    buffer_format(&recipe, "easyblock = '%s'\n\nname = '%s'\nversion = '%s'\n\n",
                  scaffold->easyblock, scaffold->name, scaffold->version);
    append_parameter(&recipe, "homepage", scaffold->homepage);
    append_parameter(&recipe, "description", scaffold->description);
    append_parameter(&recipe, "license", scaffold->license);
    buffer_add(&recipe, "\ntoolchain = SYSTEM\n\n");
    append_sources(&recipe, scaffold);
    buffer_add(&recipe, "\n-- dependencies = { { 'zlib', '1.3.1' } }\n");
    if (scaffold->build_statements.count)
        buffer_format(&recipe, "\n%s\n", string_list_join(scaffold->build_statements, "\n"));
    return buffer_get_string(&recipe);
}

bool scaffold_generate_recipe(struct scaffold *scaffold, const char **recipe_text,
                              struct error *error)
{
    scaffold_detect_metadata(scaffold);
    if (!scaffold->name || !scaffold->version) {
        error_set(error, STATUS_GENERAL, "cannot detect the %s of the software in %s",
                  scaffold->name ? "version" : "name", scaffold->filename);
        return fail_with_hint(error, "%s", TRY_SOFTWARE_HINT);
    }
    if (!name_check(scaffold->name, "name", error) ||
        !name_check(scaffold->version, "version", error))
        return fail_with_hint(error, "%s", TRY_SOFTWARE_HINT);
    // An archive whose name is only a version could be confused with that of another package.
    if (scaffold->url && !strcasestr(scaffold->filename, scaffold->name)) {
        const char *suffix = scaffold_get_archive_suffix(scaffold->filename);
        scaffold->filename = str_format("%s-%s%s", scaffold->name, scaffold->version, suffix);
    }
    scaffold_detect_license(scaffold);
    scaffold_detect_build_system(scaffold);
    *recipe_text = format_recipe(scaffold);
    return true;
}
