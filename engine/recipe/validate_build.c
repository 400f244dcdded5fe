// A successful check leaves no useful allocation, and a plan may run thousands of checks, so the
// functions here release their arena mark on success. On failure, the error needs that memory.
#include "recipe/validate_build.h"

#include "recipe/sources.h"
#include "recipe/subpackages.h"
#include "recipe/template.h"
#include "recipe/validate_parameters.h"

// Returns EasyBuild's name for the software-specific easyblock of `package`, such as EB_GCC.
static const char *format_specific_easyblock_name(const char *package)
{
    static const struct {
        const char *character, *encoding;
    } encodings[] = {{"-", "_minus_"}, {"+", "_plus_"}, {".", "_period_"}, {":", "_colon_"}};
    const char *name = str_join_pair("EB", "_", package);
    for (size_t i = 0; i < COUNT_OF(encodings); i++)
        if (strchr(package, *encodings[i].character))
            name = str_replace(name, encodings[i].character, encodings[i].encoding);
    return name;
}

// Returns the name of the easyblock that `recipe` needs, which may not exist, or nullptr if it
// needs none. In order of precedence, that is the parameter `easyblock`, the software-specific
// easyblock, or the default for subpackages.
static const char *determine_easyblock_name(const struct recipe *recipe)
{
    const char *explicit_name = recipe_get_value(recipe, "easyblock")->text;
    const char *package = recipe_get_value(recipe, "name")->text;
    if (explicit_name || !package)
        return explicit_name;
    if (!recipe->parent && recipe_has_parameter(recipe, "steps"))
        return nullptr;
    const char *specific_name = format_specific_easyblock_name(package);
    if (definition_exists(recipe->site, &easyblock_kind, specific_name) ||
        string_list_contains(recipe->site->python_easyblocks, specific_name))
        return specific_name;
    if (recipe->parent) {
        const char *default_name = subpackage_get_default_easyblock(recipe);
        return default_name ? default_name : specific_name;
    }
    return recipe->easybuild_compat ? specific_name : nullptr;
}

// Returns true if `site` has the software-specific easyblock `name` only in Python. A bundled
// easyblock of that name must not be used then, because it would not build what the site intends.
static bool is_python_only_easyblock(const struct site_config *site, const char *name)
{
    return str_starts_with(name, "EB_") && string_list_contains(site->python_easyblocks, name) &&
           !definition_is_from_site(site, &easyblock_kind, name);
}

[[nodiscard]] static bool fail_missing_easyblock(const struct recipe *recipe, const char *name,
                                                 struct error *error)
{
    error_set(error, STATUS_NO_EASYBLOCK, "there is no easyblock %s%s", name,
              is_python_only_easyblock(recipe->site, name)
                  ? " except your site's, which is written in Python"
                  : "");
    error_set_hint(error,
                   "load a module of this software from your site, specify a generic easyblock, or "
                   "write %s.lua and pass it to --include-easyblocks",
                   name);
    const char *parameter = recipe_has_parameter(recipe, "easyblock") ? "easyblock" : "name";
    return fail_with_parameter_location(recipe, parameter, nullptr, error);
}

// `name` may be nullptr, for no easyblock.
[[nodiscard]] static bool set_easyblock(struct recipe *recipe, const char *name,
                                        struct error *error)
{
    if (!name)
        return true;
    if (is_python_only_easyblock(recipe->site, name))
        return fail_missing_easyblock(recipe, name, error);
    if (easyblock_find(recipe->site, name, &recipe->easyblock, error))
        return true;
    if (!error->file) // otherwise the error is in the easyblock's own file
        recipe_set_error_location(recipe, "easyblock", nullptr, error);
    return false;
}

bool recipe_select_easyblock(struct recipe *recipe, struct error *error)
{
    struct arena_mark mark = arena_get_mark();
    const char *name = determine_easyblock_name(recipe);
    bool is_error_deferred = recipe->easybuild_compat && name &&
                             (!definition_exists(recipe->site, &easyblock_kind, name) ||
                              is_python_only_easyblock(recipe->site, name));
    if (!is_error_deferred && !set_easyblock(recipe, name, error))
        return false;
    arena_release(mark);
    return true;
}

bool recipe_select_toolchain(struct recipe *recipe, struct error *error)
{
    if (recipe->toolchain_definition)
        return true;
    if (toolchain_find(recipe->site, recipe->toolchain.name, &recipe->toolchain_definition, error))
        return true;
    if (!error->file) // otherwise the error is in the toolchain's own file
        recipe_set_error_location(recipe, "toolchain", nullptr, error);
    return false;
}

[[nodiscard]] static bool fail_in_subpackage(const struct recipe *subpackage, struct error *error)
{
    return fail_with_context(error, error->status, "the %s %s",
                             recipe_role_get_name(subpackage->role), subpackage->name);
}

[[nodiscard]] static bool parse_direct_sources(struct recipe *recipe, struct error *error)
{
    recipe->sources.count = 0; // an earlier attempt may have failed partway
    struct arena_mark mark = arena_get_mark();
    if (!validate_parameter_values(recipe, SOURCE_PARAMETERS, error))
        return false;
    arena_release(mark);
    return recipe_parse_sources(recipe, error);
}

[[nodiscard]] static bool parse_subpackages(struct recipe *parent, struct error *error)
{
    parent->subpackages.count = 0;
    size_t count = subpackage_get_count(parent);
    for (size_t i = 0; i < count; i++) {
        struct recipe *subpackage = NEW(struct recipe);
        if (!subpackage_parse(parent, i, subpackage, error))
            return false;
        PUSH(parent->subpackages, subpackage);
    }
    return true;
}

// Returns the checksums of `parent` that are keyed by filename and are not for its direct sources.
// They apply to the sources of subpackages, and --inject-checksums writes such checksums there.
static struct map collect_subpackage_checksums(const struct recipe *parent)
{
    struct map checksums = {};
    if (!subpackage_get_count(parent))
        return checksums;
    value_list entries = value_to_list(recipe_get_expanded(parent, "checksums"));
    if (!entries.count)
        return checksums;
    EACH (entry, entries)
        EACH (filename, (*entry)->keys)
            map_put(&checksums, *filename, value_get_at_key(*entry, filename));
    EACH (source, parent->sources)
        map_put(&checksums, source->filename, nullptr);
    return checksums;
}

[[nodiscard]] static bool parse_subpackage_sources(struct recipe *subpackage,
                                                   const struct map *parent_checksums,
                                                   struct error *error)
{
    if (!recipe_select_easyblock(subpackage, error))
        return fail_in_subpackage(subpackage, error);
    if (!validate_parameter_types(subpackage, CORE_PARAMETERS, error))
        return fail_in_subpackage(subpackage, error);
    if (!parse_direct_sources(subpackage, error))
        return fail_in_subpackage(subpackage, error);
    EACH (source, subpackage->sources) {
        const struct value *checksum = map_get(parent_checksums, source->filename);
        if (checksum && !checksum_parse(checksum, &source->checksum, error))
            return fail_with_parameter_location(subpackage->parent, "checksums", source->filename,
                                                error);
    }
    return true;
}

bool recipe_validate_sources(struct recipe *recipe, struct error *error)
{
    if (recipe->validation_state != RECIPE_UNVALIDATED)
        return true;
    if (!parse_direct_sources(recipe, error))
        return false;
    if (!parse_subpackages(recipe, error))
        return false;
    recipe->direct_source_count = recipe->sources.count;
    struct map checksums = collect_subpackage_checksums(recipe);
    EACH (subpackage, recipe->subpackages) {
        if (!parse_subpackage_sources(*subpackage, &checksums, error))
            return false;
        EACH (source, (*subpackage)->sources)
            PUSH(recipe->sources, *source);
    }
    recipe->validation_state = RECIPE_SOURCES_PARSED;
    return true;
}

// Reports the error that recipe_select_easyblock() has deferred, if there is one.
[[nodiscard]] static bool check_easyblock(struct recipe *recipe, struct error *error)
{
    if (recipe->easyblock)
        return true;
    const char *name = determine_easyblock_name(recipe);
    if (name && str_starts_with(name, "EB_"))
        return fail_missing_easyblock(recipe, name, error);
    return set_easyblock(recipe, name, error);
}

// Checks the easyblock, the toolchain and the parameters. The source parameters of a subpackage are
// skipped, because parse_subpackage_sources() has checked them.
[[nodiscard]] static bool check_settings(struct recipe *recipe, struct error *error)
{
    struct arena_mark mark = arena_get_mark();
    if (!check_easyblock(recipe, error))
        return false;
    if (!recipe_select_toolchain(recipe, error))
        return false;
    if (!validate_parameter_types(recipe, ALL_PARAMETERS, error))
        return false;
    bool has_valid_values = recipe->parent ? validate_non_source_values(recipe, error)
                                           : validate_parameter_values(recipe, nullptr, error);
    if (!has_valid_values)
        return false;
    arena_release(mark);
    return true;
}

bool recipe_validate(struct recipe *recipe, struct error *error)
{
    if (recipe->validation_state == RECIPE_VALID)
        return true;
    // Without `easybuild_compat`, the loader has checked the settings.
    if (recipe->easybuild_compat && !check_settings(recipe, error))
        return false;
    if (!recipe_validate_sources(recipe, error))
        return false;
    EACH (subpackage, recipe->subpackages)
        if (!check_settings(*subpackage, error))
            return fail_in_subpackage(*subpackage, error);
    recipe->validation_state = RECIPE_VALID;
    return true;
}

static bool is_subpackage_valid(const struct recipe *parent, size_t index,
                                const struct map *parent_checksums)
{
    struct recipe subpackage;
    struct error ignored_error;
    if (!subpackage_parse(parent, index, &subpackage, &ignored_error))
        return false;
    return parse_subpackage_sources(&subpackage, parent_checksums, &ignored_error) &&
           check_settings(&subpackage, &ignored_error);
}

// Keeps only one subpackage in memory at a time.
static bool are_subpackages_valid(const struct recipe *parent)
{
    struct map checksums = collect_subpackage_checksums(parent);
    size_t count = subpackage_get_count(parent);
    for (size_t i = 0; i < count; i++) {
        struct arena_mark mark = arena_get_mark();
        bool is_valid = is_subpackage_valid(parent, i, &checksums);
        arena_release(mark);
        if (!is_valid)
            return false;
    }
    return true;
}

bool recipe_check_buildable(struct recipe *recipe, struct error *error)
{
    if (recipe->validation_state != RECIPE_UNVALIDATED)
        return recipe_validate(recipe, error);
    struct arena_mark mark = arena_get_mark();
    struct recipe copy = *recipe;
    // With no capacity, the copy's lists are reallocated before they are written.
    copy.sources.capacity = 0;
    copy.subpackages.capacity = 0;
    if (!check_settings(&copy, error))
        return false;
    if (!parse_direct_sources(&copy, error))
        return false;
    // If a subpackage is invalid, recipe_validate() determines which error is reported first.
    if (!are_subpackages_valid(&copy) && !recipe_validate(&copy, error))
        return false;
    arena_release(mark);
    return true;
}
