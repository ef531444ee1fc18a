/* What becomes of one block, given what each side did to it. */
#include "merge/body.h"

#include "merge/stamps.h"

enum { EXCERPT_LENGTH = 60 };

/* From the weakest to the strongest. */
enum resolve_fate { KEPT, REWRAPPED, EDITED, DELETED, BURIED, REPLACED };

static enum resolve_fate fate_of(const struct body *body, const struct block *is,
                                 const struct block *was)
{
    if (!is)
        return DELETED;
    if (text_equal(is->key, was->key))
        return KEPT;
    if (is->claim && was->claim && text_equal(is->claim->text_hash, was->claim->text_hash))
        return REWRAPPED;
    if (block_replaces(body->sides->merge, is, was))
        return REPLACED;
    return was->claim && is->kind == BLOCK_GRAVE_LINK ? BURIED : EDITED;
}

struct piece *body_take(struct body *body, int side, const struct block *block)
{
    struct piece piece = {*block, .author = side};

    piece.from[side] = block;
    ARRAY_PUSH(body->sides->arena, &body->pieces, piece);
    return &body->pieces.items[body->pieces.count - 1];
}

/* The side's text, in the place that all three versions share. */
static struct piece *take_text(struct body *body, const struct block *const from[VERSIONS],
                               int side)
{
    struct piece *piece = body_take(body, side, from[side]);
    struct span leads[VERSIONS] = {0};

    for (int version = BASE; version < VERSIONS; version++) {
        piece->from[version] = from[version];
        leads[version] = (from[version] ? from[version] : from[side])->lead;
    }
    piece->block.lead = leads[changed_side(leads)];
    return piece;
}

/* Obsidian adds one when another note links to the claim, which changes none of its words. */
static void keep_new_block_id(struct piece *piece, const struct block *other)
{
    const struct block *base = piece->from[BASE];

    if (base && piece->block.claim && span_starts_with(span_trim(other->tail), "^") &&
        span_equal(span_trim(piece->block.tail), span_trim(base->tail)) &&
        !span_equal(span_trim(other->tail), span_trim(base->tail)))
        piece->block.tail = other->tail;
}

static void take_with_stamps(struct body *body, const struct block *const from[VERSIONS], int side,
                             int author)
{
    struct piece *piece = take_text(body, from, side);

    piece->author = author;
    keep_new_block_id(piece, from[other_side(side)]);
    piece_merge_stamps(piece, body->sides);
}

static struct span text_of(struct arena *arena, const struct block *block, bool with_stamp)
{
    struct buffer text = buffer_new(arena);

    if (block) {
        buffer_add_span(&text, block->head);
        buffer_add_span(&text, with_stamp ? block->gap : (struct span){0});
        buffer_add_span(&text, with_stamp ? block->comment : (struct span){0});
        buffer_add_span(&text, block->tail);
    }
    return buffer_span(&text);
}

/* Edits to different lines of one paragraph, or of one block of code. */
static bool merge_within(struct body *body, const struct block *const from[VERSIONS])
{
    struct arena *arena = body->sides->arena;
    struct span texts[VERSIONS], merged;

    for (int version = BASE; version < VERSIONS; version++)
        texts[version] = text_of(arena, from[version], false);
    if (!merge_lines(&merged, body->sides, texts, LINES_OF_CODE))
        return false;

    struct note *note = arena_alloc(arena, sizeof *note);

    *note = body_parse(arena, merged);

    struct blocks blocks = blocks_read(arena, note);
    bool is_claim = blocks.count == 1 && blocks.items->claim;

    if (!is_claim && (from[FIRST]->claim || from[SECOND]->claim))
        return false;

    struct piece *piece = take_text(body, from, FIRST);

    if (is_claim) {
        blocks.items->lead = piece->block.lead;
        piece->block = *blocks.items;
        piece_merge_stamps(piece, body->sides);
    } else {
        piece->block.head = merged;
    }
    piece->author = 0;
    return true;
}

/* Of two blocks where one stood, only one can keep its id and its block id. */
static void take_beside(struct body *body, const struct block *const from[VERSIONS], int side,
                        bool keeps_id)
{
    const struct block *other = from[other_side(side)];
    struct piece *piece = body_take(body, side, from[side]);
    struct span block_id = span_trim(piece->block.tail);

    piece->is_new = true;
    if (!keeps_id)
        piece->block.gap.length = piece->block.comment.length = 0;
    if (side == SECOND && other && span_starts_with(block_id, "^") &&
        span_equal(block_id, span_trim(other->tail)))
        piece->block.tail = span_of(body->sides->newline);
}

/* An edited claim does not keep the id that now belongs to a tombstone, or to the other edit. */
static void take_chosen(struct body *body, const struct block *const from[VERSIONS],
                        const enum resolve_fate fates[VERSIONS])
{
    int kept = kept_side(body->sides);

    for (int side = FIRST; side <= SECOND; side++) {
        enum resolve_fate other = fates[other_side(side)];

        if (from[side] && (!kept || side == kept))
            take_beside(body, from, side,
                        fates[side] != EDITED ||
                            !text_equal(block_id(from[side]), block_id(from[BASE])) ||
                            (other < BURIED && (kept || side == FIRST || other != EDITED)));
    }
}

static void clash(struct body *body, const struct block *const from[VERSIONS],
                  const enum resolve_fate fates[VERSIONS], const char *how)
{
    const struct sides *sides = body->sides;
    struct buffer marked = buffer_new(sides->arena);
    struct span texts[VERSIONS];

    note_clash(sides, true, "%s \"%s\"", how,
               text_one_line(sides->arena,
                             from[BASE]->claim ? from[BASE]->claim->text : from[BASE]->key,
                             EXCERPT_LENGTH));
    if (sides->merge->keep != KEEP_MARKED) {
        take_chosen(body, from, fates);
        return;
    }
    for (int version = BASE; version < VERSIONS; version++)
        texts[version] = text_of(sides->arena, from[version], true);
    add_clashing(&marked, sides, texts, true);
    ARRAY_PUSH(sides->arena, &body->pieces,
               (struct piece){{BLOCK_LINE, from[BASE]->lead, buffer_span(&marked), .key = ""},
                              {from[BASE], from[FIRST], from[SECOND]},
                              .is_marked = true});
}

static bool is_purged(const struct merge *merge, const struct block *const from[VERSIONS])
{
    return from[BASE]->claim && (map_get(&merge->purged, from[BASE]->claim->text_hash) ||
                                 map_get(&merge->purged, block_id(from[BASE])));
}

static bool say_the_same(const struct block *a, const struct block *b)
{
    return a && b &&
           (text_equal(a->key, b->key) ||
            (a->claim && b->claim && text_equal(a->claim->text_hash, b->claim->text_hash)));
}

/* One side has taken the block out, in one way or another. */
static void resolve_loss(struct body *body, const struct block *const from[VERSIONS],
                         const enum resolve_fate fates[VERSIONS], int stronger)
{
    int weaker = other_side(stronger);

    body->lost_claims |= from[BASE]->claim != NULL;
    if (fates[weaker] == EDITED && !is_purged(body->sides->merge, from)) {
        clash(body, from, fates,
              fates[stronger] == DELETED ? "one side deleted and the other edited"
                                         : "one side buried and the other edited");
    } else if (fates[weaker] == REPLACED) {
        take_beside(body, from, FIRST, true);
        take_beside(body, from, SECOND, true);
    } else if (fates[weaker] == BURIED && fates[stronger] == BURIED) {
        take_text(body, from, strstr(from[SECOND]->key, "[Superseded](") ? SECOND : FIRST);
    } else if (from[stronger]) {
        take_text(body, from, stronger)->is_new = fates[stronger] == REPLACED;
    }
}

void body_resolve(struct body *body, const struct block *const from[VERSIONS])
{
    enum resolve_fate fates[VERSIONS] = {KEPT};

    if (!from[BASE]) {
        take_with_stamps(body, from, FIRST, 0);
        return;
    }
    for (int side = FIRST; side <= SECOND; side++)
        fates[side] = fate_of(body, from[side], from[BASE]);

    int stronger = fates[SECOND] > fates[FIRST] ? SECOND : FIRST;

    if (say_the_same(from[FIRST], from[SECOND])) {
        body->lost_claims |= fates[stronger] > EDITED;
        take_with_stamps(body, from, stronger, 0);
    } else if (fates[stronger] > EDITED) {
        resolve_loss(body, from, fates, stronger);
    } else if (fates[other_side(stronger)] < EDITED) {
        take_with_stamps(body, from, stronger, stronger);
    } else if (!merge_within(body, from)) {
        clash(body, from, fates, "both sides edited");
    }
}
