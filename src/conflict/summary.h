/* What a correction means for a line that sums up the corrected claim, such as an index line. */
#pragma once

#include "base/text.h"

/* Whether the summary says what was wrong in `old`. `new` is its correction, or NULL if it was
 * retracted. */
bool summary_repeats(struct arena *arena, const char *summary, const char *old, const char *new);
/* Whether `other`, a claim of the same note, is more what the summary sums up than `old` was, and
 * still has each word of the summary that the correction dropped. `new` is as above. */
bool summary_rests_on(struct arena *arena, const char *summary, const char *other, const char *old,
                      const char *new);
/* The summary with the words that changed from `old` to `new` changed likewise. NULL unless each
 * stands in it once at most, beside a word that it also had beside it in `old`. */
const char *summary_corrected(struct arena *arena, const char *summary, const char *old,
                              const char *new);
