#include "plan/tweak/tweak_recipe.h"

#include "base/lua_quote.h"
#include "base/path.h"
#include "plan/candidates.h"
#include "recipe/constants.h"
#include "recipe/naming.h"
#include "recipe/recipe_loader.h"
#include "recipe/template.h"
#include "recipe/validate_build.h"
#include "recipe/version_compare.h"
#include "source/file_kind.h"

// Parameter values by name. A pin applies while the base recipe is evaluated, so the values that
// the base derives from it change too. An override replaces a value after that.
struct recipe_edit {
    struct recipe *base;
    struct map pins, overrides;
};

static struct value *create_value(enum value_kind kind)
{
    struct value *value = NEW(struct value);
    value->kind = kind;
    return value;
}

static void append_items(struct value *list, value_list items)
{
    EACH (item, items)
        PUSH(list->items, *item);
}

static struct value *copy_value(const struct value *value)
{
    struct value *copy = NEW(struct value);
    *copy = *value;
    copy->items = (value_list){};
    copy->keys = (string_list){};
    append_items(copy, value->items);
    string_list_add_all(&copy->keys, value->keys);
    return copy;
}

static const struct value *create_toolchain_value(struct toolchain_id id)
{
    struct value *map = create_value(VALUE_MAP);
    value_put(map, "name", value_new_string(id.name));
    value_put(map, "version", value_new_string(id.version));
    return map;
}

static const char *format_lua_entry(const struct value *map, const char *key, const char *item)
{
    if (map->is_ordered)
        return str_format("{ %s, %s }", format_lua_literal(key), item);
    if (is_word_in(key, "name version"))
        return str_format("%s = %s", key, item);
    return str_format("[%s] = %s", format_lua_literal(key), item);
}

// Returns a Lua expression for `value`. `separator` is the whitespace before each top-level item.
static const char *format_lua_value(const struct value *value, const char *separator)
{
    if (value->kind == VALUE_NONE)
        return "None";
    if (value->kind == VALUE_BOOLEAN)
        return value->integer ? "true" : "false";
    if (value->text)
        return value->kind == VALUE_STRING ? format_lua_literal(value->text) : value->text;
    if (!value->items.count)
        return "{}";
    string_list items = {};
    for (size_t i = 0; i < value->items.count; i++) {
        const char *item = format_lua_value(value->items.items[i], " ");
        if (value->kind == VALUE_MAP)
            item = format_lua_entry(value, value->keys.items[i], item);
        PUSH(items, item);
    }
    const char *constructor = "";
    if (value->kind == VALUE_TUPLE)
        constructor = "tuple ";
    else if (value->is_ordered)
        constructor = "ordered ";
    return str_format("%s{%s%s%.1s}", constructor, separator,
                      string_list_join(items, str_format(",%s", separator)), separator);
}

// Generates the Lua file for `edit`, and loads it from memory into `recipe`.
[[nodiscard]] static bool load_tweaked_recipe(const struct recipe_edit *edit,
                                              struct recipe **recipe, struct error *error)
{
    struct buffer text = {};
    buffer_format(&text, "-- Written by eb-lite's --try-* options.\nextends(%s, {\n",
                  format_lua_literal(path_basename(edit->base->path)));
    EACH (pin, edit->pins.entries)
        buffer_format(&text, "    %s = %s,\n", pin->key, format_lua_value(pin->value, " "));
    buffer_add(&text, "})\n");
    EACH (override, edit->overrides.entries)
        buffer_format(&text, "%s = %s\n", override->key,
                      format_lua_value(override->value, "\n    "));

    const char *path = path_join(path_dirname(edit->base->path), "--try");
    recipe_file_list files = {};
    PUSH(files, ((struct recipe_file){.path = path, .text = buffer_get_string(&text)}));
    EACH (file, edit->base->files)
        PUSH(files, *file);
    AUTO_CLOSE_LUA struct interpreter *interpreter = interpreter_open(edit->base->site);
    if (recipe_load_files(interpreter, files, (string_list){}, (kv_list){}, recipe, error))
        return true;
    if (str_equal(error->file, path)) // the generated file does not exist on disk
        error->file = nullptr;
    return fail_with_context(error, error->status, "cannot apply the --try-* options to %s",
                             path_basename(edit->base->path));
}

static const struct value *parse_scalar(const char *text, string_list types)
{
    struct value *value = create_value(VALUE_NONE);
    if (is_word_in(text, "True False")) {
        *value = (struct value){.kind = VALUE_BOOLEAN, .integer = str_equal(text, "True")};
    } else if (string_list_contains(types, "integer") && str_parse_integer(text, &value->integer)) {
        value->kind = VALUE_INTEGER;
        value->text = str_format("%lld", value->integer);
    } else if (!str_equal(text, "None")) {
        return value_new_string(text);
    }
    return value;
}

// Applies --try-amend `parameter`=`text` to `edit`. In a comma-separated list, an empty first or
// last item represents the parameter's existing items.
static void apply_amendment(struct recipe_edit *edit, const char *parameter, const char *text)
{
    const struct parameter *definition = easyblock_find_parameter(edit->base->easyblock, parameter);
    string_list types = str_split(definition ? definition->type : "string", "|");
    const struct value *scalar = parse_scalar(text, types);
    bool accepts_list = string_list_contains(types, "list");
    bool requires_list = accepts_list && !string_list_contains(types, "string");
    bool is_list = strchr(text, ',') || (requires_list && scalar->kind == VALUE_STRING) ||
                   (accepts_list && !*text);
    if (!is_list) {
        map_put(&edit->pins, parameter, scalar);
        return;
    }
    const struct value *base_value = recipe_get_value(edit->base, parameter);
    value_list base_items = value_is_true(base_value) ? value_to_list(base_value) : (value_list){};
    string_list new_items = str_split(text, ",");
    struct value *list = create_value(VALUE_LIST);
    if (*text == ',')
        append_items(list, base_items);
    EACH (item, new_items)
        PUSH(list->items, value_new_string(*item));
    if (*text != ',' && str_ends_with(text, ","))
        append_items(list, base_items);
    map_put(&edit->overrides, parameter, list);
}

// The positions of the fields in a dependency that is written as a tuple.
enum dependency_field { FIELD_NAME, FIELD_VERSION, FIELD_SUFFIX, FIELD_TOOLCHAIN };

// The keys of the same fields in a dependency that is written as a map.
static const char *const dependency_keys[] = {"name", "version", "versionsuffix", "toolchain"};

static const struct value *get_dependency_field(const struct value *dependency,
                                                enum dependency_field field)
{
    if (dependency->kind == VALUE_MAP)
        return value_get(dependency, dependency_keys[field]);
    return value_get_item(dependency, field);
}

static void set_dependency_field(struct value *dependency, enum dependency_field field,
                                 const struct value *value)
{
    if (dependency->kind == VALUE_MAP)
        value_put(dependency, dependency_keys[field], value);
    else
        dependency->items.items[field] = value;
}

// Finds the newest version of `dependency` with the same major and minor version, or else with the
// same major version, or else of any version. Returns nullptr if that is not newer.
static const char *find_newer_version(struct catalog *catalog, const struct recipe *dependent,
                                      const struct dependency *dependency)
{
    string_list versions = candidates_find(catalog, dependent, dependency)->versions;
    string_list numbers = str_split(dependency->version, ".");
    for (size_t common_count = numbers.count < 3 ? numbers.count : 3; common_count-- > 0;) {
        const char *prefix = string_list_join((string_list){numbers.items, common_count, 0}, ".");
        EACH (version, versions)
            if (!common_count || str_starts_with(*version, str_format("%s.", prefix)))
                return version_compare(*version, dependency->version) > 0 ? *version : nullptr;
    }
    return nullptr;
}

// Returns a copy of `unexpanded`, a dependency or a list of them, with the toolchains and versions
// that `tweak` maps them to. `expanded` is the same value with its templates expanded.
static const struct value *map_dependency(const struct recipe_tweak *tweak,
                                          const struct recipe *dependent,
                                          const struct value *unexpanded,
                                          const struct value *expanded)
{
    struct value *mapped = copy_value(unexpanded);
    const struct value *suffix = get_dependency_field(expanded, FIELD_SUFFIX);
    struct dependency dependency = {.name = get_dependency_field(expanded, FIELD_NAME)->text,
                                    .version = get_dependency_field(expanded, FIELD_VERSION)->text,
                                    .suffix = value_or_default(suffix, value_new_string(""))->text};
    if (!dependency.name) {
        for (size_t i = 0; i < unexpanded->items.count; i++)
            mapped->items.items[i] = map_dependency(tweak, dependent, unexpanded->items.items[i],
                                                    value_get_item(expanded, i));
        return mapped;
    }
    if (str_equal(dependency.version, EXTERNAL_MODULE_MARKER))
        return mapped;

    const struct value *toolchain = get_dependency_field(expanded, FIELD_TOOLCHAIN);
    if (toolchain->kind == VALUE_BOOLEAN && toolchain->integer)
        toolchain = constant_find_value("SYSTEM");
    struct error ignored_error; // the toolchain stays unset if the dependency specifies none
    (void)toolchain_id_parse(toolchain, &dependency.toolchain, &ignored_error);
    const char *version = toolchain_map_get_version(tweak->toolchain_map, &dependency);
    const struct toolchain_id *target = nullptr;
    if (dependency.toolchain.name)
        target = toolchain_map_get_target(tweak->toolchain_map, dependency.toolchain);
    if (target)
        dependency.toolchain = *target;
    if (!version && tweak->update_catalog && dependency.version &&
        !version_is_range(dependency.version))
        version = find_newer_version(tweak->update_catalog, dependent, &dependency);
    if (version)
        set_dependency_field(mapped, FIELD_VERSION, value_new_string(version));
    if (target)
        set_dependency_field(mapped, FIELD_TOOLCHAIN, create_toolchain_value(*target));
    return mapped;
}

static void override_if_changed(struct recipe_edit *edit, const struct recipe *pinned,
                                const char *parameter, const struct value *value)
{
    if (!value_equals(value, recipe_get_value(pinned, parameter)))
        map_put(&edit->overrides, parameter, value);
}

static const struct value *select_patch_checksums(const struct value *checksums)
{
    struct value *selected = create_value(VALUE_LIST);
    EACH (item, checksums->items)
        if ((*item)->keys.count == 1 && str_ends_with((*item)->keys.items[0], ".patch"))
            PUSH(selected->items, *item);
    return selected;
}

// Returns the extensions or components in `parameter` for the new version of `pinned`. One that is
// the main software gets that version. Any whose version changes keeps only its patches' checksums.
static const struct value *update_subpackages(const struct recipe *base,
                                              const struct recipe *pinned, const char *parameter)
{
    const struct value *base_subpackages = recipe_get_value(base, parameter);
    struct value *subpackages = copy_value(recipe_get_value(pinned, parameter));
    for (size_t i = 0; i < subpackages->items.count; i++) {
        const struct value *subpackage = subpackages->items.items[i];
        const char *name = value_get_item(subpackage, 0)->text;
        const char *version = value_get_item(subpackage, 1)->text;
        if (!value_is_sequence(subpackage) || !version)
            continue;
        const char *base_version = value_get_item(value_get_item(base_subpackages, i), 1)->text;
        bool is_main_software = (str_equal(name, base->name) || str_equal(name, "%(name)s")) &&
                                str_equal(version, base->version);
        if (!is_main_software && !strstr(version, "%(version") && str_equal(version, base_version))
            continue;
        struct value *updated = copy_value(subpackage);
        if (is_main_software)
            updated->items.items[1] = value_new_string(pinned->version);
        struct value *options = copy_value(value_get_item(subpackage, 2));
        const struct value *checksums = value_get(options, "checksums");
        if (value_is_true(checksums)) {
            value_put(options, "checksums", select_patch_checksums(checksums));
            updated->items.items[2] = options;
        }
        subpackages->items.items[i] = updated;
    }
    return subpackages;
}

// Returns `checksum` in the syntax of the `checksums` parameter.
static const struct value *create_checksum_value(const struct checksum *checksum)
{
    if (str_equal(checksum->algorithm, "sha256"))
        return value_new_string(checksum->digest);
    struct value *group =
        create_value(checksum->algorithm || checksum->accepts_any ? VALUE_TUPLE : VALUE_LIST);
    if (checksum->algorithm) {
        PUSH(group->items, value_new_string(checksum->algorithm));
        PUSH(group->items,
             parse_scalar(checksum->digest,
                          STRING_LIST(str_equal(checksum->algorithm, "size") ? "integer" : "")));
    }
    EACH (member, checksum->members)
        PUSH(group->items, create_checksum_value(*member));
    return group;
}

// Prefixes the file name of `sources[index]` with `version`, and returns false if it cannot. The
// source cache is keyed by file name, so it would otherwise supply the old version's archive.
[[nodiscard]] static bool rename_source(struct value *sources, size_t index,
                                        const struct source *source, const char *version)
{
    const struct value *item = value_get_item(sources, index);
    const struct value *name = item->text ? item : value_get(item, "filename");
    if (!name->text || strchr(name->text, '/') || !is_archive_name(source->filename))
        return false;
    struct value *renamed = item->text ? create_value(VALUE_MAP) : copy_value(item);
    value_put(renamed, "download_filename",
              value_or_default(value_get(item, "download_filename"), name));
    value_put(renamed, "filename", value_new_string(str_format("%s-%s", version, name->text)));
    sources->items.items[index] = renamed;
    return true;
}

static const struct source *find_same_name_source(const struct recipe *recipe,
                                                  const struct source *source)
{
    EACH (other, recipe->sources)
        if (str_equal(other->filename, source->filename) && !source->git)
            return other;
    return nullptr;
}

// Overrides the checksums for the sources of `pinned`. A file whose name and URLs are unchanged,
// such as a patch, keeps its checksum. The others have none, so they must be downloaded over HTTPS
// and are pinned to their first download. Subpackages have their own checksums.
static void update_sources(struct recipe_edit *edit, struct recipe *pinned, string_list *warnings)
{
    struct recipe *base = edit->base;
    struct value *checksums = create_value(VALUE_LIST), *sources = create_value(VALUE_LIST);
    struct error ignored_error; // reported when the plan is validated
    if (!recipe_validate_sources(base, &ignored_error) ||
        !recipe_validate_sources(pinned, &ignored_error))
        return;
    map_put(&edit->overrides, "checksums", checksums);
    append_items(sources, value_to_list(recipe_get_value(pinned, "sources")));
    for (size_t i = 0; i < pinned->direct_source_count; i++) {
        const struct source *source = &pinned->sources.items[i];
        const struct source *original = find_same_name_source(base, source);
        if (!original)
            continue;
        bool may_have_changed = !source->is_patch && !str_equal(base->version, pinned->version);
        bool has_new_urls = may_have_changed && !str_equal(string_list_join(original->urls, " "),
                                                           string_list_join(source->urls, " "));
        if (has_new_urls && rename_source(sources, i, source, pinned->version))
            map_put(&edit->overrides, "sources", sources);
        else if (has_new_urls || (may_have_changed && i == 0))
            PUSH(*warnings,
                 str_format(
                     "%s has the same name in %s %s and %s, so the old version's file may be used",
                     source->filename, pinned->name, base->version, pinned->version));
        if (!original->checksum || has_new_urls)
            continue;
        struct value *entry = create_value(VALUE_MAP);
        value_put(entry, str_replace(source->filename, "%(", "%%("),
                  create_checksum_value(original->checksum));
        PUSH(checksums->items, entry);
    }
}

static bool edits_any_parameter(const struct recipe_edit *edit, const char *parameters)
{
    string_list names = str_split(parameters, " ");
    EACH (name, names)
        if (map_get(&edit->pins, *name) || map_get(&edit->overrides, *name))
            return true;
    return false;
}

bool tweak_create_recipe(struct recipe *base, const struct recipe_tweak *tweak,
                         struct recipe **tweaked, string_list *warnings, struct error *error)
{
    struct recipe_edit edit = {.base = base};
    if (tweak->name && !str_equal(tweak->name, base->name))
        map_put(&edit.pins, "name", value_new_string(tweak->name));
    if (tweak->version && !str_equal(tweak->version, base->version))
        map_put(&edit.pins, "version", value_new_string(tweak->version));
    if (tweak->toolchain)
        map_put(&edit.pins, "toolchain", create_toolchain_value(*tweak->toolchain));
    EACH (amendment, tweak->amendments)
        apply_amendment(&edit, kv_get_key(*amendment), kv_get_value(*amendment));
    bool resets_checksums = edits_any_parameter(&edit, "name version sources patches") &&
                            !edits_any_parameter(&edit, "checksums");
    if (resets_checksums)
        map_put(&edit.overrides, "checksums", create_value(VALUE_LIST));

    struct recipe *pinned;
    if (!load_tweaked_recipe(&edit, &pinned, error))
        return false;
    if (resets_checksums)
        update_sources(&edit, pinned, warnings);
    string_list subpackage_lists = STRING_LIST("exts_list", "components");
    string_list dependency_lists =
        STRING_LIST("builddependencies", "dependencies", "hiddendependencies");
    EACH (name, subpackage_lists)
        if (!str_equal(base->version, pinned->version))
            override_if_changed(&edit, pinned, *name, update_subpackages(base, pinned, *name));
    EACH (name, dependency_lists)
        if (tweak->toolchain_map)
            override_if_changed(&edit, pinned, *name,
                                map_dependency(tweak, pinned, recipe_get_value(pinned, *name),
                                               recipe_get_expanded(pinned, *name)));
    return load_tweaked_recipe(&edit, tweaked, error);
}
