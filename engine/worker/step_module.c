#include "worker/step_module.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "module/lmod.h"
#include "module/loaded_modules.h"
#include "module/modulefile_writer.h"
#include "worker/step_functions.h"
#include "worker/subpackage_build.h"

[[nodiscard]] static bool write_staged_modulefile(struct worker *worker, struct error *error)
{
    const struct worker_request *request = worker->request;
    struct modulefile_request modulefile = {.templates = &worker->templates,
                                            .root = request->install_directory,
                                            .dependencies = request->dependencies,
                                            .external_dependencies = request->external_dependencies,
                                            .toolchain_dependencies = request->toolchain_modules,
                                            .modulepath_extension = request->modulepath_extension,
                                            .is_relocated = worker->sets_prefix_variables,
                                            .is_dry_run = worker_is_dry_run(worker)};
    const char *text;
    if (!subpackages_collect_module_additions(worker, &modulefile, error))
        return false;
    if (!modulefile_generate(&modulefile, &text, error))
        return false;
    if (!step_function_call_module_hooks(worker, &text, error))
        return false;
    if (worker_is_dry_run(worker)) {
        worker_log(worker,
                   "writing %s/%s.lua, plus a line for each standard directory that contains "
                   "files:\n\n    %s",
                   request->module_root, request->module_name,
                   str_replace(str_trim(text), "\n", "\n    "));
        return true;
    }
    EACH (notice, modulefile.notices)
        worker_send_notice(worker, *notice);
    return file_write_text(worker_request_get_staged_modulefile(request), text, error);
}

[[nodiscard]] static bool load_module(struct worker *worker, struct error *error)
{
    const struct worker_request *request = worker->request;
    bool is_staged = request->action != ACTION_CHECK;
    string_list commands = {};
    string_list_add_all(&commands, request->preload_commands);
    // A preloaded module prepends its own directory to MODULEPATH, and that directory may contain
    // the old modulefile. The staged directory must therefore be added afterwards.
    if (is_staged && commands.count)
        PUSH(commands, str_format("use %s", shell_quote(request->staged_module_root)));
    else if (is_staged)
        kv_list_prepend(&worker->environment, "MODULEPATH", request->staged_module_root, ":");
    PUSH(commands, str_format("load %s", request->module_name));
    if (!directory_create(worker->working_directory, error))
        return false;

    // A module that is only checked may be another tool's, whose loads the plan cannot predict.
    kv_list planned_modulefiles = is_staged ? request->planned_modulefiles : (kv_list){};
    if (!lmod_run_commands(commands, &worker->environment, error) ||
        !loaded_modules_check_paths(planned_modulefiles, worker->environment, error))
        return fail_with_context(error, STATUS_SANITY, "the module %s does not work",
                                 request->module_name);
    return true;
}

bool step_run_module(struct worker *worker, struct error *error)
{
    const struct worker_request *request = worker->request;
    worker->environment = request->clean_environment;
    worker->working_directory = path_join(worker_get_temporary_directory(worker), "check");
    if (request->action != ACTION_CHECK && !write_staged_modulefile(worker, error))
        return false;
    if (request->skip_sanity_check && request->action != ACTION_BUILD)
        return true;
    worker_log(worker, "loading the module %s", request->module_name);
    if (worker_is_dry_run(worker))
        return true;
    return load_module(worker, error);
}
