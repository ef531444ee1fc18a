/* The MCP server that an agent program starts to reach its task's tools: see net/agent.h. */
#pragma once

#include "base/error.h"

struct error *relay_serve(struct arena *arena, int input, int output, const char *version,
                          const char *socket_path);
