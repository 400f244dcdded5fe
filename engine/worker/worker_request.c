#include "worker/worker_request.h"

#include "base/struct_serializer.h"

// A request is never stored, so its keys can be the names of the members.
#define REQUEST_MEMBER(name) MEMBER(#name, struct worker_request, name)

static const struct member request_members[] = {
    REQUEST_MEMBER(snapshot_directory),
    REQUEST_MEMBER(option_values),
    REQUEST_MEMBER(recipe_environment),
    REQUEST_MEMBER(adds_extensions),
    REQUEST_MEMBER(module_name),
    REQUEST_MEMBER(module_commands),
    REQUEST_MEMBER(preload_commands),
    REQUEST_MEMBER(modulepath_extension),
    REQUEST_MEMBER(dependencies),
    REQUEST_MEMBER(external_dependencies),
    REQUEST_MEMBER(toolchain_modules),
    REQUEST_MEMBER(planned_modulefiles),
    REQUEST_MEMBER(source_paths),
    REQUEST_MEMBER(install_directory),
    REQUEST_MEMBER(build_directory),
    REQUEST_MEMBER(module_root),
    REQUEST_MEMBER(staged_module_root),
    REQUEST_MEMBER(build_environment),
    REQUEST_MEMBER(clean_environment),
    REQUEST_MEMBER(pass_environments),
    REQUEST_MEMBER(last_step),
    REQUEST_MEMBER(skip_tests),
    REQUEST_MEMBER(skip_sanity_check),
    REQUEST_MEMBER(uses_accelerators),
    REQUEST_MEMBER(ccache_path),
    REQUEST_MEMBER(ccache_directory),
    REQUEST_MEMBER(ccache_mebibytes),
    REQUEST_MEMBER(cache_archive),
    REQUEST_MEMBER(old_prefixes),
    REQUEST_MEMBER(new_prefixes),
    REQUEST_MEMBER(patchelf_path),
    REQUEST_MEMBER(sets_prefix_variables),
    REQUEST_MEMBER(max_jobs),
    REQUEST_MEMBER(jobserver_fifo),
    REQUEST_MEMBER(log_fd),
    REQUEST_MEMBER(checkpoint_fd),
    REQUEST_MEMBER(is_resuming),
    REQUEST_MEMBER(shell_term),
    REQUEST_MEMBER(shell_stdin),
    REQUEST_MEMBER(shell_stdout),
    REQUEST_MEMBER(shell_stderr),
    REQUEST_MEMBER(scheduler_channel),
    REQUEST_MEMBER(installer_channel),
    {},
};

struct worker_request *worker_request_copy(const struct worker_request *request)
{
    struct worker_request *copy = NEW(struct worker_request);
    *copy = *request;
    return copy;
}

const char *worker_request_get_staged_modulefile(const struct worker_request *request)
{
    return str_format("%s/%s.lua", request->staged_module_root, request->module_name);
}

kv_list worker_request_serialize(const struct worker_request *request)
{
    kv_list pairs = {};
    kv_list_add_number(&pairs, "action", request->action);
    recipe_files_serialize(request->recipe_files, &pairs);
    members_pack(request_members, request, &pairs);
    members_pack(site_members, request->site, &pairs);
    return pairs;
}

struct worker_request worker_request_deserialize(kv_list pairs)
{
    struct worker_request request = {.site = NEW(struct site_config),
                                     .action =
                                         (enum package_action)kv_list_get_number(pairs, "action"),
                                     .recipe_files = recipe_files_deserialize(pairs)};
    members_unpack(request_members, &request, pairs);
    members_unpack(site_members, request.site, pairs);
    return request;
}
