/* Within mcp/: one call of a tool, and how memories read in its answer. */
#pragma once

#include "memory/find.h"

struct tool_call {
    struct arena *arena;
    struct vault *vault;
    struct note_cache note_cache;
    json_t *arguments; /* they fit the tool's schema */
    bool dry_run;

    struct buffer text; /* the answer, for a model */
    json_t *json;       /* the same as the command's --json gives it */
    bool is_error;
};

typedef struct error *tool_function(struct tool_call *call);

/* These get a fresh index. */
tool_function tool_search, tool_context, tool_show, tool_why, tool_due;
tool_function tool_add, tool_supersede, tool_retract, tool_check;
tool_function tool_trial_open, tool_trial_probe, tool_trial_verdict;

/* Answers give paths from the vault's folder, so that reading must beat the server's own folder,
 * which a REF tries first. NULL stays NULL. */
const char *tool_ref(const struct tool_call *call, const char *typed);

/* Two lines: the words, then stamp, age, belief and ref. NULL and 0 stand for the memory's own text
 * and line. */
void tell_excerpt(struct tool_call *call, const struct memory *memory, const char *text,
                  size_t line);
/* The same after a label, which may be "". */
void tell_memory(struct tool_call *call, const char *label, const struct memory *memory);
/* An indented line, or nothing for NULL. */
void tell_field(struct tool_call *call, const char *name, const char *value);
/* What a dry run would have written, or nothing for NULL. */
void tell_diff(struct tool_call *call, const char *diff);
