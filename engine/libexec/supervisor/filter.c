// Compiles the seccomp filter, which sends some system calls to the supervisor and disables others.
#include "base/descriptor.h"
#include "libexec/supervisor/supervisor.h"

#include "base/file.h"

#include <errno.h>
#include <seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <unistd.h>

// These numbers are the same on every architecture, and newer than some versions of libseccomp.
enum recent_syscall {
    FCHMODAT2 = 452,
    SETXATTRAT = 463,
    GETXATTRAT = 464,
    REMOVEXATTRAT = 466,
    FILE_SETATTR = 469
};

static void release_filter(scmp_filter_ctx *filter)
{
    seccomp_release(*filter);
}

static void add_instruction(struct buffer *code, struct sock_filter instruction)
{
    buffer_add_bytes(code, (const char *)&instruction, sizeof instruction);
}

// These calls fail with ENOSYS, so programs fall back to the older calls that the supervisor
// checks. The instructions are generated here because libseccomp drops a number that it cannot
// translate.
static void disable_recent_file_calls(struct buffer *code)
{
    const unsigned numbers[] = {SCMP_SYS(openat2), FCHMODAT2,     SETXATTRAT,
                                GETXATTRAT,        REMOVEXATTRAT, FILE_SETATTR};
    add_instruction(code, (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
                                                       offsetof(struct seccomp_data, nr)));
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        add_instruction(code, (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, numbers[i], 0, 1));
        add_instruction(code, (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | ENOSYS));
    }
}

bool filter_compile(const struct supervisor *supervisor, struct sock_fprog *program,
                    struct error *error)
{
    CLEANUP(release_filter) scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    if (seccomp_api_get() < 5)
        return fail(error, STATUS_HOST,
                    "this kernel's seccomp does not support user notifications");
    if (seccomp_arch_native() == SCMP_ARCH_X86_64)
        seccomp_arch_add(filter, SCMP_ARCH_X86);
    // Any other ABI has different call numbers and would bypass the checks. It is allowed only if
    // the filter is not what confines the build.
    seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH,
                     supervisor->checks_files && !supervisor->uses_mounts && !supervisor->guard_only
                         ? SCMP_ACT_KILL_PROCESS
                         : SCMP_ACT_ALLOW);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(io_uring_setup), 0);
    // The supervisor cannot read the arguments of a non-dumpable process, so a request to become
    // one succeeds without effect.
    if (!supervisor->guard_only)
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(0), SCMP_SYS(prctl), 2,
                         SCMP_A0(SCMP_CMP_EQ, PR_SET_DUMPABLE, 0), SCMP_A1(SCMP_CMP_EQ, 0, 0));
    filter_add_signal_calls(filter);
    struct buffer code = {};
    if (supervisor->checks_files) {
        disable_recent_file_calls(&code);
        filter_add_file_calls(supervisor, filter);
    }
    if (supervisor->checks_sockets)
        filter_add_socket_calls(filter);
    if (supervisor->broker >= 0)
        filter_add_identity_calls(filter);

    // main.c loads the program without libseccomp, which does not support all the kernel's flags.
    AUTO_CLOSE int compiled = descriptor_from_bytes("", 0);
    if (seccomp_export_bpf(filter, compiled) != 0 || lseek(compiled, 0, SEEK_SET) != 0 ||
        !descriptor_read(compiled, NO_SIZE_LIMIT, &code))
        return fail(error, STATUS_HOST, "cannot compile the seccomp filter");
    *program = (struct sock_fprog){(unsigned short)(code.length / sizeof(struct sock_filter)),
                                   (struct sock_filter *)code.bytes};
    return true;
}
