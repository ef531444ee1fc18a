#include "cli/command.h"
#include "cli/front.h"
#include "lsp/server.h"

#include <signal.h>
#include <unistd.h>

static const struct flag flags[] = {
    {"stdio", NULL, "speak on standard input and output, as it always does", 0},
    {"clientProcessId", "PID", "changes nothing: it ends when its input does", 0},
    {0},
};

static struct error *run(struct call *call)
{
    struct lsp_server *server = lsp_new(call->arena, DOXA_VERSION);

    signal(SIGPIPE, SIG_IGN);

    struct error *err = lsp_serve(server, STDIN_FILENO, STDOUT_FILENO);

    call->found_problems = !lsp_was_shut_down(server);
    return err;
}

const struct command command_lsp = {
    .name = "lsp",
    .usage = "",
    .summary = "serve an editor, as a language server",
    .group = GROUP_CONNECTING,
    .needs = NEEDS_NOTHING,
    .flags = {flags},
    .run = run,
};
