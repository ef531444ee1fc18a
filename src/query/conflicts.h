/* The claims that clash with or repeat each other. The index must be fresh. */
#pragma once

#include "index/clashes.h"
#include "index/judgements.h"
#include "memory/graph.h"

/* The rule of a pair that is only known from `doxa link`. */
#define RULE_LINKED "linked"
/* And of one that only a judge has found. */
#define RULE_JUDGED "judged"

struct conflict {
    struct memory *a, *b; /* of an echo, `b` is the tombstone */
    struct finding finding;
    struct judgement judgement; /* for a possible one */
    const char *private_vault;  /* the folder of another vault that `a` is in; usually NULL */
};

struct conflicts {
    ARRAY_OF(struct conflict);
};

struct conflict_report {
    struct conflicts items; /* the certain ones first */
    struct conflicts duplicates, echoes;
    size_t dismissed, cleared; /* pairs left out on a person's word, and on a model's */
};

/* Costs only what has changed since the last time. */
struct error *query_conflicts(struct conflict_report *out, struct note_cache *note_cache);
/* Only compares what has changed, for a caller that reads the index itself. */
struct error *conflicts_update(struct vault *vault);

/* The same in steps, for a caller that must stay responsive: it catches up for about so long, until
 * they are known. For a `path` there are only the pairs with a side in that note, and no
 * duplicates. */
struct error *conflicts_catch_up(struct vault *vault, int64_t milliseconds);
bool conflicts_are_known(struct vault *vault);
struct error *query_known_conflicts(struct conflict_report *out, struct note_cache *note_cache,
                                    const char *path);

/* Finds what new claims clash with: in the vault, and among each other. */
struct clash_finder;

/* Call it before a change writes anything. If much of the vault is not filed yet and only a few
 * claims are `expected`, it goes by the keyword index instead, which finds fewer. */
struct error *clash_finder_open(struct clash_finder **out, struct note_cache *note_cache,
                                size_t expected);
/* The tombstones that the memory last checked repeats, in the same words or in others. */
const struct memories *clash_finder_buried(const struct clash_finder *finder);
/* In each, `a` is the memory. The certain ones come first; a few of each level at most. */
struct error *clash_finder_check(struct conflicts *out, struct clash_finder *finder,
                                 struct memory *memory);

/* Names a claim by its note, words and context, in the cache of judgements. */
const char *judged_claim_key(struct arena *arena, const struct memory *memory);
struct judged_pair judged_pair_of(struct arena *arena, const struct memory *a,
                                  const struct memory *b);
bool conflict_is_recorded(const struct conflict *conflict);
