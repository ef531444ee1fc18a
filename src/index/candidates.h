/* Claims filed under their blocking keys, so that finding conflicts never compares all pairs.
 * Only what has changed is filed again. Check index_error after a run of calls. */
#pragma once

#include "conflict/blocking.h"
#include "index/lookup.h"

struct filed_claim {
    struct sentence sentence;
    int64_t position;  /* among its note's claims */
    uint64_t likeness; /* from candidates_load: equal for claims that differ only in their place */
    bool linked;       /* its ledger has a link */
};

struct filed_claims {
    ARRAY_OF(struct filed_claim);
};

/* For a `deadline`, which is otherwise a value of clock_elapsed_ms. */
#define NO_DEADLINE INT64_MAX

/* Gives the claims of a note that take part in conflicts: none, for a note that is gone. */
typedef struct error *note_reader(struct filed_claims *out, struct arena *arena, const char *path,
                                  void *context);

/* Files the notes that have changed. All are filed anew if `basis`, which stands for whatever else
 * decides what `read` gives, is not what it was. It stops soon after `deadline`. */
struct error *candidates_update(struct index *index, uint64_t basis, note_reader *read,
                                void *context, int64_t deadline);

/* Whether candidates_update has nothing to do. */
bool candidates_is_level(struct index *index, uint64_t basis);
/* How many claims candidates_update would have to read. */
size_t candidates_backlog(struct index *index, uint64_t basis);

/* The most claims under a loose key that are still worth comparing. */
enum { MOST_UNDER_LOOSE_KEY = 24 };

/* The filed claims that share a telling key with a new one. */
struct filed_claims candidates_neighbours(struct arena *arena, struct index *index,
                                          const struct blocking_keys *keys);

/* The claims that may have rivals, whatever the rules say. */
struct claim_places candidates_linked(struct arena *arena, struct index *index);

/* The rest is for clashes.c. */

/* False if there is no such claim. */
bool candidates_load(struct filed_claim *out, struct arena *arena, struct db *db, int64_t id);
/* The ids under a key, up to `limit` of them. */
struct blocking_keys candidates_members(struct arena *arena, struct db *db, uint64_t key,
                                        size_t limit);
/* Appends the keys that a column of `filed.keys` holds. */
void candidates_add_keys(struct blocking_keys *keys, struct arena *arena, sqlite3_stmt *row,
                         int column);
