#include "recipe/build_options.h"

#include "recipe/fnv_hash.h"
#include "recipe/naming.h"

#include <ctype.h>
#include <inttypes.h>

constexpr size_t MAX_OPTION_COUNT = 256;
// A longer value or suffix is replaced by its hash in the module's version.
constexpr size_t MAX_LABEL_VALUE_LENGTH = 24;
constexpr size_t MAX_SUFFIX_LENGTH = 80;

[[nodiscard]] static bool parse_declaration(const char *name, const struct value *declaration,
                                            struct recipe_option *option, struct error *error)
{
    const char *label = str_format("the option %s", name);
    const struct value *default_value = value_get(declaration, "default");
    const struct value *help = value_get(declaration, "help");
    if (!is_variable_name(name))
        return fail(error, STATUS_BAD_RECIPE,
                    "the option name '%s' may contain only letters, digits and _", name);
    if (!value_check_map(declaration, "default:boolean|string help:string values:strings", label,
                         error))
        return false;
    if (!value_check_type(default_value, "boolean|string", str_format("the default of %s", label),
                          error))
        return false;
    if (!value_check_type(help, "string", str_format("the help of %s", label), error))
        return false;
    *option = (struct recipe_option){
        .name = str_dup(name),
        .help = str_trim(help->text),
        .default_value = default_value->text ? default_value->text : value_describe(default_value),
        .allowed_values = value_to_strings(value_get(declaration, "values")),
        .is_boolean = !default_value->text,
    };
    if (option->allowed_values.count &&
        !string_list_contains(option->allowed_values, default_value->text))
        return fail(error, STATUS_BAD_RECIPE, "the default of %s is not among its values", label);
    return true;
}

static const char *describe_allowed_values(const struct recipe_option *option)
{
    if (option->is_boolean)
        return "true or false";
    if (option->allowed_values.count)
        return str_format("one of %s", string_list_join(option->allowed_values, ", "));
    return "any text";
}

// Returns the canonical spelling of `text` as a value of `option`, or nullptr if it is not allowed.
static const char *normalize_value(const struct recipe_option *option, const char *text)
{
    if (option->is_boolean) {
        bool is_enabled;
        if (!str_parse_boolean(text, &is_enabled))
            return nullptr;
        return is_enabled ? "true" : "false";
    }
    if (option->allowed_values.count && !string_list_contains(option->allowed_values, text))
        return nullptr;
    return text;
}

bool recipe_option_declare(recipe_option_list *options, const char *name,
                           const struct value *declaration, kv_list option_values,
                           struct recipe_option *option, struct error *error)
{
    EACH (existing, *options)
        if (str_equal(existing->name, name)) {
            *option = *existing;
            return true;
        }
    if (options->count >= MAX_OPTION_COUNT)
        return fail(error, STATUS_BAD_RECIPE, "the recipe exceeds the limit of %zu options",
                    MAX_OPTION_COUNT);
    if (!parse_declaration(name, declaration, option, error))
        return false;
    const char *text = kv_list_get(option_values, name);
    if (!text)
        text = option->default_value;
    option->value = normalize_value(option, text);
    if (!option->value)
        return fail(error, STATUS_OPTION, "the option %s must be %s, not '%s'", option->name,
                    describe_allowed_values(option), text);
    PUSH(*options, *option);
    return true;
}

static bool has_default_value(const struct recipe_option *option)
{
    return str_equal(option->value, option->default_value);
}

kv_list recipe_options_get_changed(recipe_option_list options)
{
    kv_list changed = {};
    EACH (option, options)
        if (!has_default_value(option))
            kv_list_add(&changed, option->name, option->value);
    string_list_sort(&changed);
    return changed;
}

const char *recipe_option_describe(const struct recipe_option *option)
{
    const char *default_clause = "";
    if (!has_default_value(option))
        default_clause = str_format("; the default is %s", shell_quote(option->default_value));
    return str_format("%s = %s (%s%s): %s", option->name, shell_quote(option->value),
                      describe_allowed_values(option), default_clause, option->help);
}

// The result is part of the names of installations, so it must never change.
static const char *compute_short_hash(const char *text)
{
    uint64_t hash = fnv_hash_string(text);
    return str_format("%010" PRIx64, (hash ^ hash >> 40) & 0xffffffffffU);
}

static bool is_valid_in_label(const char *value)
{
    for (const char *cursor = value; *cursor; cursor++)
        if (!isalnum((unsigned char)*cursor) && !strchr("._-", *cursor))
            return false;
    // Lmod would mistake a final ".lua" for the modulefile's extension.
    return *value && strlen(value) <= MAX_LABEL_VALUE_LENGTH && !str_ends_with(value, ".lua");
}

static const char *format_label(const struct recipe_option *option)
{
    const char *value = option->value;
    if (option->is_boolean)
        return str_format("%s%s", option->name, str_equal(value, "true") ? "" : "-off");
    return str_format("%s-%s", option->name,
                      is_valid_in_label(value) ? value : compute_short_hash(value));
}

string_list variant_get_labels(recipe_option_list options)
{
    string_list labels = {};
    EACH (option, options)
        if (!has_default_value(option))
            PUSH(labels, format_label(option));
    string_list_sort(&labels);
    return labels;
}

const char *variant_format_suffix(string_list labels)
{
    const char *joined = string_list_join(labels, "+");
    if (strlen(joined) > MAX_SUFFIX_LENGTH)
        return str_format("+options.%s", compute_short_hash(joined));
    return labels.count ? str_format("+%s", joined) : "";
}
