#include "recipe/easyblock.h"

const struct definition_kind easyblock_kind = {
    .noun = "easyblock",
    .directory = "engine/easyblocks",
    .schema =
        "description:string parent:string parameters:map options:map steps:map module:function "
        "is_installed:function installed_version:function needs_components:function",
    .missing_status = STATUS_NO_EASYBLOCK,
    .invalid_status = STATUS_BAD_EASYBLOCK,
};

[[nodiscard]] static bool add_parameter(struct easyblock *easyblock, const char *name,
                                        const struct value *declaration, struct error *error)
{
    const char *label = str_format("the parameter %s of %s", name, easyblock->name);
    const struct value *type = value_get(declaration, "type");
    const struct value *help = value_get(declaration, "help");
    if (!value_check_type(type, "string", str_format("the type of %s", label), error))
        return false;
    if (!value_check_type(help, "string", str_format("the help of %s", label), error))
        return false;
    struct parameter *parameter = NEW(struct parameter);
    *parameter = (struct parameter){
        .name = name,
        .type = type->text,
        .default_value = value_get(declaration, "default"),
        .help = help->text,
        .is_per_pass = value_is_true(value_get(declaration, "per_pass")),
        .defers_expansion = value_is_true(value_get(declaration, "as_written")),
        .unsupported_reason = value_get(declaration, "refused")->text,
    };
    const struct parameter *inherited = easyblock_find_parameter(easyblock->parent, name);
    if (inherited) {
        parameter->is_per_pass |= inherited->is_per_pass;
        parameter->defers_expansion |= inherited->defers_expansion;
    }
    PUSH(easyblock->parameters, parameter);
    map_put(&easyblock->parameters_by_name, name, parameter);
    return true;
}

[[nodiscard]] static const void *build_easyblock(struct site_config *site, const char *name,
                                                 const struct value *definition,
                                                 struct error *error)
{
    struct easyblock *easyblock = NEW(struct easyblock);
    const char *description = value_get(definition, "description")->text;
    *easyblock = (struct easyblock){.name = name,
                                    .description = description ? description : "",
                                    .options = value_get(definition, "options")};
    const char *parent_name = value_get(definition, "parent")->text;
    if (parent_name) {
        if (!easyblock_find(site, parent_name, &easyblock->parent, error))
            return nullptr;
        EACH (entry, easyblock->parent->parameters_by_name.entries)
            map_put(&easyblock->parameters_by_name, entry->key, entry->value);
    }
    const struct value *parameters = value_get(definition, "parameters");
    EACH (key, parameters->keys)
        if (!add_parameter(easyblock, *key, value_get_at_key(parameters, key), error))
            return nullptr;
    return easyblock;
}

bool easyblock_find(struct site_config *site, const char *name, const struct easyblock **easyblock,
                    struct error *error)
{
    *easyblock = definition_find(site, &easyblock_kind, name, build_easyblock, error);
    return *easyblock != nullptr;
}

const struct parameter *easyblock_find_parameter(const struct easyblock *easyblock,
                                                 const char *name)
{
    const struct parameter *declared =
        easyblock ? map_get(&easyblock->parameters_by_name, name) : nullptr;
    return declared ? declared : core_parameter_find(name);
}

string_list easyblock_list_parameter_names(const struct easyblock *easyblock)
{
    string_list names = {};
    parameter_list core_parameters = core_parameter_list_all();
    EACH (parameter, core_parameters)
        PUSH(names, (*parameter)->name);
    for (; easyblock; easyblock = easyblock->parent)
        EACH (parameter, easyblock->parameters)
            PUSH(names, (*parameter)->name);
    return names;
}
