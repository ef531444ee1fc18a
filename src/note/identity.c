#include "note/identity.h"

#include "base/hash.h"
#include "note/inline.h"
#include "note/note.h"

enum { DEEPEST_EMPHASIS = 8 };

/* Writes a text again, and takes each pair of emphasis marks back out when its end is met. */
struct unmarker {
    const char *text;
    struct buffer plain;
    size_t depth;
    struct open_mark {
        char mark;
        size_t at, length; /* in `plain` */
    } open[DEEPEST_EMPHASIS];
};

/* Marks inside a word or a name, as in 2*3*4 and __init__.py, are not taken for emphasis. */
static bool can_open(const char *text, const char *run, const char *end)
{
    bool within_word = run > text && (is_alphanumeric(run[-1]) || strchr("/.", run[-1]));

    return !within_word && *end && !is_space(*end);
}

static bool can_close(const char *text, const char *run, const char *end)
{
    bool word_goes_on = is_alphanumeric(*end) || *end == '/' || (*end == '.' && is_letter(end[1]));

    return run > text && !is_space(run[-1]) && !word_goes_on;
}

/* Cancels up to `length` marks against those that are open. Returns how many are left over. */
static size_t close_marks(struct unmarker *unmarker, char mark, size_t length)
{
    struct buffer *plain = &unmarker->plain;

    while (length && unmarker->depth && unmarker->open[unmarker->depth - 1].mark == mark) {
        struct open_mark *open = &unmarker->open[unmarker->depth - 1];
        size_t used = open->length < length ? open->length : length;

        memmove(plain->data + open->at, plain->data + open->at + used,
                plain->length - open->at - used);
        buffer_truncate(plain, plain->length - used);
        length -= used;
        open->length -= used;
        if (!open->length)
            unmarker->depth--;
    }
    return length;
}

static size_t take_marks(struct unmarker *unmarker, const char *run)
{
    size_t length = strspn(run, *run == '*' ? "*" : "_"), left = length;

    if (can_close(unmarker->text, run, run + length))
        left = close_marks(unmarker, *run, length);
    if (left == length && unmarker->depth < DEEPEST_EMPHASIS &&
        can_open(unmarker->text, run, run + length))
        unmarker->open[unmarker->depth++] = (struct open_mark){*run, unmarker->plain.length, left};
    buffer_add(&unmarker->plain, run, left);
    return length;
}

static size_t take_entity(struct buffer *plain, const char *at)
{
    static const char *const entities[][2] = {{"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}};

    for (size_t i = 0; i < COUNT_OF(entities); i++) {
        if (text_starts_with(at, entities[i][0])) {
            buffer_add_text(plain, entities[i][1]);
            return strlen(entities[i][0]);
        }
    }
    buffer_add_char(plain, '&');
    return 1;
}

/* Takes the next piece of the text, and returns its length. */
static size_t take_piece(struct unmarker *unmarker, struct span rest)
{
    const char *at = rest.data;
    size_t length = 1;

    if (*at == '*' || *at == '_')
        return take_marks(unmarker, at);
    if (*at == '&')
        return take_entity(&unmarker->plain, at);
    if (*at == '\\' && (is_punctuation(at[1]) || at[1] == ' ')) {
        buffer_add_char(&unmarker->plain, at[1]);
        return 2;
    }
    if (*at == '|') {
        buffer_add_text(&unmarker->plain, " | ");
        return 1;
    }
    if (*at == '`')
        length = inline_piece_length(&(struct span){0}, rest);
    buffer_add(&unmarker->plain, at, length);
    return length;
}

static bool has_one_spelling(const char *text)
{
    return !strpbrk(text, "*_\\&|") && text_is_composed(text);
}

const char *text_as_rendered(struct arena *arena, const char *text)
{
    if (has_one_spelling(text))
        return text;

    struct unmarker unmarker = {.text = text_composed(arena, text), .plain = buffer_new(arena)};

    for (struct span rest = span_of(unmarker.text); rest.length;)
        rest = span_slice(rest, take_piece(&unmarker, rest), rest.length);
    return text_fold(arena, buffer_span(&unmarker.plain));
}

char *text_hash_as_typed(struct arena *arena, const char *text)
{
    return hash_hex(arena, span_of(text), TEXT_HASH_DIGITS);
}

char *text_hash_of(struct arena *arena, const char *text)
{
    if (has_one_spelling(text))
        return text_hash_as_typed(arena, text);

    struct arena *scratch = arena_new();
    char *hash = text_hash_as_typed(arena, text_as_rendered(scratch, text));

    arena_free(scratch);
    return hash;
}

static const char *chain(struct arena *arena, const char *so_far, const char *next)
{
    return so_far ? text_hash_as_typed(arena, arena_printf(arena, "%s %s", so_far, next)) : next;
}

const char *note_hash_of_first(struct arena *arena, const struct note *note, size_t count)
{
    const char *text_hash = NULL;

    ARRAY_EACH (claim, &note->claims) {
        if (count && claim_is_prose(claim)) {
            text_hash = chain(arena, text_hash, claim->text_hash);
            count--;
        }
    }
    if (text_hash)
        return text_hash;
    text_hash = text_hash_as_typed(arena, "");
    ARRAY_EACH (context, &note->contexts)
        text_hash = chain(arena, text_hash, text_fold(arena, span_of(context->text)));
    return text_hash;
}

const char *note_text_hash(struct arena *arena, const struct note *note)
{
    return note_hash_of_first(arena, note, note->claims.count);
}

size_t note_hash_extent(struct arena *arena, const struct note *note, const char *text_hash)
{
    const char *so_far = NULL;
    size_t count = 0;

    ARRAY_EACH (claim, &note->claims) {
        if (!claim_is_prose(claim))
            continue;
        count++;
        so_far = chain(arena, so_far, claim->text_hash);
        if (text_equal(so_far, text_hash))
            return count;
    }
    return 0;
}

const char *note_update_hash(struct arena *arena, const struct note *note, const char *stored)
{
    const char *so_far = NULL;

    if (note->blockless_hash && text_equal(note->blockless_hash, stored))
        return note_text_hash(arena, note);
    ARRAY_EACH (block, &note->prose_blocks) {
        const char *own = text_hash_as_typed(arena, block->text);

        so_far = chain(arena, so_far, own);
        if (text_equal(so_far, stored))
            return note_hash_of_first(arena, note, block->claims_through);
        if (text_equal(own, stored))
            return text_hash_of(arena, block->text);
    }
    return stored;
}

const char *note_hash_as_typed(struct arena *arena, const struct note *note)
{
    const char *so_far = NULL;

    ARRAY_EACH (block, &note->prose_blocks)
        so_far = chain(arena, so_far, text_hash_as_typed(arena, block->text));
    if (!so_far)
        so_far = note->blockless_hash;
    return so_far ? so_far : note_text_hash(arena, note);
}
