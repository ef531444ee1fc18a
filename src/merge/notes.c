/* A whole note: its blocks, then its frontmatter, which must fit the words that came out. */
#include "merge/header.h"

#include "merge/stamps.h"
#include "note/edit.h"

static void keep_pieces(struct body_pieces *pieces, const bool *dropped)
{
    size_t count = 0;

    for (size_t i = 0; i < pieces->count; i++)
        if (!dropped[i])
            pieces->items[count++] = pieces->items[i];
    pieces->count = count;
}

static bool may_be_one(const struct piece *a, const struct piece *b)
{
    if (a->author != other_side(b->author))
        return false;
    if (block_id(&a->block) && block_id(&b->block))
        return text_equal(block_id(&a->block), block_id(&b->block));
    return text_equal(a->block.claim->headings, b->block.claim->headings);
}

/* The same words, added by both sides in different places, are one claim. */
static void unite_twins(struct body *body)
{
    struct arena *arena = body->sides->arena;
    bool *dropped = arena_array(arena, body->pieces.count, sizeof *dropped);
    struct map added = {0};

    ARRAY_EACH (piece, &body->pieces) {
        if (!piece->is_new || !piece->block.claim)
            continue;

        struct piece *twin = map_get(&added, piece->block.claim->text_hash);

        if (!twin || !may_be_one(twin, piece)) {
            map_put(&added, arena, piece->block.claim->text_hash, piece);
            continue;
        }
        twin->from[BASE] = NULL;
        twin->from[piece->author] = piece->from[piece->author];
        twin->author = 0;
        piece_merge_stamps(twin, body->sides);
        dropped[piece - body->pieces.items] = true;
    }
    keep_pieces(&body->pieces, dropped);
}

/* What a banner links to; "" for a retraction. */
static const char *successor_in(struct arena *arena, const struct block *banner)
{
    const char *link =
        text_starts_with(banner->key, "> **Superseded") ? strstr(banner->key, "](") : NULL;

    return link ? arena_strndup(arena, link, strcspn(link, ")")) : "";
}

/* Two banners stay only if they lead to two replacements. */
static void unite_banners(struct body *body)
{
    struct arena *arena = body->sides->arena;
    bool *dropped = arena_array(arena, body->pieces.count, sizeof *dropped);
    const struct piece *banners[VERSIONS] = {0};

    ARRAY_EACH (piece, &body->pieces)
        if (piece->is_new && piece->block.kind == BLOCK_BANNER)
            banners[piece->author] = piece;
    if (!banners[FIRST] || !banners[SECOND])
        return;

    const char *first = successor_in(arena, &banners[FIRST]->block),
               *second = successor_in(arena, &banners[SECOND]->block);

    if (!*first || !*second || text_equal(first, second))
        dropped[banners[!*first && *second ? FIRST : SECOND] - body->pieces.items] = true;
    keep_pieces(&body->pieces, dropped);
}

/* Below a claim, a banner would read as one. */
static void raise_banners(struct body_pieces *pieces)
{
    size_t top = 0;

    for (size_t i = 0; i < pieces->count; i++) {
        struct piece piece = pieces->items[i];

        if (piece.block.kind != BLOCK_BANNER || !piece.is_new)
            continue;
        memmove(&pieces->items[top + 1], &pieces->items[top], (i - top) * sizeof piece);
        pieces->items[top++] = piece;
    }
}

static bool has_claim_by(const struct body_pieces *pieces, int side, bool is_new)
{
    ARRAY_EACH (piece, pieces)
        if (piece->author == side && piece->is_new == is_new && piece->block.claim)
            return true;
    return false;
}

/* Takes a side's new blocks out, with copies of the headings that they stood under. */
static struct body_pieces take_new(struct body *body, int side)
{
    struct arena *arena = body->sides->arena;
    const struct blocks *blocks = &body->blocks[side];
    bool *taken = arena_array(arena, body->pieces.count, sizeof *taken);
    bool *wanted = arena_array(arena, blocks->count, sizeof *wanted);
    struct body_pieces new = {0};

    ARRAY_EACH (piece, &body->pieces) {
        if (!piece->is_new || piece->author != side)
            continue;
        taken[piece - body->pieces.items] = true;
        for (size_t i = (size_t)(piece->from[side] - blocks->items); i != UNMATCHED && !wanted[i];
             i = blocks->items[i].kind == BLOCK_HEADING ? UNMATCHED : blocks->items[i].section)
            wanted[i] = true;
    }
    keep_pieces(&body->pieces, taken);
    for (size_t i = 0; i < blocks->count; i++) {
        struct piece piece = {.block = blocks->items[i]};

        piece.from[side] = &blocks->items[i];
        piece.block.lead.length = new.count ? piece.block.lead.length : 0;
        if (wanted[i])
            ARRAY_PUSH(arena, &new, piece);
    }
    return new;
}

static struct span joined(const struct sides *sides, struct span header, struct span body)
{
    struct buffer text = buffer_new(sides->arena);

    buffer_add_span(&text, header);
    add_lines(&text, sides, body);
    return buffer_span(&text);
}

/* Words that the side which buried a note never saw must not die with it. Returns a clash, or NULL.
 */
static const char *rescue_unseen(struct body *body, const struct note notes[VERSIONS])
{
    const struct sides *sides = body->sides;
    bool first_is_dead = stamp_is_tombstone(notes[FIRST].stamp.keys);
    int living = first_is_dead ? SECOND : FIRST;

    if (stamp_is_tombstone(notes[BASE].stamp.keys) ||
        first_is_dead == stamp_is_tombstone(notes[SECOND].stamp.keys))
        return NULL;
    if (has_claim_by(&body->pieces, living, false))
        return "one side buried the note, and the other edited its words";
    if (!has_claim_by(&body->pieces, living, true))
        return NULL;

    struct body_pieces new = take_new(body, living);
    struct span text = pieces_render(sides, &new, span_of(""));

    if (!text.data || !sides->merge->may_split)
        return "one side buried the note, and the other added to it";
    sides->merge->survivors = joined(sides, header_for_claims(sides, &notes[living]), text);
    return NULL;
}

/* One side stamped the note's only claim in its frontmatter. The other added a claim first, and so
 * stamped it inline. */
static struct span unite_stamp_places(const struct sides *sides, struct span text)
{
    struct note note;

    note_parse(&note, sides->arena, text);

    const char *id = json_get_text(note.stamp.keys, STAMP_ID);

    ARRAY_EACH (claim, &note.claims) {
        if (!id || !text_equal(json_get_text(claim->stamp.keys, STAMP_ID), id))
            continue;

        json_t *keys = merge_stamp_keys(
            sides, (json_t *[]){NULL, note.stamp.keys, claim->stamp.keys}, (bool[VERSIONS]){false});
        bool is_dead = stamp_is_tombstone(keys);
        struct stamping stampings[] = {
            {claim, stamp_differences(sides->arena, claim->stamp.keys, is_dead ? NULL : keys),
             NULL},
            {NULL,
             is_dead ? stamp_differences(sides->arena, note.stamp.keys, keys)
                     : stamp_identity_removal(sides->arena),
             NULL}};

        note_stamp(&note, sides->arena, &note, stampings, COUNT_OF(stampings));
        break;
    }
    return note.text;
}

static struct span clash_whole(const struct sides *sides, const struct span texts[VERSIONS],
                               const char *clash)
{
    struct buffer marked = buffer_new(sides->arena);

    sides->merge->survivors = (struct span){0};
    note_clash(sides, false, "%s", clash);
    if (kept_side(sides))
        return texts[kept_side(sides)];
    add_clashing(&marked, sides, texts, false);
    return buffer_span(&marked);
}

/* What is left of a note that the first side deleted: whatever the second added to it. */
static struct span what_survives_deletion(struct body *body, const struct note notes[VERSIONS],
                                          const struct span texts[VERSIONS])
{
    const struct sides *sides = body->sides;
    const json_t *old = notes[BASE].stamp.keys;
    const char *text_hash = note_text_hash(sides->arena, &notes[BASE]);
    bool is_dead = stamp_is_tombstone(notes[SECOND].stamp.keys);
    bool is_purged = map_get(&sides->merge->purged, json_get_text(old, STAMP_ID)) ||
                     map_get(&sides->merge->purged, text_hash);

    if (is_dead &&
        (is_purged || (stamp_is_tombstone(old) &&
                       text_equal(text_hash, note_text_hash(sides->arena, &notes[SECOND])))))
        return (struct span){0};
    if (stamp_is_tombstone(old) && !is_purged)
        return clash_whole(sides, texts, "one side deleted it, and the other changed it");
    if (is_dead)
        return texts[SECOND];
    body_weave(body);

    struct span text = pieces_render(sides, &body->pieces, span_of(""));

    if (!text.data || (!is_purged && !span_equal(header_without_stamp(sides, &notes[BASE]),
                                                 header_without_stamp(sides, &notes[SECOND]))))
        return clash_whole(sides, texts, "one side deleted it, and the other changed it");
    ARRAY_EACH (piece, &body->pieces)
        if (piece->block.kind != BLOCK_GRAVE_LINK)
            return joined(sides, header_for_claims(sides, &notes[SECOND]), text);
    return (struct span){0};
}

/* Of two new notes with one name: logs and lists that both sides began are one, but a title or
 * frontmatter that is about one side's claims must not spread over the other's. */
static bool are_namesakes(struct arena *arena, const struct note notes[VERSIONS])
{
    const json_t *first = notes[FIRST].stamp.keys, *second = notes[SECOND].stamp.keys;
    const char *id = json_get_text(first, STAMP_ID), *other_id = json_get_text(second, STAMP_ID);

    if (id && other_id)
        return !text_equal(id, other_id);
    if (notes[FIRST].title && notes[SECOND].title &&
        !text_equal(notes[FIRST].title, notes[SECOND].title))
        return true;
    return (json_object_size(first) || json_object_size(second)) && !same_value(first, second) &&
           !text_equal(note_text_hash(arena, &notes[FIRST]), note_text_hash(arena, &notes[SECOND]));
}

struct span merge_notes(const struct sides *sides, const struct span texts[VERSIONS])
{
    struct note notes[VERSIONS];
    struct span trailers[VERSIONS];
    struct body body = {.sides = sides};

    for (int version = BASE; version < VERSIONS; version++) {
        notes[version] =
            blocks_parse(sides->arena, texts[version].data ? texts[version] : span_of(""));
        if (notes[version].excess)
            return clash_whole(sides, texts, "it is past the limits of a note");
        body.blocks[version] = blocks_read(sides->arena, &notes[version]);
        trailers[version] = body.blocks[version].trailer;
    }
    if (!texts[BASE].data && are_namesakes(sides->arena, notes))
        return clash_whole(sides, texts, "both sides made a note of this name");
    for (int side = FIRST; side <= SECOND; side++)
        body.descents[side] = blocks_trace(sides->merge, &body.blocks[BASE], &body.blocks[side]);
    if (!texts[FIRST].data)
        return what_survives_deletion(&body, notes, texts);
    body_weave(&body);
    unite_twins(&body);
    unite_banners(&body);
    raise_banners(&body.pieces);

    const char *clash = rescue_unseen(&body, notes);
    struct span text = pieces_render(sides, &body.pieces, trailers[changed_side(trailers)]);

    if (clash || !text.data)
        return clash_whole(
            sides, texts, text_or(clash, "the two sides' changes do not read as written together"));

    struct note merged = body_parse(sides->arena, text);

    return unite_stamp_places(sides, joined(sides, merge_headers(&body, notes, &merged), text));
}
