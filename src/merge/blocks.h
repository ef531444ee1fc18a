/* Within merge/: a note's body as the blocks that are merged one by one, and how a side's blocks
 * descend from the base's. */
#pragma once

#include "merge/align.h"
#include "merge/sides.h"
#include "note/note.h"

enum block_kind {
    BLOCK_CLAIM,
    BLOCK_HEADING,
    BLOCK_TABLE_HEAD,
    BLOCK_CODE,
    BLOCK_BANNER,     /* the line above a tombstone */
    BLOCK_GRAVE_LINK, /* what a retracted claim leaves behind */
    BLOCK_LINE,
};

/* Its bytes are the five spans, in order. */
struct block {
    enum block_kind kind;
    struct span lead;         /* the blank lines above it */
    struct span head;         /* up to its stamp, or where one would go */
    struct span gap, comment; /* the stamp, and the space before it; both may be empty */
    struct span tail;         /* to the end of its last line */
    const char *key;          /* head and tail, whatever their line ends */
    const struct claim *claim;
    size_t section; /* the heading or table head that it stands under, or UNMATCHED */
};

struct blocks {
    ARRAY_OF(struct block);
    struct span trailer; /* the blank lines after the last */
};

/* Parses a note as it is merged: code and headers merge as lines, and so do stamps that were typed
 * as lines. Only prose counts as claims, and only a comment as its stamp. */
struct note blocks_parse(struct arena *arena, struct span text);
/* `note` comes from blocks_parse. */
struct blocks blocks_read(struct arena *arena, const struct note *note);
const char *block_id(const struct block *block);
/* Whether doxa put it in the place of a claim that it buried. */
bool block_replaces(const struct merge *merge, const struct block *block, const struct block *old);
/* Whether they have half their words in common. */
bool blocks_are_alike(struct arena *arena, const struct block *a, const struct block *b);

struct descent {
    size_t *heir;   /* for each of the base's blocks, what it became, or UNMATCHED */
    bool *moved;    /* for each of the base's blocks */
    size_t *origin; /* for each of the side's blocks, or UNMATCHED for a new one */
};

struct descent blocks_trace(const struct merge *merge, const struct blocks *base,
                            const struct blocks *side);
