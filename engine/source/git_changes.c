#include "source/git_changes.h"

#include "base/file.h"
#include "base/path.h"
#include "source/git.h"
#include "source/url_util.h"

#include <git2.h>

// The reference under which the mirror stores the remote repository's default branch.
#define DEFAULT_BRANCH_REFERENCE "refs/remote-head"

// AUTO_FREE(commit) is the type git_commit, for a pointer that is freed at the end of its scope.
#define AUTO_FREE(type) CLEANUP(free_##type) git_##type
#define DEFINE_FREE(type)                                                                          \
    static void free_##type(git_##type **handle)                                                   \
    {                                                                                              \
        git_##type##_free(*handle);                                                                \
    }
DEFINE_FREE(repository)
DEFINE_FREE(object)
DEFINE_FREE(commit)
DEFINE_FREE(tree)
DEFINE_FREE(diff)

// Sets `error` to libgit2's last error for the URL or path `location`.
[[nodiscard]] static bool fail_libgit2(const char *location, struct error *error)
{
    const git_error *last_error = git_error_last();
    return fail(error, STATUS_DOWNLOAD, "cannot get %s: %s", url_strip_credentials(location),
                last_error ? last_error->message : "unknown git error");
}

// Returns the commit of `revision`, which the caller must free, or nullptr.
static git_commit *look_up_commit(git_repository *repository, const char *revision)
{
    git_object *object = nullptr;
    if (git_revparse_single(&object, repository, str_format("%s^{commit}", revision)) != 0)
        return nullptr;
    return (git_commit *)object;
}

// Updates the mirror `repository`, and sets `head` to the commit of `request`.
[[nodiscard]] static bool fetch_head(const struct git_changes_request *request,
                                     git_repository *repository, git_commit **head,
                                     struct error *error)
{
    string_list refspecs =
        STRING_LIST("+refs/heads/*:refs/heads/*", "+HEAD:" DEFAULT_BRANCH_REFERENCE);
    if (request->reference)
        PUSH(refspecs, str_format("+%s:%s", request->reference, request->reference));
    if (!git_fetch_refs(request->session, request->mirror_directory, refspecs, error))
        return false;
    *head = look_up_commit(repository, request->commit);
    if (!*head) {
        if (!git_fetch_all_refs(request->session, request->mirror_directory, error))
            return false;
        *head = look_up_commit(repository, request->commit);
    }
    if (!*head || !str_starts_with(git_oid_tostr_s(git_commit_id(*head)), request->commit))
        return fail(error, STATUS_NO_RECIPE, "%s has no commit %s",
                    url_strip_credentials(request->session->url), request->commit);
    return true;
}

// Returns the commit that the branch with the given `tip` was at just before it merged `head`, or
// `tip` if it has not merged `head`.
static git_oid find_tip_before_merge(git_repository *repository, const git_commit *tip,
                                     const git_oid *head)
{
    git_oid commit_id = *git_commit_id(tip);
    while (true) {
        AUTO_FREE(commit) *commit = nullptr;
        if (git_commit_lookup(&commit, repository, &commit_id) != 0 ||
            !git_commit_parentcount(commit))
            return *git_commit_id(tip);
        commit_id = *git_commit_parent_id(commit, 0);
        if (git_commit_parentcount(commit) > 1 &&
            git_oid_equal(git_commit_parent_id(commit, 1), head))
            return commit_id;
    }
}

// Sets `tip` to the latest commit of the branch that the pull request is for.
[[nodiscard]] static bool find_target_branch(const struct git_changes_request *request,
                                             git_repository *repository, git_commit **tip,
                                             struct error *error)
{
    const char *branch = request->target_branch ? request->target_branch : "develop";
    *tip = look_up_commit(repository, str_format("refs/heads/%s", branch));
    if (!*tip && !request->target_branch)
        *tip = look_up_commit(repository, DEFAULT_BRANCH_REFERENCE);
    if (*tip)
        return true;
    error_set(error, STATUS_NO_RECIPE, "%s has no branch '%s'",
              url_strip_credentials(request->session->url), branch);
    return fail_with_hint(error, "specify the pull request's target with --pr-target-branch");
}

// Sets `base` to the commit that `head` is compared with: the merge base of a pull request, or else
// the first parent. For a root commit, `base` stays nullptr.
[[nodiscard]] static bool find_base(const struct git_changes_request *request,
                                    git_repository *repository, const git_commit *head,
                                    git_commit **base, struct error *error)
{
    if (request->reference) {
        AUTO_FREE(commit) *tip = nullptr;
        if (!find_target_branch(request, repository, &tip, error))
            return false;
        const git_oid *head_id = git_commit_id(head);
        git_oid unmerged_tip = find_tip_before_merge(repository, tip, head_id);
        git_oid merge_base;
        if (git_merge_base(&merge_base, repository, &unmerged_tip, head_id) == 0 &&
            !git_oid_equal(&merge_base, head_id)) {
            if (git_commit_lookup(base, repository, &merge_base) != 0)
                return fail_libgit2(request->session->url, error);
            return true;
        }
    }
    if (git_commit_parentcount(head) && git_commit_parent(base, head, 0) != 0)
        return fail_libgit2(request->session->url, error);
    return true;
}

// Returns false for symbolic links, submodules and directories.
static bool is_regular_file(git_filemode_t mode)
{
    return mode == GIT_FILEMODE_BLOB || mode == GIT_FILEMODE_BLOB_EXECUTABLE;
}

static string_list list_changed_files(const git_diff *diff)
{
    string_list paths = {};
    for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
        const git_diff_file *file = &git_diff_get_delta(diff, i)->new_file;
        if (is_regular_file((git_filemode_t)file->mode) && !path_escapes(file->path) &&
            !strchr(file->path, '\n'))
            PUSH(paths, str_dup(file->path));
    }
    return paths;
}

// A recipe uses the patches in its own directory, so an unchanged recipe that mentions a changed
// patch must be written too.
static bool should_write_file(const char *path, const git_blob *blob, string_list changed_paths)
{
    if (!str_ends_with(path, ".eb") || string_list_contains(changed_paths, path))
        return true;
    EACH (changed_path, changed_paths) {
        const char *filename = path_basename(*changed_path);
        if (!str_ends_with(filename, ".eb") &&
            memmem(git_blob_rawcontent(blob), (size_t)git_blob_rawsize(blob), filename,
                   strlen(filename)))
            return true;
    }
    return false;
}

// Writes the needed files of `subdirectory` in `root_tree` to the same path below
// `output_directory`. `subdirectory` is "." for the root.
[[nodiscard]] static bool write_subdirectory(const git_tree *root_tree, const char *subdirectory,
                                             string_list changed_paths,
                                             const char *output_directory, struct error *error)
{
    bool is_root = str_equal(subdirectory, ".");
    AUTO_FREE(object) *subtree = nullptr;
    if (!is_root && git_object_lookup_bypath(&subtree, (const git_object *)root_tree, subdirectory,
                                             GIT_OBJECT_TREE) != 0)
        return fail_libgit2(subdirectory, error);
    const git_tree *tree = is_root ? root_tree : (const git_tree *)subtree;
    for (size_t i = 0; i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(tree, i);
        const char *name = git_tree_entry_name(entry);
        const char *path = is_root ? name : path_join(subdirectory, name);
        git_filemode_t mode = git_tree_entry_filemode(entry);
        if (!is_regular_file(mode) || path_escapes(path))
            continue;
        AUTO_FREE(object) *object = nullptr;
        if (git_tree_entry_to_object(&object, git_tree_owner(root_tree), entry) != 0)
            return fail_libgit2(path, error);
        const git_blob *blob = (const git_blob *)object;
        if (!should_write_file(path, blob, changed_paths))
            continue;
        if (!file_write(path_join(output_directory, path), git_blob_rawcontent(blob),
                        (size_t)git_blob_rawsize(blob), mode == GIT_FILEMODE_BLOB ? 0666 : 0777,
                        error))
            return false;
    }
    return true;
}

bool git_changes_write(const struct git_changes_request *request, const char *directory,
                       struct error *error)
{
    const char *url = request->session->url;
    git_libgit2_init();
    AUTO_FREE(repository) *repository = nullptr;
    if (git_repository_init(&repository, request->mirror_directory, true) != 0)
        return fail_libgit2(url, error);
    AUTO_FREE(commit) *head = nullptr;
    AUTO_FREE(commit) *base = nullptr;
    if (!fetch_head(request, repository, &head, error) ||
        !find_base(request, repository, head, &base, error))
        return false;
    AUTO_FREE(tree) *new_tree = nullptr;
    AUTO_FREE(tree) *old_tree = nullptr;
    if (git_commit_tree(&new_tree, head) != 0 || (base && git_commit_tree(&old_tree, base) != 0))
        return fail_libgit2(url, error);
    AUTO_FREE(diff) *diff = nullptr;
    if (git_diff_tree_to_tree(&diff, repository, old_tree, new_tree, nullptr) != 0)
        return fail_libgit2(url, error);

    string_list changed_paths = list_changed_files(diff);
    string_list subdirectories = {};
    EACH (path, changed_paths)
        string_list_add_unique(&subdirectories, strchr(*path, '/') ? path_dirname(*path) : ".");
    EACH (subdirectory, subdirectories)
        if (!write_subdirectory(new_tree, *subdirectory, changed_paths, directory, error))
            return false;
    return file_write_text(path_join(directory, CHANGED_FILES_LIST),
                           string_list_join(changed_paths, "\n"), error);
}
