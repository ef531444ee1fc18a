#include "cli/deadline.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/system.h"
#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_US = 20000, LONGEST_LIFE_SECONDS = 1800, LONGEST_INPUT_SECONDS = 10 };

static pid_t waiter;

bool deadline_is_awaited(void)
{
    return getppid() == waiter;
}

struct error *deadline_take_input(struct span *out, struct arena *arena, size_t limit)
{
    unsigned life = alarm(LONGEST_INPUT_SECONDS);
    struct error *err = file_read_stream(out, arena, STDIN_FILENO, "standard input", limit);
    int copy = err ? -1 : system_nameless_file();

    alarm(life);
    if (!err && (copy < 0 || !file_write_all(copy, *out) || lseek(copy, 0, SEEK_SET) < 0 ||
                 dup2(copy, STDIN_FILENO) < 0))
        err = error_errno("cannot keep standard input");
    if (copy >= 0)
        close(copy);
    return err;
}

/* It keeps none of the caller's pipes but its input, since whoever reads them would wait for it. */
__attribute__((noreturn)) static void be_worker(struct error *(*work)(void *), void *context,
                                                const int streams[2])
{
    setsid();
    signal(SIGALRM, SIG_DFL);
    alarm(LONGEST_LIFE_SECONDS);
    dup2(streams[0], STDOUT_FILENO);
    dup2(streams[1], STDERR_FILENO);
    system_close_from(STDERR_FILENO + 1);

    struct error *err = work(context);

    if (err)
        complain("%s", err->message);
    _exit(fflush(stdout) != 0);
}

static void wake(int signal_number)
{
    (void)signal_number;
}

static struct error *await(pid_t worker, int64_t limit_ms)
{
    int64_t deadline = clock_elapsed_ms() + limit_ms;
    struct sigaction action = {.sa_handler = wake};
    sigset_t alarms;
    int status = 0;
    pid_t ended;

    sigemptyset(&alarms);
    sigaddset(&alarms, SIGALRM);
    sigprocmask(SIG_UNBLOCK, &alarms, NULL);
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, TICK_US}, {0, TICK_US}}, NULL);
    do
        ended = waitpid(worker, &status, 0);
    while (ended < 0 && errno == EINTR && clock_elapsed_ms() < deadline);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    if (ended < 0)
        return error_new(ERROR_SYSTEM, "no answer within %g s; the work goes on in the background",
                         (double)limit_ms / 1000);
    if (WIFSIGNALED(status))
        return error_new(ERROR_SYSTEM, "the work was ended by signal %d", WTERMSIG(status));
    return WEXITSTATUS(status)
               ? error_new(ERROR_SYSTEM, "the work failed with status %d", WEXITSTATUS(status))
               : NULL;
}

static void relay(int from, int to)
{
    char bytes[16 * KIB];
    off_t at = 0;

    for (ssize_t count; (count = pread(from, bytes, sizeof bytes, at)) > 0; at += count)
        if (!file_write_all(to, (struct span){bytes, (size_t)count}))
            return;
}

/* A closed standard stream would hand its number to the next file that is opened. */
static void fill_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            return;
}

struct error *deadline_run(struct error *(*work)(void *context), void *context, int64_t limit_ms)
{
    fill_closed_streams();
    signal(SIGCHLD, SIG_DFL);
    waiter = getpid();

    int streams[2] = {system_nameless_file(), system_nameless_file()};
    pid_t worker = streams[0] < 0 || streams[1] < 0 ? -1 : fork();

    if (worker == 0)
        be_worker(work, context, streams);

    struct error *err =
        worker < 0 ? error_errno("cannot start another process") : await(worker, limit_ms);

    if (!err)
        relay(streams[0], STDOUT_FILENO);
    relay(streams[1], STDERR_FILENO);
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return err;
}
