#include "cli/front.h"
#include "mcp/server.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static const struct flag flags[] = {
    {"read-only", NULL, "offer only the tools that change nothing", 0},
    {"text", NULL, "answer in compact text alone, for a client that would show a model the JSON",
     0},
    {0},
};

/* Moves the client's streams to where no library or child will use them by habit. */
static struct error *take_streams(int *input, int *output)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

    *input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    *output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (nothing < 0 || *input < 0 || *output < 0 || dup2(nothing, STDIN_FILENO) < 0 ||
        dup2(nothing, STDOUT_FILENO) < 0)
        return error_errno("cannot set up the standard streams");
    return NULL;
}

static struct error *run(struct call *call)
{
    struct server_options options = {DOXA_VERSION, call->folder, call_has(call, "read-only"),
                                     call->dry_run, call_has(call, "text")};
    int input, output;
    struct error *err = take_streams(&input, &output);

    signal(SIGPIPE, SIG_IGN);
    return err ? err : mcp_serve(input, output, server_new(call->arena, options));
}

const struct command command_mcp = {
    .name = "mcp",
    .summary = "serve the vault to an agent, by the Model Context Protocol",
    .group = GROUP_CONNECTING,
    .needs = NEEDS_NOTHING,
    .writes = true,
    .flags = {flags},
    .run = run,
};
