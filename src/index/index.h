/* The cache of what the files say. It is checked against them before every use. */
#pragma once

#include "base/parallel.h"
#include "index/db.h"
#include "vault/vault.h"

struct index {
    struct db db;
    bool private; /* a copy: the one on disk is busy, cannot be written, or is behind a change */
    struct map expected;        /* the locations that the open transaction is about to write */
    uint64_t generation;        /* rises with each refresh */
    struct belief_graph *graph; /* what memory/graph.c has worked out from this generation */
};

/* Opens `vault->index` if need be, and brings it level with the files. It never waits long for
 * another process, and rebuilds an index that is damaged. */
struct error *index_fresh(struct vault *vault);
/* The same, while `meanwhile` reads the index as it stood before. Its results may be out of date,
 * and it is not always run. It must not ask what is a note, or which rule one falls under. */
struct error *index_fresh_beside(struct vault *vault, const struct side_job *meanwhile);
/* As index_fresh, after looking through all of the index for damage. */
struct error *index_checked(struct vault *vault);
/* Throws the index away and builds it from nothing. */
struct error *index_rebuild(struct vault *vault);
/* During a change: indexes these files as its transaction would leave them. That happens in a
 * private copy, since the transaction may yet fail. The next refresh takes them out again. */
struct error *index_take_pending(struct vault *vault, const struct strings *paths);
/* Lookups give empty results after a failure; this says whether there was one. */
struct error *index_error(struct index *index);
/* After a write has failed: carries on with a copy in memory. */
void index_go_private(struct index *index);
