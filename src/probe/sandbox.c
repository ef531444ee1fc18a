#include "probe/sandbox.h"

#include "base/path.h"
#include "probe/memory.h"
#include "probe/view.h"

#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

/* What a read-only mount does not stop: reaching a unix socket, the kernel's keys, holding a lock,
 * and, for root, changing the mode of the host's /dev/null. */
extern const char data_probe_denied_calls_txt[];

enum { COMMAND_OUTPUT_LIMIT = MIB, SOCKET_TYPE_BITS = 0xf };

#define ISOLATION \
    "--unshare-all --unshare-user --die-with-parent --new-session --cap-drop ALL " \
    "--setenv PATH /usr/local/bin:/usr/bin:/bin --dev /dev --remount-ro /dev"
#define SYSTEM_FOLDERS \
    "/usr /bin /sbin /lib /lib32 /lib64 /etc/alternatives /etc/ld.so.cache /etc/localtime"
/* Where people keep projects and settings inside the system's folders. */
#define PRIVATE_FOLDERS "/usr/src /usr/local/src /usr/local/etc /usr/local/var"
#define LIMITER "/usr/bin/prlimit"
#define LIMITS "--nproc=512 --data=2147483648 --fsize=67108864 --core=0 --"

/* fchmodat2 and setxattrat, which have the same numbers on every current architecture. */
static const int late_calls[] = {452, 463};

struct sandbox {
    const char *fault; /* why there is none, or NULL */
    bool has_proc;     /* a container may forbid a new /proc */
};

static void add_words(struct strings *list, struct arena *arena, const char *text)
{
    struct strings words = text_split(arena, text, ' ');

    ARRAY_EACH (word, &words)
        ARRAY_PUSH(arena, list, *word);
}

static void add_option(struct strings *list, struct arena *arena, const char *option,
                       const char *value)
{
    ARRAY_PUSH(arena, list, option);
    ARRAY_PUSH(arena, list, value);
}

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

/* A descriptor to read the compiled filter from, or -1. */
static int open_filter(struct arena *arena)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int fd = memfd_create("filter", MFD_CLOEXEC);

    if (fd >= 0 && (!filter || !add_rules(filter, arena) || seccomp_export_bpf(filter, fd) != 0 ||
                    lseek(fd, 0, SEEK_SET) < 0)) {
        close(fd);
        fd = -1;
    }
    seccomp_release(filter);
    return fd;
}

static void mount_system(struct strings *options, struct arena *arena)
{
    struct strings folders = text_split(arena, SYSTEM_FOLDERS, ' ');

    ARRAY_EACH (folder, &folders) {
        add_option(options, arena, "--ro-bind-try", *folder);
        ARRAY_PUSH(arena, options, *folder);
    }
}

/* Whatever of ours lies inside /usr would come in with it, unmasked. */
static struct strings folders_to_cover(struct arena *arena, const struct prober *prober)
{
    struct strings wanted = text_split(arena, PRIVATE_FOLDERS, ' '), covered = {0};

    ARRAY_EACH (root, prober->roots)
        ARRAY_PUSH(arena, &wanted, root->folder);
    memory_add_folders(&wanted, arena, prober);
    strings_sort_unique(&wanted);
    ARRAY_EACH (folder, &wanted) {
        bool needed =
            text_starts_with(*folder, "/usr/") && text_equal(path_real(arena, *folder), *folder);

        ARRAY_EACH (earlier, &covered)
            needed &= !path_within(*folder, *earlier);
        if (needed)
            ARRAY_PUSH(arena, &covered, *folder);
    }
    return covered;
}

/* `inside` mounts the root, and says where to start. */
static struct error *launch(struct process_result *out, struct arena *arena, struct prober *prober,
                            const struct strings *inside, const struct strings *command)
{
    struct strings covered = folders_to_cover(arena, prober), words = {0};
    int filter = open_filter(arena);

    if (filter < 0)
        return probe_fail("cannot build the system call filter");
    add_words(&words, arena, "bwrap --seccomp 3 " ISOLATION);
    if (prober->sandbox->has_proc)
        add_words(&words, arena, "--proc /proc --remount-ro /proc");
    mount_system(&words, arena);
    ARRAY_EACH (folder, &covered)
        add_option(&words, arena, "--tmpfs", *folder);
    ARRAY_EACH (option, inside)
        ARRAY_PUSH(arena, &words, *option);
    ARRAY_EACH (folder, &covered)
        add_option(&words, arena, "--remount-ro", *folder);
    add_words(&words, arena, "--remount-ro / -- " LIMITER " " LIMITS);
    ARRAY_EACH (word, command)
        ARRAY_PUSH(arena, &words, *word);

    struct process_request request = {.arguments = words,
                                      .folder = "/",
                                      .empty_environment = true,
                                      .timeout_ms = PROBE_TIME_LIMIT_MS,
                                      .output_limit = COMMAND_OUTPUT_LIMIT,
                                      .descriptors = &filter,
                                      .descriptor_count = 1};
    struct error *err = process_run(out, arena, &request);

    close(filter);
    if (!err && out->status && span_starts_with(out->errors, "bwrap: "))
        err = probe_fail("the sandbox did not start: %s", process_failure(arena, out));
    return err;
}

static const char *try_sandbox(struct prober *prober)
{
    struct strings command = process_arguments(prober->arena, "true", NULL);
    struct process_result result;
    struct error *err = launch(&result, prober->arena, prober, &(struct strings){0}, &command);

    if (err)
        return error_take(prober->arena, err);
    return result.status ? process_failure(prober->arena, &result) : NULL;
}

struct error *sandbox_check(struct prober *prober)
{
    if (!prober->sandbox) {
        prober->sandbox = arena_alloc(prober->arena, sizeof *prober->sandbox);
        prober->sandbox->has_proc = true;
        if (try_sandbox(prober)) {
            prober->sandbox->has_proc = false;
            prober->sandbox->fault = try_sandbox(prober);
        }
    }
    if (!prober->sandbox->fault)
        return NULL;
    return probe_refuse("commands need a working bubblewrap: %s", prober->sandbox->fault);
}

struct error *sandbox_run(struct process_result *out, struct arena *arena, struct prober *prober,
                          const struct root *root, const struct strings *command, bool emptied)
{
    struct strings inside = {0};
    struct error *err;

    if ((err = sandbox_check(prober)))
        return err;
    if (text_equal(root->folder, "/"))
        return probe_refuse("the whole machine cannot be the root of a command");
    if (emptied)
        add_option(&inside, arena, "--dir", root->folder);
    else if ((err = view_mount(&inside, arena, prober, root)))
        return err;
    add_option(&inside, arena, "--chdir", root->folder);
    return launch(out, arena, prober, &inside, command);
}
