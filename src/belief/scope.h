/* Where a claim holds: a map such as {env: staging}. */
#pragma once

#include "base/json.h"

/* Reads a YAML mapping, or `key=value` pairs separated by commas. Every scalar becomes a string. */
struct error *scope_read(json_t **out, struct arena *arena, const char *text);
/* How narrowly a claim's scope fits the one that is asked for: how many of its keys are asked for
 * with the same value, or -1 if one is asked for with another. Either may be NULL. */
int scope_fit(const json_t *scope, const json_t *wanted);
