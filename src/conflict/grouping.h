/* Sorts claims into overlapping groups, so that two about one subject are likely to share one. */
#pragma once

#include "conflict/parsed_sentence.h"

enum {
    MOST_IN_GROUP = 60,
    MOST_PLACES_FOR_CLAIM = 3, /* on average over all the claims */
};

/* Positions among the claims, in rising order. */
struct claim_group {
    ARRAY_OF(size_t);
};

struct claim_groups {
    ARRAY_OF(struct claim_group);
};

/* Two claims that should share a group, whatever their words. */
struct suspect_pair {
    size_t a, b;
};

struct suspect_pairs {
    ARRAY_OF(struct suspect_pair);
};

/* The same claims always give the same groups. A claim that shares no telling word with another of
 * its holder and scope is in none. The cost grows with the number of claims, not of pairs. */
struct claim_groups claims_group(struct arena *arena, const struct sentence *claims, size_t count,
                                 const struct suspect_pairs *suspects);
