/* A tool's arguments against its schema: the little of JSON Schema that tools.json uses. */
#pragma once

#include "base/json.h"

/* `out` has only the schema's keys, each of its proper type. As models write them, null and ""
 * stand for nothing, and a string may hold the JSON of another type. */
struct error *arguments_read(json_t **out, struct arena *arena, const json_t *schema,
                             const json_t *given);
