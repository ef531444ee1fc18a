/* Pieces back to text, which is then read again to see that it says what they did. */
#include "merge/body.h"

#define EMPTY_HEADER "---\n---\n"

enum spacing { SPACE_PARAGRAPHS, SPACE_EVERYTHING };

struct note body_parse(struct arena *arena, struct span body)
{
    struct buffer text = buffer_new(arena);

    buffer_add_text(&text, EMPTY_HEADER);
    buffer_add_span(&text, body);
    return blocks_parse(arena, buffer_span(&text));
}

static bool were_neighbours(const struct piece *above, const struct piece *below)
{
    for (int version = BASE; version < VERSIONS; version++)
        if (above->from[version] && above->from[version] + 1 == below->from[version] &&
            !below->from[version]->lead.length && above->from[version]->kind == above->block.kind &&
            below->from[version]->kind == below->block.kind)
            return true;
    return false;
}

static bool is_of_form(const struct block *block, enum claim_form form)
{
    return block->claim && block->claim->form == form;
}

static bool is_item(const struct block *block)
{
    return block->claim && claim_is_item(block->claim);
}

static bool stands_apart(const struct block *block)
{
    return is_of_form(block, CLAIM_PARAGRAPH) || block->kind == BLOCK_BANNER;
}

static bool needs_blank_line(const struct piece *above, const struct piece *below,
                             enum spacing spacing)
{
    if (below->block.lead.length || were_neighbours(above, below))
        return false;
    /* The blocks between them have gone, and with them the blank line under the heading. */
    if (above->block.kind == BLOCK_HEADING && below->author && above->from[below->author] &&
        above->from[below->author] < below->from[below->author] &&
        above->from[below->author][1].lead.length)
        return true;
    if (spacing == SPACE_EVERYTHING)
        return !is_of_form(&below->block, CLAIM_ROW);
    return stands_apart(&above->block) || stands_apart(&below->block) ||
           (below->block.kind == BLOCK_HEADING && above->block.kind != BLOCK_HEADING);
}

/* The blank line that set a list off from a heading does not go between its items. */
static bool continues_list(const struct piece *above, const struct piece *below)
{
    const struct block *own = below->author ? below->from[below->author] : NULL;

    return below->is_new && above->is_new && above->author != below->author && own &&
           is_item(&above->block) && is_item(own) && *above->block.head.data == *own->head.data;
}

static struct span join(const struct sides *sides, const struct body_pieces *pieces,
                        struct span trailer, enum spacing spacing)
{
    struct buffer text = buffer_new(sides->arena);

    ARRAY_EACH (piece, pieces) {
        bool is_first = piece == pieces->items;

        if (!is_first && needs_blank_line(piece - 1, piece, spacing))
            add_lines(&text, sides, span_of(sides->newline));
        if (is_first || !continues_list(piece - 1, piece))
            add_lines(&text, sides, piece->block.lead);
        add_lines(&text, sides, piece->block.head);
        buffer_add_span(&text, piece->block.gap);
        buffer_add_span(&text, piece->block.comment);
        buffer_add_span(&text, piece->block.tail);
    }
    add_lines(&text, sides, trailer);
    return buffer_span(&text);
}

static bool reads_as(const struct body_pieces *pieces, struct span text)
{
    struct arena *scratch = arena_new();
    struct note note = body_parse(scratch, text);
    size_t count = 0;
    bool same = true, is_marked = false;

    ARRAY_EACH (piece, pieces) {
        is_marked |= piece->is_marked;
        if (!piece->block.claim || !same)
            continue;
        same = count < note.claims.count &&
               text_equal(note.claims.items[count].text_hash, piece->block.claim->text_hash) &&
               !note.claims.items[count].stamp.yaml.data == !piece->block.comment.length;
        count++;
    }
    same &= count == note.claims.count;
    arena_free(scratch);
    return same || is_marked;
}

struct span pieces_render(const struct sides *sides, const struct body_pieces *pieces,
                          struct span trailer)
{
    for (enum spacing spacing = SPACE_PARAGRAPHS; spacing <= SPACE_EVERYTHING; spacing++) {
        struct span text = join(sides, pieces, trailer, spacing);

        if (reads_as(pieces, text))
            return text;
    }
    return (struct span){0};
}
