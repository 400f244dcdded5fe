#include "source/git.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "source/archive_util.h"
#include "source/url_util.h"

#include <stdlib.h>

// The mode of a submodule in a git tree.
constexpr long GITLINK_MODE = 0160000;

const char *git_normalize_url(const char *url)
{
    if (git_url_is_local(url)) {
        bool is_path = !str_starts_with(url, "file://");
        if (is_path)
            url = path_make_absolute(url); // git runs in another directory
        if (is_directory(is_path ? url : url_decode(url_skip_scheme(url))))
            return url;
    }
    return str_ends_with(url, ".git") ? url : str_format("%s.git", url);
}

bool git_resolve_tag(const struct git_session *session, struct git_origin *origin,
                     struct error *error)
{
    // The order of preference is: the commit of an annotated tag, a lightweight tag, a branch (as
    // with `git clone --branch`), and a full reference.
    string_list names = STRING_LIST(str_format("refs/tags/%s^{}", origin->tag),
                                    str_format("refs/tags/%s", origin->tag),
                                    str_format("refs/heads/%s", origin->tag), origin->tag);
    string_list arguments = STRING_LIST("ls-remote", "--", session->url);
    string_list_add_all(&arguments, names);
    struct buffer output = {};
    if (!git_run_command(session, nullptr, arguments, &output, error))
        return false;
    // Each line is COMMIT<tab>NAME.
    string_list columns = str_split(buffer_get_string(&output), "\t\n");
    EACH (name, names)
        for (size_t i = 1; i < columns.count; i += 2)
            if (str_equal(columns.items[i], *name)) {
                origin->commit = columns.items[i - 1];
                return true;
            }
    return fail(error, STATUS_NO_SOURCE, "%s has no tag '%s'", url_strip_credentials(session->url),
                origin->tag);
}

bool git_fetch_refs(const struct git_session *session, const char *directory, string_list refspecs,
                    struct error *error)
{
    // Under safe.bareRepository=explicit, git uses a bare repository only with --git-dir.
    bool is_bare = !path_exists(path_join(directory, ".git"));
    string_list arguments =
        STRING_LIST(is_bare ? "--git-dir=." : "--git-dir=.git", "fetch", "--progress",
                    "--no-recurse-submodules", "--", session->url);
    string_list_add_all(&arguments, refspecs);
    return git_run_command(session, directory, arguments, nullptr, error);
}

bool git_fetch_all_refs(const struct git_session *session, const char *directory,
                        struct error *error)
{
    return git_fetch_refs(session, directory, STRING_LIST("+refs/*:refs/other/*"), error);
}

// Returns the full ID, or nullptr if the clone has no commit whose ID starts with `commit`.
static const char *find_commit(const struct git_session *session, const char *directory,
                               const char *commit)
{
    struct buffer output = {};
    if (!git_run_command(session, directory,
                         STRING_LIST("rev-parse", "--verify", str_format("%s^{commit}", commit)),
                         &output, &(struct error){}))
        return nullptr;
    const char *commit_id = str_trim(buffer_get_string(&output));
    return str_starts_with(commit_id, str_to_lower(commit)) ? commit_id : nullptr;
}

[[nodiscard]] static bool check_out_submodules(const struct git_session *session,
                                               const struct git_origin *origin,
                                               const char *directory, struct error *error)
{
    if (!origin->is_recursive && !origin->submodule_paths.count)
        return true;
    string_list arguments = STRING_LIST("submodule", "update", "--init", "--progress");
    if (origin->is_recursive)
        PUSH(arguments, "--recursive");
    PUSH(arguments, "--");
    EACH (path, origin->submodule_paths)
        PUSH(arguments, str_format(":%s", *path));
    return git_run_command(session, directory, arguments, nullptr, error);
}

[[nodiscard]] static bool check_out_commit(const struct git_session *session,
                                           const struct git_origin *origin, const char *directory,
                                           struct error *error)
{
    if (!git_run_command(session, directory,
                         STRING_LIST("clone", "--no-checkout", "--no-local", "--progress",
                                     "--template=", "--", session->url, "."),
                         nullptr, error))
        return false;
    const char *commit_id = find_commit(session, directory, origin->commit);
    if (!commit_id) {
        if (!git_fetch_all_refs(session, directory, error))
            return false;
        commit_id = find_commit(session, directory, origin->commit);
    }
    if (!commit_id)
        return fail(error, STATUS_NO_SOURCE, "%s has no commit %s",
                    url_strip_credentials(session->url), origin->commit);
    if (!git_run_command(session, directory,
                         STRING_LIST("checkout", "--force", "--progress", "--detach", commit_id),
                         nullptr, error))
        return false;
    return check_out_submodules(session, origin, directory, error);
}

struct checkout_packer {
    struct archive *archive;
    const struct git_session *session;
    const char *checkout_directory;
    const char *top_directory; // the name of `checkout_directory` in the archive
    time_t modification_time;
};

// Adds the file at `path` in the checkout to the archive, with a normalized mode and time.
[[nodiscard]] static bool add_entry(const struct checkout_packer *packer, const char *path,
                                    struct error *error)
{
    const char *name =
        str_format("%s%s", packer->top_directory, path + strlen(packer->checkout_directory));
    struct stat status;
    if (lstat(path, &status) != 0)
        return fail_system(error, "cannot find %s in the checkout", name);
    mode_t mode = status.st_mode;
    mode_t permissions = mode & S_IXUSR ? 0755 : 0644;
    CLEANUP(archive_cleanup_entry) struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, (mode & S_IFMT) | (S_ISLNK(mode) ? 0777 : permissions));
    archive_entry_set_mtime(entry, packer->modification_time, 0);
    if (S_ISLNK(mode))
        archive_entry_set_symlink(entry, symlink_read(path));
    archive_entry_set_size(entry, S_ISREG(mode) ? status.st_size : 0);
    if (archive_write_header(packer->archive, entry) < ARCHIVE_WARN)
        return fail_system(error, "cannot archive %s", name);
    if (S_ISREG(mode) && !archive_add_file_content(packer->archive, path, error))
        return fail_with_context(error, error->status, "cannot archive %s", name);
    return true;
}

// Adds the files of the repository in `directory`, and of its checked-out submodules. They are in
// the order of the git tree, on which the checksums in recipes depend.
[[nodiscard]] static bool pack_files(const struct checkout_packer *packer, const char *directory,
                                     struct error *error)
{
    struct buffer output = {};
    if (!git_run_command(packer->session, directory,
                         STRING_LIST("ls-tree", "-r", "-t", "-z", "HEAD"), &output, error))
        return false;
    // Each entry is MODE TYPE ID<tab>PATH, and ends with a null byte.
    string_list entries = kv_list_unpack(output.bytes, output.length);
    EACH (entry, entries) {
        const char *path = path_join(directory, *entry + strcspn(*entry, "\t") + 1);
        if (!add_entry(packer, path, error))
            return false;
        bool is_submodule = strtol(*entry, nullptr, 8) == GITLINK_MODE;
        if (is_submodule && path_exists(path_join(path, ".git")) &&
            !pack_files(packer, path, error))
            return false;
    }
    return true;
}

// A tree visitor that adds `path` if it is a .git entry or is below one.
[[nodiscard]] static bool pack_history_file(const char *path, const struct stat *, void *context,
                                            struct error *error)
{
    const struct checkout_packer *packer = context;
    const char *relative_path = path + strlen(packer->checkout_directory);
    if (!strstr(str_format("%s/", relative_path), "/.git/"))
        return true;
    return add_entry(packer, path, error);
}

[[nodiscard]] static bool pack_checkout(struct checkout_packer *packer, bool keeps_history,
                                        struct error *error)
{
    const char *directory = packer->checkout_directory;
    if (!add_entry(packer, directory, error))
        return false;
    struct buffer commit_time = {};
    if (!git_run_command(packer->session, directory,
                         STRING_LIST("log", "-1", "--no-show-signature", "--format=%ct"),
                         &commit_time, error))
        return false;
    packer->modification_time = (time_t)strtoll(buffer_get_string(&commit_time), nullptr, 10);
    if (!pack_files(packer, directory, error))
        return false;
    if (!keeps_history)
        return true;
    return tree_walk(directory, pack_history_file, packer, error);
}

[[nodiscard]] static bool check_out_and_pack(const struct git_session *session,
                                             const struct git_origin *origin,
                                             const char *checkout_directory, const char *path,
                                             struct error *error)
{
    if (!tree_remove(checkout_directory, error) || !directory_create(checkout_directory, error))
        return false;
    if (!check_out_commit(session, origin, checkout_directory, error))
        return false;
    CLEANUP(archive_cleanup) struct archive *archive = archive_write_new();
    archive_write_set_format_gnutar(archive);
    if (archive_write_open_filename(archive, path) != ARCHIVE_OK)
        return fail_system(error, "cannot write %s", path);
    struct checkout_packer packer = {.archive = archive,
                                     .session = session,
                                     .checkout_directory = checkout_directory,
                                     .top_directory = origin->directory};
    if (!pack_checkout(&packer, origin->keeps_history, error))
        return false;
    if (archive_write_close(archive) != ARCHIVE_OK)
        return fail_system(error, "cannot write %s", path);
    return true;
}

bool git_write_archive(const struct git_session *session, const struct git_origin *origin,
                       const char *path, struct error *error)
{
    const char *checkout_directory = str_format("%s.clone", path);
    bool succeeded = check_out_and_pack(session, origin, checkout_directory, path, error);
    // If the removal fails, the next call removes the directory first.
    (void)tree_remove(checkout_directory, &(struct error){});
    return succeeded;
}
