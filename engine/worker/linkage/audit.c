#include "worker/linkage/audit.h"

#include "base/directory.h"
#include "base/path.h"
#include "worker/elf_file.h"
#include "worker/ld_wrapper_env.h"
#include "worker/linkage/audit_state.h"
#include "worker/linkage/path_trace.h"

static constexpr size_t MAX_MESSAGES_SHOWN = 20;

// Returns a string that differs after any change to the file. It is never compared with the local
// clock, which may differ from that of an NFS server.
static const char *format_file_version(const struct stat *status)
{
    return str_format("%llx:%llx.%lx", (unsigned long long)status->st_ino,
                      (unsigned long long)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
}

// Adds a new or changed file to the matching list of the audit in `context`.
[[nodiscard]] static bool classify_file(const char *path, const struct stat *status, void *context,
                                        struct error *)
{
    struct audit *audit = context;
    const char *version = format_file_version(status);
    if (str_equal(version, map_get(&audit->file_versions, path)))
        return true;
    map_put(&audit->file_versions, path, version);
    struct elf_file file;
    if (S_ISLNK(status->st_mode))
        PUSH(audit->symlink_paths, path);
    else if (S_ISREG(status->st_mode) && elf_file_read(path, &file))
        PUSH(audit->elf_paths, path);
    else if (S_ISREG(status->st_mode) && (status->st_mode & 0111))
        PUSH(audit->executable_paths, path);
    return true;
}

[[nodiscard]] static bool remove_unsafe_rpaths(struct audit *audit, struct error *error)
{
    struct rpath_checker checker = {.build_directories = audit->build_directories};
    if (!rpath_remove_unsafe_entries(&checker, audit->elf_paths, &audit->rpath_removals, error))
        return false;
    EACH (removal, audit->rpath_removals)
        worker_log(audit->worker, "removed from the RPATH of %s: '%s'",
                   audit_get_relative_path(audit, removal->path),
                   string_list_join(removal->entries, "', '"));
    return true;
}

// Replaces remove_unsafe_rpaths() for --sanity-check-only, which must not change any file.
[[nodiscard]] static bool report_unsafe_rpaths(struct audit *audit, struct error *error)
{
    string_list descriptions = {};
    if (!rpath_list_unsafe_entries(audit->root, audit->build_directories.items[0], &descriptions,
                                   error))
        return false;
    EACH (description, descriptions)
        audit_report(audit, false, *description);
    return true;
}

static const char *format_messages(string_list messages)
{
    string_list shown = messages;
    shown.count = shown.count < MAX_MESSAGES_SHOWN ? shown.count : MAX_MESSAGES_SHOWN;
    size_t hidden_count = messages.count - shown.count;
    return str_format("\n  %s%s", string_list_join(shown, "\n  "),
                      hidden_count ? str_format("\n  and %zu more", hidden_count) : "");
}

[[nodiscard]] static bool start_audit(struct worker *worker, struct audit *audit,
                                      struct error *error)
{
    const struct worker_request *request = worker->request;
    // HOME is a subdirectory of the workspace, and the workspace is a subdirectory of the build
    // root.
    const char *build_root =
        path_dirname(path_dirname(kv_list_get(request->clean_environment, "HOME")));
    *audit = (struct audit){
        .worker = worker,
        .root = path_realpath(request->install_directory),
        .build_directories =
            STRING_LIST(path_trace_resolve(build_root).target,
                        path_trace_resolve(worker_get_temporary_directory(worker)).target),
        .dependency_roots = linker_get_module_roots(request->build_environment),
    };
    if (!audit->root)
        return fail_system(error, "cannot read %s", request->install_directory);
    string_list subdirectories = value_to_strings(worker_get_parameter(worker, "bin_lib_subdirs"));
    EACH (subdirectory, subdirectories)
        PUSH(audit->binary_directories,
             path_trace_resolve(path_join(audit->root, *subdirectory)).target);
    return tree_walk(audit->root, classify_file, audit, error);
}

bool audit_linkage(struct worker *worker, struct error *error)
{
    struct audit *audit = NEW(struct audit);
    if (!start_audit(worker, audit, error))
        return false;
    if (worker->request->action == ACTION_CHECK) {
        if (!report_unsafe_rpaths(audit, error))
            return false;
    } else {
        if (!remove_unsafe_rpaths(audit, error))
            return false;
        worker->completed_audit = audit;
    }
    audit_check_libraries(audit);
    audit_check_symlinks(audit);
    audit_check_scripts(audit);
    if (audit->warnings.count)
        worker_send_notice(worker, str_format("the linkage audit has warnings:%s",
                                              format_messages(audit->warnings)));
    if (!audit->errors.count)
        return true;
    error_set(error, STATUS_SANITY, "the linkage audit failed:%s", format_messages(audit->errors));
    return fail_with_hint(error,
                          "fix the dependencies, the link flags or the install step; a library "
                          "that only the compute nodes have, such as a GPU driver, goes in "
                          "allowed_libraries");
}

bool audit_clean_changed_files(struct worker *worker, struct error *error)
{
    struct audit *audit = worker->completed_audit;
    if (!audit)
        return true;
    worker->pending_title = nullptr;
    audit->elf_paths = (string_list){};
    audit->rpath_removals = (rpath_removal_list){};
    if (!tree_walk(audit->root, classify_file, audit, error))
        return false;
    return remove_unsafe_rpaths(audit, error);
}
