// Creates and enforces the Landlock ruleset. The kernel's constants are defined here because many
// systems' headers lack them.
#include "base/descriptor.h"
#include "libexec/supervisor/supervisor.h"

#include "base/file.h"
#include "base/path.h"
#include "sandbox/devices.h"

#include <fcntl.h>
#include <stdint.h>
#include <unistd.h>

constexpr long SYSCALL_CREATE_RULESET = 444;
constexpr long SYSCALL_ADD_RULE = 445;
constexpr long SYSCALL_RESTRICT_SELF = 446;
constexpr int QUERY_ABI_VERSION = 1;
constexpr int RULE_PATH_BENEATH = 1;
constexpr uint64_t SCOPE_SIGNAL = 1 << 1;
constexpr long ABI_WITH_REFER = 2;
constexpr long ABI_WITH_TRUNCATE = 3;
constexpr long ABI_WITH_SCOPES = 6;

enum access_right {
    WRITE_FILE = 1 << 1,
    READ_FILE = 1 << 2,
    READ_DIRECTORY = 1 << 3,
    REMOVE_AND_CREATE = 0x1ff << 4,
    REFER = 1 << 13,    // ABI 2
    TRUNCATE = 1 << 14, // ABI 3
};

struct ruleset_attributes {
    uint64_t files, network, scopes;
};

struct [[gnu::packed]] path_rule {
    uint64_t access;
    int32_t descriptor;
};

[[nodiscard]] static bool add_path_rules(int ruleset, string_list paths, uint64_t access,
                                         struct error *error)
{
    EACH (path, paths) {
        AUTO_CLOSE int descriptor = open(*path, O_PATH | O_CLOEXEC);
        struct path_rule rule = {access, descriptor};
        if (!is_directory(*path))
            rule.access &= READ_FILE | WRITE_FILE | TRUNCATE;
        if (descriptor >= 0 && syscall(SYSCALL_ADD_RULE, ruleset, RULE_PATH_BENEATH, &rule, 0) != 0)
            return fail_system(error, "cannot add a Landlock rule for %s", *path);
    }
    return true;
}

bool landlock_create_ruleset(const struct supervisor *supervisor, int *ruleset, struct error *error)
{
    long abi = syscall(SYSCALL_CREATE_RULESET, nullptr, 0, QUERY_ABI_VERSION);
    if (abi < 0)
        return fail_system(error, "Landlock is not active");
    if (abi < ABI_WITH_REFER)
        return fail(error, STATUS_HOST,
                    "Landlock's ABI 1 forbids renames across directories, which builds need");
    struct ruleset_attributes handled = {
        .files = READ_FILE | READ_DIRECTORY | WRITE_FILE | REMOVE_AND_CREATE | REFER |
                 (abi >= ABI_WITH_TRUNCATE ? TRUNCATE : 0),
        .scopes = abi >= ABI_WITH_SCOPES ? SCOPE_SIGNAL : 0,
    };
    *ruleset = (int)syscall(SYSCALL_CREATE_RULESET, &handled, sizeof handled, 0);
    if (*ruleset < 0)
        return fail_system(error, "cannot create a Landlock ruleset");
    string_list writable = str_split(BASIC_DEVICES, " ");
    string_list_add_all(&writable, devices_find_accelerators());
    string_list_add_all(&writable, supervisor->writable);
    // A rule applies to an inode that exists now. Where the build creates files among those of
    // other programs, the rule must cover the whole directory, and the supervisor distinguishes
    // them.
    string_list_add_all(&writable, supervisor->scratch_directories);
    PUSH(writable, "/proc");
    if (supervisor->install_directory)
        PUSH(writable, path_dirname(supervisor->install_directory));
    if (!add_path_rules(*ruleset, map_list_keys(&supervisor->readable), READ_FILE | READ_DIRECTORY,
                        error))
        return false;
    return add_path_rules(*ruleset, writable, handled.files, error);
}

bool landlock_enforce_ruleset(int ruleset)
{
    return syscall(SYSCALL_RESTRICT_SELF, ruleset, 0) == 0;
}
