// Each entry of worker_request.pass_environments has the form "PASS NAME=VALUE".
#include "worker/passes.h"

void passes_add_environment(struct worker_request *request, size_t pass, kv_list environment)
{
    EACH (variable, environment)
        PUSH(request->pass_environments, str_format("%zu %s", pass, *variable));
}

const struct worker_request *passes_select_request(const struct worker_request *request,
                                                   size_t pass)
{
    const char *prefix = str_format("%zu ", pass);
    kv_list environment = {};
    EACH (entry, request->pass_environments)
        if (str_starts_with(*entry, prefix))
            PUSH(environment, *entry + strlen(prefix));
    if (!environment.count)
        return request;
    struct worker_request *selected = worker_request_copy(request);
    selected->build_environment = environment;
    return selected;
}

string_list passes_list_modulefiles(const struct worker_request *request)
{
    string_list modulefiles = str_split(kv_list_get(request->build_environment, "_LMFILES_"), ":");
    EACH (entry, request->pass_environments)
        if (str_ends_with(kv_get_key(*entry), " _LMFILES_"))
            string_list_add_all(&modulefiles, str_split(kv_get_value(*entry), ":"));
    return modulefiles;
}
