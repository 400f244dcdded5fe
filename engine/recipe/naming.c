#include "recipe/naming.h"

#include "recipe/constants.h"

#include <ctype.h>

constexpr size_t MAX_NAME_LENGTH = 200;

bool name_check(const char *text, const char *label, struct error *error)
{
    if (strlen(text) > MAX_NAME_LENGTH)
        return fail(error, STATUS_BAD_RECIPE, "the %s is longer than the limit of %zu characters",
                    label, MAX_NAME_LENGTH);
    for (const char *cursor = text; *cursor; cursor++)
        if (!isalnum((unsigned char)*cursor) && !strchr("._+-", *cursor))
            return fail(error, STATUS_BAD_RECIPE,
                        "the %s '%s' may contain only letters, digits and . _ + -", label, text);
    if (!isalnum((unsigned char)text[0]) && !str_ends_with(label, "suffix"))
        return fail(error, STATUS_BAD_RECIPE, "the %s '%s' must start with a letter or a digit",
                    label, text);
    return true;
}

bool module_name_check(const char *module, const char *label, struct error *error)
{
    string_list components = str_split(module, "/");
    for (size_t i = 0; i < components.count; i++) {
        const char *component = components.items[i];
        if (i > 0 && *component == '.') // a hidden version
            component++;
        if (!name_check(component, label, error))
            return false;
    }
    if (!components.count || module[0] == '/')
        return fail(error, STATUS_BAD_RECIPE, "'%s' is not a valid module name", module);
    return true;
}

bool toolchain_id_parse(const struct value *value, struct toolchain_id *id, struct error *error)
{
    const struct value *name, *version;
    if (value_is_sequence(value) && value->items.count == 2) {
        name = value_get_item(value, 0);
        version = value_get_item(value, 1);
    } else {
        if (!value_check_map(value, "name:string version:string", "a toolchain", error))
            return false;
        name = value_get(value, "name");
        version = value_get(value, "version");
    }
    *id = (struct toolchain_id){name->text, version->text};
    if (!value_check_type(name, "string", "a toolchain's name", error))
        return false;
    if (!value_check_type(version, "string", "a toolchain's version", error))
        return false;
    if (!name_check(id->name, "toolchain name", error))
        return false;
    if (toolchain_is_system(*id))
        return true;
    return name_check(id->version, "toolchain version", error);
}

bool toolchain_is_system(struct toolchain_id id)
{
    return str_equal(id.name, SYSTEM_TOOLCHAIN);
}

const char *format_full_version(const char *version, struct toolchain_id toolchain,
                                const char *suffix)
{
    if (toolchain_is_system(toolchain))
        return str_format("%s%s", version, suffix);
    return str_format("%s-%s-%s%s", version, toolchain.name, toolchain.version, suffix);
}

const char *name_get_initial(const char *name)
{
    return isalpha((unsigned char)name[0]) ? str_to_lower(str_ndup(name, 1)) : "0";
}

const char *name_format_variable(const char *prefix, const char *name)
{
    name = str_replace(str_replace(str_replace(name, "+", "PLUS"), "-", "MIN"), ".", "");
    return str_format("%s%s", prefix, str_to_upper(name));
}

const char *module_get_visible_name(const char *module)
{
    return str_replace(module, "/.", "/");
}

size_t variable_get_name_length(const char *text)
{
    if (isdigit((unsigned char)*text))
        return 0;
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

bool is_variable_name(const char *text)
{
    return *text && !text[variable_get_name_length(text)];
}

bool is_lua_name(const char *text)
{
    return is_variable_name(text) &&
           !is_word_in(text, "and break do else elseif end false for function goto if in local nil "
                             "not or repeat return then true until while");
}

const char *variable_parse_reference(const char *text, size_t *length)
{
    if (text[0] != '$')
        return nullptr;
    bool is_braced = text[1] == '{';
    const char *name = text + (is_braced ? strlen("${") : strlen("$"));
    size_t name_length = variable_get_name_length(name);
    if (!name_length || (is_braced && name[name_length] != '}'))
        return nullptr;
    *length = name_length + (is_braced ? strlen("${}") : strlen("$"));
    return str_ndup(name, name_length);
}
