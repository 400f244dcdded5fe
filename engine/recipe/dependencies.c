#include "recipe/dependencies.h"

#include "recipe/constants.h"
#include "recipe/template.h"
#include "recipe/version_compare.h"

// True means the system toolchain. None leaves `id` unset.
[[nodiscard]] static bool parse_toolchain(const struct value *value, struct toolchain_id *id,
                                          struct error *error)
{
    if (value->kind == VALUE_NONE)
        return true;
    if (value_equals(value, &value_true))
        value = constant_find_value("SYSTEM");
    return toolchain_id_parse(value, id, error);
}

// If `version` is a map with keys such as arch=x86_64 and arch=*, replaces it by the host's entry.
[[nodiscard]] static bool select_version(const struct value **version, const char *name,
                                         struct error *error)
{
    const struct value *map = *version;
    if (map->kind != VALUE_MAP)
        return true;
    EACH (key, map->keys)
        if (!str_starts_with(*key, "arch="))
            return fail(error, STATUS_BAD_RECIPE,
                        "the key '%s' in the version of %s does not start with arch=", *key, name);
    *version = host_select_architecture_entry(map);
    if ((*version)->kind == VALUE_NONE)
        return fail(error, STATUS_BAD_RECIPE,
                    "the version of %s has no entry for arch=%s or arch=*", name,
                    host_get_architecture());
    return true;
}

// Converts a dependency that is written as a map, as EasyBuild allows, to the positional form.
[[nodiscard]] static bool convert_map_to_sequence(const struct value **item, struct error *error)
{
    if (!value_check_map(*item,
                         "name:string version:string|map|boolean versionsuffix:string "
                         "toolchain:map|list|boolean hidden:boolean",
                         "a dependency", error))
        return false;
    struct value *sequence = NEW(struct value);
    sequence->kind = VALUE_LIST;
    string_list keys = STRING_LIST("name", "version", "versionsuffix", "toolchain");
    EACH (key, keys)
        PUSH(sequence->items, value_get(*item, *key));
    *item = sequence;
    return true;
}

[[nodiscard]] static bool check_structure(const struct value *item, struct error *error)
{
    if (value_is_sequence(value_get_item(item, 0)))
        return fail(error, STATUS_BAD_RECIPE,
                    "only builddependencies can have a list for each pass, and then each of its "
                    "items must be such a list");
    if (value_is_sequence(item) && item->items.count >= 2 && item->items.count <= 4)
        return true;
    const char *actual = value_is_sequence(item) ? str_format("a list of %zu", item->items.count)
                                                 : value_describe(item);
    error_set(error, STATUS_BAD_RECIPE,
              "a dependency must be { name, version[, suffix[, toolchain]] }, not %s", actual);
    return fail_with_hint(
        error, "each dependency has braces of its own: dependencies = { { 'zlib', '1.3.1' } }");
}

[[nodiscard]] static bool check_version(const struct dependency *dependency, struct error *error)
{
    if (version_is_range(dependency->version))
        return version_range_check(dependency->version, error);
    // If the version is empty, the module's version starts with the suffix.
    const char *version = *dependency->version ? dependency->version : dependency->suffix;
    return name_check(version, "dependency version", error);
}

// A dependency whose version is false does not apply to this host, and leaves `dependency` unset.
[[nodiscard]] static bool parse_dependency(const struct value *item, struct dependency *dependency,
                                           struct error *error)
{
    bool is_hidden = value_is_true(value_get(item, "hidden"));
    if (item->kind == VALUE_MAP && !convert_map_to_sequence(&item, error))
        return false;
    if (!check_structure(item, error))
        return false;
    const struct value *name = value_get_item(item, 0), *version = value_get_item(item, 1);
    const struct value *suffix = value_or_default(value_get_item(item, 2), value_new_string(""));
    if (!value_check_type(name, "string", "a dependency's name", error))
        return false;
    if (!select_version(&version, name->text, error))
        return false;
    if (value_equals(version, &value_false))
        return true;
    if (!value_check_type(version, "string", str_join_pair("the version of", " ", name->text),
                          error))
        return false;
    if (!value_check_type(suffix, "string", str_format("the version suffix of %s", name->text),
                          error))
        return false;
    *dependency =
        (struct dependency){.name = name->text,
                            .version = version->text,
                            .suffix = suffix->text,
                            .is_hidden = is_hidden,
                            .is_external = str_equal(version->text, EXTERNAL_MODULE_MARKER)};
    if (dependency->is_external)
        return module_name_check(dependency->name, "external module", error);
    if (!name_check(dependency->name, "dependency name", error))
        return false;
    if (!check_version(dependency, error))
        return false;
    if (!name_check(dependency->suffix, "version suffix", error))
        return false;
    return parse_toolchain(value_get_item(item, 3), &dependency->toolchain, error);
}

// In EasyBuild, an entry of hiddendependencies also appears in one of the other two lists. Marks
// the dependencies of `recipe` that match `entry` as hidden, and returns true if there are any.
static bool hide_matching_dependencies(struct recipe *recipe, const struct dependency *entry)
{
    bool has_match = false;
    EACH (dependency, recipe->dependencies)
        if (str_equal(dependency->name, entry->name) &&
            str_equal(dependency->version, entry->version) &&
            str_equal(dependency->suffix, entry->suffix)) {
            dependency->is_hidden = true;
            has_match = true;
        }
    return has_match;
}

[[nodiscard]] static bool parse_list(struct recipe *recipe, const char *parameter,
                                     const struct value *list, int pass_number, struct error *error)
{
    EACH (item, list->items) {
        struct dependency dependency = {};
        if (!parse_dependency(*item, &dependency, error))
            return fail_with_parameter_location(recipe, parameter, value_get_item(*item, 0)->text,
                                                error);
        if (!dependency.name)
            continue;
        dependency.is_build_only = str_equal(parameter, "builddependencies");
        dependency.pass_number = pass_number;
        if (str_equal(parameter, "hiddendependencies")) {
            dependency.is_hidden = true;
            if (hide_matching_dependencies(recipe, &dependency))
                continue;
        }
        PUSH(recipe->dependencies, dependency);
    }
    return true;
}

[[nodiscard]] static bool parse_parameter(struct recipe *recipe, const char *parameter,
                                          struct error *error)
{
    const struct value *list = recipe_get_expanded(recipe, parameter);
    if (!str_equal(parameter, "builddependencies") || !recipe_has_pass_dependencies(recipe))
        return parse_list(recipe, parameter, list, 0, error);
    for (size_t i = 0; i < list->items.count; i++)
        if (!parse_list(recipe, parameter, value_get_item(list, i), (int)i + 1, error))
            return false;
    return true;
}

bool recipe_parse_dependencies(struct recipe *recipe, struct error *error)
{
    static const char *const parameters[] = {"builddependencies", "dependencies",
                                             "hiddendependencies"};
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        if (!parse_parameter(recipe, parameters[i], error))
            return false;
    return true;
}
