#include "worker/subpackage_build.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "module/lmod.h"
#include "module/modulefile_paths.h"
#include "recipe/subpackages.h"
#include "worker/checkpoint.h"
#include "worker/extension_list.h"
#include "worker/step_functions.h"
#include "worker/step_postproc.h"
#include "worker/step_runner.h"
#include "worker/step_sanity_check.h"
#include "worker/step_sources.h"

#include <ctype.h>

#define PARTIAL_MODULE "eb-lite-partial/1"

typedef LIST(struct worker *) worker_list;

// The module that gives each subpackage access to what the package has installed so far.
struct partial_module {
    struct modulefile_request modulefile;
    const char *path_lines; // the lines of the modulefile that depend on the installed files
    kv_list environment;    // has the module loaded
};

[[nodiscard]] static bool run_subpackage_step(struct worker *subpackage, enum step_id step,
                                              struct error *error)
{
    static const struct step_actions actions[STEP_COUNT] = {
        [STEP_EXTRACT] = {.default_action = step_run_extract},
        [STEP_PATCH] = {.default_action = step_run_patch},
        [STEP_PREPARE] = {.default_action = step_run_prepare},
        [STEP_SANITY_CHECK] = {.default_action = step_run_sanity_check},
    };
    return step_run(subpackage, step, &actions[step], error);
}

// Returns a copy of `parent` for `recipe`, whose sources start at `source_index` in the request.
static struct worker *create_worker(const struct worker *parent, struct recipe *recipe,
                                    size_t source_index)
{
    struct worker_request *request = worker_request_copy(parent->request);
    if (request->source_paths.count)
        request->source_paths = (string_list){.items = request->source_paths.items + source_index,
                                              .count = recipe->sources.count};
    struct worker *worker = NEW(struct worker);
    *worker = *parent;
    worker->request = request;
    worker->recipe = recipe;
    worker->templates.recipe = recipe;
    worker->templates.callback_context = worker;
    worker->source_directories = (string_list){};
    worker->pass = 0;
    worker->reserved_jobs = 0;
    worker->pending_title = nullptr;
    return worker;
}

// Returns a new worker for each subpackage of `parent` that has the given `role`.
static worker_list create_workers(const struct worker *parent, enum recipe_role role)
{
    worker_list workers = {};
    size_t source_index = parent->recipe->direct_source_count;
    EACH (recipe, parent->recipe->subpackages) {
        if ((*recipe)->role == role)
            PUSH(workers, create_worker(parent, *recipe, source_index));
        source_index += (*recipe)->sources.count;
    }
    return workers;
}

// Copies the details of a failure to `parent`, from which the failure is reported. Returns false.
[[nodiscard]] static bool propagate_failure(const struct worker *subpackage, struct worker *parent,
                                            struct error *error)
{
    parent->failed_command = subpackage->failed_command;
    parent->failed_output_offset = subpackage->failed_output_offset;
    parent->working_directory = subpackage->working_directory;
    parent->environment = subpackage->environment;
    const struct recipe *recipe = subpackage->recipe;
    return fail_with_context(error, error->status, "the %s %s", recipe_role_get_name(recipe->role),
                             recipe->name);
}

// Appends the result of the easyblock's `module` function to `additions`, unless it is a duplicate.
[[nodiscard]] static bool append_easyblock_additions(const struct worker *worker,
                                                     value_list *additions, struct error *error)
{
    const struct easyblock *easyblock = worker->recipe->easyblock;
    if (!easyblock)
        return true;
    // The function needs the build environment, which `worker` no longer has in the module step.
    struct worker build_worker = *worker;
    build_worker.pending_title = nullptr;
    build_worker.environment = worker->request->build_environment;
    build_worker.working_directory = worker->request->build_directory;
    const struct value *result;
    if (!step_function_query_easyblock(&build_worker, "module", &result, error))
        return false;
    EACH (addition, *additions)
        if (value_equals(*addition, result))
            return true;
    PUSH(*additions, result);
    if (result->kind != VALUE_NONE && !modulefile_check_additions(result, error))
        return fail_with_context(error, STATUS_BAD_EASYBLOCK, "the easyblock %s", easyblock->name);
    return true;
}

static bool has_any_parameter(struct worker *subpackage, string_list parameters)
{
    EACH (parameter, parameters)
        if (value_is_true(modulefile_get_parameter(&subpackage->templates, *parameter)))
            return true;
    return false;
}

bool subpackages_collect_module_additions(struct worker *worker,
                                          struct modulefile_request *modulefile,
                                          struct error *error)
{
    if (!append_easyblock_additions(worker, &modulefile->additions, error))
        return false;
    string_list module_parameters = str_split(SUBPACKAGE_MODULE_PARAMETERS, " ");
    for (enum recipe_role role = ROLE_COMPONENT; role <= ROLE_EXTENSION; role++) {
        worker_list subpackages = create_workers(worker, role);
        EACH (subpackage, subpackages) {
            if (!append_easyblock_additions(*subpackage, &modulefile->additions, error))
                return false;
            if (has_any_parameter(*subpackage, module_parameters))
                PUSH(modulefile->subpackages, &(*subpackage)->templates);
        }
    }
    return true;
}

// Updates the environment of `module`. Lmod runs again only if the installation has gained a
// directory that changes the modulefile.
[[nodiscard]] static bool load_partial_module(struct worker *parent, struct partial_module *module,
                                              struct error *error)
{
    struct modulefile_request modulefile = module->modulefile;
    struct arena_mark mark = arena_get_mark();
    struct buffer path_lines = {};
    modulefile_write_paths(&path_lines, &modulefile);
    if (str_equal(buffer_get_string(&path_lines), module->path_lines)) {
        arena_release(mark);
        return true;
    }
    const char *text;
    if (!modulefile_generate(&modulefile, &text, error))
        return false;
    module->path_lines = buffer_get_string(&path_lines);
    module->environment = parent->environment;
    if (worker_is_dry_run(parent))
        return true;
    const char *directory = path_join(parent->request->build_directory, ".modules");
    kv_list_prepend(&module->environment, "MODULEPATH", directory, ":");
    if (!file_write_text(path_join(directory, PARTIAL_MODULE ".lua"), text, error))
        return false;
    return lmod_run_commands(STRING_LIST("load " PARTIAL_MODULE), &module->environment, error);
}

// Returns the letters, digits and underscores of `extension_name`, or "_" if it has none.
static const char *make_directory_name(const char *extension_name)
{
    struct buffer name = {};
    for (const char *c = extension_name; *c; c++)
        if (isalnum((unsigned char)*c) || *c == '_')
            buffer_add_bytes(&name, c, 1);
    return name.length ? name.bytes : "_";
}

// Components are extracted into the package's build directory, and each extension into its own
// subdirectory.
[[nodiscard]] static bool extract_subpackage(struct worker *subpackage, struct error *error)
{
    bool is_extension = subpackage->recipe->role == ROLE_EXTENSION;
    const char *shared_directory = subpackage->build_directory;
    const char *directory = shared_directory;
    if (is_extension)
        directory = path_join(subpackage->request->build_directory,
                              make_directory_name(subpackage->recipe->name));
    subpackage->working_directory = subpackage->start_directory = directory;
    // A resumed build may find the files of the failed attempt there.
    if (is_extension && subpackage->resume_checkpoint && !tree_remove(directory, error))
        return false;
    if (!worker_is_dry_run(subpackage) && !directory_create(directory, error))
        return false;

    subpackage->build_directory = directory;
    if (!run_subpackage_step(subpackage, STEP_EXTRACT, error))
        return false;
    subpackage->build_directory = shared_directory;
    if (!subpackage->source_directories.count)
        PUSH(subpackage->source_directories, subpackage->working_directory);
    return true;
}

// EasyBuild resolves a component's start_dir against the build directory, and applies the
// component's patches in the result.
static void apply_easybuild_start_dir(struct worker *component)
{
    const char *start_dir = worker_get_parameter(component, "start_dir")->text;
    const char *directory = path_make_absolute(path_join(component->build_directory, start_dir));
    subpackage_set_parameter(component->recipe, "start_dir", value_new_string(""));
    component->source_directories.items[0] = directory;
    component->working_directory = component->start_directory = directory;
}

// A component must be extracted already.
[[nodiscard]] static bool build_subpackage(struct worker *subpackage, struct error *error)
{
    const struct recipe *recipe = subpackage->recipe;
    if (recipe->role == ROLE_EXTENSION && !extract_subpackage(subpackage, error))
        return false;
    if (recipe->role == ROLE_COMPONENT && recipe->easybuild_compat)
        apply_easybuild_start_dir(subpackage);
    kv_list initial_environment = subpackage->environment;
    if (!run_subpackage_step(subpackage, STEP_PATCH, error))
        return false;
    size_t pass_count = recipe_get_pass_count(recipe);
    for (subpackage->pass = 0; subpackage->pass < pass_count; subpackage->pass++) {
        subpackage->environment = initial_environment;
        for (enum step_id step = STEP_PREPARE; step <= STEP_INSTALL; step++)
            if (!run_subpackage_step(subpackage, step, error))
                return false;
    }
    return step_run_postinstall(subpackage, error);
}

[[nodiscard]] static bool query_versions(struct worker *extension, struct extension_entry *entry,
                                         struct error *error)
{
    const struct value *version;
    if (!step_function_query_easyblock(extension, "installed_version", &version, error))
        return false;
    *entry = (struct extension_entry){.recipe_version = extension->recipe->version,
                                      .detected_version = version->text ? version->text : ""};
    return true;
}

// The easyblock's is_installed function alone would also accept another version, or a dependency's
// copy, so the versions must match `extension_list` too.
[[nodiscard]] static bool query_is_installed(struct worker *subpackage,
                                             const struct map *extension_list, bool *is_installed,
                                             struct error *error)
{
    const char *name = subpackage->recipe->name;
    struct extension_entry current;
    if (!query_versions(subpackage, &current, error))
        return false;
    // A dry run cannot detect the version.
    const struct extension_entry *recorded = map_get(extension_list, name);
    if (worker_is_dry_run(subpackage) && recorded)
        current.detected_version = recorded->detected_version;
    *is_installed = false;
    if (!extension_list_is_current(extension_list, name, current))
        return true;
    const struct value *result;
    if (!step_function_query_easyblock(subpackage, "is_installed", &result, error))
        return false;
    *is_installed = value_is_true(result);
    return true;
}

[[nodiscard]] static bool record_extension(struct worker *extension, struct map *extension_list,
                                           struct error *error)
{
    struct extension_entry entry;
    if (!query_versions(extension, &entry, error))
        return false;
    return extension_list_add(extension_list, extension->request->install_directory,
                              extension->recipe->name, entry, error);
}

// `number` and `count` are for the progress display.
[[nodiscard]] static bool install_subpackage(struct worker *subpackage, size_t number, size_t count,
                                             struct map *extension_list, struct error *error)
{
    const struct recipe *recipe = subpackage->recipe;
    bool is_installed = false;
    if (subpackage->request->adds_extensions &&
        !query_is_installed(subpackage, extension_list, &is_installed, error))
        return false;
    const char *title = str_format(
        "%s %s %s %s (%zu/%zu)", is_installed ? "skipping" : "installing",
        recipe_role_get_name(recipe->role), recipe->name, recipe->version, number, count);
    subpackage->pending_title = title;
    worker_log(subpackage, "%s", title);
    if (is_installed)
        return true;
    if (!build_subpackage(subpackage, error))
        return false;
    if (recipe->role != ROLE_EXTENSION || worker_is_dry_run(subpackage))
        return true;
    return record_extension(subpackage, extension_list, error);
}

[[nodiscard]] static bool install_subpackages(struct worker *parent, worker_list subpackages,
                                              struct error *error)
{
    const char *root = parent->request->install_directory;
    struct partial_module module = {
        .modulefile = {.templates = &parent->templates, .root = root, .is_partial = true}};
    if (!subpackages_collect_module_additions(parent, &module.modulefile, error))
        return false;
    struct map extension_list = extension_list_read(root);
    for (size_t number = 1; number <= subpackages.count; number++) {
        struct worker *subpackage = subpackages.items[number - 1];
        const struct recipe *recipe = subpackage->recipe;
        // An extension that is only a name belongs to the package itself, and is only checked.
        if (!*recipe->version)
            continue;
        if (recipe->role == ROLE_EXTENSION) {
            const char *title = str_format("the extension %s", recipe->name);
            if (!checkpoint_begin_item(parent, STEP_EXTENSIONS, number, title, nullptr))
                continue;
        }
        if (!load_partial_module(parent, &module, error))
            return false;
        subpackage->environment = module.environment;
        subpackage->working_directory = parent->request->build_directory;
        if (!install_subpackage(subpackage, number, subpackages.count, &extension_list, error))
            return propagate_failure(subpackage, parent, error);
    }
    return true;
}

bool subpackages_install_components(struct worker *worker, struct error *error)
{
    worker_list components = create_workers(worker, ROLE_COMPONENT);
    if (!components.count)
        return true;
    const struct value *needs_components;
    if (!step_function_query_easyblock(worker, "needs_components", &needs_components, error))
        return false;
    if (needs_components != &value_none && !value_is_true(needs_components))
        return true;

    string_list source_directories = {};
    EACH (component, components) {
        if (!extract_subpackage(*component, error))
            return propagate_failure(*component, worker, error);
        PUSH(source_directories, (*component)->source_directories.items[0]);
    }
    if (!install_subpackages(worker, components, error))
        return false;
    // The postproc step searches these directories for license files.
    string_list_add_all(&worker->source_directories, source_directories);
    return true;
}

bool subpackages_install_extensions(struct worker *worker, struct error *error)
{
    worker_list extensions = create_workers(worker, ROLE_EXTENSION);
    if (!extensions.count)
        return true;
    if (!install_subpackages(worker, extensions, error))
        return false;
    checkpoint_begin_item(worker, STEP_EXTENSIONS, extensions.count + 1,
                          "the end of the extensions", nullptr);
    return true;
}

[[nodiscard]] static bool check_components(struct worker *worker, struct error *error)
{
    string_list names = value_to_strings(worker_get_parameter(worker, "sanity_check_components"));
    bool checks_all = value_is_true(worker_get_parameter(worker, "sanity_check_all_components"));
    worker_list components = create_workers(worker, ROLE_COMPONENT);
    EACH (component, components) {
        if (!checks_all && !string_list_contains(names, (*component)->recipe->name))
            continue;
        if (!run_subpackage_step(*component, STEP_SANITY_CHECK, error))
            return propagate_failure(*component, worker, error);
    }
    return true;
}

[[nodiscard]] static bool check_extension(struct worker *extension, struct error *error)
{
    bool has_checks = recipe_has_parameter(extension->recipe, "sanity_check_paths") ||
                      recipe_has_parameter(extension->recipe, "sanity_check_commands");
    if (has_checks && !step_run_sanity_check(extension, error))
        return false;
    return step_function_call_easyblock(extension, "after_sanitycheck", error);
}

bool subpackages_run_sanity_checks(struct worker *worker, struct error *error)
{
    if (!check_components(worker, error))
        return false;
    if (worker->request->site->skip_extensions)
        return true;
    worker_list extensions = create_workers(worker, ROLE_EXTENSION);
    EACH (extension, extensions)
        if (!check_extension(*extension, error))
            return propagate_failure(*extension, worker, error);
    return true;
}
