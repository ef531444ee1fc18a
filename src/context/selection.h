/* Which claims are worth a place in a prompt. In a large memory many lines are on a message's
 * topic, and few bear on it. */
#pragma once

#include "context/composer.h"

/* Live and buried claims of at least `threshold`, in the order in which a search ranks them, each
 * wording once. A hit's score is its relevance, and the best one's is at least that of any other.
 * Those far behind the best are left out, unless `threshold` is below ON_TOPIC. */
struct error *select_for_message(struct hits *out, const struct composer *composer,
                                 struct prompt_source *source, double threshold);
