#include "merge/blocks.h"

#include "note/edit.h"
#include "note/inline.h"
#include "note/splice.h"

struct blocks_reader {
    struct arena *arena;
    const struct note *note;
    size_t at, line;
    const struct claim *claim;     /* the next */
    const struct context *context; /* likewise */
};

static struct span line_at(const struct blocks_reader *reader, size_t at)
{
    return span_slice(reader->note->text, at, line_after(reader->note->text, at));
}

static void skip_to(struct blocks_reader *reader, size_t end)
{
    for (; reader->at < end; reader->line++)
        reader->at = line_after(reader->note->text, reader->at);
}

static bool is_fence(struct span line)
{
    return span_contains(line, "```") || span_contains(line, "~~~");
}

/* Within a quote, a line of markers alone is blank too. */
static bool is_empty(struct span line)
{
    return strspn(line.data, " \t\r\n>") >= line.length;
}

static const struct context *context_at(struct blocks_reader *reader, size_t line,
                                        enum context_form form)
{
    const struct context *end = reader->note->contexts.items + reader->note->contexts.count;

    while (reader->context < end && reader->context->line < reader->line)
        reader->context++;
    for (const struct context *context = reader->context; context < end && context->line <= line;
         context++)
        if (context->line == line && context->form == form)
            return context;
    return NULL;
}

/* Where the block of code that starts here ends, or 0 if none does. */
static size_t end_of_code(struct blocks_reader *reader)
{
    bool fenced = is_fence(line_at(reader, reader->at));
    const struct context *code = context_at(reader, reader->line + fenced, CONTEXT_CODE);
    size_t end = fenced ? line_after(reader->note->text, reader->at) : reader->at;

    if (!code)
        return 0;
    for (const char *at = code->text; (at = strchr(at, '\n')); at++)
        end = line_after(reader->note->text, end);
    return fenced && is_fence(line_at(reader, end)) ? line_after(reader->note->text, end) : end;
}

static enum block_kind kind_of_line(struct span line)
{
    if (line_is_banner(line))
        return BLOCK_BANNER;
    return span_contains(line, "[Superseded](") || span_contains(line, "[Retracted](")
               ? BLOCK_GRAVE_LINK
               : BLOCK_LINE;
}

static void read_other(struct block *block, struct blocks_reader *reader)
{
    struct span text = reader->note->text, line = line_at(reader, reader->at);
    struct span next = span_trim(line_at(reader, reader->at + line.length));
    size_t start = reader->at, end = end_of_code(reader);

    if (end > start) {
        block->kind = BLOCK_CODE;
    } else if (context_at(reader, reader->line, CONTEXT_HEADING)) {
        bool is_underlined = next.length && !span_contains(line, "#") && strchr("=-", *next.data);

        block->kind = BLOCK_HEADING;
        end = is_underlined ? line_after(text, start + line.length) : start + line.length;
    } else if (span_contains(line, "|") && next.length && row_is_delimiter(next)) {
        block->kind = BLOCK_TABLE_HEAD;
        end = line_after(text, start + line.length);
    } else {
        block->kind = kind_of_line(line);
        end = start + line.length;
    }
    skip_to(reader, end);
    block->head = span_slice(text, start, end);
    block->gap = block->comment = block->tail = span_slice(text, end, end);
}

static void read_claim(struct block *block, struct blocks_reader *reader)
{
    const struct claim *claim = block->claim = reader->claim++;
    struct span text = reader->note->text;
    size_t start = reader->at, gap = claim->stamp_start;
    size_t wrap = line_start(text, gap);

    if (claim->stamp.yaml.data && wrap > start && is_empty(span_slice(text, wrap, gap)))
        for (gap = wrap; is_space(text.data[gap - 1]);)
            gap--;
    else if (claim->stamp.yaml.data && gap > start && text.data[gap - 1] == ' ')
        gap--;
    while (reader->line <= claim->end_line && reader->at < text.length)
        skip_to(reader, reader->at + 1);
    block->kind = BLOCK_CLAIM;
    block->head = span_slice(text, start, gap);
    block->gap = span_slice(text, gap, claim->stamp_start);
    block->comment = span_slice(text, claim->stamp_start, claim->stamp_end);
    block->tail = span_slice(text, claim->stamp_end, reader->at);
}

static const char *key_of(struct arena *arena, const struct block *block)
{
    struct buffer bare = buffer_new(arena), key = buffer_new(arena);
    struct span line;

    buffer_add_span(&bare, block->head);
    buffer_add_span(&bare, block->tail);
    for (struct span rest = buffer_span(&bare); span_next_line(&line, &rest);) {
        buffer_add_span(&key, line);
        buffer_add_text(&key, rest.length ? "\n" : "");
    }
    return key.data;
}

static bool at_claim(struct blocks_reader *reader)
{
    const struct claim *end = reader->note->claims.items + reader->note->claims.count;

    while (reader->claim < end && reader->claim->line < reader->line)
        reader->claim++;
    return reader->claim < end && reader->claim->line == reader->line;
}

struct note blocks_parse(struct arena *arena, struct span text)
{
    struct note note;
    size_t count = 0;

    note_parse(&note, arena, text);
    ARRAY_EACH (claim, &note.claims) {
        if (claim->typed.keys && !claim->stamp.yaml.data)
            claim->stamp.keys = NULL;
        else if (claim->typed.keys)
            stamp_merge(claim->stamp.keys, stamp_differences(arena, claim->typed.keys, NULL));
        if (claim_is_prose(claim))
            note.claims.items[count++] = *claim;
    }
    note.claims.count = count;
    return note;
}

struct blocks blocks_read(struct arena *arena, const struct note *note)
{
    static const struct claim no_claim;
    static const struct context no_context;
    struct note whole = *note;
    struct blocks blocks = {0};
    size_t heading = UNMATCHED, table = UNMATCHED;

    /* So that the ends of empty lists can be worked out. */
    whole.claims.items = note->claims.count ? note->claims.items : (struct claim *)&no_claim;
    whole.contexts.items =
        note->contexts.count ? note->contexts.items : (struct context *)&no_context;

    struct blocks_reader reader = {arena,
                                   &whole,
                                   note->body_start,
                                   line_number(note->text, note->body_start),
                                   whole.claims.items,
                                   whole.contexts.items};

    for (;;) {
        size_t start = reader.at;

        while (reader.at < note->text.length && !at_claim(&reader) &&
               is_empty(line_at(&reader, reader.at)))
            skip_to(&reader, reader.at + 1);

        struct block block = {.lead = blocks.trailer = span_slice(note->text, start, reader.at)};

        if (reader.at == note->text.length)
            return blocks;
        if (at_claim(&reader))
            read_claim(&block, &reader);
        else
            read_other(&block, &reader);
        block.key = key_of(arena, &block);
        if (block.lead.length)
            table = UNMATCHED;
        block.section = table != UNMATCHED ? table : heading;
        if (block.kind == BLOCK_HEADING)
            heading = blocks.count;
        if (block.kind == BLOCK_TABLE_HEAD)
            table = blocks.count;
        else if (block.kind == BLOCK_HEADING)
            table = UNMATCHED;
        ARRAY_PUSH(arena, &blocks, block);
    }
}

const char *block_id(const struct block *block)
{
    return block && block->claim ? json_get_text(block->claim->stamp.keys, STAMP_ID) : NULL;
}

bool block_replaces(const struct merge *merge, const struct block *block, const struct block *old)
{
    if (!block->claim || !old->claim || text_equal(block->claim->text_hash, old->claim->text_hash))
        return false;
    if (block_id(block) && text_equal(block_id(block), block_id(old)))
        return false;
    return json_object_get(block->claim->stamp.keys, STAMP_SUPERSEDES) ||
           map_get(&merge->replacements, block->claim->text_hash);
}
