#include "recipe/recipe.h"

#include "recipe/python/python.h"

#include <limits.h>

void recipe_files_serialize(recipe_file_list files, kv_list *serialized)
{
    EACH (file, files) {
        kv_list_add(serialized, "file_path", file->path);
        kv_list_add(serialized, "file_text", file->text);
    }
}

recipe_file_list recipe_files_deserialize(kv_list serialized)
{
    recipe_file_list files = {};
    string_list paths = kv_list_get_all(serialized, "file_path");
    string_list texts = kv_list_get_all(serialized, "file_text");
    for (size_t i = 0; i < paths.count && i < texts.count; i++)
        PUSH(files, ((struct recipe_file){.path = paths.items[i], .text = texts.items[i]}));
    return files;
}

const char *recipe_role_get_name(enum recipe_role role)
{
    static const char *const names[] = {
        [ROLE_PACKAGE] = "package", [ROLE_COMPONENT] = "component", [ROLE_EXTENSION] = "extension"};
    return names[role];
}

const char *recipe_role_get_list_parameter(enum recipe_role role)
{
    return role == ROLE_EXTENSION ? "exts_list" : "components";
}

bool subpackage_inherits_parameter(const char *parameter)
{
    static struct word_set uninherited_parameters = {
        .words = "name version easyblock sources source_urls patches checksums crates start_dir "
                 "extract_sources skipsteps steps postinstallcmds postinstallpatches "
                 "postinstallmsgs sanity_check_paths sanity_check_commands exts_list components "
                 "options modulename buildininstalldir license_files example_scripts tests"};
    return !word_set_contains(&uninherited_parameters, parameter);
}

// Returns the assignment of `parameter` that `recipe` makes or inherits, or nullptr.
static const struct assignment *find_assignment(const struct recipe *recipe, const char *parameter)
{
    const struct assignment *assignment = map_get(&recipe->assignments, parameter);
    if (!assignment && recipe->parent && subpackage_inherits_parameter(parameter))
        return find_assignment(recipe->parent, parameter);
    return assignment;
}

bool recipe_has_parameter(const struct recipe *recipe, const char *parameter)
{
    const struct assignment *assignment = map_get(&recipe->assignments, parameter);
    return assignment && assignment->value->kind != VALUE_NONE;
}

static const struct value *get_default_value(const struct recipe *recipe, const char *name)
{
    // For an extension, a default that its parent's easyblock declares takes precedence.
    if (recipe->parent && recipe->role == ROLE_EXTENSION && recipe->parent->easyblock) {
        const struct parameter *inherited =
            map_get(&recipe->parent->easyblock->parameters_by_name, name);
        if (inherited && inherited->default_value->kind != VALUE_NONE &&
            subpackage_inherits_parameter(name))
            return inherited->default_value;
    }
    const struct parameter *parameter = easyblock_find_parameter(recipe->easyblock, name);
    return parameter ? parameter->default_value : &value_none;
}

const struct value *recipe_get_value(const struct recipe *recipe, const char *parameter)
{
    const struct assignment *assignment = find_assignment(recipe, parameter);
    if (assignment && assignment->value->kind != VALUE_NONE)
        return assignment->value;
    return get_default_value(recipe, parameter);
}

static bool is_assignment_start(const char *line, const char *parameter)
{
    line += strspn(line, " \t");
    size_t length = variable_get_name_length(line);
    const char *after_name = line + length + strspn(line + length, " \t");
    return *after_name == '=' &&
           str_equal(python_canonicalize_parameter(str_ndup(line, length)), parameter);
}

// Returns the number of the line that contains `search_text` in the assignment of `parameter` that
// ends at `last_line`, or else the number of the assignment's first line.
static int find_line_in_assignment(string_list lines, int last_line, const char *parameter,
                                   const char *search_text)
{
    int first_line = last_line;
    while (first_line > 0 && !is_assignment_start(lines.items[first_line - 1], parameter))
        first_line--;
    if (!first_line)
        return last_line;
    for (int line = first_line; search_text && line <= last_line; line++)
        if (strstr(lines.items[line - 1], search_text))
            return line;
    return first_line;
}

void recipe_set_error_location(const struct recipe *recipe, const char *parameter,
                               const char *search_text, struct error *error)
{
    const struct assignment *assignment = find_assignment(recipe, parameter);
    // Unless a subpackage inherits the parameter, the location is its entry in the parent's list.
    if (recipe->parent && (!assignment || map_get(&recipe->assignments, parameter))) {
        recipe_set_error_location(recipe->parent, recipe_role_get_list_parameter(recipe->role),
                                  recipe->name, error);
        return;
    }
    error->file = assignment ? assignment->file : recipe->path;
    error->line = assignment ? assignment->line : 0;
    string_list lines = {};
    EACH (file, recipe->files)
        if (str_equal(file->path, error->file)) {
            lines = str_split_lines(file->text);
            if (file->is_python)
                python_reword_error(error);
        }
    if (error->line > 0 && (size_t)error->line <= lines.count)
        error->line = find_line_in_assignment(lines, error->line, parameter, search_text);
}

int recipe_get_job_limit(const struct recipe *recipe)
{
    const struct value *limit = value_or_default(recipe_get_value(recipe, "maxparallel"),
                                                 recipe_get_value(recipe, "parallel"));
    if (limit->kind == VALUE_BOOLEAN)
        return limit->integer ? 0 : 1;
    long long count = 0;
    // The text is parsed because an upstream easyconfig may have the number in quotes. Validation
    // reports text that is not a number.
    if (limit->text)
        (void)str_parse_integer(limit->text, &count);
    return count > INT_MAX ? INT_MAX : (int)count;
}

// A dependency is a map or starts with its name, so a list that is empty or starts with a list or a
// map must be the list of a pass.
static bool is_pass_list(const struct value *value)
{
    const struct value *first = value_get_item(value, 0);
    return value_is_sequence(value) &&
           (!value->items.count || value_is_sequence(first) || first->kind == VALUE_MAP);
}

bool recipe_has_pass_dependencies(const struct recipe *recipe)
{
    const struct value *dependencies = recipe_get_value(recipe, "builddependencies");
    bool has_dependency = false;
    EACH (item, dependencies->items) {
        if (!is_pass_list(*item))
            return false;
        has_dependency |= (*item)->items.count > 0;
    }
    return has_dependency;
}

size_t recipe_get_pass_count(const struct recipe *recipe)
{
    size_t pass_count = 1;
    if (!recipe->parent && recipe_has_pass_dependencies(recipe))
        pass_count = recipe_get_value(recipe, "builddependencies")->items.count;
    EACH (entry, recipe->assignments.entries) {
        const struct parameter *parameter = easyblock_find_parameter(recipe->easyblock, entry->key);
        size_t item_count = recipe_get_value(recipe, entry->key)->items.count;
        if (parameter && parameter->is_per_pass && item_count > pass_count)
            pass_count = item_count;
    }
    return pass_count;
}
