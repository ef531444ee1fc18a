#include "probe/call_filter.h"

#include "base/system.h"
#include "base/text.h"

#ifdef DOXA_NO_SECCOMP

struct error *call_filter_open(int *out, struct arena *arena)
{
    (void)arena;
    *out = -1;
    return error_new(ERROR_SYSTEM, "this doxa was built without libseccomp");
}

#else

#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/socket.h>
#include <unistd.h>

/* What a read-only mount does not stop: reaching a unix socket, the kernel's keys, holding a lock,
 * and, for root, changing the mode of the host's /dev/null. */
extern const char data_probe_denied_calls_txt[];

enum { SOCKET_TYPE_BITS = 0xf };

/* fchmodat2 and setxattrat, which have the same numbers on every current architecture. */
static const int late_calls[] = {452, 463};

static bool add_rules(scmp_filter_ctx filter, struct arena *arena)
{
    struct strings names = text_split(arena, data_probe_denied_calls_txt, '\n');
    const uint32_t deny = SCMP_ACT_ERRNO(EPERM);
    int failed = 0;

    ARRAY_EACH (name, &names)
        failed |= seccomp_rule_add(filter, deny, seccomp_syscall_resolve_name(*name), 0);
    /* A pair of stream sockets is only a pipe. Any datagram socket can send to an address. */
    for (unsigned type = 0; type <= SOCKET_TYPE_BITS; type++)
        if (type != SOCK_STREAM && type != SOCK_SEQPACKET)
            failed |= seccomp_rule_add(filter, deny, SCMP_SYS(socketpair), 1,
                                       SCMP_A1(SCMP_CMP_MASKED_EQ, SOCKET_TYPE_BITS, type));
    failed |= seccomp_rule_add(filter, deny, SCMP_SYS(clone), 1,
                               SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER));
    /* A filter cannot see clone3's flags, and may not know later calls by name. Programs fall back
     * on older calls when told that there is no such call. */
    failed |= seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);
    for (size_t i = 0; i < COUNT_OF(late_calls); i++)
        failed |= seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), late_calls[i], 0);
    return !failed;
}

struct error *call_filter_open(int *out, struct arena *arena)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int fd = system_nameless_file();

    if (fd >= 0 && (!filter || !add_rules(filter, arena) || seccomp_export_bpf(filter, fd) != 0 ||
                    lseek(fd, 0, SEEK_SET) < 0)) {
        close(fd);
        fd = -1;
    }
    seccomp_release(filter);
    *out = fd;
    return fd < 0 ? error_new(ERROR_SYSTEM, "cannot build the system call filter") : NULL;
}

#endif
