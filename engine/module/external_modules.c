#include "module/external_modules.h"

#include "base/ini.h"
#include "base/path.h"
#include "recipe/naming.h"
#include "recipe/site_config.h"

[[nodiscard]] static bool add_metadata_entry(const struct ini_entry *entry, kv_list *metadata,
                                             struct error *error)
{
    const char *module = entry->section, *key = str_to_lower(entry->name);
    if (!*module)
        return fail(error, STATUS_OPTION, "'%s' comes before any [module] section", key);
    string_list known_keys = STRING_LIST("name", "version", "prefix");
    if (!string_list_contains(known_keys, key)) {
        error_set(error, STATUS_OPTION, "unknown key '%s' for the module %s", key, module);
        return fail_with_suggestion(error, key, known_keys);
    }
    kv_list_set(metadata, str_join_pair(module, " ", key), entry->value);
    return true;
}

[[nodiscard]] static bool check_version_count(const struct ini_entry *entry, kv_list metadata,
                                              struct error *error)
{
    if (str_equal(str_to_lower(entry->name), "prefix"))
        return true;
    const char *module = entry->section;
    const char *names = kv_list_get(metadata, str_join_pair(module, " ", "name"));
    const char *versions = kv_list_get(metadata, str_join_pair(module, " ", "version"));
    if (names && versions && str_split(names, ", ").count != str_split(versions, ", ").count)
        return fail(error, STATUS_OPTION, "the module %s needs as many versions as names", module);
    return true;
}

[[nodiscard]] static bool fail_at_entry(const char *path, const struct ini_entry *entry,
                                        struct error *error)
{
    error->file = path;
    error->line = entry->line;
    return false;
}

bool external_metadata_read(const char *path, kv_list *metadata, struct error *error)
{
    ini_entry_list entries;
    if (!ini_read_entries(path, &entries, error))
        return false;
    EACH (entry, entries)
        if (!add_metadata_entry(entry, metadata, error))
            return fail_at_entry(path, entry, error);
    // This is a second pass because the file may replace both the names and the versions.
    EACH (entry, entries)
        if (!check_version_count(entry, *metadata, error))
            return fail_at_entry(path, entry, error);
    return true;
}

static const char *get_first_component(const char *path)
{
    return str_ndup(path, strcspn(path, "/"));
}

// Returns the full name under which `module`, which may have no version, is loaded, or nullptr.
static const char *find_loaded_name(const char *module, kv_list environment)
{
    string_list loaded_modules = str_split(kv_list_get(environment, "LOADEDMODULES"), ":");
    EACH (loaded_module, loaded_modules)
        if (path_is_within(*loaded_module, module))
            return *loaded_module;
    return nullptr;
}

// `prefix` is nullptr, an absolute path, VARIABLE or VARIABLE/SUBDIRECTORY. Returns the directory
// that it denotes, or nullptr.
static const char *resolve_prefix(const char *prefix, kv_list environment)
{
    if (!prefix)
        return nullptr;
    const char *variable = get_first_component(prefix);
    const char *directory = kv_list_get(environment, variable);
    if (directory)
        return str_format("%s%s", directory, prefix + strlen(variable));
    return *prefix == '/' ? prefix : nullptr;
}

// Fills `root` and `version`, where they are nullptr, from the first pair of variables such as
// CRAY_<NAME>_PREFIX and CRAY_<NAME>_VERSION that `environment` has for the package `name`.
static void infer_from_variables(const char *name, kv_list environment, const char **root,
                                 const char **version)
{
    string_list prefixes = STRING_LIST("CRAY_", "");
    string_list root_suffixes = STRING_LIST("PREFIX", "PREFIX_DIR", "DIR", "ROOT");
    name = str_to_upper(str_replace(name, "-", "_"));
    EACH (prefix, prefixes) {
        const char *found_version =
            kv_list_get(environment, str_format("%s%s_VERSION", *prefix, name));
        EACH (suffix, root_suffixes) {
            const char *found_root =
                kv_list_get(environment, str_format("%s%s_%s", *prefix, name, *suffix));
            if (!found_version || !found_root)
                continue;
            if (!*root)
                *root = found_root;
            if (!*version)
                *version = found_version;
            return;
        }
    }
}

string_list external_module_set_variables(const char *module, kv_list metadata,
                                          kv_list *environment)
{
    const char *loaded_name = find_loaded_name(module, *environment);
    if (!loaded_name) // a later module has unloaded it, or it is an alias
        return (string_list){};
    string_list names = str_split(external_metadata_get_value(metadata, loaded_name, "name"), ", ");
    string_list versions =
        str_split(external_metadata_get_value(metadata, loaded_name, "version"), ", ");
    const char *prefix = external_metadata_get_value(metadata, loaded_name, "prefix");
    const char *default_name = get_first_component(module);
    if (str_starts_with(default_name, "cray-"))
        default_name += strlen("cray-");
    if (!names.count)
        PUSH(names, default_name);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const char *root_variable = name_format_variable("EBROOT", name);
        if (kv_list_get(*environment, root_variable))
            continue;
        const char *root = resolve_prefix(prefix, *environment);
        const char *version = i < versions.count ? versions.items[i] : nullptr;
        infer_from_variables(name, *environment, &root, &version);
        infer_from_variables(default_name, *environment, &root, &version);
        kv_list_set(environment, root_variable, root);
        kv_list_set(environment, name_format_variable("EBVERSION", name), version);
    }
    return names;
}
