/* One JSON record of a conversation, in the form of any of the clients that doxa-ingest(1) lists.
 */
#pragma once

#include "base/json.h"
#include "ingest/grammar.h"

/* Its parts live in the arena, or in the record. */
struct chat_message {
    bool is_known;     /* the record is of some format that doxa reads, even if it says nothing */
    const char *label; /* the role or name of whoever speaks; NULL if nobody does */
    const char *text;  /* without what the client added. If nobody speaks, any recalled lines. */
    const char *time, *id, *listener; /* each may be NULL */
    bool acts;                        /* the agent calls a tool, or is about to */
    bool starts_subagent; /* in the rest of the file, the user's turns are another agent's */
};

struct chat_message message_read(struct arena *arena, struct grammar *grammar,
                                 const json_t *record);
