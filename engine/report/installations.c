#include "report/installations.h"

#include "base/map.h"
#include "report/console.h"
#include "report/units.h"

void report_installations(installation_list installations)
{
    size_t module_width = 0;
    EACH (installation, installations)
        if (strlen((*installation)->module) > module_width)
            module_width = strlen((*installation)->module);
    struct disk_usage total = {};
    EACH (entry, installations) {
        const struct installation *installation = *entry;
        printf("* %-*s  ", (int)module_width, sanitize_for_terminal(installation->module));
        if (installation->record_error)
            printf("damaged: %s\n", sanitize_for_terminal(installation->record_error));
        else
            printf("%s  %.10s  %s\n", installation->requested ? "requested " : "dependency",
                   sanitize_for_terminal(installation->installation_time),
                   format_disk_usage(installation->usage));
        total.file_count += installation->usage.file_count;
        total.byte_count += installation->usage.byte_count;
    }
    printf("%s: %s\n", format_count(installations.count, "installation"), format_disk_usage(total));
}

json_t *installations_to_json(installation_list installations)
{
    json_t *list = json_array();
    EACH (entry, installations) {
        const struct installation *installation = *entry;
        json_t *json = json_object();
        json_put(json, "module", json_from_string(installation->module));
        json_put(json, "installdir", json_from_string(installation->paths.directory));
        json_put(json, "requested", json_boolean(installation->requested));
        json_put(json, "installed", json_from_string(installation->installation_time));
        json_put(json, "sandbox", json_from_string(installation->sandbox));
        json_put(json, "files", json_integer(installation->usage.file_count));
        json_put(json, "bytes", json_integer(installation->usage.byte_count));
        json_put(json, "dependencies", json_from_string_list(installation->dependencies));
        json_put(json, "error", json_from_string(installation->record_error));
        json_array_append_new(list, json);
    }
    return list;
}

// A path in the dependency graph, from `dependent` to the installation that --why asks about.
struct dependency_chain {
    struct dependent dependent;
    const struct dependency_chain *next; // nullptr at that installation
};
typedef LIST(const struct dependency_chain *) dependency_chain_list;

// Returns a shortest chain to `installation` from each of its direct and indirect dependents.
static dependency_chain_list find_dependency_chains(const struct installation *installation)
{
    struct map chains_by_module = {};
    struct dependency_chain *last =
        map_get_or_create(&chains_by_module, installation->module, sizeof *last);
    last->dependent.module = installation->module;
    LIST(const struct installation *) queue = {};
    PUSH(queue, installation);
    dependency_chain_list chains = {};
    for (size_t i = 0; i < queue.count; i++) {
        const struct installation *dependency = queue.items[i];
        EACH (dependent, dependency->dependents) {
            if (map_get(&chains_by_module, dependent->module))
                continue;
            struct dependency_chain *chain =
                map_get_or_create(&chains_by_module, dependent->module, sizeof *chain);
            chain->dependent = *dependent;
            chain->next = map_get(&chains_by_module, dependency->module);
            PUSH(chains, chain);
            if (!dependent->installation)
                continue;
            // The two module names differ if an installation has a hidden and a visible modulefile.
            map_put(&chains_by_module, dependent->installation->module, chain);
            PUSH(queue, dependent->installation);
        }
    }
    return chains;
}

// The result is also a value of "chains" in the --json output, so its format must not change.
static const char *format_chain(const struct dependency_chain *chain)
{
    const struct installation *first = chain->dependent.installation;
    string_list modules = {};
    for (; chain; chain = chain->next)
        PUSH(modules, chain->dependent.module);
    return str_format("%s%s", string_list_join(modules, " -> "),
                      first && first->requested ? " (asked for)" : "");
}

static json_t *dependents_to_json(const struct installation *installation,
                                  dependency_chain_list chains, string_list built_modules)
{
    string_list direct_dependents = {}, formatted_chains = {};
    EACH (dependent, installation->dependents)
        PUSH(direct_dependents, dependent->module);
    EACH (chain, chains)
        PUSH(formatted_chains, format_chain(*chain));
    json_t *json = json_object();
    json_put(json, "module", json_from_string(installation->module));
    json_put(json, "requested", json_boolean(installation->requested));
    json_put(json, "needed_by", json_from_string_list(direct_dependents));
    json_put(json, "chains", json_from_string_list(formatted_chains));
    json_put(json, "built", json_from_string_list(built_modules));
    return json;
}

void report_dependents(const struct installation *installation, installation_list all_installations,
                       bool as_json)
{
    dependency_chain_list chains = find_dependency_chains(installation);
    string_list built_modules = {};
    EACH (other, all_installations)
        if (string_list_contains((*other)->build_dependencies, installation->module))
            PUSH(built_modules, (*other)->module);
    if (as_json) {
        report_json(dependents_to_json(installation, chains, built_modules));
        return;
    }
    printf("%s %s, and %s\n", sanitize_for_terminal(installation->module),
           installation->requested ? "was requested" : "was installed as a dependency",
           chains.count ? "is needed by:" : "nothing needs it to run.");
    EACH (chain, chains) {
        struct arena_mark mark = arena_get_mark();
        printf("* %s\n", sanitize_for_terminal(format_chain(*chain)));
        arena_release(mark);
    }
    if (built_modules.count)
        printf("It was used to build: %s\n",
               sanitize_for_terminal(string_list_join(built_modules, ", ")));
}

void report_outdated(outdated_list outdated)
{
    if (!outdated.count) {
        puts("Every installation matches its recipe.");
        return;
    }
    EACH (entry, outdated) {
        const struct installation_status *status = &entry->status;
        const char *recipe_path =
            status->recipe_path ? status->recipe_path : entry->installation->recipe_path;
        puts(sanitize_for_terminal(
            str_format("* %s: %s%s%s", entry->installation->module,
                       status->state == INSTALLATION_DAMAGED ? "damaged: " : "", status->reason,
                       *recipe_path ? str_format(" (%s)", recipe_path) : "")));
    }
    printf("To update them, run:\n  %s\n",
           sanitize_for_terminal(outdated_format_rebuild_commands(outdated)));
}

json_t *outdated_to_json(outdated_list outdated)
{
    json_t *list = json_array();
    EACH (entry, outdated) {
        json_t *json = json_object();
        json_put(json, "module", json_from_string(entry->installation->module));
        json_put(json, "state", json_from_string(installation_get_state_name(entry->status.state)));
        json_put(json, "reason", json_from_string(entry->status.reason));
        json_put(json, "recipe", json_from_string(entry->status.recipe_path));
        json_array_append_new(list, json);
    }
    return list;
}

void report_outdated_notices(FILE *stream, outdated_list outdated)
{
    if (!outdated.count)
        return;
    EACH (entry, outdated)
        fprintf(stream, "== NOTICE: %s\n", sanitize_for_terminal(outdated_format_status(entry)));
    fprintf(stream, "== To update %s, run:\n  %s\n", outdated.count == 1 ? "it" : "them",
            sanitize_for_terminal(outdated_format_rebuild_commands(outdated)));
}
