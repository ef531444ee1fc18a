/* Within merge/: the merged body of a note, as pieces that know where they came from. */
#pragma once

#include "merge/blocks.h"

struct piece {
    struct block block;
    const struct block *from[VERSIONS]; /* NULL where that version has no such block */
    int author;                         /* the one side that has these words, or 0 */
    bool is_new;                        /* added, or put in the place of a buried claim */
    bool is_marked;                     /* both sides, between conflict markers */
};

struct body_pieces {
    ARRAY_OF(struct piece);
};

struct body {
    const struct sides *sides;
    struct blocks blocks[VERSIONS];
    struct descent descents[VERSIONS]; /* of the two sides */
    struct body_pieces pieces;
    bool lost_claims; /* one of the base's was buried or deleted */
};

/* Fills `pieces`, in the order in which they are to stand. */
void body_weave(struct body *body);

/* Adds what becomes of one block. `from[BASE]` is NULL for one that both sides added. */
void body_resolve(struct body *body, const struct block *const from[VERSIONS]);
/* Adds a side's block as it is. */
struct piece *body_take(struct body *body, int side, const struct block *block);
/* Sets the piece's comment from those of the blocks that it came from. */
void piece_merge_stamps(struct piece *piece, const struct sides *sides);

/* No data if the pieces would not read as the claims that they are. */
struct span pieces_render(const struct sides *sides, const struct body_pieces *pieces,
                          struct span trailer);
/* Reads a body that has no frontmatter above it yet. */
struct note body_parse(struct arena *arena, struct span body);
