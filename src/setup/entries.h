/* Within setup: doxa's entries in one of an agent program's files. */
#pragma once

#include "base/json.h"

struct tool_file {
    struct arena *arena;
    const char *path;
    struct span text; /* decoded; each call edits it */
    /* What the edits covered up, so that removing them gives back the same bytes. */
    json_t *covered;
    bool is_first_edit;
    struct strings *remarks;
};

/* Each makes the entries those given, or for a NULL `command` or `server` removes them. */

/* `events` all get the command. Claude Code and Codex put handlers in groups; Cursor does not. */
struct error *entries_set_hooks(struct tool_file *file, const struct strings *events, bool grouped,
                                const char *command);
/* `server` has `command` and `args`. */
struct error *entries_set_server(struct tool_file *file, const json_t *server);
struct error *entries_set_toml_server(struct tool_file *file, const json_t *server);

/* Whether a server's entry is as setup writes it, and so holds no choice of the user's. */
bool entries_is_our_server(const json_t *server);
void entries_leave_server(struct tool_file *file);
