#include "install/request_builder.h"

#include "base/directory.h"
#include "base/path.h"
#include "install/package_paths.h"
#include "plan/load_commands.h"
#include "recipe/template.h"

// Every run-time dependency of a toolchain's own recipe belongs to that toolchain. For any other
// recipe, the toolchain is the first run-time dependency.
static string_list list_external_toolchain_modules(const struct package *package)
{
    package_list roots = package->runtime_dependencies;
    if (!str_equal(recipe_get_expanded(package->recipe, "moduleclass")->text, "toolchain"))
        roots.count = roots.count && !toolchain_is_system(package->recipe->toolchain) ? 1 : 0;
    package_list closure = load_get_closure(roots);
    string_list names = {};
    EACH (member, closure)
        if ((*member)->is_external)
            PUSH(names, (*member)->load_name);
    return names;
}

struct worker_request worker_request_create(const struct package *package,
                                            const struct build_settings *settings)
{
    const char *module_root = store_get_module_root(&settings->store);
    package_list dependencies = load_get_direct_dependencies(package);
    struct worker_request request = {
        .action = package->action,
        .recipe_files = package->recipe->files,
        .option_values = package->recipe->option_values,
        .recipe_environment = package->recipe->environment_inputs,
        .site = settings->site,
        .toolchain_modules = list_external_toolchain_modules(package),
        .module_name = package->load_name,
        .module_commands =
            string_list_join(load_get_shell_lines(package_make_singleton_list(package), module_root,
                                                  settings->stack_modules),
                             "\n"),
        .planned_modulefiles = load_get_modulefiles(package->runtime_dependencies, module_root),
        .preload_commands = load_get_setup_commands(package, module_root),
        .modulepath_extension = package->modulepath_extension
                                    ? path_join(module_root, package->modulepath_extension)
                                    : nullptr,
        .install_directory = package_get_install_paths(package, &settings->store).directory,
        .module_root = load_get_module_directory(package, module_root),
        .last_step = package->is_requested ? settings->last_step : STEP_NONE,
        .skip_tests = settings->skip_tests,
        .skip_sanity_check = settings->skip_sanity_check,
        .uses_accelerators = settings->shortcuts,
        .max_jobs = settings->jobs,
    };
    request.adds_extensions = ((settings->skip_installed && package->is_requested) ||
                               value_is_true(recipe_get_value(package->recipe, "skip"))) &&
                              tree_has_files(request.install_directory);
    EACH (dependency, dependencies) {
        string_list_add_unique(&request.dependencies, (*dependency)->load_name);
        if ((*dependency)->is_external)
            PUSH(request.external_dependencies, (*dependency)->load_name);
    }
    return request;
}
