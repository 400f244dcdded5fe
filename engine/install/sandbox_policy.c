#include "install/sandbox_policy.h"

#include "base/path.h"
#include "install/lmod_runtime.h"

#include <stdlib.h>

// A dependency may be installed in a home directory, and its module's variables say where. If they
// name only a subdirectory such as bin/, the rest of its tree is needed too.
static void add_environment_paths(string_list *paths, kv_list environment)
{
    EACH (variable, environment) {
        string_list entries = str_split(kv_get_value(*variable), ":");
        EACH (entry, entries) {
            if (**entry != '/')
                continue;
            PUSH(*paths, *entry);
            if (is_word_in(path_basename(*entry), "bin lib lib64 include"))
                PUSH(*paths, path_dirname(*entry));
        }
    }
}

// Adds `program`, which may be nullptr, and the lib directory of its prefix.
static void add_tool_paths(string_list *paths, const char *program)
{
    if (!program)
        return;
    PUSH(*paths, program);
    PUSH(*paths, path_join(path_dirname(path_dirname(program)), "lib"));
}

// Returns a policy that can read the two given directories, the installed software, eb-lite's own
// files, and the Lmod of `clean_environment`.
static struct sandbox_policy create_base_policy(const struct build_settings *settings,
                                                kv_list clean_environment,
                                                const char *work_directory,
                                                const char *target_directory)
{
    struct sandbox_policy policy = {
        .granted = settings->sandbox_readable,
        .readable =
            STRING_LIST(work_directory, settings->store.software_directory, target_directory,
                        path_get_helper(""), path_get_bundled(easyblock_kind.directory),
                        path_get_bundled(toolchain_kind.directory)),
    };
    string_list_add_all(&policy.readable,
                        lmod_find_runtime_paths(kv_list_get(clean_environment, "LMOD_CMD"),
                                                kv_list_get(clean_environment, "PATH")));
    string_list_add_all(&policy.readable, str_split(getenv("LD_LIBRARY_PATH"), ":"));
    return policy;
}

struct sandbox_policy sandbox_policy_create_read_only(const struct build_settings *settings,
                                                      kv_list environment,
                                                      const char *work_directory,
                                                      const char *module_root)
{
    struct sandbox_policy policy =
        create_base_policy(settings, environment, work_directory, module_root);
    add_environment_paths(&policy.readable, environment);
    return policy;
}

struct sandbox_policy sandbox_policy_create(const struct build_settings *settings,
                                            const struct worker_request *request,
                                            const struct workspace *workspace)
{
    struct sandbox_policy policy = create_base_policy(
        settings, request->clean_environment, workspace->directory, request->install_directory);
    string_list_add_all(&policy.readable, request->source_paths);
    EACH (definition, request->site->definitions) {
        const char *path = kv_get_value(*definition);
        PUSH(policy.readable, path);
        PUSH(policy.readable, path_join(path_dirname(path), "lib"));
    }
    add_environment_paths(&policy.readable, request->build_environment);
    add_environment_paths(&policy.readable, request->pass_environments);
    add_tool_paths(&policy.readable, request->ccache_path);
    add_tool_paths(&policy.readable, request->patchelf_path);

    policy.writable = STRING_LIST(workspace->build, workspace->home, workspace->modules,
                                  workspace->temporary, workspace->fifo);
    if (request->ccache_directory)
        PUSH(policy.writable, request->ccache_directory);
    return policy;
}
