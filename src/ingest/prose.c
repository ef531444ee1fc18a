#include "ingest/prose.h"

enum { LONGEST_SENTENCE = 1000, FIRST_MASK = 0xe000, LAST_MASK = 0xf8ff };
/* In the shape: the first byte of a literal, and its others. */
enum { LITERAL_START = 1, LITERAL_REST = 2 };

static void blot(struct prose *prose, const char *pattern, char first, char rest)
{
    struct span shape = {prose->shape, prose->text.length};
    struct regex_match match = {0};

    while (grammar_find(&match, prose->grammar, pattern, shape, match.end) &&
           match.end > match.start) {
        memset(prose->shape + match.start, rest, match.end - match.start);
        prose->shape[match.start] = first;
    }
}

struct prose prose_open(struct arena *arena, struct grammar *grammar, const char *text)
{
    static const char *const foreign[] = {"TAGGED", "FENCED", "RECALLED_LINE", "INTRODUCED",
                                          "OUTPUT_LINE"};
    struct prose prose = {arena, grammar, span_of(text), arena_strdup(arena, text), 0};

    for (char *at = prose.shape; *at; at++)
        if (*at == '\r' || *at == LITERAL_START || *at == LITERAL_REST)
            *at = *at == '\r' && at[1] != '\n' ? '\n' : ' ';
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        blot(&prose, foreign[i], '\n', '\n');
    blot(&prose, "LITERAL", LITERAL_START, LITERAL_REST);
    return prose;
}

static struct spoken_sentence cut_sentence(struct arena *arena, const struct prose *prose,
                                           size_t start, size_t end)
{
    struct spoken_sentence sentence = {
        .raw = span_copy(arena, span_trim(span_slice(prose->text, start, end)))};
    struct buffer masked = buffer_new(arena);

    for (size_t at = start; at < end; at++) {
        size_t from = at;

        if (prose->shape[at] != LITERAL_START) {
            buffer_add_char(&masked, prose->shape[at]);
            continue;
        }
        while (at + 1 < end && prose->shape[at + 1] == LITERAL_REST)
            at++;
        buffer_add_code_point(&masked, FIRST_MASK + (int32_t)sentence.literals.count);
        ARRAY_PUSH(arena, &sentence.literals,
                   span_copy(arena, span_slice(prose->text, from, at + 1)));
    }
    sentence.masked = text_fold(arena, buffer_span(&masked));
    sentence.asks = grammar_matches(prose->grammar, "QUESTION", sentence.masked);
    return sentence;
}

bool prose_next(struct spoken_sentence *out, struct arena *arena, struct prose *prose)
{
    struct span shape = {prose->shape, prose->text.length};
    struct regex_match match;

    while (prose->done < shape.length) {
        size_t start = grammar_find(&match, prose->grammar, "SENTENCE_START", shape, prose->done)
                           ? match.end
                           : prose->done;
        size_t end = prose->done = shape.length;

        if (grammar_find(&match, prose->grammar, "SENTENCE_END", shape, start)) {
            prose->done = match.end;
            end = shape.data[match.start] == '\n' ? match.start : match.end;
        }
        if (end > start && end - start <= LONGEST_SENTENCE) {
            *out = cut_sentence(arena, prose, start, end);
            return true;
        }
    }
    return false;
}

const char *sentence_unmask(struct arena *arena, const struct spoken_sentence *sentence,
                            const char *text)
{
    struct buffer whole = buffer_new(arena);

    for (struct span rest = span_of(text); rest.length;) {
        int32_t code_point = text_next_code_point(&rest);

        if (code_point < FIRST_MASK || code_point > LAST_MASK)
            buffer_add_code_point(&whole, code_point);
        else if ((size_t)(code_point - FIRST_MASK) < sentence->literals.count)
            buffer_add_text(&whole, sentence->literals.items[code_point - FIRST_MASK]);
    }
    return text_fold(arena, buffer_span(&whole));
}
