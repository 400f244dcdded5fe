#include "recipe/toolchain.h"

#include "recipe/constants.h"

const struct definition_kind toolchain_kind = {
    .noun = "toolchain",
    .directory = "toolchains",
    .schema = "description:string subtoolchains:strings like:string family:string compiler:string "
              "mpi:string vendor_directories:strings variables:map options:list",
    .missing_status = STATUS_BAD_RECIPE,
    .invalid_status = STATUS_BAD_RECIPE,
};

// `option` replaces an earlier option of the same name, in that option's position.
static void add_option(struct toolchain *toolchain, const struct value *option)
{
    EACH (existing, toolchain->options)
        if (str_equal(value_get(*existing, "name")->text, value_get(option, "name")->text)) {
            *existing = option;
            return;
        }
    PUSH(toolchain->options, option);
}

static bool contains_pointer(value_list list, const struct value *value)
{
    EACH (item, list)
        if (*item == value)
            return true;
    return false;
}

// Two parents may share an ancestor. Its variables and options are inherited only once, so that the
// second parent does not undo the first parent's overrides.
static void inherit_settings(struct toolchain *toolchain, const struct toolchain *parent,
                             value_list *inherited_options)
{
    EACH (map, parent->variables)
        if (!contains_pointer(toolchain->variables, *map))
            PUSH(toolchain->variables, *map);
    EACH (option, parent->options)
        if (!contains_pointer(*inherited_options, *option)) {
            add_option(toolchain, *option);
            PUSH(*inherited_options, *option);
        }
    if (parent->family)
        toolchain->family = parent->family;
    string_list_add_all(&toolchain->vendor_directories, parent->vendor_directories);
}

// Inherits from the `subtoolchains` of `definition`, and then from the toolchain in `like`, which
// supplies settings without becoming a subtoolchain.
[[nodiscard]] static bool inherit_from_parents(struct site_config *site,
                                               struct toolchain *toolchain,
                                               const struct value *definition, struct error *error)
{
    string_list parent_names = value_to_strings(value_get(definition, "subtoolchains"));
    EACH (name, parent_names)
        if (!str_equal(*name, SYSTEM_TOOLCHAIN))
            string_list_add_unique(&toolchain->subtoolchains, *name);
    if (!parent_names.count && !str_equal(toolchain->name, SYSTEM_TOOLCHAIN))
        PUSH(parent_names, SYSTEM_TOOLCHAIN);
    const struct toolchain *parent;
    value_list inherited_options = {};
    EACH (name, parent_names) {
        if (!toolchain_find(site, *name, &parent, error))
            return false;
        EACH (subtoolchain, parent->subtoolchains)
            string_list_add_unique(&toolchain->subtoolchains, *subtoolchain);
        inherit_settings(toolchain, parent, &inherited_options);
        if (parent->compiler)
            toolchain->compiler = parent->compiler;
        if (parent->mpi)
            toolchain->mpi = parent->mpi;
    }
    const char *like_name = value_get(definition, "like")->text;
    if (like_name) {
        if (!toolchain_find(site, like_name, &parent, error))
            return false;
        inherit_settings(toolchain, parent, &inherited_options);
    }
    return true;
}

[[nodiscard]] static bool check_variables(const struct value *map, const char *label,
                                          struct error *error)
{
    EACH (name, map->keys) {
        if (!is_variable_name(*name))
            return fail(error, STATUS_BAD_RECIPE, "'%s' in %s is not a valid variable name", *name,
                        label);
        if (!value_check_type(value_get_at_key(map, name), "string",
                              str_format("%s in %s", *name, label), error))
            return false;
    }
    return true;
}

[[nodiscard]] static bool check_option(const struct value *option, const char *toolchain_label,
                                       struct error *error)
{
    const char *label = str_format("an option of %s", toolchain_label);
    if (!value_check_map(option,
                         "name:string help:string default:boolean|string group:string "
                         "flags:string only:strings variables:map off:map generic:string "
                         "module:string",
                         label, error))
        return false;
    if (!value_check_type(value_get(option, "name"), "string", str_format("the name of %s", label),
                          error))
        return false;
    const struct value *off_effect = value_get(option, "off");
    if (off_effect->kind != VALUE_NONE && !value_check_map(off_effect, "flags:string variables:map",
                                                           str_format("'off' in %s", label), error))
        return false;
    return check_variables(value_get(option, "variables"), label, error) &&
           check_variables(value_get(off_effect, "variables"), label, error);
}

static const char *get_string_or_default(const struct value *map, const char *key,
                                         const char *default_string)
{
    const char *text = value_get(map, key)->text;
    return text ? text : default_string;
}

[[nodiscard]] static const void *build_toolchain(struct site_config *site, const char *name,
                                                 const struct value *definition,
                                                 struct error *error)
{
    struct toolchain *toolchain = NEW(struct toolchain);
    toolchain->name = name;
    if (!inherit_from_parents(site, toolchain, definition, error))
        return nullptr;
    const char *label = str_format("the toolchain %s", name);
    const struct value *variables = value_get(definition, "variables");
    if (!check_variables(variables, label, error))
        return nullptr;
    if (variables->keys.count)
        PUSH(toolchain->variables, variables);
    EACH (option, value_get(definition, "options")->items) {
        if (!check_option(*option, label, error))
            return nullptr;
        add_option(toolchain, *option);
    }
    if (!toolchain->compiler && !str_equal(name, SYSTEM_TOOLCHAIN))
        toolchain->compiler = name;
    toolchain->description = get_string_or_default(definition, "description", "");
    toolchain->family = get_string_or_default(definition, "family", toolchain->family);
    toolchain->compiler = get_string_or_default(definition, "compiler", toolchain->compiler);
    toolchain->mpi = get_string_or_default(definition, "mpi", toolchain->mpi);
    string_list_add_all(&toolchain->vendor_directories,
                        value_to_strings(value_get(definition, "vendor_directories")));
    return toolchain;
}

bool toolchain_find(struct site_config *site, const char *name, const struct toolchain **toolchain,
                    struct error *error)
{
    *toolchain = definition_find(site, &toolchain_kind, name, build_toolchain, error);
    return *toolchain != nullptr;
}
