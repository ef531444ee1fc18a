/* Within note/: a stamp's values, in the forms in which people and their editors write them. */
#pragma once

#include "base/json.h"

/* "[[name]]" for a wikilink without quotes, which YAML reads as a list in a list. Else NULL. */
const char *typed_wikilink(struct arena *arena, const json_t *value);
/* A list or a mapping as one line: "relay settings; command: ss -ltn". */
const char *typed_evidence(struct arena *arena, const json_t *value);
/* A date that clock_parse reads, for a link to a daily note or for a month. A month counts from its
 * first day, or with `as_end` from its last. Anything else is left for `lint` to name. */
const char *typed_date(struct arena *arena, const char *text, bool as_end);
/* The same for a list with one date. Several are left as they are, since either could be meant. */
const char *typed_dates(struct arena *arena, const json_t *list);
