/* Whether two claims give one thing two values, however unlike their sentences are. */
#pragma once

#include "conflict/parsed_sentence.h"
#include "conflict/rules.h"

/* All the claims that mention one subject. */
struct subject_claims {
    uint64_t subject;
    ARRAY_OF(const struct parsed_sentence *);
};

/* A possible conflict at most, and the same in either order. With `all`, only that subject is
 * looked at, and what its other claims say counts too: two tools that one note names together are
 * no rivals. `all` may be NULL. The rules are version, number, choice, value, location, gone and
 * status. */
struct finding subjects_compare(const struct parsed_sentence *a, const struct parsed_sentence *b,
                                const struct subject_claims *all);
/* Whether each one's path names something that the other claim knows nothing of. */
bool notes_are_named_apart(const struct parsed_sentence *a, const struct parsed_sentence *b);
