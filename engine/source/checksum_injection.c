#include "source/checksum_injection.h"

#include "base/descriptor.h"
#include "base/file.h"
#include "base/lua_quote.h"
#include "base/path.h"
#include "recipe/recipe_loader.h"
#include "recipe/validate_build.h"

#include <fcntl.h>
#include <sys/stat.h>

// The zero-based lines from `start` up to, but not including, `end`.
struct line_range {
    size_t start, end;
};

// Returns a string literal for `filename` in which nothing is expanded as a template.
static const char *quote_filename(const char *filename)
{
    const char *escaped = str_replace(filename, "%(", "%%(");
    return strpbrk(escaped, "'\\") ? format_lua_literal(escaped) : str_format("'%s'", escaped);
}

static const char *format_checksums_statement(const struct recipe *recipe,
                                              const struct fetched_source *fetched)
{
    bool is_python = recipe->files.items[0].is_python;
    struct buffer statement = {};
    buffer_add(&statement, is_python ? "checksums = [\n" : "checksums = {\n");
    for (size_t i = 0; i < recipe->sources.count; i++) {
        const struct source *source = &recipe->sources.items[i];
        if (!source->git)
            buffer_format(&statement, is_python ? "    {%s: '%s'},\n" : "    { [%s] = '%s' },\n",
                          quote_filename(source->filename), fetched[i].sha256);
        else if (is_python && i < recipe->direct_source_count)
            buffer_add(&statement, "    None,\n"); // EasyBuild matches checksums by position
    }
    buffer_add(&statement, is_python ? "]" : "}");
    return buffer_get_string(&statement);
}

// Returns the assignment of `parameter` if it is in the recipe's own file, and otherwise nullptr.
static const struct assignment *find_local_assignment(const struct recipe *recipe,
                                                      const char *parameter)
{
    const struct assignment *assignment = map_get(&recipe->assignments, parameter);
    return assignment && str_equal(assignment->file, recipe->path) ? assignment : nullptr;
}

bool checksum_injection_would_overwrite(const struct recipe *recipe)
{
    return find_local_assignment(recipe, "checksums") &&
           value_is_true(recipe_get_value(recipe, "checksums"));
}

// Returns the lines of the existing `checksums` assignment. Without one, returns the empty range
// after `sources` and `patches`, or else at the end of the file, which has `line_count` lines.
static struct line_range find_preferred_range(const struct recipe *recipe, size_t line_count)
{
    const struct assignment *checksums = find_local_assignment(recipe, "checksums");
    if (checksums) {
        struct error start; // an assignment records only its last line
        recipe_set_error_location(recipe, "checksums", nullptr, &start);
        return (struct line_range){(size_t)start.line - 1, (size_t)checksums->line};
    }
    const struct assignment *last = find_local_assignment(recipe, "sources");
    const struct assignment *patches = find_local_assignment(recipe, "patches");
    if (!last || (patches && patches->line > last->line))
        last = patches;
    size_t index = last ? (size_t)last->line : line_count;
    return (struct line_range){index, index};
}

static const char *replace_lines(string_list lines, struct line_range range,
                                 const char *replacement)
{
    string_list result = {};
    for (size_t i = 0; i <= lines.count; i++) {
        if (i == range.start)
            PUSH(result, replacement);
        if (i < lines.count && (i < range.start || i >= range.end))
            PUSH(result, lines.items[i]);
    }
    return str_format("%s\n", string_list_join(result, "\n"));
}

static bool has_fetched_checksum(const struct source *source, const struct fetched_source *fetched)
{
    if (source->git) // the commit identifies the content
        return true;
    return source->checksum && str_equal(source->checksum->digest, fetched->sha256);
}

// Returns true if `edited_text` evaluates to `recipe` with the checksums of `fetched`. A line-based
// edit can be wrong, for example if another statement shares a line with `checksums`.
static bool is_edit_correct(const struct recipe *recipe, const char *edited_text,
                            const struct fetched_source *fetched)
{
    recipe_file_list files = {};
    EACH (file, recipe->files) {
        const char *text = file == recipe->files.items ? edited_text : file->text;
        PUSH(files, ((struct recipe_file){.path = file->path, .text = text}));
    }
    AUTO_CLOSE_LUA struct interpreter *interpreter = interpreter_open(recipe->site);
    struct recipe *edited;
    struct error ignored;
    if (!recipe_load_files(interpreter, files, (string_list){}, recipe->option_values, &edited,
                           &ignored))
        return false;
    if (!recipe_validate_sources(edited, &ignored) ||
        edited->sources.count != recipe->sources.count)
        return false;
    EACH (entry, recipe->assignments.entries)
        if (!str_equal(entry->key, "checksums") &&
            !value_equals(recipe_get_value(recipe, entry->key),
                          recipe_get_value(edited, entry->key)))
            return false;
    for (size_t i = 0; i < edited->sources.count; i++)
        if (!has_fetched_checksum(&edited->sources.items[i], &fetched[i]))
            return false;
    return true;
}

// Returns the text of `recipe` with `statement` in the preferred position or, if that edit is not
// correct, at the end. Returns nullptr if neither is correct.
static const char *insert_statement(const struct recipe *recipe, const char *statement,
                                    const struct fetched_source *fetched)
{
    string_list lines = str_split_lines(recipe->files.items[0].text);
    const struct line_range ranges[] = {find_preferred_range(recipe, lines.count),
                                        {lines.count, lines.count}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        const char *text = replace_lines(lines, ranges[i], statement);
        if (is_edit_correct(recipe, text, fetched))
            return text;
    }
    return nullptr;
}

static const char *choose_backup_path(const char *path)
{
    const char *backup_path = str_format("%s.bak", path);
    for (int number = 2; path_exists(backup_path); number++)
        backup_path = str_format("%s.bak%d", path, number);
    return backup_path;
}

// Replaces the file `path` with `content`, and tries to give it all of `mode`, whatever the umask.
[[nodiscard]] static bool write_with_mode(const char *path, struct buffer content, mode_t mode,
                                          struct error *error)
{
    if (!file_write(path, buffer_get_string(&content), content.length, mode, error))
        return false;
    chmod(path, mode);
    return true;
}

// Copies `path` to `backup_path`, and replaces its contents with `text`. If `path` is a symbolic
// link, its target is replaced.
[[nodiscard]] static bool replace_with_backup(const char *path, const char *text,
                                              const char *backup_path, struct error *error)
{
    const char *target = path_realpath(path);
    struct stat status;
    if (!target || stat(target, &status) != 0)
        return fail_system(error, "cannot read %s", path);
    struct buffer original = {};
    if (!file_read(path, NO_SIZE_LIMIT, &original, error))
        return false;
    // A recipe may contain a password, so the backup must never have a wider mode than the recipe.
    mode_t mode = status.st_mode & 0777;
    if (!write_with_mode(backup_path, original, mode, error))
        return false;
    utimensat(AT_FDCWD, backup_path, (struct timespec[]){status.st_atim, status.st_mtim}, 0);
    bool has_crlf = strstr(buffer_get_string(&original), "\r\n");
    struct buffer edited = {};
    buffer_add(&edited, has_crlf ? str_replace(text, "\n", "\r\n") : text);
    return write_with_mode(target, edited, mode, error);
}

bool checksum_injection_rewrite_recipe(const struct recipe *recipe,
                                       const struct fetched_source *fetched,
                                       struct checksum_injection *result, struct error *error)
{
    result->statement = format_checksums_statement(recipe, fetched);
    const char *text = insert_statement(recipe, result->statement, fetched);
    if (!text)
        return fail(error, STATUS_BAD_RECIPE,
                    "cannot determine where to insert these checksums in %s:\n%s", recipe->path,
                    result->statement);
    result->backup_path = choose_backup_path(recipe->path);
    return replace_with_backup(recipe->path, text, result->backup_path, error);
}
