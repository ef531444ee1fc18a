#include "mcp/server.h"

#include "base/system.h"
#include "history/txn.h"
#include "index/index.h"
#include "index/resident.h"
#include "mcp/arguments.h"
#include "mcp/conflicts.h"
#include "mcp/prompts.h"
#include "mcp/tool.h"
#include "mcp/whereabouts.h"
#include "memory/standing.h"
#include "query/joint.h"
#include "world/secret.h"

#include <string.h>

extern const char data_mcp_tools_json[], data_mcp_on_reading_md[], data_mcp_on_writing_md[];

enum { ERROR_LENGTH = 2000, MOST_WARNINGS = 5 };

static const struct {
    const char *name;
    tool_function *run;
} tools[] = {
    {"search", tool_search},
    {"context", tool_context},
    {"show", tool_show},
    {"why", tool_why},
    {"due", tool_due},
    {"add", tool_add},
    {"supersede", tool_supersede},
    {"retract", tool_retract},
    {"check", tool_check},
    {"conflicts", tool_conflicts},
    {"trial_open", tool_trial_open},
    {"trial_probe", tool_trial_probe},
    {"trial_verdict", tool_trial_verdict},
};

struct server {
    struct mcp_server protocol;
    struct arena *resident_arena; /* replaced when the client moves to another project */
    struct resident *resident;
    const char *start; /* the resident's */
    bool has_written;  /* in the previous call */
    struct server_options options;
};

static bool only_reads(const json_t *tool)
{
    return json_get_flag(json_object_get(tool, "annotations"), "readOnlyHint", false);
}

/* The likeliest wrong argument deserves the way that does work. */
static struct error *refuse_own_word(const struct mcp_call *request)
{
    if (only_reads(request->tool) ||
        (!json_get_flag(request->arguments, "measured", false) &&
         !text_equal_nocase(json_get_text(request->arguments, "verified"), "measured")))
        return NULL;
    return error_new(ERROR_INPUT, "saying that a claim is measured does not make it so; give a "
                                  "check that passes, or add it and then use trial_open");
}

static struct error *run(struct tool_call *call, const struct server *server,
                         const struct mcp_call *request)
{
    struct error *err;

    if ((err = refuse_own_word(request)) ||
        (err = arguments_read(&call->arguments, call->arena,
                              json_object_get(request->tool, "inputSchema"), request->arguments)) ||
        (err = resident_open(&call->vault, call->arena, server->resident)) ||
        (err = index_fresh(call->vault)))
        return err;
    /* A call about a private memory works wholly in the private vault. */
    if (json_get_text(call->arguments, "ref"))
        call->vault =
            joint_vault_of(call->arena, call->vault, json_get_text(call->arguments, "ref"));
    call->vault->source = text_or(call->vault->source, text_or(request->client, "mcp"));
    call->note_cache = (struct note_cache){.arena = call->arena, .vault = call->vault};
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (text_equal(tools[i].name, request->name))
            return tools[i].run(call);
    return error_new(ERROR_INPUT, "%s is not a tool", request->name);
}

/* Some clients show a model only the text, and some only the JSON. */
static void tell_warnings(struct tool_call *call)
{
    struct strings warnings = call->vault->warnings;

    warnings.count = warnings.count < MOST_WARNINGS ? warnings.count : MOST_WARNINGS;
    ARRAY_EACH (warning, &warnings)
        buffer_printf(&call->text, "Warning: %s\n",
                      text_one_line(call->arena, *warning, ERROR_LENGTH));
    if (warnings.count)
        json_object_set(call->json, "warnings", strings_json(call->arena, &warnings));
}

/* Errors are written for the command line, and a model would try the flag as an argument. */
static const char *explain(struct arena *arena, const char *failure)
{
    return arena_printf(
        arena, "%s%s", text_one_line(arena, failure, ERROR_LENGTH),
        strstr(failure, " --") ? " (only a person can give a flag, on the command line)" : "");
}

/* A write needs far more memory than a read, and glibc would keep that for the server's whole life.
 */
static void return_memory(struct server *server, const struct mcp_call *next)
{
    if (server->has_written)
        system_return_memory();
    server->has_written = !only_reads(next->tool);
}

static struct error *call_tool(struct mcp_result *out, const struct mcp_call *request,
                               void *context)
{
    struct server *server = context;
    struct arena *arena = request->arena;
    struct tool_call call = {arena, .dry_run = server->options.dry_run, .text = buffer_new(arena)};

    return_memory(server, request);

    const char *failure = error_take(arena, run(&call, server, request));

    if (failure) {
        *out =
            (struct mcp_result){explain(arena, secret_mask_text(arena, failure)), .is_error = true};
        return NULL;
    }
    tell_warnings(&call);
    if (text_ends_with(call.text.data, "\n"))
        buffer_truncate(&call.text, call.text.length - 1);
    *out = (struct mcp_result){secret_mask_text(arena, call.text.data), .is_error = call.is_error};
    if (call.json && !server->options.text_only)
        out->structured = shown_without_secrets(arena, call.json);
    return NULL;
}

static bool use_idle_time(void *context)
{
    const struct server *server = context;

    return resident_work(server->resident);
}

static const json_t *offered_tools(struct arena *arena, bool read_only)
{
    json_t *all = json_own(arena, memory_or_abort(json_loads(data_mcp_tools_json, 0, NULL)));
    json_t *offered = json_new_array(arena);

    for (size_t i = 0; i < json_array_size(all); i++)
        if (!read_only || only_reads(json_array_get(all, i)))
            json_array_append(offered, json_array_get(all, i));
    return offered;
}

static void settle_in(const struct strings *roots, void *context)
{
    struct server *server = context;
    struct arena *arena = arena_new();
    const char *start = whereabouts_choose(arena, server->options.start, roots);
    bool writes = !server->options.read_only && !server->options.dry_run;

    if (server->resident && text_equal(start, server->start)) {
        arena_free(arena);
        return;
    }
    arena_free(server->resident_arena);
    server->resident_arena = arena;
    server->start = start;
    server->resident = resident_new(arena, start, writes ? txn_recover : NULL);
}

static void release(void *resource)
{
    arena_free(((struct server *)resource)->resident_arena);
}

const struct mcp_server *server_new(struct arena *arena, struct server_options options)
{
    struct server *server = arena_alloc(arena, sizeof *server);

    server->options = options;
    server->protocol = (struct mcp_server){
        .version = options.version,
        .instructions = arena_printf(arena, "%s%s", data_mcp_on_reading_md,
                                     options.read_only ? "" : data_mcp_on_writing_md),
        .tools = offered_tools(arena, options.read_only),
        .call = call_tool,
        .idle = use_idle_time,
        .context = server,
        .prompts = options.read_only ? NULL : prompts_list(arena),
        .write_prompt = prompts_write,
        .take_roots = whereabouts_are_fixed(options.start) ? NULL : settle_in};
    settle_in(&(struct strings){0}, server);
    arena_defer(arena, release, server);
    return &server->protocol;
}
