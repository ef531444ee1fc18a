/* What a client sends. The first line is `mcp`; `lsp`; or `lsp lines`, for a header to be put
 * before each line, with `$V` for the address of a scratch vault. The linker puts the stand-ins
 * here in place of the network, programs and any other vault. */
#include "fuzz.h"

#include "base/path.h"
#include "base/process.h"
#include "lsp/frame.h"
#include "lsp/server.h"
#include "mcp/arguments.h"
#include "mcp/server.h"
#include "net/http.h"
#include "vault/vault.h"

#include <stdlib.h>

enum { MOST_WORK = 4 };

struct error *open_any(struct vault **out, struct arena *arena,
                       const char *start) __asm__("__real_vault_open");
struct error *open_own(struct vault **out, struct arena *arena,
                       const char *start) __asm__("__wrap_vault_open");
struct error *send_nothing(void) __asm__("__wrap_http_send");
struct error *run_nothing(void) __asm__("__wrap_process_run");

struct error *open_own(struct vault **out, struct arena *arena, const char *start)
{
    return text_equal(start, path_real(arena, fuzz_folder()))
               ? open_any(out, arena, start)
               : error_new(ERROR_MISSING, "no vault");
}

struct error *send_nothing(void)
{
    return error_new(ERROR_SYSTEM, "no network");
}

struct error *run_nothing(void)
{
    return error_new(ERROR_MISSING, "no programs");
}

static struct span take_piece(struct span *rest, size_t size)
{
    struct span piece = span_slice(*rest, 0, size < rest->length ? size : rest->length);

    *rest = span_slice(*rest, piece.length, rest->length);
    return piece;
}

static void check_answer(struct arena *arena, struct span text)
{
    json_t *answer;

    fuzz_must(json_parse(&answer, arena, text));
    answer = json_is_array(answer) ? json_array_get(answer, 0) : answer;
    REQUIRE(text_equal(json_get_text(answer, "jsonrpc"), "2.0"));
    REQUIRE(!!json_object_get(answer, "result") + !!json_object_get(answer, "error") +
                !!json_object_get(answer, "method") ==
            1);
}

static struct error *echo_arguments(struct mcp_result *out, const struct mcp_call *call,
                                    void *context)
{
    (void)context;
    out->text = error_take(call->arena, arguments_read(&out->structured, call->arena,
                                                       json_object_get(call->tool, "inputSchema"),
                                                       call->arguments));
    if ((out->is_error = out->text != NULL))
        out->structured = NULL;
    return NULL;
}

static struct error *keep_line(struct span line, void *output)
{
    REQUIRE(memchr(line.data, '\n', line.length) == line.data + line.length - 1);
    check_answer(((struct buffer *)output)->arena, line);
    buffer_add_span(output, line);
    return NULL;
}

static const char *mcp_answers(struct arena *arena, struct span input, size_t piece_size)
{
    static struct mcp_server server;
    struct buffer output = buffer_new(arena);

    if (!server.tools) {
        server = *server_new(fuzz_lasting_arena(), (struct server_options){.version = "0"});
        server.call = echo_arguments;
    }

    struct mcp_session *session = mcp_session_new(arena, &server, keep_line, &output);

    while (input.length)
        fuzz_must(mcp_feed(session, take_piece(&input, piece_size)));
    /* Whatever came before, the next line is answered. */
    fuzz_must(mcp_feed(session, span_of("\n")));

    size_t before = output.length;

    fuzz_must(mcp_feed(session, span_of("{\"jsonrpc\":\"2.0\",\"id\":77,\"method\":\"ping\"}\n")));
    REQUIRE(strstr(output.data + before, "\"id\":77,\"result\""));
    return output.data;
}

static const char *vault_uri(void)
{
    static const char *uri;
    struct arena *arena = fuzz_lasting_arena();

    if (!uri) {
        setenv("XDG_CONFIG_HOME", fuzz_folder(), 1);
        fuzz_file(arena, VAULT_CONFIG, span_of("commit: never\n"));
        fuzz_file(arena, "api.yaml", span_of("port: 8443\n"));
        fuzz_file(arena, "old.md", span_of("---\nsuperseded_by: new.md\n---\nThe port is 80.\n"));
        fuzz_file(arena, "new.md", span_of("---\ndoxa_id: k3f9x2ab\n---\nThe port is 8443.\n"));
        uri = arena_printf(arena, "file://%s", fuzz_folder());
    }
    return uri;
}

static struct span framed(struct arena *arena, struct span line)
{
    struct buffer body = buffer_new(arena), message = buffer_new(arena);

    while (line.length) {
        bool names_vault = span_starts_with(line, "$V");
        struct span piece = take_piece(&line, names_vault ? 2 : 1);

        buffer_add_span(&body, names_vault ? span_of(vault_uri()) : piece);
    }
    buffer_printf(&message, "Content-Length: %zu\r\n\r\n", body.length);
    buffer_add_span(&message, buffer_span(&body));
    return buffer_span(&message);
}

/* A piece size of 0 frames each line, and lets the server work in between. */
static const char *lsp_answers(struct arena *arena, struct span input, size_t piece_size)
{
    struct lsp_server *server = lsp_new(arena, "0");
    struct framer *framer = framer_new(arena);
    struct buffer output = buffer_new(arena);
    struct lsp_frame frame;

    while (input.length) {
        lsp_receive(server,
                    piece_size ? take_piece(&input, piece_size) : framed(arena, fuzz_line(&input)),
                    &output);
        for (int i = 0; !piece_size && i < MOST_WORK && lsp_patience(server) >= 0; i++)
            lsp_work(server, &output);
    }
    for (struct span rest = buffer_span(&output); rest.length;) {
        REQUIRE(framer_next(&frame, framer, &rest) && frame.kind == FRAME_MESSAGE);
        check_answer(arena, frame.body);
    }
    return output.data;
}

void fuzz_one(struct arena *arena, struct span input)
{
    struct span mode = fuzz_line(&input);
    size_t small = 1 + input.length % 7;

    /* How the bytes are cut makes no difference. */
    if (span_starts_with(mode, "m"))
        REQUIRE(text_equal(mcp_answers(arena, input, SIZE_MAX), mcp_answers(arena, input, small)));
    else if (span_equal(mode, span_of("lsp lines")))
        lsp_answers(arena, input, 0);
    else
        REQUIRE(text_equal(lsp_answers(arena, input, SIZE_MAX), lsp_answers(arena, input, small)));
}
