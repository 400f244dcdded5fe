#include "plan/root_variables.h"

#include "plan/load_commands.h"
#include "recipe/naming.h"
#include "recipe/template.h"

// These parameters are only displayed, or are interpreted when other modules may be loaded.
constexpr char UNCHECKED_PARAMETERS[] =
    "description usage examples citing whatis modloadmsg modunloadmsg modaliases modluafooter "
    "modtclfooter postinstallmsgs build_info_msg download_instructions";

struct references {
    struct map parameter_by_variable;
    string_list assigned; // the variables that the recipe sets itself
};

static const char *get_prefix(const char *variable)
{
    if (str_starts_with(variable, "EBROOT"))
        return "EBROOT";
    return str_starts_with(variable, "EBVERSION") ? "EBVERSION" : nullptr;
}

static void collect_in_text(struct references *references, const char *parameter, const char *text)
{
    for (const char *cursor = text; (cursor = strstr(cursor, "EB")); cursor++) {
        if (!get_prefix(cursor))
            continue;
        size_t length = variable_get_name_length(cursor), offset = (size_t)(cursor - text);
        const char *variable = str_ndup(cursor, length);
        bool is_unbraced = offset >= 1 && cursor[-1] == '$';
        // Forms such as ${NAME:-default} handle an unset variable, so they are not collected.
        bool is_braced = offset >= 2 && str_starts_with(cursor - 2, "${") && cursor[length] == '}';
        if (is_unbraced || is_braced)
            map_put(&references->parameter_by_variable, variable, parameter);
        else if (cursor[length] == '=')
            PUSH(references->assigned, variable);
    }
}

static void collect_in_value(struct references *references, const char *parameter,
                             const struct value *value)
{
    if (value->text)
        collect_in_text(references, parameter, value->text);
    string_list_add_all(&references->assigned, value->keys);
    EACH (item, value->items)
        collect_in_value(references, parameter, *item);
}

static void add_variables(string_list *variables, const char *name)
{
    string_list_add_all(variables, STRING_LIST(name_format_variable("EBROOT", name),
                                               name_format_variable("EBVERSION", name)));
}

static void add_recipe_variables(string_list *variables, const struct recipe *recipe)
{
    add_variables(variables, recipe->name);
    add_variables(variables, recipe->toolchain.name);
    EACH (dependency, recipe->dependencies)
        add_variables(variables, dependency->name);
    value_list system_dependencies = value_to_list(recipe_get_value(recipe, "allow_system_deps"));
    EACH (dependency, system_dependencies)
        if (value_get_item(*dependency, 0)->text)
            add_variables(variables, value_get_item(*dependency, 0)->text);
    string_list_add_all(variables, recipe_get_value(recipe, "modextravars")->keys);
    string_list_add_all(variables, recipe_get_value(recipe, "modextrapaths")->keys);
}

// Adds the variables of all modules that the build of `recipe` loads to `variables`. Returns false
// if the list may be incomplete, for example because a module is external.
static bool add_indirect_variables(string_list *variables, const struct recipe *recipe,
                                   const struct plan_request *request)
{
    struct plan_request full_request = *request;
    full_request.recipe_paths = STRING_LIST(recipe->path);
    full_request.action = ACTION_BUILD;
    full_request.ignore_installed = full_request.with_dependencies = true;
    struct plan plan;
    struct error ignored_error; // a build of the recipe reports it
    if (!plan_create(&full_request, &plan, &ignored_error))
        return false;
    bool is_complete = true;
    package_list loaded = {};
    EACH (package, plan.packages)
        if ((*package)->is_requested)
            loaded = load_get_closure(package_get_all_dependencies(*package));
    EACH (entry, loaded) {
        const struct package *package = *entry;
        add_variables(variables, package->name);
        is_complete &= !package->is_external && (package->recipe || package->modulefile);
        if (package->recipe)
            string_list_add_all(variables, recipe_get_value(package->recipe, "modextravars")->keys);
    }
    return is_complete;
}

// Returns `variable` without its encoded punctuation, which is where names are usually misspelled.
static const char *strip_punctuation(const char *variable)
{
    const char *upper = str_replace(str_to_upper(variable), "_", "");
    return str_replace(str_replace(str_replace(upper, "MINUS", ""), "MIN", ""), "PLUS", "");
}

static const char *find_intended_variable(const char *variable, string_list known)
{
    const char *prefix = get_prefix(variable);
    string_list names = {};
    EACH (candidate, known) {
        if (!str_starts_with(*candidate, prefix))
            continue;
        if (str_equal(strip_punctuation(*candidate), strip_punctuation(variable)))
            return *candidate;
        PUSH(names, *candidate + strlen(prefix));
    }
    const char *name = variable + strlen(prefix);
    EACH (candidate, names) // such as PARI for PARI-GP
        if (str_starts_with(*candidate, str_format("%sMIN", name)))
            return str_format("%s%s", prefix, *candidate);
    const char *nearest = find_similar_name(name, names);
    return nearest ? str_format("%s%s", prefix, nearest) : nullptr;
}

error_list root_variables_check(const struct recipe *recipe, const struct plan_request *request)
{
    struct references references = {};
    EACH (entry, recipe->assignments.entries)
        if (!is_word_in(entry->key, UNCHECKED_PARAMETERS))
            collect_in_value(&references, entry->key, recipe_get_expanded(recipe, entry->key));
    string_list known = references.assigned;
    add_recipe_variables(&known, recipe);

    error_list warnings = {};
    bool is_resolved = false, is_complete = false;
    EACH (entry, references.parameter_by_variable.entries) {
        const char *variable = entry->key;
        if (!is_resolved && !string_list_contains(known, variable)) {
            is_complete = add_indirect_variables(&known, recipe, request);
            is_resolved = true;
        }
        if (string_list_contains(known, variable))
            continue;
        const char *intended = find_intended_variable(variable, known);
        if (!is_complete && !intended)
            continue;
        struct error warning = {
            .message = str_format("no dependency sets $%s%s", variable,
                                  intended ? str_format("; did you mean $%s?", intended) : "")};
        recipe_set_error_location(recipe, entry->value, variable, &warning);
        PUSH(warnings, warning);
    }
    return warnings;
}
