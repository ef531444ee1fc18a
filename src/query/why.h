/* Why a claim is held as it is. The index must be fresh. */
#pragma once

#include "query/conflicts.h"

/* The object that doxa-why(1) describes. */
struct error *query_why(json_t **out, struct note_cache *note_cache, struct memory *memory);
/* The same, for a caller who knows its unrecorded clashes already, the certain ones first. */
struct error *query_why_given(json_t **out, struct note_cache *note_cache,
                              const struct memory *memory, const struct conflicts *clashes);
