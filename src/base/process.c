#include "base/process.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc declares it */

enum { DEFAULT_OUTPUT_LIMIT = 16 * MIB, TICK_MS = 20, SIGNAL_STATUS = 128, NOT_STARTED = 127 };
enum pipe_name { OUTPUT, ERRORS, REPORT, PIPE_COUNT };

/* Everything that the child needs, made before the fork because it may not allocate. */
struct launch {
    const struct process_request *request;
    const char *program;
    char **arguments, **environment;
    int *descriptors; /* by the number that the child sees, then the report pipe */
    int descriptor_count;
    int input, pipes[PIPE_COUNT][2];
    pid_t parent;
};

struct strings process_arguments(struct arena *arena, const char *first, ...)
{
    struct strings list = {0};
    va_list words;

    va_start(words, first);
    for (const char *word = first; word; word = va_arg(words, const char *))
        ARRAY_PUSH(arena, &list, word);
    va_end(words);
    return list;
}

static bool is_executable(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

char *process_find(struct arena *arena, const char *name)
{
    if (strchr(name, '/'))
        return is_executable(name) ? arena_strdup(arena, name) : NULL;

    struct strings folders = text_split(arena, text_or(getenv("PATH"), "/usr/bin:/bin"), ':');

    ARRAY_EACH (folder, &folders) {
        char *path = path_join(arena, *folder, name);

        if (path[0] == '/' && is_executable(path))
            return path;
    }
    return NULL;
}

const char *process_public_program(struct arena *arena)
{
    const char *own = system_own_program(arena), *places[] = {"doxa", "../../bin/doxa"};

    for (size_t i = 0; own && i < COUNT_OF(places); i++) {
        const char *path = path_real(arena, path_join(arena, path_parent(arena, own), places[i]));

        if (path && process_find(arena, path))
            return path;
    }
    return own;
}

static char **null_terminated(struct arena *arena, const struct strings *strings)
{
    char **list = arena_array(arena, strings->count + 1, sizeof *list);

    for (size_t i = 0; i < strings->count; i++)
        list[i] = arena_strdup(arena, strings->items[i]);
    return list;
}

static bool is_overridden(const char *entry, const struct strings *variables)
{
    size_t length = strcspn(entry, "=");

    ARRAY_EACH (variable, variables)
        if (strcspn(*variable, "=") == length && strncmp(*variable, entry, length) == 0)
            return true;
    return false;
}

static char **build_environment(struct arena *arena, const struct process_request *request)
{
    struct strings entries = {0};

    for (char **entry = environ; !request->empty_environment && entry && *entry; entry++)
        if (!is_overridden(*entry, &request->variables))
            ARRAY_PUSH(arena, &entries, *entry);
    ARRAY_EACH (variable, &request->variables)
        if (strchr(*variable, '='))
            ARRAY_PUSH(arena, &entries, *variable);
    return null_terminated(arena, &entries);
}

static void close_descriptor(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* Input waits in a file, so a child that does not read it can neither block us nor signal us. */
static struct error *open_channels(struct launch *launch, struct arena *arena)
{
    const struct process_request *request = launch->request;

    launch->input = system_nameless_file();
    if (launch->input < 0 || !file_write_all(launch->input, request->input) ||
        lseek(launch->input, 0, SEEK_SET) < 0)
        return error_errno("cannot prepare input for %s", launch->program);
    for (int i = 0; i < PIPE_COUNT; i++)
        if (system_pipe(launch->pipes[i]) < 0)
            return error_errno("cannot make a pipe for %s", launch->program);

    int *list = arena_array(arena, request->descriptor_count + 4, sizeof *list), count = 0;

    list[count++] = launch->input;
    list[count++] = launch->pipes[OUTPUT][1];
    list[count++] = launch->pipes[ERRORS][1];
    for (size_t i = 0; i < request->descriptor_count; i++)
        list[count++] = request->descriptors[i];
    list[count++] = launch->pipes[REPORT][1];
    launch->descriptors = list;
    launch->descriptor_count = count;
    return NULL;
}

static bool place_descriptors(const struct launch *launch)
{
    int count = launch->descriptor_count, *list = launch->descriptors;

    /* Move them all clear first, since one may sit on another's number. */
    for (int i = 0; i < count; i++) {
        int moved = fcntl(list[i], F_DUPFD_CLOEXEC, count);

        if (moved < 0)
            return false;
        list[i] = moved;
    }
    for (int i = 0; i < count; i++)
        if (dup2(list[i], i) < 0)
            return false;
    list[count - 1] = count - 1;
    system_close_from(count);
    return fcntl(count - 1, F_SETFD, FD_CLOEXEC) == 0;
}

static _Noreturn void become_child(const struct launch *launch)
{
    const struct process_request *request = launch->request;
    sigset_t none;

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    if (!request->foreground)
        setsid();
    /* Outside our group it would not hear a Ctrl-C. */
    system_die_with_parent();
    if (getppid() == launch->parent && place_descriptors(launch) &&
        (!request->folder || chdir(request->folder) == 0))
        execve(launch->program, launch->arguments, launch->environment);

    int cause = errno;

    file_write_all(launch->descriptors[launch->descriptor_count - 1],
                   (struct span){(const char *)&cause, sizeof cause});
    _exit(NOT_STARTED);
}

/* Leaves it unreaped, so that its number cannot pass to another process before we signal it. */
static bool has_exited(pid_t child)
{
    siginfo_t info = {0};

    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid != 0;
}

static void take_bytes(struct pollfd *source, struct buffer *into)
{
    char bytes[64 * KIB];
    ssize_t count = read(source->fd, bytes, sizeof bytes);

    if (count > 0)
        buffer_add(into, bytes, (size_t)count);
    else if (count == 0 || errno != EINTR)
        source->fd = -1;
}

static void collect(struct process_result *out, struct arena *arena, const struct launch *launch,
                    pid_t child)
{
    const struct process_request *request = launch->request;
    size_t limit = request->output_limit ? request->output_limit : DEFAULT_OUTPUT_LIMIT;
    int64_t deadline = clock_elapsed_ms() + request->timeout_ms;
    struct buffer streams[] = {buffer_new(arena), buffer_new(arena)};
    /* Where the kernel has no such descriptor, the tick notices the exit. */
    int exit_signal = system_exit_descriptor(child);
    struct pollfd sources[] = {{.fd = launch->pipes[OUTPUT][0], .events = POLLIN},
                               {.fd = launch->pipes[ERRORS][0], .events = POLLIN},
                               {.fd = exit_signal, .events = POLLIN}};

    for (bool done = false; !done && !out->cut && !out->timed_out;) {
        /* What it left running may hold the pipes open: once it is gone, only drain them. */
        done = has_exited(child);
        if (request->tick)
            request->tick(request->tick_context);
        if (poll(sources, COUNT_OF(sources), done ? 0 : TICK_MS) < 0) {
            done = false;
            continue;
        }
        for (int i = OUTPUT; i <= ERRORS; i++) {
            if (!sources[i].revents)
                continue;
            take_bytes(&sources[i], &streams[i]);
            done = false;
            if (streams[i].length > limit) {
                buffer_truncate(&streams[i], limit);
                out->cut = true;
            }
        }
        out->timed_out = !done && request->timeout_ms && clock_elapsed_ms() >= deadline;
    }
    close_descriptor(&exit_signal);
    out->output = buffer_span(&streams[OUTPUT]);
    out->errors = buffer_span(&streams[ERRORS]);
}

static int end_child(pid_t child, bool foreground)
{
    int status = 0;

    kill(foreground ? child : -child, SIGKILL);
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return WIFSIGNALED(status) ? SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status);
}

/* On failure no child is left. */
static struct error *start_child(pid_t *child, struct launch *launch)
{
    ssize_t count;
    int cause = 0;

    /* Unlike fork, this takes no longer in a large process. The child only makes system calls. */
    *child = vfork();
    if (*child < 0)
        return error_errno("cannot start %s", launch->program);
    if (*child == 0)
        become_child(launch);
    for (int i = 0; i < PIPE_COUNT; i++)
        close_descriptor(&launch->pipes[i][1]);
    /* The report pipe closes on exec, by when the child has its own group. */
    while ((count = read(launch->pipes[REPORT][0], &cause, sizeof cause)) < 0 && errno == EINTR)
        continue;
    if (count <= 0)
        return NULL;
    end_child(*child, launch->request->foreground);
    errno = cause;
    return error_errno("cannot start %s", launch->program);
}

/* The caller closes the launch, whether or not this fails. */
static struct error *open_launch(struct launch *out, struct arena *arena,
                                 const struct process_request *request)
{
    const char *name = request->arguments.count ? request->arguments.items[0] : "";

    *out = (struct launch){.request = request,
                           .program = strchr(name, '/') ? name : process_find(arena, name),
                           .arguments = null_terminated(arena, &request->arguments),
                           .environment = build_environment(arena, request),
                           .input = -1,
                           .pipes = {{-1, -1}, {-1, -1}, {-1, -1}},
                           .parent = getpid()};
    if (!out->program)
        return error_new(ERROR_MISSING, "cannot start '%s': no such program on PATH", name);
    return open_channels(out, arena);
}

static void close_launch(struct launch *launch)
{
    close_descriptor(&launch->input);
    for (int i = 0; i < PIPE_COUNT; i++) {
        close_descriptor(&launch->pipes[i][0]);
        close_descriptor(&launch->pipes[i][1]);
    }
}

struct error *process_run(struct process_result *out, struct arena *arena,
                          const struct process_request *request)
{
    struct launch launch;
    pid_t child;
    struct error *err = open_launch(&launch, arena, request);

    *out = (struct process_result){.output = span_of(""), .errors = span_of("")};
    if (!err)
        err = start_child(&child, &launch);
    if (!err) {
        collect(out, arena, &launch, child);
        out->status = end_child(child, request->foreground);
    }
    close_launch(&launch);
    return err;
}

struct running_child {
    pid_t id;
    int socket;
};

static void stop_child(void *resource)
{
    struct running_child *child = resource;

    close(child->socket);
    end_child(child->id, false);
}

struct error *process_start(int *socket, struct arena *arena, const struct process_request *request)
{
    struct running_child *child = arena_alloc(arena, sizeof *child);
    struct launch launch;
    int ends[2] = {-1, -1};
    struct error *err = open_launch(&launch, arena, request);

    if (!err && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0)
        err = error_errno("cannot make a socket for %s", launch.program);
    if (!err) {
        launch.descriptors[STDIN_FILENO] = launch.descriptors[STDOUT_FILENO] = ends[1];
        launch.descriptors[STDERR_FILENO] = launch.input;
        err = start_child(&child->id, &launch);
    }
    close_launch(&launch);
    close_descriptor(&ends[1]);
    if (err) {
        close_descriptor(&ends[0]);
        return err;
    }
    *socket = child->socket = ends[0];
    arena_defer(arena, stop_child, child);
    return NULL;
}

char *process_failure(struct arena *arena, const struct process_result *result)
{
    struct span rest = span_trim(result->errors), line, last = span_of("");

    if (result->timed_out)
        return arena_strdup(arena, "it ran out of time");
    if (result->cut)
        return arena_strdup(arena, "it printed too much");
    while (span_next_line(&line, &rest))
        last = line;
    return arena_printf(arena, "exit status %d%s%s", result->status, last.length ? ": " : "",
                        text_shorten(arena, text_fold(arena, last), 300));
}
