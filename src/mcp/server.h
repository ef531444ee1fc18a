/* `doxa mcp`: a vault's queries and changes as tools. See doxa-mcp(1). */
#pragma once

#include "mcp/protocol.h"

struct server_options {
    const char *version;
    const char *start; /* as for vault_open */
    bool read_only, dry_run;
    bool text_only; /* no structured results */
};

/* Opens no vault before a tool is called. It lives as long as `arena`. */
const struct mcp_server *server_new(struct arena *arena, struct server_options options);
