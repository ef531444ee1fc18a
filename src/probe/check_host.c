/* Checks of this machine's ports and processes. They read /proc, and connect to nothing. */
#include "base/path.h"
#include "check/terms.h"
#include "probe/check_kinds.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { TCP_LISTEN_STATE = 0x0a, UDP_BOUND_STATE = 0x07, NAME_BYTES = 15 };

/* A script goes by its own name, not by that of the program which runs it. */
#define INTERPRETERS " sh bash dash zsh python node ruby perl php java bun deno "

static struct error *require_allowed(struct check_run *run, const struct prober *prober)
{
    if (!prober->sees_host)
        return probe_refuse("this host's ports and processes are looked at only after "
                            "'doxa config host_checks true'");
    if (!file_exists("/proc/1/stat"))
        return probe_fail("/proc does not show all of this host's processes");
    run->result.host = run->world->roots->host;
    return NULL;
}

/* No data if it cannot be read, as when its process has just ended. */
static struct span read_proc(struct arena *arena, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct span text = {0};

    if (fd < 0)
        return text;
    if (error_failed(file_read_stream(&text, arena, fd, path, WORLD_FILE_LIMIT)))
        text = (struct span){0};
    close(fd);
    return text;
}

/* Each line of the table has a number, the local and the remote ADDRESS:PORT, and the state. */
static bool table_has(struct arena *arena, struct span table, unsigned long port,
                      unsigned long state)
{
    for (struct span line; span_next_line(&line, &table);) {
        struct strings fields = text_split(arena, span_copy(arena, line), ' ');
        const char *local_port = fields.count > 3 ? strchr(fields.items[1], ':') : NULL;

        if (local_port && strtoul(local_port + 1, NULL, 16) == port &&
            strtoul(fields.items[3], NULL, 16) == state)
            return true;
    }
    return false;
}

struct error *run_listening(struct check_run *run, struct prober *prober)
{
    static const char *const tables[] = {"tcp", "tcp6", "udp", "udp6"};
    unsigned long port = strtoul(run->check.target, NULL, 10);
    struct error *err = require_allowed(run, prober);
    bool found = false;

    for (size_t i = 0; !err && !found && i < COUNT_OF(tables); i++) {
        struct span table = read_proc(run->arena, path_join(run->arena, "/proc/net", tables[i]));

        if (!i && !table.data)
            return probe_fail("/proc/net/tcp cannot be read");
        found = table_has(run->arena, table, port,
                          tables[i][0] == 't' ? TCP_LISTEN_STATE : UDP_BOUND_STATE);
    }
    run->result.pointer = arena_printf(run->arena, "port %lu", port);
    return err ? err : judge_presence(run, found, found ? "listening" : "nothing listens");
}

/* `watchdog` names /usr/bin/watchdog and watchdog.py. */
static bool goes_by(const char *argument, const char *name)
{
    const char *base = path_name(argument);

    return text_equal(argument, name) ||
           (text_starts_with(base, name) && strchr(".:", base[strlen(name)]));
}

static bool is_interpreter(struct arena *arena, const char *program)
{
    const char *base = path_name(program);

    return terms_listed(INTERPRETERS, arena_strndup(arena, base, strcspn(base, "0123456789")));
}

/* `arguments` has a NUL after each. */
static bool command_goes_by(struct arena *arena, struct span arguments, const char *name)
{
    const char *end = arguments.data + arguments.length;

    if (goes_by(arguments.data, name))
        return true;
    if (!is_interpreter(arena, arguments.data))
        return false;
    for (const char *at = arguments.data + strlen(arguments.data) + 1; at < end;
         at += strlen(at) + 1) {
        if (text_equal(at, "-c") || text_equal(at, "-e"))
            return false;
        if (*at != '-')
            return goes_by(at, name);
    }
    return false;
}

static bool process_goes_by(struct arena *arena, const char *pid, const char *name)
{
    struct span arguments = read_proc(arena, arena_printf(arena, "/proc/%s/cmdline", pid));

    /* One that has ended, and only waits for its parent, has no arguments. */
    if (!arguments.length || strtol(pid, NULL, 10) == getpid())
        return false;

    struct span short_name = span_trim(read_proc(arena, arena_printf(arena, "/proc/%s/comm", pid)));

    return (strlen(name) <= NAME_BYTES && span_equal(short_name, span_of(name))) ||
           command_goes_by(arena, arguments, name);
}

struct error *run_process(struct check_run *run, struct prober *prober)
{
    struct strings entries;
    size_t count = 0;
    struct error *err;

    if ((err = require_allowed(run, prober)) || (err = folder_list(&entries, run->arena, "/proc")))
        return err;
    ARRAY_EACH (pid, &entries)
        count += is_digit(**pid) && process_goes_by(run->arena, *pid, run->check.target);
    run->result.pointer = arena_printf(run->arena, "process %s", run->check.target);
    if (run->check.expects == EXPECTS_COUNT)
        return judge_number(run, (double)count);
    return judge_presence(run, count > 0, count ? "running" : "not running");
}
