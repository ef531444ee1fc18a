/* The `conflicts` tool, with which the agent judges the vault's claims one group at a time. */
#pragma once

#include "mcp/tool.h"

/* It gets a fresh index. */
tool_function tool_conflicts;
