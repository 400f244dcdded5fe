#include "recipe/template.h"

#include "recipe/constants.h"
#include "recipe/python/python.h"
#include "recipe/version_compare.h"

#include <ctype.h>

constexpr int MAX_REFERENCE_DEPTH = 4;
constexpr size_t MAX_VALUE_BYTES = 4096;
constexpr size_t MAX_EXPANDED_BYTES = 32 * 1024 * 1024;
// Each expansion also counts this much toward MAX_EXPANDED_BYTES, which bounds their number.
constexpr size_t OVERHEAD_BYTES_PER_TEMPLATE = 64;

// clang-format off
static const struct template_help template_table[] = {
    {"name namelower", "The name of the package, as written and in lower case.", false},
    {"nameletter nameletterlower", "The first letter of the name, as written and in lower case.", false},
    {"version versionprefix versionsuffix", "The value of the parameter of the same name.", false},
    {"version_major version_minor version_patch", "The first, second or third dot-separated component of the version.", false},
    {"version_major_minor version_minor_patch version_major_minor_patch", "Those components of the version, joined by dots.", false},
    {"toolchain_name toolchain_version", "The name and the version of the toolchain.", false},
    {"module_name", "The full name of the module, such as `UCX/1.15.0`.", false},
    {"github_account bitbucket_account", "The value of the parameter of the same name.", false},
    {"arch", "The CPU architecture of the host, such as `x86_64`.", false},
    {"pyver pyshortver pymajver pyminver", "The version of the Python dependency: in full, its first two components, its first, and its second.", false},
    {"perlver perlshortver perlmajver perlminver", "The version of the Perl dependency, in the same four forms.", false},
    {"rver rshortver rmajver rminver", "The version of the R dependency, in the same four forms.", false},
    {"javaver javashortver javamajver javaminver", "The version of the Java dependency, in the same four forms.", false},
    {"cudaver cudashortver cudamajver cudaminver", "The version of the CUDA dependency, in the same four forms.", false},
    {"cuda_compute_capabilities cuda_cc_space_sep cuda_cc_semicolon_sep", "The CUDA compute capabilities, in the forms `8.0,9.0`, `8.0 9.0` and `8.0;9.0`.", false},
    {"cuda_int_comma_sep cuda_int_space_sep cuda_int_semicolon_sep cuda_cc_space_sep_no_period cuda_cc_cmake", "The CUDA compute capabilities without dots, such as `80,90`. `cuda_cc_cmake` separates them with semicolons.", false},
    {"cuda_sm_comma_sep cuda_sm_space_sep cuda_cc_nvhpc", "The CUDA compute capabilities, in the forms `sm_80,sm_90`, `sm_80 sm_90` and `cc80,cc90`.", false},
    {"amdgcn_capabilities amdgcn_cc_space_sep amdgcn_cc_semicolon_sep", "The AMD GPU architectures, separated by commas, spaces or semicolons.", false},
    {"mpi_cmd_prefix", "The command that starts one MPI process: `mpirun -n 1`.", false},
    {"rpath_enabled", "`true`, or `false` with `--disable-rpath`.", false},
    {"sysroot", "The empty string, because eb-lite builds against the host's root directory.", false},
    {"installdir", "The installation directory.", true},
    {"builddir", "The build directory.", true},
    {"start_dir", "The directory in which the build starts.", true},
    {"modulepath", "The directory to pass to `module use`.", true},
    {"module_commands", "Shell commands that load exactly this installation, for use in a job script.", true},
    {"parallel", "The number of parallel jobs. They stay reserved until the step ends.", true},
};
// clang-format on

const struct template_help *template_get_help_table(size_t *count)
{
    *count = COUNT_OF(template_table);
    return template_table;
}

// Returns nullptr if `name` is not a template.
static const struct template_help *find_template(const char *name)
{
    static struct map rows_by_name;
    if (!rows_by_name.entries.count) {
        struct arena *previous_arena = arena_select(arena_get_persistent());
        for (size_t i = 0; i < COUNT_OF(template_table); i++) {
            string_list row_names = str_split(template_table[i].names, " ");
            EACH (row_name, row_names)
                map_put(&rows_by_name, *row_name, &template_table[i]);
        }
        arena_restore(previous_arena);
    }
    return map_get(&rows_by_name, name);
}

[[nodiscard]] static bool fail_without_value(const char *name, const char *reason,
                                             struct error *error)
{
    return fail(error, STATUS_BAD_RECIPE, "%%(%s)s has no value: %s", name, reason);
}

[[nodiscard]] static bool fail_self_reference(const char *name, struct error *error)
{
    return fail_without_value(name, "the template refers to itself", error);
}

// Sets `value` to the dot-separated components of `version` from `first_index` to `last_index`.
[[nodiscard]] static bool extract_version_components(const char *name, const char *version,
                                                     size_t first_index, size_t last_index,
                                                     const char **value, struct error *error)
{
    string_list components = str_split(version, ".");
    if (last_index >= components.count)
        return fail_without_value(
            name, str_format("the version %s has too few components", version), error);
    string_list selected = {.items = components.items + first_index,
                            .count = last_index - first_index + 1};
    *value = string_list_join(selected, ".");
    return true;
}

// Expands `text`, the parameter value that the template `name` refers to.
[[nodiscard]] static bool expand_reference(struct template_context *context, const char *name,
                                           const char *text, const char **value,
                                           struct error *error)
{
    struct template_context nested = {.recipe = context->recipe,
                                      .rejects_build_templates = true,
                                      .depth = context->depth + 1,
                                      .expanded_bytes = context->expanded_bytes};
    if (nested.depth > MAX_REFERENCE_DEPTH)
        return fail_self_reference(name, error);
    bool is_expanded = template_expand(&nested, text, value, error);
    context->expanded_bytes = nested.expanded_bytes;
    return is_expanded;
}

// Returns the first item of the list that the metadata of the external `module` has for `key`.
static const char *get_external_value(const struct site_config *site, const char *module,
                                      const char *key)
{
    const char *list = external_metadata_get_value(site->external_metadata, module, key);
    return list ? str_ndup(list, strcspn(list, ", ")) : nullptr;
}

// Returns the version of the unparsed `dependency` if its lower-case name is among the words of
// `names`, and otherwise nullptr.
static const char *get_version_if_named(const struct site_config *site,
                                        const struct value *dependency, const char *names)
{
    const char *name =
        value_or_default(value_get(dependency, "name"), value_get_item(dependency, 0))->text;
    const struct value *version_value =
        dependency->keys.count ? value_get(dependency, "version") : value_get_item(dependency, 1);
    const char *version =
        value_or_default(host_select_architecture_entry(version_value), version_value)->text;
    if (name && str_equal(version, EXTERNAL_MODULE_MARKER)) {
        version = get_external_value(site, name, "version");
        name = get_external_value(site, name, "name");
    }
    return name && is_word_in(str_to_lower(name), names) ? version : nullptr;
}

// Reads the parameters rather than `recipe->dependencies`, which is parsed after their expansion.
static const char *find_dependency_version(const struct recipe *recipe, const char *package)
{
    static const char *const parameters[] = {"dependencies", "builddependencies"};
    bool is_cuda = str_equal(package, "CUDA");
    const char *names = is_cuda ? "cuda cudacore" : str_to_lower(package);
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        EACH (item, recipe_get_value(recipe, parameters[i])->items) {
            const char *version = get_version_if_named(recipe->site, *item, names);
            if (version)
                return version;
        }
    if (!is_cuda || !recipe->toolchain.version)
        return nullptr;
    // A toolchain that includes CUDA has the CUDA version in its own version.
    const char *suffix = strstr(recipe->toolchain.version, "-CUDA-");
    return suffix ? suffix + strlen("-CUDA-") : nullptr;
}

// Resolves a template such as pyver or cudashortver.
[[nodiscard]] static bool resolve_dependency_template(struct template_context *context,
                                                      const char *name, const char **value,
                                                      struct error *error)
{
    static const struct {
        const char *prefix, *package;
    } packages[] = {
        {"py", "Python"}, {"perl", "Perl"}, {"java", "Java"}, {"cuda", "CUDA"}, {"r", "R"}};
    size_t index = 0;
    while (index + 1 < COUNT_OF(packages) && !str_starts_with(name, packages[index].prefix))
        index++;
    const char *package = packages[index].package;
    const char *form = name + strlen(packages[index].prefix);

    const char *version = find_dependency_version(context->recipe, package);
    if (!version)
        return fail_without_value(
            name,
            str_format("the recipe has no dependency on %s, or "
                       "--external-modules-metadata does not give its version",
                       package),
            error);
    if (!expand_reference(context, name, version, &version, error))
        return false;
    if (version_is_range(version))
        return fail_without_value(name, str_format("the version of %s is a range", package), error);
    if (str_equal(form, "majver"))
        return extract_version_components(name, version, 0, 0, value, error);
    if (str_equal(form, "minver"))
        return extract_version_components(name, version, 1, 1, value, error);
    if (str_equal(form, "shortver") && str_split(version, ".").count >= 2)
        return extract_version_components(name, version, 0, 1, value, error);
    *value = version;
    return true;
}

static bool is_gpu_template(const char *name)
{
    return str_starts_with(name, "cuda_") || str_starts_with(name, "amdgcn_");
}

// Returns the value of the GPU template `name`, whose words determine the format. The value is
// empty if neither the site nor `recipe` specifies capabilities.
static const char *format_gpu_capabilities(const struct recipe *recipe, const char *name)
{
    const struct site_config *site = recipe->site;
    bool is_cuda = str_starts_with(name, "cuda_");
    string_list capabilities =
        str_split(is_cuda ? site->cuda_capabilities : site->amdgcn_capabilities, ", ");
    if (!capabilities.count)
        capabilities = value_to_strings(recipe_get_value(
            recipe, is_cuda ? "cuda_compute_capabilities" : "amdgcn_capabilities"));

    const char *prefix = "";
    if (strstr(name, "_sm_"))
        prefix = "sm_";
    else if (strstr(name, "nvhpc"))
        prefix = "cc";
    const char *separator = ",";
    if (strstr(name, "space"))
        separator = " ";
    else if (strstr(name, "semicolon") || strstr(name, "cmake"))
        separator = ";";
    bool omits_dots =
        *prefix || strstr(name, "_int_") || strstr(name, "no_period") || strstr(name, "cmake");
    EACH (item, capabilities)
        *item = str_format("%s%s", prefix, omits_dots ? str_replace(*item, ".", "") : *item);
    return string_list_join(capabilities, separator);
}

// Returns the value of a template that depends only on the host or the site, or nullptr for any
// other template.
static const char *get_site_template(const struct site_config *site, const char *name)
{
    if (str_equal(name, "arch"))
        return host_get_architecture();
    if (str_equal(name, "rpath_enabled"))
        return site->disable_rpath ? "false" : "true";
    if (str_equal(name, "mpi_cmd_prefix"))
        return "mpirun -n 1";
    if (str_equal(name, "sysroot"))
        return "";
    return nullptr;
}

// Resolves a template such as version_major or version_minor_patch.
[[nodiscard]] static bool resolve_version_template(const struct recipe *recipe, const char *name,
                                                   const char **value, struct error *error)
{
    static const char *const component_names[] = {"major", "minor", "patch"};
    size_t first_index = 0, last_index = COUNT_OF(component_names) - 1;
    while (first_index < last_index && !strstr(name, component_names[first_index]))
        first_index++;
    while (last_index > first_index && !strstr(name, component_names[last_index]))
        last_index--;
    return extract_version_components(name, recipe->version, first_index, last_index, value, error);
}

// Resolves a template of `template_table` that is not a build-time template.
[[nodiscard]] static bool resolve_static_template(struct template_context *context,
                                                  const char *name, const char **value,
                                                  struct error *error)
{
    const struct recipe *recipe = context->recipe;
    if (is_gpu_template(name)) {
        *value = format_gpu_capabilities(recipe, name);
        // Outside a build, this failure makes the caller display the template unexpanded.
        if (!**value && context->keeps_unresolved && !context->get_build_value)
            return fail_without_value(name, "no GPU capability is specified", error);
        return true;
    }
    *value = get_site_template(recipe->site, name);
    if (*value)
        return true;
    if (str_starts_with(name, "name")) {
        *value = strstr(name, "letter") ? str_ndup(recipe->name, 1) : recipe->name;
        if (str_ends_with(name, "lower"))
            *value = str_to_lower(*value);
        return true;
    }
    if (str_starts_with(name, "version_"))
        return resolve_version_template(recipe, name, value, error);
    if (str_ends_with(name, "ver"))
        return resolve_dependency_template(context, name, value, error);
    if (str_ends_with(name, "_account") && recipe->easybuild_compat &&
        recipe->role == ROLE_EXTENSION && !recipe_has_parameter(recipe, name)) {
        // In EasyBuild the default account is the parent's name, not the extension's.
        struct template_context parent_context = {.recipe = recipe->parent,
                                                  .depth = context->depth};
        return resolve_static_template(&parent_context, name, value, error);
    }

    // The first three are unset while the parameters that determine them are being expanded.
    if (str_equal(name, "toolchain_name"))
        *value = recipe->toolchain.name;
    else if (str_equal(name, "toolchain_version"))
        *value = recipe->toolchain.version;
    else if (str_equal(name, "module_name"))
        *value = recipe->module;
    else if (str_equal(name, "version") && !strchr(recipe->version, '%'))
        *value = recipe->version;
    else
        return expand_reference(context, name, recipe_get_value(recipe, name)->text, value, error);
    if (!*value)
        return fail_self_reference(name, error);
    return true;
}

[[nodiscard]] static bool fail_unknown_template(const char *name, struct error *error)
{
    string_list known_names = {};
    for (size_t i = 0; i < COUNT_OF(template_table); i++)
        string_list_add_all(&known_names, str_split(template_table[i].names, " "));
    const char *similar_name = find_similar_name(name, known_names);
    error_set(error, STATUS_BAD_RECIPE, "unknown template %%(%s)s", name);
    if (similar_name)
        return fail_with_hint(error, "did you mean %%(%s)s?", similar_name);
    return fail_with_hint(error, "for literal text, write %%%%(%s)s", name);
}

[[nodiscard]] static bool resolve_template(struct template_context *context, const char *name,
                                           const char **value, struct error *error)
{
    const struct template_help *row = find_template(name);
    if (!row) {
        name = python_canonicalize_template(name);
        row = find_template(name);
    }
    if (!row)
        return fail_unknown_template(name, error);
    if (!row->is_build_time)
        return resolve_static_template(context, name, value, error);
    if (context->rejects_build_templates)
        return fail_without_value(
            name,
            "only a build defines this template, and the parameter is needed before the build",
            error);
    if (context->get_build_value)
        *value = context->get_build_value(name, context->callback_context);
    else
        *value = str_format("%%(%s)s", name);
    return true;
}

[[nodiscard]] static bool append_template_value(struct template_context *context, const char *name,
                                                struct buffer *result, struct error *error)
{
    const char *value = "";
    if (!resolve_template(context, name, &value, error)) {
        if (!context->keeps_unresolved)
            return false;
        value = str_format("%%(%s)s", name);
    }
    size_t length = strlen(value);
    context->expanded_bytes += length + OVERHEAD_BYTES_PER_TEMPLATE;
    if (length > MAX_VALUE_BYTES ||
        (!context->get_build_value && context->expanded_bytes > MAX_EXPANDED_BYTES))
        return fail(error, STATUS_BAD_RECIPE,
                    "%%(%s)s expands to more than the limit of %zu bytes, or of %zu MiB in total",
                    name, MAX_VALUE_BYTES, MAX_EXPANDED_BYTES >> 20);
    buffer_add_bytes(result, value, length);
    return true;
}

// Returns NAME if `text` starts with "(NAME)", and otherwise nullptr.
static const char *parse_parenthesized_name(const char *text)
{
    if (*text != '(')
        return nullptr;
    const char *name = text + 1;
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_')
        length++;
    return length && name[length] == ')' ? str_ndup(name, length) : nullptr;
}

static bool may_contain_template(const char *text)
{
    for (const char *percent = strchr(text, '%'); percent; percent = strchr(percent + 1, '%'))
        if (percent[1] == '(')
            return true;
    return false;
}

bool template_expand(struct template_context *context, const char *text, const char **expanded,
                     struct error *error)
{
    if (!may_contain_template(text)) {
        *expanded = text;
        return true;
    }
    struct buffer result = {};
    for (const char *percent; (percent = strchr(text, '%'));) {
        size_t percent_count = strspn(percent, "%");
        const char *name = parse_parenthesized_name(percent + percent_count);
        bool is_well_formed = name && percent[percent_count + strlen(name) + strlen("()")] == 's';
        // Before "(name)s", each pair of percent signs stands for one.
        size_t literal_count = is_well_formed ? percent_count / 2 : percent_count;
        buffer_add_bytes(&result, text, (size_t)(percent - text) + literal_count);
        text = percent + percent_count;
        if (!name || percent_count % 2 == 0)
            continue;
        if (!is_well_formed && (context->keeps_unresolved || !find_template(name)))
            continue;
        context->failed_template = str_ndup(text - 1, strlen(name) + strlen("%()"));
        if (!is_well_formed) {
            error_set(error, STATUS_BAD_RECIPE, "the template %%(%s) is missing its final s", name);
            return fail_with_hint(error, "did you mean %%(%s)s?", name);
        }
        if (!append_template_value(context, name, &result, error))
            return false;
        text += strlen(name) + strlen("()s");
    }
    context->failed_template = nullptr;
    buffer_add(&result, text);
    *expanded = buffer_get_string(&result);
    return true;
}

bool value_has_templates(const struct value *value)
{
    if (value->text)
        return may_contain_template(value->text);
    EACH (key, value->keys)
        if (may_contain_template(*key))
            return true;
    EACH (item, value->items)
        if (value_has_templates(*item))
            return true;
    return false;
}

bool template_expand_value(struct template_context *context, const struct value *value,
                           const struct value **expanded, struct error *error)
{
    if (!value_has_templates(value)) {
        *expanded = value;
        return true;
    }
    struct value *copy = NEW(struct value);
    *copy = (struct value){
        .kind = value->kind, .is_ordered = value->is_ordered, .integer = value->integer};
    if (value->text && !template_expand(context, value->text, &copy->text, error))
        return false;
    EACH (key, value->keys) {
        const char *expanded_key;
        if (!template_expand(context, *key, &expanded_key, error))
            return false;
        PUSH(copy->keys, expanded_key);
    }
    EACH (item, value->items) {
        const struct value *expanded_item;
        if (!template_expand_value(context, *item, &expanded_item, error))
            return false;
        PUSH(copy->items, expanded_item);
    }
    *expanded = copy;
    return true;
}

const struct value *template_expand_parameter(struct template_context *context,
                                              const char *parameter, const struct value *value)
{
    context->keeps_unresolved = false;
    if (!value_has_templates(value))
        return value;
    const struct parameter *declaration =
        easyblock_find_parameter(context->recipe->easyblock, parameter);
    if (declaration && declaration->defers_expansion &&
        (context->get_build_value || core_parameter_find(parameter)))
        return value;
    struct error ignored_error; // only a size limit can fail, which leaves `value` unexpanded
    context->keeps_unresolved = true;
    (void)template_expand_value(context, value, &value, &ignored_error);
    context->keeps_unresolved = false;
    return value;
}

const struct value *recipe_get_expanded(const struct recipe *recipe, const char *parameter)
{
    return template_expand_parameter(&(struct template_context){.recipe = recipe}, parameter,
                                     recipe_get_value(recipe, parameter));
}

// Returns the name of the first GPU template in `value` whose value is empty, or nullptr.
static const char *find_empty_gpu_template(const struct recipe *recipe, const struct value *value)
{
    for (const char *cursor = value->text; cursor && (cursor = strchr(cursor, '%'));) {
        size_t percent_count = strspn(cursor, "%");
        cursor += percent_count;
        const char *name = parse_parenthesized_name(cursor);
        if (!name || percent_count % 2 == 0)
            continue;
        const char *canonical_name = python_canonicalize_template(name);
        if (is_gpu_template(canonical_name) && find_template(canonical_name) &&
            !*format_gpu_capabilities(recipe, canonical_name))
            return name;
    }
    EACH (item, value->items) {
        const char *name = find_empty_gpu_template(recipe, *item);
        if (name)
            return name;
    }
    return nullptr;
}

bool template_check_gpu_capabilities(const struct recipe *recipe, struct error *error)
{
    EACH (entry, recipe->assignments.entries) {
        const char *name = find_empty_gpu_template(recipe, recipe_get_value(recipe, entry->key));
        if (!name)
            continue;
        (void)fail_without_value(name, "no GPU capability is specified", error);
        error_set_hint(error, "specify the capabilities as in %s",
                       str_starts_with(name, "cuda") ? "--cuda-compute-capabilities=8.0,9.0"
                                                     : "--amdgcn-capabilities=gfx90a");
        return fail_with_parameter_location(recipe, entry->key, name, error);
    }
    return true;
}
