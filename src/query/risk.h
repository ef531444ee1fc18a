/* How likely a claim is to be false, by what can be seen without a model. */
#pragma once

#include "memory/memory.h"
#include "query/drift_signs.h"

/* Whether one of its anchors has changed or is suspect, and no trial or measurement has come since.
 */
bool risk_anchor_changed(const struct memory *memory);
/* The same for a name that binds nowhere. */
bool risk_name_unbound(const struct memory *memory);
/* Whether so much of the source that had its words is gone that this is worth telling. */
bool risk_source_changed(const struct drift *drift);

/* The logarithm of the odds that it is false. It is only good for putting claims in order. */
double risk_log_odds(const struct memory *memory, const struct drift *drift, int64_t today);
