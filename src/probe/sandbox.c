#include "probe/sandbox.h"

#include "base/path.h"
#include "probe/call_filter.h"
#include "probe/view.h"
#include "world/hidden.h"

#include <unistd.h>

enum { COMMAND_OUTPUT_LIMIT = MIB };

#define ISOLATION \
    "--unshare-all --unshare-user --die-with-parent --new-session --cap-drop ALL " \
    "--setenv PATH /usr/local/bin:/usr/bin:/bin --dev /dev --remount-ro /dev"
#define SYSTEM_FOLDERS \
    "/usr /bin /sbin /lib /lib32 /lib64 /etc/alternatives /etc/ld.so.cache /etc/localtime"
/* Where people keep projects and settings inside the system's folders. */
#define PRIVATE_FOLDERS "/usr/src /usr/local/src /usr/local/etc /usr/local/var"
#define APPARMOR_ADVICE \
    "; on Ubuntu, install apparmor-profiles, link " \
    "/usr/share/apparmor/extra-profiles/bwrap-userns-restrict into /etc/apparmor.d, and reload AppArmor"
#define LIMITER "/usr/bin/prlimit"
#define LIMITS "--nproc=512 --data=2147483648 --fsize=67108864 --core=0 --"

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

    ARRAY_EACH (root, prober->world.roots)
        ARRAY_PUSH(arena, &wanted, root->folder);
    hidden_add_folders(&wanted, arena, &prober->world);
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
    int filter;
    struct error *err = call_filter_open(&filter, arena);

    if (err)
        return err;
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
                                      .timeout_ms = WORLD_TIME_LIMIT_MS,
                                      .output_limit = COMMAND_OUTPUT_LIMIT,
                                      .descriptors = &filter,
                                      .descriptor_count = 1};

    err = process_run(out, arena, &request);
    close(filter);
    if (!err && out->status && span_starts_with(out->errors, "bwrap: "))
        err = probe_fail("the sandbox did not start: %s", process_failure(arena, out));
    return err;
}

static const char *try_sandbox(struct prober *prober)
{
    struct strings command = process_arguments(prober->world.arena, "true", NULL);
    struct process_result result;
    struct error *err =
        launch(&result, prober->world.arena, prober, &(struct strings){0}, &command);

    if (err)
        return error_take(prober->world.arena, err);
    return result.status ? process_failure(prober->world.arena, &result) : NULL;
}

struct error *sandbox_check(struct prober *prober)
{
    if (!prober->sandbox) {
        prober->sandbox = arena_alloc(prober->world.arena, sizeof *prober->sandbox);
        prober->sandbox->has_proc = true;
        if (try_sandbox(prober)) {
            prober->sandbox->has_proc = false;
            prober->sandbox->fault = try_sandbox(prober);
        }
    }
    if (!prober->sandbox->fault)
        return NULL;

    const char *fault = prober->sandbox->fault;
    bool is_apparmor = strstr(fault, "uid map: Permission denied") || strstr(fault, "RTM_NEWADDR");

    return probe_refuse("commands need a working bubblewrap: %s%s", fault,
                        is_apparmor ? APPARMOR_ADVICE : "");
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
