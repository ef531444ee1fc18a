/* The stamp at the end of a merged claim. */
#include "merge/body.h"

#include "merge/stamps.h"

static const struct stamp *stamp_of(const struct block *block)
{
    static const struct stamp none;

    return block && block->claim ? &block->claim->stamp : &none;
}

static bool has_words(const struct block *block, const struct claim *claim)
{
    return block && block->claim && text_equal(block->claim->text_hash, claim->text_hash);
}

static void take_comment(struct piece *piece, const struct block *from)
{
    piece->block.gap = from->gap;
    piece->block.comment = from->comment;
}

/* Whether a side's stamp is that of another memory than the one whose words stand there now. */
static bool is_a_stranger(const struct piece *piece, struct arena *arena, int side)
{
    const struct block *own = piece->from[side], *other = piece->from[other_side(side)];

    if (has_words(own, piece->block.claim) || !has_words(other, piece->block.claim))
        return false;
    if (block_id(own) && block_id(other))
        return !text_equal(block_id(own), block_id(other));
    return block_id(own) && !blocks_are_alike(arena, own, other);
}

/* A stamp that was written by hand is in no ledger, so it stays, tied to its own words. */
static json_t *keys_of(bool *misfit, struct arena *arena, const struct piece *piece, int side)
{
    const struct block *block = piece->from[side];
    json_t *keys = stamp_of(block)->keys;

    *misfit = keys && !has_words(block, piece->block.claim) &&
              !same_value(keys, stamp_of(piece->from[BASE])->keys);
    if (!*misfit || block_id(block))
        return keys;
    *misfit = false;
    keys = json_own(arena, json_copy(keys));
    if (!json_object_get(keys, STAMP_TEXT_HASH))
        json_set_text(keys, STAMP_TEXT_HASH, block->claim->text_hash);
    return keys;
}

/* Those that this doxa does not know, which the other side has added or changed. */
static void carry_unknown_keys(struct span *yaml, const struct sides *sides,
                               const struct piece *piece, int from)
{
    struct yaml base = {0}, other = {0};
    struct span edited;
    const char *key;
    json_t *value;

    if (stamp_of(piece->from[BASE])->keys)
        error_free(yaml_parse(&base, sides->arena, stamp_of(piece->from[BASE])->yaml));
    if (stamp_of(piece->from[from])->keys)
        error_free(yaml_parse(&other, sides->arena, stamp_of(piece->from[from])->yaml));
    json_object_foreach (other.value, key, value)
        if (!stamp_is_key(text_lower(sides->arena, key)) &&
            !same_value(value, json_object_get(base.value, key)) &&
            !error_failed(yaml_edit(&edited, sides->arena, *yaml,
                                    (struct yaml_change){NULL, key, value, YAML_IN_COMMENT, "\n"})))
            *yaml = edited;
}

static void write_comment(struct piece *piece, const struct sides *sides, const json_t *wanted,
                          int carrier)
{
    const struct stamp *stamp = stamp_of(piece->from[carrier]);
    struct span yaml;

    take_comment(piece, piece->from[carrier]);
    if (error_failed(stamp_edit(&yaml, sides->arena, stamp, STAMP_COMMENT,
                                stamp_differences(sides->arena, stamp->keys, wanted), "\n"))) {
        note_clash(sides, false, "both sides changed a stamp that cannot be rewritten");
        return;
    }
    carry_unknown_keys(&yaml, sides, piece, other_side(carrier));
    if (span_equal(yaml, span_of("{}"))) {
        piece->block.gap = piece->block.comment = span_of("");
    } else if (!span_equal(yaml, stamp->yaml)) {
        piece->block.gap = piece->block.comment.length ? piece->block.gap : span_of(" ");
        piece->block.comment =
            span_of(arena_printf(sides->arena, "<!-- doxa %s -->", span_copy(sides->arena, yaml)));
    }
}

void piece_merge_stamps(struct piece *piece, const struct sides *sides)
{
    struct span comments[VERSIONS];
    json_t *keys[VERSIONS] = {stamp_of(piece->from[BASE])->keys};
    bool misfits[VERSIONS] = {false};

    if (!piece->block.claim || !piece->from[FIRST]->claim || !piece->from[SECOND]->claim)
        return;
    for (int version = BASE; version < VERSIONS; version++)
        comments[version] = piece->from[version] ? piece->from[version]->comment : span_of("");
    for (int side = FIRST; side <= SECOND; side++) {
        if (is_a_stranger(piece, sides->arena, side)) {
            take_comment(piece, piece->from[other_side(side)]);
            return;
        }
        keys[side] = keys_of(&misfits[side], sides->arena, piece, side);
    }

    int carrier = changed_side(comments);

    if (!both_changed(comments) && !misfits[carrier] &&
        keys[carrier] == stamp_of(piece->from[carrier])->keys) {
        take_comment(piece, piece->from[carrier]);
        return;
    }
    if (stamp_of(piece->from[other_side(carrier)])->problem)
        carrier = other_side(carrier);
    write_comment(piece, sides, merge_stamp_keys(sides, keys, misfits), carrier);
}
