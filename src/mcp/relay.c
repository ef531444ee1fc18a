#include "mcp/relay.h"

#include "mcp/protocol.h"
#include "net/agent.h"

static struct error *forward(struct mcp_result *out, const struct mcp_call *call, void *socket_path)
{
    struct tool_result result = {0};
    struct error *err =
        agent_forward_call(&result, call->arena, socket_path, call->name, call->arguments);

    *out = (struct mcp_result){result.text, .is_error = result.is_error};
    return err;
}

struct error *relay_serve(struct arena *arena, int input, int output, const char *version,
                          const char *socket_path)
{
    json_t *list;
    struct error *err = agent_fetch_tools(&list, arena, socket_path);
    if (err)
        return err;

    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *tool = json_array_get(list, i);
        json_object_set(tool, "inputSchema", json_object_get(tool, "parameters"));
        json_object_del(tool, "parameters");
        /* No call changes anything: a verdict is only a proposal to the gate. */
        json_object_set_new(tool, "annotations",
                            json_pack("{sb sb sb sb}", "readOnlyHint", true, "destructiveHint",
                                      false, "idempotentHint", false, "openWorldHint", false));
    }
    struct mcp_server server = {version, .tools = list, .call = forward,
                                .context = (void *)socket_path};
    return mcp_serve(input, output, &server);
}
