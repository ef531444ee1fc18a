/* The `command` provider: an agent program gets the prompt on standard input, and the task's tools
 * from an MCP server that it starts. That server, `doxa trial relay SOCKET`, hands each call back
 * to this process, so the tools, their limits and their records are the same as for any model. */
#pragma once

#include "net/model.h"

/* `command` is a preset's name, words with spaces between, or a list. */
struct error *agent_configure(struct model *model, struct arena *arena, const json_t *command);
struct error *agent_converse(const char **unfinished, struct arena *arena, struct model *model,
                             const struct model_task *task);

/* The relay's side. Both fail once the task is over. */
struct error *agent_fetch_tools(json_t **out, struct arena *arena, const char *socket_path);
struct error *agent_forward_call(struct tool_result *out, struct arena *arena,
                                 const char *socket_path, const char *name, json_t *arguments);
