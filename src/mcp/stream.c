/* A session over two descriptors. */
#include "base/file.h"
#include "mcp/protocol.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

/* How long a client must have been quiet before idle work begins. */
enum { QUIET_MS = 200 };
/* How long a tool call waits for the client to name its roots. */
enum { ROOTS_PATIENCE_MS = 5000 };

struct outlet {
    int fd;
    bool closed;
};

/* A client may hand over descriptors that do not block. */
static bool is_ready(int fd, short event, int wait_ms)
{
    return poll(&(struct pollfd){fd, event, 0}, 1, wait_ms) > 0;
}

static struct error *send_line(struct span line, void *sink)
{
    struct outlet *outlet = sink;

    while (line.length) {
        ssize_t count = write(outlet->fd, line.data, line.length);

        if (count >= 0) {
            line = span_slice(line, (size_t)count, line.length);
        } else if (errno == EAGAIN || errno == EINTR) {
            is_ready(outlet->fd, POLLOUT, -1);
        } else {
            outlet->closed = errno == EPIPE || errno == ECONNRESET;
            return error_errno("cannot answer the client");
        }
    }
    return NULL;
}

static void wait_for_input(int input, const struct mcp_server *server)
{
    for (int wait_ms = QUIET_MS; server->idle && !is_ready(input, POLLIN, wait_ms); wait_ms = 0)
        if (!server->idle(server->context))
            break;
    is_ready(input, POLLIN, -1);
}

struct error *mcp_serve(int input, int output, const struct mcp_server *server)
{
    enum { BLOCK = 64 * KIB };
    struct arena *arena = arena_new();
    struct outlet outlet = {.fd = output};
    struct mcp_session *session = mcp_session_new(arena, server, send_line, &outlet);
    char *block = arena_alloc(arena, BLOCK);
    struct error *err = NULL;

    for (ssize_t count = 1; count && !err;) {
        if (mcp_awaits_roots(session) && !is_ready(input, POLLIN, ROOTS_PATIENCE_MS)) {
            err = mcp_stop_waiting(session);
            continue;
        }
        wait_for_input(input, server);
        if ((count = read(input, block, BLOCK)) >= 0)
            err = mcp_feed(session, count ? (struct span){block, (size_t)count} : span_of("\n"));
        else if (errno != EAGAIN && errno != EINTR)
            err = error_errno("cannot read from the client");
    }
    if (!err)
        err = mcp_stop_waiting(session);
    arena_free(arena);
    if (!outlet.closed)
        return err;
    error_free(err);
    return NULL;
}
