/* "Tomorrow" and "next Tuesday" mean nothing once their day has gone, so they become dates. */
#pragma once

#include "ingest/grammar.h"
#include "ingest/turn.h"

/* Rewrites the item's text, counting from the day on which it was said, and sets its `until` if it
 * names a later day. Code and quotations stay as they are. */
void relative_dates_resolve(struct item *item, struct arena *arena, struct grammar *grammar,
                            int64_t today);
