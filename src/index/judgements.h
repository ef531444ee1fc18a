/* What judges have said of conflicts, kept in the cache. The tables exist once the candidates have
 * been filed. Check index_error after a run of calls. */
#pragma once

#include "index/index.h"

struct judgement {
    const char *model; /* NULL if nobody has judged the pair */
    const char *reason;
    bool conflict;
};

/* Two claims, each by its note and its key. */
struct judged_pair {
    const char *paths[2], *keys[2];
};

struct judged_pairs {
    ARRAY_OF(struct judged_pair);
};

/* The order of the two claims does not matter. */
struct judgement judgement_of(struct arena *arena, struct index *index, struct judged_pair pair);
/* A pair that one judge has upheld is not cleared by a later answer. */
void judgement_keep(struct index *index, struct judged_pair pair, struct judgement judgement);
size_t judgements_count(struct index *index);
/* Those that were found to conflict, even if their claims have changed since. */
struct judged_pairs judgements_upheld(struct arena *arena, struct index *index);

/* Whether a judge has read the group, or every group of the claim, with that id or key. */
bool judged_already(struct index *index, const char *key);
void judged_note(struct index *index, const struct strings *keys);
