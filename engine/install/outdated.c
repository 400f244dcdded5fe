#include "install/outdated.h"

#include "base/path.h"
#include "plan/tweak/tweak.h"
#include "recipe/naming.h"
#include "store/record.h"

// Checks the files, the recipe and the dependencies of `installation`. The memory of the check is
// released, and the strings of the result are in the persistent arena.
static struct installation_status check_installation(const struct installation *installation,
                                                     const struct build_settings *settings,
                                                     struct map *identity_cache)
{
    struct arena_mark mark = arena_get_mark();
    struct file_check files = installation_check_files(installation, false);
    struct installation_status status =
        installation_get_status(&(struct state_request){.site = settings->site,
                                                        .installation = installation,
                                                        .files = &files,
                                                        .fetch = &settings->fetch,
                                                        .identity_cache = identity_cache});
    if (!status.reason && !status.recipe_path &&
        !tweak_is_generated_path(installation->recipe_path)) {
        status.state = INSTALLATION_RECIPE_CHANGED;
        status.reason = "the recipe no longer exists";
    }
    struct arena *previous_arena = arena_select(arena_get_persistent());
    status.reason = status.reason ? str_dup(status.reason) : nullptr;
    status.recipe_path = status.recipe_path ? str_dup(status.recipe_path) : nullptr;
    arena_restore(previous_arena);
    arena_release(mark);
    return status;
}

outdated_list outdated_find_all(installation_list installations,
                                const struct build_settings *settings)
{
    outdated_list outdated = {};
    struct map identity_cache = {};
    EACH (installation, installations) {
        struct installation_status status =
            check_installation(*installation, settings, &identity_cache);
        if (status.state != INSTALLATION_CURRENT)
            PUSH(outdated, ((struct outdated_installation){*installation, status}));
    }
    return outdated;
}

// Returns the set of modules whose installations the run has replaced, by their visible names.
static struct map collect_replaced_modules(const struct plan *plan,
                                           const struct build_result *results)
{
    struct map modules = {};
    EACH (package, plan->packages) {
        const struct build_result *result = &results[(*package)->index];
        if (result->status == BUILD_SUCCEEDED && result->replaced_installation)
            map_put(&modules, module_get_visible_name((*package)->module), *package);
    }
    return modules;
}

static bool depends_on_any(const struct installation *installation, const struct map *modules)
{
    struct error ignored; // an unreadable record lists no dependencies
    json_auto_t *record = record_read_summary(installation->paths.directory, &ignored);
    kv_list identities = json_get_string_list(record, "dependency_identities");
    string_list_add_all(&identities, json_get_string_list(record, "build_dependency_identities"));
    EACH (entry, identities)
        if (map_get(modules, kv_get_value(*entry)))
            return true;
    return false;
}

outdated_list outdated_find_dependents(const struct plan *plan, const struct build_result *results,
                                       const struct build_settings *settings)
{
    outdated_list outdated = {};
    struct map replaced_modules = collect_replaced_modules(plan, results);
    if (!replaced_modules.entries.count)
        return outdated;
    installation_list installations = inventory_read(&settings->store);
    struct map identity_cache = {};
    EACH (installation, installations) {
        struct arena_mark mark = arena_get_mark();
        bool is_dependent = depends_on_any(*installation, &replaced_modules);
        arena_release(mark);
        if (!is_dependent)
            continue;
        struct installation_status status =
            installation_get_status(&(struct state_request){.site = settings->site,
                                                            .installation = *installation,
                                                            .fetch = &settings->fetch,
                                                            .identity_cache = &identity_cache});
        if (status.state != INSTALLATION_CURRENT)
            PUSH(outdated, ((struct outdated_installation){*installation, status}));
    }
    return outdated;
}

const char *outdated_format_status(const struct outdated_installation *outdated)
{
    return str_format("%s is %s: %s", outdated->installation->module,
                      outdated->status.state == INSTALLATION_DAMAGED ? "damaged" : "out of date",
                      outdated->status.reason);
}

// Returns the recipe to rebuild `outdated` from: the current file if one was found, else the copy
// in the installation, else the file name to search for.
static const char *choose_recipe_argument(const struct outdated_installation *outdated)
{
    if (outdated->status.recipe_path)
        return outdated->status.recipe_path;
    const struct installation *installation = outdated->installation;
    const char *filename = str_format("%s-%s.eb", installation->name, installation->base_version);
    const char *copy =
        str_format("%s/%s/%s", installation->paths.directory, RECORD_DIRECTORY, filename);
    return installation->record_error || !is_file(copy) ? filename : copy;
}

static const char *format_rebuild_flags(const struct installation *installation)
{
    struct buffer flags = {};
    buffer_add(&flags, "--rebuild --robot");
    EACH (option, installation->option_values)
        buffer_format(&flags, " --set %s",
                      shell_quote(str_format("%s:%s", installation->name, *option)));
    if (strstr(installation->module, "/."))
        buffer_add(&flags, " --hidden");
    return buffer_get_string(&flags);
}

const char *outdated_format_rebuild_commands(outdated_list outdated)
{
    struct map recipes_by_flags = {};
    EACH (entry, outdated) {
        string_list *recipes = map_get_or_create(
            &recipes_by_flags, format_rebuild_flags(entry->installation), sizeof *recipes);
        PUSH(*recipes, shell_quote(choose_recipe_argument(entry)));
    }
    string_list commands = {};
    EACH (entry, recipes_by_flags.entries) {
        const string_list *recipes = entry->value;
        PUSH(commands, str_format("eb-lite %s %s", string_list_join(*recipes, " "), entry->key));
    }
    return string_list_join(commands, "\n  ");
}
