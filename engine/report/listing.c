#include "report/listing.h"

#include "base/path.h"
#include "plan/catalog.h"
#include "recipe/template.h"
#include "report/console.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// Returns the deepest directory that contains all `paths`, or nullptr if that is the root.
static const char *find_common_directory(string_list paths)
{
    const char *directory = paths.count ? path_dirname(paths.items[0]) : "/";
    EACH (path, paths)
        while (!path_is_within(*path, directory))
            directory = path_dirname(directory);
    return str_equal(directory, "/") ? nullptr : directory;
}

// Returns `path` for display, with $`variable` in place of `directory`, which may be nullptr.
static const char *abbreviate_path(const char *path, const char *directory, const char *variable)
{
    if (directory && path && path_is_within(path, directory))
        path = str_format("$%s%s", variable, path + strlen(directory));
    return sanitize_for_terminal(path);
}

static const char *format_module_label(const struct package *package)
{
    if (!package->hierarchy_level)
        return package->module;
    return str_format("%s | %s", package->hierarchy_level, package->load_name);
}

static char get_status_mark(const struct package *package, char missing_mark, char rebuild_mark)
{
    if (!package->modulefile)
        return missing_mark;
    if (package->action == ACTION_KEEP || package->action == ACTION_CHECK)
        return 'x';
    return rebuild_mark;
}

void report_dry_run(package_list packages, bool with_dependencies, enum listing_style style,
                    char rebuild_mark)
{
    if (style == LISTING_TERSE) {
        EACH (package, packages)
            if ((*package)->recipe_path)
                printf("%c %s\n", get_status_mark(*package, '-', rebuild_mark),
                       sanitize_for_terminal((*package)->recipe_path));
        return;
    }
    printf("Dry run: printing build status of easyconfigs%s\n",
           with_dependencies ? " and dependencies" : "");
    string_list recipe_paths = {};
    EACH (package, packages)
        if ((*package)->recipe_path)
            PUSH(recipe_paths, (*package)->recipe_path);
    const char *directory = style == LISTING_SHORT ? find_common_directory(recipe_paths) : nullptr;
    if (directory)
        printf("CFGS=%s\n", sanitize_for_terminal(directory));
    EACH (entry, packages) {
        const struct package *package = *entry;
        const char *path = package->recipe_path ? package->recipe_path : package->modulefile;
        printf(" * [%c] %s (module: %s)%s\n", get_status_mark(package, ' ', rebuild_mark),
               abbreviate_path(path, directory, "CFGS"), format_module_label(package),
               package_needs_network(package) ? " [needs the network]" : "");
    }
}

void report_missing_modules(package_list missing, size_t required_count, bool is_terse)
{
    if (is_terse) {
        EACH (package, missing)
            puts(sanitize_for_terminal(path_basename((*package)->recipe_path)));
        return;
    }
    if (missing.count)
        printf("\n%zu out of %zu required modules missing:\n\n", missing.count, required_count);
    else
        puts("\nNo missing modules!");
    EACH (package, missing)
        printf("* %s (%s)\n", format_module_label(*package),
               sanitize_for_terminal(path_basename((*package)->recipe_path)));
    puts("");
}

void report_blockers(build_blocker_list blockers)
{
    EACH (blocker, blockers)
        report_warning("%s cannot be built: %s", blocker->package->module,
                       error_format(&blocker->error));
}

// `error` is the reason why `package` cannot be built, or nullptr.
static json_t *package_to_json(const struct package *package, const struct error *error)
{
    static const char *const action_names[] = {[ACTION_KEEP] = "keep",
                                               [ACTION_BUILD] = "build",
                                               [ACTION_WRITE_MODULE] = "module",
                                               [ACTION_CHECK] = "check"};
    json_t *json = json_object();
    json_put(json, "module", json_from_string(package->module));
    json_put(json, "recipe", json_from_string(package->recipe_path));
    json_put(json, "modulefile", json_from_string(package->modulefile));
    json_put(json, "installed", json_boolean(package->modulefile));
    json_put(json, "action", json_from_string(action_names[package->action]));
    json_put(json, "requested", json_boolean(package->is_requested));
    json_put(json, "network", json_boolean(package_needs_network(package)));
    json_put(json, "dependencies",
             json_from_string_list(package_list_get_modules(package->runtime_dependencies)));
    json_put(json, "builddependencies",
             json_from_string_list(package_list_get_modules(package->build_dependencies)));
    json_put(json, "obstacle", error ? error_to_json(error) : json_null());
    return json;
}

void report_packages_json(package_list packages, build_blocker_list blockers)
{
    struct map blockers_by_module = {};
    EACH (blocker, blockers)
        map_put(&blockers_by_module, blocker->package->module, blocker);
    json_t *list = json_array();
    EACH (package, packages) {
        const struct build_blocker *blocker = map_get(&blockers_by_module, (*package)->module);
        bool is_blocked = blocker && blocker->package == *package;
        json_array_append_new(list,
                              package_to_json(*package, is_blocked ? &blocker->error : nullptr));
    }
    report_json(list);
}

void report_search_results(string_list paths, enum listing_style style)
{
    const char *directory = style == LISTING_SHORT ? find_common_directory(paths) : nullptr;
    if (directory)
        printf("CFGS1=%s\n", sanitize_for_terminal(directory));
    EACH (path, paths)
        printf("%s%s\n", style == LISTING_TERSE ? "" : " * ",
               abbreviate_path(*path, directory, "CFGS1"));
}

static json_t *value_to_json(const struct value *value)
{
    switch (value->kind) {
    case VALUE_NONE:
        return json_null();
    case VALUE_BOOLEAN:
        return json_boolean(value->integer);
    case VALUE_INTEGER:
        return json_integer(value->integer);
    case VALUE_FUNCTION:
        return json_string("<function>");
    case VALUE_FLOAT: {
        double number = strtod(value->text, nullptr); // JSON has no infinity or NaN
        return isfinite(number) ? json_real(number) : json_from_string(value->text);
    }
    case VALUE_STRING:
        return json_from_string(value->text);
    case VALUE_MAP: {
        json_t *object = json_object();
        for (size_t i = 0; i < value->items.count; i++)
            json_put(object, value->keys.items[i], value_to_json(value->items.items[i]));
        return object;
    }
    default: {
        json_t *array = json_array();
        EACH (item, value->items)
            json_array_append_new(array, value_to_json(*item));
        return array;
    }
    }
}

json_t *recipe_options_to_json(recipe_option_list options)
{
    json_t *options_by_name = json_object();
    EACH (option, options) {
        string_list allowed_values =
            option->is_boolean ? STRING_LIST("true", "false") : option->allowed_values;
        json_t *json = json_object();
        json_put(json, "value", json_from_string(option->value));
        json_put(json, "default", json_from_string(option->default_value));
        json_put(json, "values", json_from_string_list(allowed_values));
        json_put(json, "help", json_from_string(option->help));
        json_put(options_by_name, option->name, json);
    }
    return options_by_name;
}

void report_recipe_json(const struct recipe *recipe)
{
    json_use_arena(true);
    json_t *json = json_object();
    EACH (entry, recipe->assignments.entries) {
        const struct value *value = recipe_get_expanded(recipe, entry->key);
        const struct parameter *parameter = easyblock_find_parameter(recipe->easyblock, entry->key);
        // An empty Lua table can be a list or a map; the parameter's type decides.
        bool is_empty_map = value_is_map(value) && !value->items.count && parameter &&
                            str_equal(parameter->type, "map");
        json_put(json, entry->key, is_empty_map ? json_object() : value_to_json(value));
    }
    const char *version = str_format("%s%s", recipe->full_version,
                                     variant_format_suffix(variant_get_labels(recipe->options)));
    bool is_hidden = value_is_true(recipe_get_value(recipe, "hidden"));
    json_put(json, "module",
             json_from_string(format_module_name(recipe->name, version, is_hidden)));
    report_json(json);
    json_use_arena(false);
}
