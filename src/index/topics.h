/* How far a text bears on a message, by the words that they share and by their cosine. */
#pragma once

#include "vault/vault.h"

struct message_topics;

/* NULL for a message that is about nothing, such as a greeting. The index must be fresh. */
struct message_topics *topics_of_message(struct arena *arena, const struct vault *vault,
                                         const char *message);
/* From 0 to 1, on one scale for every message, model and language. `cosine` is that of a search's
 * hit, or NAN if there is none. */
double topics_relevance(struct message_topics *topics, const char *text, double cosine);
