/* What a belief owes to the rest of the vault: its sources, its premises and its rivals. */
#pragma once

#include "belief/sources.h"
#include "belief/vocabulary.h"
#include "index/index.h"
#include "memory/find.h"

#define RELATION_CONTRADICTS "contradicts"
#define RELATION_ALTERNATIVE "alternative-to"

/* In the vault's own ledger: the `pairs` of conflicting claims that the daily job has told of. */
#define ENTRY_REPORTED "reported"

/* A flag of a retraction. A claim that later has the same words is rejected too, though it is live,
 * unless it is measured or was added by force. */
#define ENTRY_PINS "pins"

/* What the vault's own ledger declares. It lasts until the index is refreshed or graph_forget. */
struct declarations {
    struct ledger ledger;
    struct sources sources; /* with each group's record */
    struct vocabulary vocabulary;
    struct map dismissals; /* conflict_pair_hash to the entry */
    struct map reported;   /* the conflicts that the daily job has told of, by their short hashes */
};

const struct declarations *graph_declarations(struct vault *vault);
/* Names a pair by its words, in either order, for dismissals. */
const char *conflict_pair_hash(struct arena *arena, const struct memory *a, const struct memory *b);
/* The entry of the vault's ledger that dismisses the pair, or NULL. */
const struct entry *conflict_dismissal(struct arena *arena, struct vault *vault,
                                       const struct memory *a, const struct memory *b);

/* Groups the memory's evidence, follows its premises and rivals, and sets its projection. */
void graph_project(struct memory *memory, struct arena *arena, struct vault *vault);

/* During a change: others are weighed against this memory as it stands, not as it was saved. That
 * lasts until the index is refreshed, or `arena`, which holds the memory, is freed. */
void graph_keep_at_hand(struct vault *vault, struct arena *arena, const struct memory *memory);
/* For copies of one vault that are rewound to several days: reads each ledger once for them all. */
void graph_read_past(struct vault *const *days, size_t count);
/* Lets go of the notes that were loaded as premises and rivals, once there are many. */
void graph_shed(struct vault *vault);
/* After a write to the vault's own ledger. */
void graph_forget(struct vault *vault);

enum footing {
    FOOTING_FIRM,   /* no premise is lost, or the claim has been measured or confirmed since */
    FOOTING_SHAKEN, /* a premise is lost, but the claim had other support before */
    FOOTING_LOST,   /* all its support needed a premise that is lost */
};

/* A premise is lost once it is superseded, retracted, reworded or deleted. */
enum footing graph_footing(struct vault *vault, const struct memory *memory);

/* Whether it is a link or an alternative that stands, and is about the memory's present words. */
bool entry_is_link(const struct entry *entry, const struct memory *memory);
/* The memory that a premise or a link's `to` names: NULL if it is gone, or has other words now. */
struct error *graph_follow(struct memory **out, struct note_cache *note_cache,
                           const json_t *reference);
/* {"id", "words"} */
json_t *graph_reference(const struct memory *memory);
/* The entry that links the one to the other, or NULL. A NULL relation is any. */
const struct entry *graph_link_between(const struct memory *from, const struct memory *to,
                                       const char *relation);
