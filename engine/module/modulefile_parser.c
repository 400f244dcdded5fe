#include "module/modulefile_parser.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"

constexpr size_t MAX_MODULEFILE_BYTES = 16 * 1024 * 1024;
constexpr char TCL_MAGIC[] = "#%Module";

static bool is_tcl_modulefile(const char *path)
{
    return is_file(path) && str_equal(file_read_range(path, 0, strlen(TCL_MAGIC)).bytes, TCL_MAGIC);
}

const char *modulefile_find(string_list module_path, const char *module)
{
    EACH (directory, module_path) {
        const char *tcl_path = path_join(*directory, module);
        const char *lua_path = str_format("%s.lua", tcl_path);
        if (is_file(lua_path))
            return lua_path;
        if (is_tcl_modulefile(tcl_path))
            return tcl_path;
    }
    return nullptr;
}

string_list modulefile_list_versions(string_list module_path, const char *name, bool lists_hidden)
{
    string_list versions = {};
    EACH (directory, module_path) {
        string_list files = directory_list_names(path_join(*directory, name));
        EACH (file, files) {
            const char *version = str_remove_suffix(*file, ".lua");
            bool is_hidden = *version == '.';
            if (is_hidden != lists_hidden || str_ends_with(version, "~"))
                continue;
            if (modulefile_find(STRING_LIST(*directory), path_join(name, version)))
                PUSH(versions, is_hidden ? version + 1 : version);
        }
    }
    return versions;
}

bool is_modulerc_filename(const char *filename)
{
    return str_starts_with(filename, ".modulerc") || str_starts_with(filename, ".version");
}

const char *modulefile_read_text(const char *path)
{
    struct buffer content = {};
    struct error ignored_error;
    if (!is_file(path) || !file_read(path, MAX_MODULEFILE_BYTES, &content, &ignored_error))
        return nullptr;
    return buffer_get_string(&content);
}

// Splits a call such as `load("a", "b")`, or an assignment such as `local root = "/a"`.
static string_list split_lua_line(const char *line)
{
    const char *command_end = strpbrk(line, "(=");
    if (!command_end)
        return (string_list){};
    string_list words = STRING_LIST(str_trim(str_ndup(line, (size_t)(command_end - line))));
    for (const char *cursor = command_end; *cursor && strchr("(=,", *cursor);) {
        cursor += 1 + strspn(cursor + 1, " \t");
        if (*cursor != '"' && *cursor != '\'')
            break;
        const char *start = cursor + 1;
        const char *closing_quote = strchr(start, *cursor);
        if (!closing_quote)
            break;
        cursor = closing_quote + 1 + strspn(closing_quote + 1, " \t\r");
        // Otherwise the string is only a part of an expression.
        if (*cursor == ',' || *cursor == ')' || (!*cursor && *command_end == '='))
            PUSH(words, str_ndup(start, (size_t)(closing_quote - start)));
    }
    return words;
}

// The command of `module load a` is "module load", and that of `set root /a` is "set root".
static string_list split_tcl_line(const char *line)
{
    string_list tokens = str_split(str_ndup(line, strcspn(line, ";#")), " \t\r\"{}");
    if (!tokens.count)
        return tokens;
    size_t command_length = tokens.count > 1 && is_word_in(tokens.items[0], "module set") ? 2 : 1;
    string_list command = {.items = tokens.items, .count = command_length};
    string_list words = STRING_LIST(string_list_join(command, " "));
    for (size_t i = command_length; i < tokens.count; i++)
        if (!strpbrk(tokens.items[i], "$[]"))
            PUSH(words, tokens.items[i]);
    return words;
}

// In a string that eb-lite wrote, a backslash at the end of a line continues the string.
static bool ends_with_continuation(const char *line)
{
    size_t length = strlen(line), backslash_count = 0;
    while (backslash_count < length && line[length - 1 - backslash_count] == '\\')
        backslash_count++;
    return backslash_count % 2 == 1;
}

static modulefile_statement_list parse_lua_lines(string_list lines)
{
    modulefile_statement_list statements = {};
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (i == 0 || !ends_with_continuation(lines.items[i - 1]))
            PUSH(statements, ((struct modulefile_statement){line, split_lua_line(line)}));
    }
    return statements;
}

// The help text is skipped, because it often shows a `module load` command as an example.
static modulefile_statement_list parse_tcl_lines(string_list lines)
{
    modulefile_statement_list statements = {};
    int help_brace_depth = 0;
    EACH (line, lines) {
        if (help_brace_depth <= 0 && !strstr(*line, "proc ModulesHelp")) {
            PUSH(statements, ((struct modulefile_statement){*line, split_tcl_line(*line)}));
            continue;
        }
        for (const char *cursor = *line; *cursor; cursor++)
            help_brace_depth += (*cursor == '{') - (*cursor == '}');
    }
    return statements;
}

modulefile_statement_list modulefile_parse_statements(const char *path)
{
    const char *text = modulefile_read_text(path);
    if (!text)
        return (modulefile_statement_list){};
    if (str_ends_with(path, ".lua") || str_ends_with(path, ALIAS_FILE_SUFFIX))
        return parse_lua_lines(str_split_lines(text));
    return parse_tcl_lines(str_split_lines(text));
}

// Returns the hierarchy level at the end of `path`, such as Compiler/GCC/13 or
// MPI/GCC/13/OpenMPI/5, or nullptr if there is none.
static const char *parse_hierarchy_level(const char *path)
{
    string_list components = str_split(path, "/");
    size_t count = components.count, level_length;
    if (count >= 5 && str_equal(components.items[count - 5], "MPI"))
        level_length = 5;
    else if (count >= 3 && is_word_in(components.items[count - 3], "Compiler Toolchain"))
        level_length = 3;
    else
        return nullptr;
    string_list level = {.items = components.items + count - level_length, .count = level_length};
    return string_list_join(level, "/");
}

// Returns the hierarchy level that `line` adds to MODULEPATH, or nullptr.
static const char *find_modulepath_extension(const char *line)
{
    if (!strstr(line, "MODULEPATH") && !strstr(line, "use")) // avoids splitting most lines
        return nullptr;
    string_list words = str_split(line, " \t\r\"'(),[]");
    if (!string_list_contains(words, "MODULEPATH") && !string_list_contains(words, "use"))
        return nullptr;
    EACH (word, words) {
        const char *level = parse_hierarchy_level(*word);
        if (level)
            return level;
    }
    return nullptr;
}

static void add_statement_info(struct modulefile_info *info,
                               const struct modulefile_statement *statement)
{
    const char *line = statement->line;
    string_list words = statement->words;
    if (!words.count)
        return;
    const char *command = words.items[0];
    if (strchr(command, ' ')) // is_word_in() needs a single word
        command = str_replace(command, " ", ":");
    if (!info->modulepath_extension && is_word_in(command, "prepend_path prepend-path module:use"))
        info->modulepath_extension = find_modulepath_extension(line);
    for (size_t i = 1; i < words.count; i++) {
        const char *argument = words.items[i];
        if (is_word_in(command, "depends_on load always_load depends-on always-load module:load "
                                "module:add")) {
            struct module_dependency dependency = {.module = argument};
            if (info->is_managed) {
                dependency.is_external = str_ends_with(line, EXTERNAL_LOAD_MARKER);
                dependency.is_certain =
                    !dependency.is_external && str_starts_with(line, "depends_on(\"");
            }
            PUSH(info->dependencies, dependency);
        } else if (is_word_in(command, "unload module:unload module:rm")) {
            PUSH(info->unloads, argument);
        } else if (str_equal(command, "family")) {
            info->family = argument;
        } else if (is_word_in(command, "local:root set:root")) {
            info->root = argument;
        }
    }
}

struct modulefile_info modulefile_read_info(const char *path)
{
    modulefile_statement_list statements = modulefile_parse_statements(path);
    struct modulefile_info info = {
        .is_managed =
            statements.count && str_starts_with(statements.items[0].line, MODULEFILE_MARKER)};
    EACH (statement, statements)
        add_statement_info(&info, statement);
    return info;
}
