#include "worker/linkage/audit_state.h"

#include "base/channel.h"
#include "base/path.h"

const char *audit_get_relative_path(const struct audit *audit, const char *path)
{
    return path + strlen(audit->root) + 1;
}

// Returns false if `key` was marked already.
static bool mark_reported(struct audit *audit, const char *key)
{
    if (map_get(&audit->reported, key))
        return false;
    map_put(&audit->reported, key, key);
    return true;
}

void audit_report(struct audit *audit, bool is_error, const char *message)
{
    string_list *messages = is_error ? &audit->errors : &audit->warnings;
    if (mark_reported(audit, str_format("%d %s", is_error, message)))
        PUSH(*messages, message);
}

bool audit_is_in_binary_directory(const struct audit *audit, const char *path)
{
    return string_list_contains(audit->binary_directories, path_dirname(path));
}

const char *audit_get_software_directory(const struct audit *audit)
{
    return path_dirname(path_dirname(audit->root));
}

bool audit_is_in_other_installation(const struct audit *audit, const char *path)
{
    if (path_is_within(path, audit->root) || path_is_within(audit->root, path))
        return false;
    EACH (root, audit->dependency_roots)
        if (path_is_within(path, *root))
            return true;
    // An installation is SOFTWARE_DIRECTORY/NAME/VERSION.
    return path_is_within(path_dirname(path_dirname(path)), audit_get_software_directory(audit));
}

bool audit_record_path(struct audit *audit, enum message_type type, const char *path)
{
    if (!mark_reported(audit, str_format("%d %s", type, path)))
        return false;
    channel_send_text(audit->worker->request->installer_channel, type, path);
    return true;
}
