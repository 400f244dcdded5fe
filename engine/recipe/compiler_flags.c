// In this file, an `option` is the map that declares a toolchain option, and its `setting` is the
// value that the option has for a recipe.
#include "recipe/compiler_flags.h"

#include "recipe/version_compare.h"

#include <ctype.h>

constexpr char FLAG_VARIABLES[] = "CFLAGS CXXFLAGS FFLAGS FCFLAGS F90FLAGS";
constexpr char GENERIC_TARGET[] = "GENERIC";

static const char *get_option_name(const struct value *option)
{
    return value_get(option, "name")->text;
}

// An option whose flags contain %s takes a string to substitute there. The others are booleans.
static bool is_string_option(const struct value *option)
{
    const char *flags = value_get(option, "flags")->text;
    return flags && strstr(flags, "%s");
}

static bool is_optarch(const struct value *option)
{
    return str_equal(get_option_name(option), "optarch");
}

static const char *get_option_type(const struct value *option,
                                   const struct value *toolchain_options)
{
    // Some upstream easyconfigs have True in quotes.
    const char *text = value_get(toolchain_options, get_option_name(option))->text;
    if (is_optarch(option) || str_equal(text, "True"))
        return "boolean|string";
    return is_string_option(option) ? "string" : "boolean";
}

bool toolchain_check_options(const struct toolchain *toolchain,
                             const struct value *toolchain_options, struct error *error)
{
    if (!toolchain_options->keys.count)
        return true;
    struct buffer schema = {};
    EACH (option, toolchain->options)
        buffer_format(&schema, "%s:%s ", get_option_name(*option),
                      get_option_type(*option, toolchain_options));
    return value_check_map(toolchain_options, buffer_get_string(&schema),
                           str_format("toolchainopts for %s", toolchain->name), error);
}

// Returns the FAMILY of an --optarch `entry` of the form FAMILY:TARGET, or nullptr if it has none.
static const char *parse_family(const char *entry)
{
    size_t length = variable_get_name_length(entry);
    return length && entry[length] == ':' ? str_ndup(entry, length) : nullptr;
}

bool optarch_check(const char *optarch, struct error *error)
{
    string_list entries = str_split(optarch, ";"), families = {};
    EACH (entry, entries) {
        const char *family = parse_family(str_trim(*entry));
        if (!family && entries.count > 1) {
            error_set(error, STATUS_OPTION, "'%s' in --optarch specifies no compiler family",
                      *entry);
            return fail_with_hint(error, "write --optarch='GCC:-march=znver3;Intel:-xCORE-AVX2'");
        }
        if (!family)
            continue;
        if (string_list_contains(families, str_to_lower(family)))
            return fail(error, STATUS_OPTION, "--optarch specifies %s twice", family);
        PUSH(families, str_to_lower(family));
    }
    return true;
}

// Returns the target that --optarch specifies for `toolchain`, or nullptr if it specifies none.
static const char *find_site_target(const struct site_config *site,
                                    const struct toolchain *toolchain)
{
    string_list entries = str_split(site->optarch, ";");
    EACH (entry, entries) {
        const char *text = str_trim(*entry);
        const char *family = parse_family(text);
        if (!family)
            return text;
        if (toolchain->family && strcasecmp(family, toolchain->family) == 0)
            return str_trim(text + strlen(family) + 1);
    }
    return nullptr;
}

static const struct value *get_setting(const struct value *option,
                                       const struct value *toolchain_options)
{
    return value_or_default(value_get(toolchain_options, get_option_name(option)),
                            value_get(option, "default"));
}

// As get_setting(), but also evaluates a condition such as '$EBVERSIONX >=2', which a boolean
// option may have as its default. The condition is true unless `environment` contradicts it.
static const struct value *evaluate_setting(const struct value *option,
                                            const struct value *toolchain_options,
                                            const kv_list *environment)
{
    const struct value *setting = get_setting(option, toolchain_options);
    if (!setting->text || is_string_option(option) || is_optarch(option))
        return setting;
    size_t length;
    const char *variable = variable_parse_reference(setting->text, &length);
    if (!variable)
        return setting;
    const char *version = environment ? kv_list_get(*environment, variable) : nullptr;
    // A stub module that wraps the host's compiler may have a version such as "host".
    if (!version || !isdigit((unsigned char)*version))
        return &value_true;
    return version_range_contains(setting->text + length, version) ? &value_true : &value_false;
}

// Returns the target CPU for the `setting` of the option optarch: nullptr for the toolchain's
// default target, or "" for no target. A site that needs portable binaries specifies GENERIC, so
// that takes precedence over the recipe's setting.
static const char *select_target(const struct site_config *site, const struct toolchain *toolchain,
                                 const struct value *setting)
{
    const char *site_target = find_site_target(site, toolchain);
    if (site_target && strcasecmp(site_target, GENERIC_TARGET) == 0)
        return GENERIC_TARGET;
    if (setting->text)
        return setting->text;
    return value_is_true(setting) ? site_target : "";
}

const char *toolchain_get_target_module(const struct site_config *site,
                                        const struct toolchain *toolchain,
                                        const struct value *toolchain_options)
{
    EACH (option, toolchain->options) {
        const char *pattern = is_optarch(*option) ? value_get(*option, "module")->text : nullptr;
        if (!pattern)
            continue;
        const char *target =
            select_target(site, toolchain, get_setting(*option, toolchain_options));
        if (str_is_nonempty(target) && !str_equal(target, GENERIC_TARGET))
            return str_replace(pattern, "%s", target);
    }
    return nullptr;
}

// Returns the flags that select `target`, a result of select_target(), or nullptr for no flags.
static const char *get_target_flags(const struct value *option, const char *target)
{
    if (!target)
        return value_get(option, "flags")->text;
    if (str_equal(target, GENERIC_TARGET))
        return value_get(option, "generic")->text;
    if (!*target || value_get(option, "module")->text)
        return nullptr;
    // EasyBuild's users omit the leading dash.
    return *target == '-' ? target : str_format("-%s", target);
}

// Among the options of one group, only the last enabled one takes effect.
static bool is_overridden_in_group(value_list options, size_t index,
                                   const struct value *toolchain_options)
{
    const char *group = value_get(options.items[index], "group")->text;
    for (size_t i = index + 1; i < options.count; i++)
        if (str_equal(group, value_get(options.items[i], "group")->text) &&
            value_is_true(get_setting(options.items[i], toolchain_options)))
            return true;
    return false;
}

static void append_flags(kv_list *variables, const struct value *option, const char *flags)
{
    if (!str_is_nonempty(flags))
        return;
    string_list names = value_to_strings(value_get(option, "only"));
    if (!names.count)
        names = str_split(FLAG_VARIABLES, " ");
    EACH (name, names) {
        const char *current = kv_list_get(*variables, *name);
        kv_list_set(variables, *name, current ? str_format("%s %s", current, flags) : flags);
    }
}

// Expands $NAME and ${NAME} in `text` from `variables`, or else from `environment`. Returns nullptr
// if there is an `environment` and neither list has a referenced variable.
static const char *expand_references(const char *text, kv_list variables,
                                     const kv_list *environment)
{
    struct buffer result = {};
    while (*text) {
        size_t length = 1 + strcspn(text + 1, "$");
        const char *name = variable_parse_reference(text, &length);
        const char *value = name ? kv_list_get(variables, name) : nullptr;
        if (name && !value && environment) {
            value = kv_list_get(*environment, name);
            if (!value)
                return nullptr;
        }
        buffer_add(&result, value ? value : str_ndup(text, length));
        text += length;
    }
    return buffer_get_string(&result);
}

// All references in `map` see the previous values, so that CC and CC_SEQ can change together.
static void set_variables(kv_list *variables, const struct value *map, const kv_list *environment)
{
    kv_list previous = *variables;
    EACH (name, map->keys)
        kv_list_set(variables, *name,
                    expand_references(value_get_at_key(map, name)->text, previous, environment));
}

kv_list toolchain_compute_variables(const struct site_config *site,
                                    const struct toolchain *toolchain,
                                    const struct value *toolchain_options,
                                    const kv_list *environment)
{
    kv_list variables = {};
    EACH (map, toolchain->variables)
        set_variables(&variables, *map, environment);
    for (size_t i = 0; i < toolchain->options.count; i++) {
        const struct value *option = toolchain->options.items[i];
        const struct value *setting = evaluate_setting(option, toolchain_options, environment);
        const struct value *effect = &value_none; // a map with `flags` and `variables`
        if (value_is_true(setting) &&
            !is_overridden_in_group(toolchain->options, i, toolchain_options))
            effect = option;
        else if (value_equals(setting, &value_false))
            effect = value_get(option, "off");
        const char *flags = value_get(effect, "flags")->text;
        if (is_optarch(option))
            flags = get_target_flags(option, select_target(site, toolchain, setting));
        else if (flags && setting->text)
            flags = str_replace(flags, "%s", setting->text);
        append_flags(&variables, option, flags);
        set_variables(&variables, value_get(effect, "variables"), environment);
    }

    kv_list result = {};
    string_list_add_all(&result, variables);
    EACH (variable, variables)
        PUSH(result, str_format("EBVAR%s", *variable));
    return result;
}

bool toolchain_is_rpath_enabled(const struct site_config *site,
                                const struct value *toolchain_options)
{
    return !site->disable_rpath &&
           value_is_true(value_or_default(value_get(toolchain_options, "rpath"), &value_true));
}
