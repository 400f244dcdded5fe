#include "worker/worker_init.h"

#include "recipe/recipe_loader.h"
#include "recipe/validate_build.h"
#include "worker/accel/accel.h"
#include "worker/jobserver_client.h"
#include "worker/passes.h"

static constexpr size_t MAX_BUILD_LUA_BYTES = 1024 * 1024 * 1024;

// Returns the value of a template that is known only during a build. `context` is the worker.
static const char *get_build_template(const char *name, void *context)
{
    struct worker *worker = context;
    if (str_equal(name, "installdir"))
        return worker->request->install_directory;
    if (str_equal(name, "builddir"))
        return worker->build_directory;
    if (str_equal(name, "start_dir"))
        return worker->start_directory;
    if (str_equal(name, "modulepath"))
        return worker->request->module_root;
    if (str_equal(name, "module_commands"))
        return worker->request->module_commands;
    return str_format("%d", jobserver_client_reserve(worker)); // %(parallel)s
}

[[nodiscard]] static bool load_recipe(struct worker *worker, struct error *error)
{
    const struct worker_request *request = worker->request;
    if (!recipe_load_files(worker->interpreter, request->recipe_files, (string_list){},
                           request->option_values, &worker->recipe, error))
        return false;
    struct recipe *recipe = worker->recipe;
    if (!recipe_validate(recipe, error))
        return false;
    // The remaining sources belong to the workers of the subpackages.
    recipe->sources.count = recipe->direct_source_count;
    recipe->snapshot_directory = request->snapshot_directory;
    recipe->module = request->module_name;
    EACH (subpackage, recipe->subpackages) {
        (*subpackage)->snapshot_directory = request->snapshot_directory;
        (*subpackage)->module = request->module_name;
    }
    return true;
}

bool worker_init(struct worker *worker, struct error *error)
{
    const struct worker_request *request = worker->request;
    worker->step = STEP_NONE;
    if (!load_recipe(worker, error))
        return false;
    if (!worker_is_dry_run(worker)) {
        worker->interpreter->timeout_seconds = 0;
        worker->interpreter->memory_limit = MAX_BUILD_LUA_BYTES;
    }
    worker->templates = (struct template_context){.recipe = worker->recipe,
                                                  .get_build_value = get_build_template,
                                                  .callback_context = worker};
    bool builds_in_place = request->action == ACTION_BUILD &&
                           value_is_true(recipe_get_value(worker->recipe, "buildininstalldir"));
    worker->build_directory =
        builds_in_place ? request->install_directory : request->build_directory;
    worker->working_directory = worker->start_directory = worker->build_directory;
    worker->environment = passes_select_request(request, 0)->build_environment;
    worker->accelerators = accel_create_state(worker);
    worker->sets_prefix_variables = request->sets_prefix_variables;
    return true;
}
