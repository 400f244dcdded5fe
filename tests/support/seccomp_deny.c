// Simulates a host that is missing kernel features: a seccomp filter makes their system calls fail
// as they do on such a host. Usage: test-seccomp-deny FEATURE[,FEATURE...] COMMAND...
#include "base/string.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <unistd.h>

static constexpr int LANDLOCK_CREATE_RULESET = 444;
static constexpr scmp_datum_t WAIT_KILLABLE_RECV = 1 << 5;

static void deny_namespace(scmp_filter_ctx filter, scmp_datum_t flag)
{
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(clone), 1,
                     SCMP_A0(SCMP_CMP_MASKED_EQ, flag, flag));
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(unshare), 1,
                     SCMP_A0(SCMP_CMP_MASKED_EQ, flag, flag));
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);
}

// Makes every file lock call fail with `error`. If `error` is 0, every lock appears to be granted,
// as on two nodes whose locks are node-local.
static void override_lock_calls(scmp_filter_ctx filter, int error)
{
    const scmp_datum_t commands[] = {F_SETLK, F_SETLKW, F_OFD_SETLK, F_OFD_SETLKW};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(error), SCMP_SYS(fcntl), 1,
                         SCMP_A1(SCMP_CMP_EQ, commands[i], 0));
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(error), SCMP_SYS(flock), 0);
}

// Adds the rules that deny `feature`. Returns false if `feature` is unknown.
[[nodiscard]] static bool deny_feature(scmp_filter_ctx filter, const char *feature)
{
    if (str_equal(feature, "user-namespaces"))
        deny_namespace(filter, CLONE_NEWUSER);
    else if (str_equal(feature, "network-namespaces"))
        deny_namespace(filter, CLONE_NEWNET);
    else if (str_equal(feature, "mounts"))
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(EACCES), SCMP_SYS(mount), 0);
    else if (str_equal(feature, "landlock"))
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(EOPNOTSUPP), LANDLOCK_CREATE_RULESET, 0);
    else if (str_equal(feature, "seccomp"))
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(seccomp), 0);
    else if (str_equal(feature, "killable-waits")) // as before Linux 5.19
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(EINVAL), SCMP_SYS(seccomp), 1,
                         SCMP_A1(SCMP_CMP_MASKED_EQ, WAIT_KILLABLE_RECV, WAIT_KILLABLE_RECV));
    else if (str_equal(feature, "rename-flags"))
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(EINVAL), SCMP_SYS(renameat2), 1,
                         SCMP_A4(SCMP_CMP_NE, 0, 0));
    else if (str_equal(feature, "locks") || str_equal(feature, "locks-across-nodes"))
        override_lock_calls(filter, str_equal(feature, "locks") ? ENOSYS : 0);
    else
        return str_equal(feature, "nothing");
    return true;
}

int main(int argc, char **argv)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    string_list features = str_split(argc > 2 ? argv[1] : nullptr, ",");
    EACH (feature, features)
        if (!deny_feature(filter, *feature))
            _exit(2);
    if (features.count && seccomp_load(filter) == 0)
        execvp(argv[2], argv + 2);
    _exit(2);
}
