// The Landlock backend. The supervisor checks the accesses that Landlock cannot restrict.
#include "sandbox/backend.h"

#include "base/directory.h"
#include "base/key_value.h"
#include "base/path.h"

// A directory with more entries is assumed to contain other users' homes, each of which may be a
// slow network mount. None of its entries is made readable.
constexpr size_t MAX_SIBLINGS = 256;

// Makes `directory` readable, except for the `hidden` paths. Landlock has only allow rules, so this
// adds a rule for each sibling of each ancestor of a hidden path.
static void add_readable_paths(kv_list *command, const char *directory, string_list hidden)
{
    bool contains_hidden_path = false;
    EACH (path, hidden) {
        if (str_equal(*path, directory))
            return;
        contains_hidden_path |= path_is_within(*path, directory);
    }
    if (!contains_hidden_path) {
        kv_list_add(command, "readable", directory);
        return;
    }
    string_list names = directory_list_names(directory);
    if (names.count > MAX_SIBLINGS)
        return;
    EACH (name, names)
        if (!is_symlink(path_join(directory, *name)))
            add_readable_paths(command, path_join(directory, *name), hidden);
}

static string_list build_landlock_command(const struct sandbox *,
                                          const struct sandbox_policy *policy)
{
    kv_list command = supervisor_build_command(policy, "landlock files sockets");
    supervisor_share_scratch_directories(&command);
    string_list hidden = sandbox_list_private_directories(policy), readable = STRING_LIST("/");
    string_list_add_all(&readable, policy->readable);
    string_list_add_all(&readable, policy->granted);
    string_list canonical_paths = {};
    EACH (path, readable) {
        const char *canonical_path = path_realpath(*path);
        if (canonical_path)
            string_list_add_unique(&canonical_paths, canonical_path);
    }
    EACH (path, canonical_paths)
        add_readable_paths(&command, *path, hidden);
    return command;
}

bool landlock_probe(struct sandbox *sandbox, struct error *error)
{
    sandbox->build_command = build_landlock_command;
    sandbox->can_guard = true;
    return sandbox_probe_writes(sandbox, error);
}
