#include "recipe/subpackages.h"

#include "recipe/python/python.h"
#include "recipe/template.h"

// The keys of a subpackage's options that describe its source, and are not parameters.
constexpr char SOURCE_OPTION_KEYS[] = "source_tmpl nosource extract_cmd";

// A subpackage cannot set a parameter that affects the plan or the module as a whole.
static bool is_parent_only_parameter(const char *parameter)
{
    static struct word_set parameters = {
        .words = "name version toolchain toolchainopts dependencies builddependencies "
                 "hiddendependencies exts_list components steps network versionsuffix "
                 "versionprefix prefix_variables example_scripts buildininstalldir module_family "
                 "unload_modules"};
    return word_set_contains(&parameters, parameter);
}

const char *subpackage_get_default_easyblock(const struct recipe *subpackage)
{
    const struct recipe *parent = subpackage->parent;
    if (subpackage->role == ROLE_COMPONENT)
        return recipe_get_value(parent, "default_easyblock")->text;
    const struct value *mapped_easyblock =
        value_get(recipe_get_value(parent, "exts_classmap"), subpackage->name);
    return value_or_default(mapped_easyblock, recipe_get_value(parent, "exts_defaultclass"))->text;
}

void subpackage_set_parameter(struct recipe *subpackage, const char *parameter,
                              const struct value *value)
{
    struct assignment *assignment = NEW(struct assignment);
    assignment->value = value;
    map_put(&subpackage->assignments, parameter, assignment);
}

// Sets each entry of the map `options` as a parameter of `subpackage`, except that the
// SOURCE_OPTION_KEYS go into the map `source_options`.
[[nodiscard]] static bool apply_options(struct recipe *subpackage, const struct value *options,
                                        struct value *source_options, struct error *error)
{
    EACH (key, options->keys) {
        const char *parameter = python_canonicalize_parameter(*key);
        if (is_parent_only_parameter(parameter))
            return fail(error, STATUS_BAD_RECIPE, "the %s %s cannot have a '%s' of its own",
                        recipe_role_get_name(subpackage->role), subpackage->name, *key);
        if (is_word_in(parameter, SOURCE_OPTION_KEYS))
            value_put(source_options, parameter, value_get_at_key(options, key));
        else
            subpackage_set_parameter(subpackage, parameter, value_get_at_key(options, key));
    }
    return true;
}

// By default, an extension with a version has one source, NAME-VERSION.tar.gz.
static void set_default_source(struct recipe *subpackage, const struct value *source_options)
{
    if (value_is_true(value_get(source_options, "nosource"))) {
        subpackage_set_parameter(subpackage, "sources", &value_none);
        return;
    }
    const struct value *filename = value_get(source_options, "source_tmpl");
    bool has_source = filename->kind != VALUE_NONE ||
                      (subpackage->role == ROLE_EXTENSION && *subpackage->version);
    if (!has_source || recipe_has_parameter(subpackage, "sources"))
        return;
    struct value *source = NEW(struct value);
    source->kind = VALUE_MAP;
    value_put(source, "filename",
              value_or_default(filename, value_new_string("%(name)s-%(version)s.tar.gz")));
    value_put(source, "extract_cmd", value_get(source_options, "extract_cmd"));
    subpackage_set_parameter(subpackage, "sources", source);
}

// Sets the parameters of `subpackage` from its parent's defaults and from its own `options`.
[[nodiscard]] static bool set_parameters(struct recipe *subpackage, const struct value *options,
                                         struct error *error)
{
    const struct recipe *parent = subpackage->parent;
    bool is_extension = subpackage->role == ROLE_EXTENSION;
    subpackage_set_parameter(subpackage, "name", value_new_string(subpackage->name));
    subpackage_set_parameter(subpackage, "version", value_new_string(subpackage->version));
    // If the parent has no sources, its source_urls can only be meant for the extensions.
    if (is_extension && recipe_has_parameter(parent, "source_urls") &&
        !recipe_has_parameter(parent, "sources"))
        subpackage_set_parameter(subpackage, "source_urls",
                                 recipe_get_value(parent, "source_urls"));
    struct value source_options = {.kind = VALUE_MAP};
    // An entry without a version is only checked, so it must not get a source from the defaults.
    if (*subpackage->version) {
        const struct value *default_options = recipe_get_value(
            parent, is_extension ? "exts_default_options" : "default_component_specs");
        if (!apply_options(subpackage, default_options, &source_options, error))
            return false;
    }
    if (!apply_options(subpackage, options, &source_options, error))
        return false;
    set_default_source(subpackage, &source_options);
    return true;
}

[[nodiscard]] static bool parse_entry(const struct recipe *parent, enum recipe_role role,
                                      const struct value *entry, struct recipe *subpackage,
                                      struct error *error)
{
    const struct value *name = entry->text ? entry : value_get_item(entry, 0);
    const struct value *version = value_or_default(value_get_item(entry, 1), value_new_string(""));
    const struct value *options = value_get_item(entry, 2);
    const char *label = str_join_pair("an entry of", " ", recipe_role_get_list_parameter(role));
    if (entry->kind == VALUE_MAP || entry->items.count > 3 ||
        (role == ROLE_COMPONENT && entry->items.count < 2))
        return fail(error, STATUS_BAD_RECIPE, "%s must be { name, version[, options] }, not %s",
                    label, value_describe(entry));
    if (!value_check_type(name, "string", str_join_pair("the name in", " ", label), error))
        return false;
    if (!value_check_type(version, "string", str_join_pair("the version of", " ", name->text),
                          error))
        return false;
    if (options->kind != VALUE_NONE &&
        !value_check_type(options, "map", str_join_pair("the options of", " ", name->text), error))
        return false;
    *subpackage = (struct recipe){.site = parent->site,
                                  .path = parent->path,
                                  .files = parent->files,
                                  .toolchain = parent->toolchain,
                                  .full_version = parent->full_version,
                                  .module = parent->module,
                                  .easybuild_compat = parent->easybuild_compat,
                                  .toolchain_definition = parent->toolchain_definition,
                                  .role = role,
                                  .parent = parent};
    struct template_context context = {.recipe = parent, .rejects_build_templates = true};
    if (!template_expand(&context, name->text, &subpackage->name, error))
        return false;
    if (!template_expand(&context, version->text, &subpackage->version, error))
        return false;
    if (!*subpackage->name)
        return fail(error, STATUS_BAD_RECIPE, "%s has no name", label);
    return set_parameters(subpackage, options, error);
}

static const struct value *get_entries(const struct recipe *parent, enum recipe_role role)
{
    return recipe_get_value(parent, recipe_role_get_list_parameter(role));
}

size_t subpackage_get_count(const struct recipe *parent)
{
    return get_entries(parent, ROLE_COMPONENT)->items.count +
           get_entries(parent, ROLE_EXTENSION)->items.count;
}

bool subpackage_parse(const struct recipe *parent, size_t index, struct recipe *subpackage,
                      struct error *error)
{
    enum recipe_role role = ROLE_COMPONENT;
    size_t component_count = get_entries(parent, ROLE_COMPONENT)->items.count;
    if (index >= component_count) {
        role = ROLE_EXTENSION;
        index -= component_count;
    }
    const struct value *entry = value_get_item(get_entries(parent, role), index);
    if (!parse_entry(parent, role, entry, subpackage, error))
        return fail_with_parameter_location(parent, recipe_role_get_list_parameter(role),
                                            value_get_item(entry, 0)->text, error);
    return true;
}
