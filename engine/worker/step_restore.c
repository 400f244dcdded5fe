#include "worker/step_restore.h"

#include "base/channel.h"
#include "source/unpack.h"
#include "store/record.h"
#include "worker/relocate.h"
#include "worker/step_postproc.h"

// The recipe may set the parameter, even to an empty table, or the easyblock may have a default.
static bool has_prefix_variables(const struct recipe *recipe)
{
    return recipe_has_parameter(recipe, "prefix_variables") ||
           value_is_true(recipe_get_value(recipe, "prefix_variables"));
}

bool step_run_restore(struct worker *worker, struct error *error)
{
    const struct worker_request *request = worker->request;
    worker_log(worker, "unpacking the build of %s in %s",
               kv_list_get(request->old_prefixes, PREFIX_KEY_SOFTWARE), request->install_directory);
    const char *top_directory;
    if (!archive_unpack(request->cache_archive, INSTALLATION_ARCHIVE_NAME,
                        request->install_directory, &top_directory, error))
        return false;

    struct relocation relocation = {.old_prefixes = request->old_prefixes,
                                    .new_prefixes = request->new_prefixes,
                                    .patchelf_path = request->patchelf_path,
                                    .has_prefix_variables = has_prefix_variables(worker->recipe)};
    if (!relocate_installation(request->install_directory, &relocation, error))
        return false;
    worker->sets_prefix_variables = str_equal(relocation.compiled_paths, COMPILED_PATHS_VOID);
    channel_send(request->installer_channel,
                 &(struct message){.type = MESSAGE_COMPILED_PATHS,
                                   .compiled_paths = relocation.compiled_paths});
    return step_finalize_for_prefix(worker, error);
}
