#include "config/options.h"

#include "config/unsupported_options.h"
#include "report/console.h"

static constexpr char NEGATION_PREFIX[] = "disable-";

const char *option_get_string(const struct options *options, enum option_id id)
{
    return options->values[id].items.count ? options->values[id].items.items[0] : nullptr;
}

bool option_is_enabled(const struct options *options, enum option_id id)
{
    return options->values[id].is_enabled;
}

bool option_is_on_command_line(const struct options *options, enum option_id id)
{
    return options->values[id].origin == ORIGIN_FLAG && option_is_enabled(options, id);
}

bool options_request_dry_run(const struct options *options)
{
    return option_is_enabled(options, OPTION_DRY_RUN_SHORT) ||
           option_is_enabled(options, OPTION_DRY_RUN) ||
           option_is_enabled(options, OPTION_EXTENDED_DRY_RUN);
}

bool option_is_action(enum option_id id)
{
    enum option_type type = option_definitions[id].type;
    return type == OPTION_TYPE_ACTION || type == OPTION_TYPE_ACTION_VALUE;
}

static const char *normalize_name(const char *name)
{
    return str_replace(str_to_lower(name), "_", "-");
}

enum option_id option_find_by_name(const char *name)
{
    name = normalize_name(name);
    enum option_id id = 0;
    while (id < OPTION_COUNT && !str_equal(option_definitions[id].name, name))
        id++;
    return id;
}

string_list option_list_names(const char *prefix)
{
    string_list names = {};
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        PUSH(names, str_format("%s%s", prefix, option_definitions[id].name));
    return names;
}

// Returns `name` normalized and without NEGATION_PREFIX. If it had the prefix and `text` is a
// boolean, inverts `text`.
static const char *remove_negation(const char *name, const char **text)
{
    name = normalize_name(name);
    if (!str_starts_with(name, NEGATION_PREFIX))
        return name;
    bool is_disabled;
    if (option_parse_boolean(*text, &is_disabled))
        *text = is_disabled ? "false" : "true";
    return name + strlen(NEGATION_PREFIX);
}

bool option_is_known(const char *name)
{
    const char *unused_text = nullptr;
    name = remove_negation(name, &unused_text);
    return option_find_by_name(name) != OPTION_COUNT || unsupported_option_find(name);
}

void option_set_default(struct options *options, enum option_id id)
{
    options->values[id] = (struct option_value){};
    const char *text = option_definitions[id].default_value;
    struct error ignored; // the defaults in the option table are valid
    if (text)
        (void)option_value_parse(&options->values[id], id, text, &ignored);
}

// Parses `text` from `origin` into the option `id`. The caller has checked the precedence.
[[nodiscard]] static bool set_value(struct options *options, enum option_id id, const char *text,
                                    enum option_origin origin, struct error *error)
{
    // The dry runs, which are first in the table, are the only actions that need no flag.
    if (option_is_action(id) && origin != ORIGIN_FLAG && id > OPTION_EXTENDED_DRY_RUN)
        return true;
    struct option_value *value = &options->values[id];
    bool is_repeatable =
        origin == ORIGIN_FLAG || option_definitions[id].type == OPTION_TYPE_STRINGS;
    bool accumulates = id == OPTION_IGNORE_EASYBUILD || (origin == value->origin && is_repeatable);
    if (!accumulates)
        *value = (struct option_value){};
    value->origin = origin;
    return option_value_parse(value, id, text, error);
}

[[nodiscard]] static bool set_unsupported_value(struct option_value *value, const char *name,
                                                const char *text, struct option_source source,
                                                struct error *error)
{
    *value = (struct option_value){.origin = source.origin};
    if (!unsupported_option_check(name, text, error))
        return false;
    if (source.origin == ORIGIN_FLAG && !unsupported_option_find(name)->accepted_values)
        report_warning("%s has no effect in eb-lite", source.label);
    return true;
}

void option_add_override_hint(const struct option_value *value, const char *name,
                              struct error *error)
{
    if (!option_origin_is_easybuild(value->origin))
        return;
    const char *previous_hint = error->hint ? str_format("%s\n  hint: ", error->hint) : "";
    error_set_hint(error,
                   "%sto ignore this setting in eb-lite only, set "
                   "EBLITE_IGNORE_EASYBUILD_SETTINGS=%s, or put `ignore-easybuild-settings = %s` "
                   "in ~/.config/eb-lite/config.cfg",
                   previous_hint, name, name);
}

// Returns true if the value `text` from EasyBuild's settings must be skipped for the option `name`,
// whose ID is `id`.
static bool is_easybuild_value_ignored(const struct options *options, const char *name,
                                       enum option_id id, const char *text)
{
    EACH (ignored_name, options->values[OPTION_IGNORE_EASYBUILD].items)
        if (str_equal(normalize_name(*ignored_name), name))
            return true;
    return id != OPTION_COUNT && !*text && !option_allows_empty_value(id);
}

bool option_set_from_source(struct options *options, const char *name, const char *text,
                            struct option_source source, struct error *error)
{
    name = remove_negation(name, &text);
    enum option_id id = option_find_by_name(name);
    bool is_from_easybuild = option_origin_is_easybuild(source.origin);
    if (is_from_easybuild && is_easybuild_value_ignored(options, name, id, text))
        return true;
    bool is_supported = id != OPTION_COUNT;
    struct option_value *value =
        is_supported ? &options->values[id]
                     : map_get_or_create(&options->unsupported, name, sizeof *value);
    // Every origin adds to --ignore-easybuild-settings.
    if (source.origin < value->origin && id != OPTION_IGNORE_EASYBUILD)
        return true;

    struct error *value_error = NEW(struct error);
    bool is_valid;
    if (is_supported)
        is_valid = set_value(options, id, text, source.origin, value_error);
    else
        is_valid = set_unsupported_value(value, name, text, source, value_error);
    value->label = source.label;
    if (is_valid)
        return true;
    error_set_context(value_error, STATUS_OPTION, "%s", source.label);
    option_add_override_hint(value, name, value_error);
    if (is_supported) // --show-config and --doctor still run, and use the value
        option_set_default(options, id);
    value->origin = source.origin;
    value->label = source.label;
    value->deferred_error = value_error;
    if (is_from_easybuild)
        return true;
    *error = *value_error;
    return false;
}

// Returns the long name if `name` is the letter of a short flag, and otherwise `name` itself.
static const char *expand_short_flag(const char *name)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (strlen(name) == 1 && option_definitions[id].short_flag == *name)
            return option_definitions[id].name;
    return name;
}

bool option_set_by_name(struct options *options, const char *name, const char *text,
                        struct error *error)
{
    name = expand_short_flag(name);
    if (!option_is_known(name)) {
        error_set(error, STATUS_OPTION, "no such option: %s", name);
        return fail_with_suggestion(error, name, option_list_names(""));
    }
    if (is_word_in(normalize_name(name),
                   "easystack lock configfiles ignoreconfigfiles ignore-easybuild-settings"))
        return fail(error, STATUS_OPTION,
                    "%s applies to the whole run, so it must be given on the command line", name);
    return option_set_from_source(options, name, text, (struct option_source){ORIGIN_FLAG, name},
                                  error);
}

struct options options_copy(const struct options *options)
{
    struct options copy = *options;
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        copy.values[id].items = (string_list){};
        string_list_add_all(&copy.values[id].items, options->values[id].items);
    }
    copy.unsupported = (struct map){};
    EACH (entry, options->unsupported.entries) {
        const struct option_value *original = entry->value;
        struct option_value *value =
            map_get_or_create(&copy.unsupported, entry->key, sizeof *value);
        *value = *original;
    }
    return copy;
}

// Returns the key under which a Slurm plan stores `field` of the option `id`.
static const char *format_field_key(enum option_id id, const char *field)
{
    return str_format("--%s %s", option_definitions[id].name, field);
}

void options_serialize(const struct options *options, kv_list *serialized)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option_value *value = &options->values[id];
        kv_list_add_number(serialized, format_field_key(id, "origin"), value->origin);
        kv_list_add_number(serialized, format_field_key(id, "on"), value->is_enabled);
        kv_list_add_number(serialized, format_field_key(id, "number"), value->number);
        kv_list_add_each(serialized, format_field_key(id, "item"), value->items);
    }
}

struct options options_deserialize(kv_list serialized)
{
    struct options options = {};
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const char *origin_key = format_field_key(id, "origin");
        options.values[id] = (struct option_value){
            .origin = (enum option_origin)kv_list_get_number(serialized, origin_key),
            .is_enabled = kv_list_get_number(serialized, format_field_key(id, "on")),
            .number = (int)kv_list_get_number(serialized, format_field_key(id, "number")),
            .items = kv_list_get_all(serialized, format_field_key(id, "item")),
        };
        // A plan from an earlier release does not have the newer options, and enables ccache by
        // default.
        bool is_absent = !kv_list_get(serialized, origin_key);
        if (is_absent || (id == OPTION_USE_CCACHE && options.values[id].origin == ORIGIN_DEFAULT))
            option_set_default(&options, id);
    }
    return options;
}
