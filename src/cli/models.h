/* The flags that choose a model, for every command that can use one. */
#pragma once

#include "cli/command.h"
#include "net/model.h"

extern const struct flag model_flags[];

/* The flags of that table that were given, under the names of their settings. */
json_t *call_model_flags(const struct call *call);
/* `flags` over the machine settings' `model`. `out` is NULL if neither names one. */
struct error *call_model(struct model **out, const struct call *call, const json_t *flags);
