/* Learning the words that are to go. quotes_find.c finds them again. */
#include "purge/quotes_index.h"

#include "base/clock.h"
#include "world/secret.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <utf8proc.h>

enum {
    SHORTEST_ODD = 6, /* bytes of a word with a digit or an @ */
    SHORTEST_TEXT = 8,
    KEY_SIZE = 17,
};

static uint64_t mix(uint64_t hash, uint64_t more)
{
    hash = (hash ^ more) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 29);
}

/* A stamp writes some marks as `\x2d`, and JSON a line's end as `\n`. */
static size_t escape_length(struct span rest)
{
    if (span_starts_with(rest, "\\x") && rest.length >= 4)
        return 4;
    return span_starts_with(rest, "\\n") || span_starts_with(rest, "\\t") ? 2 : 0;
}

struct hashed_words quotes_words_of(struct arena *arena, struct span text)
{
    struct hashed_words words = {0};
    bool joins = false;

    for (struct span rest = text; rest.length;) {
        size_t start = text.length - rest.length,
               skipped = *rest.data == '\\' ? escape_length(rest) : 0;
        int32_t point = text_next_code_point(&rest);
        bool is_word = code_point_is_word(point), alone = is_word && code_point_is_cjk(point);

        rest = skipped ? span_slice(rest, skipped - 1, rest.length) : rest;
        if (is_word && (!joins || alone))
            ARRAY_PUSH(arena, &words, (struct hashed_word){.start = start});
        if (is_word && words.count) {
            struct hashed_word *last = &words.items[words.count - 1];

            last->end = text.length - rest.length;
            last->hash = mix(last->hash, (uint64_t)utf8proc_tolower(point));
        }
        joins = is_word && !alone;
    }
    return words;
}

static const char *run_key(char key[KEY_SIZE], const struct hashed_word *words, size_t width)
{
    uint64_t hash = width;

    for (size_t i = 0; i < width; i++)
        hash = mix(hash, words[i].hash);
    snprintf(key, KEY_SIZE, "%" PRIx64, hash);
    return key;
}

struct quotes *quotes_new(struct arena *arena)
{
    struct quotes *quotes = arena_alloc(arena, sizeof *quotes);

    quotes->arena = arena;
    return quotes;
}

static struct word_run *add_run(struct quotes *quotes, const struct hashed_word *words,
                                size_t width)
{
    char key[KEY_SIZE];

    return map_ensure(&quotes->runs, quotes->arena, run_key(key, words, width),
                      sizeof(struct word_run));
}

static void add_phrase(struct quotes *quotes, struct sought_phrase wanted)
{
    struct arena *arena = quotes->arena;
    const char *name = arena_printf(arena, "%d%d%d%s", wanted.reach, wanted.is_odd_word,
                                    wanted.was_named, wanted.text.data);
    struct sought_phrase *phrase = arena_alloc(arena, sizeof *phrase);

    if (map_get(&quotes->added, name))
        return;
    map_put(&quotes->added, arena, name, phrase);
    *phrase = wanted;
    phrase->words = quotes_words_of(arena, wanted.text);

    size_t count = phrase->words.count, width = count < RUN ? count : RUN;

    if (wanted.reach == QUOTE_TEXT && (wanted.text.length >= SHORTEST_TEXT || !count))
        ARRAY_PUSH(arena, &quotes->literal, phrase);
    if (!count)
        return;
    ARRAY_EACH (word, &phrase->words)
        quotes->filter[word->hash % FILTER_SIZE] = true;
    for (size_t at = 1; at + width <= count; at++)
        add_run(quotes, phrase->words.items + at, width);
    phrase->first = add_run(quotes, phrase->words.items, width);
    phrase->next = phrase->first->phrases;
    phrase->first->phrases = phrase;
    if (wanted.is_odd_word)
        ARRAY_PUSH(arena, &quotes->odd, phrase);
}

static bool is_odd(const char *word)
{
    return strlen(word) >= SHORTEST_ODD && strpbrk(word, "0123456789@") &&
           clock_parse_day(word) == NO_DAY;
}

static const char *without_marks(struct arena *arena, const char *spaced)
{
    struct span word = span_of(spaced);

    while (word.length && is_punctuation(*word.data))
        word = span_slice(word, 1, word.length);
    while (word.length && is_punctuation(word.data[word.length - 1]))
        word.length--;
    return span_copy(arena, word);
}

/* Says whether there was any. A word that only stands where a password would is not sure to be one.
 */
static bool add_odd_words(struct quotes *quotes, const char *text, enum quote_reach reach)
{
    struct arena *arena = quotes->arena;
    const char *folded = text_fold(arena, span_of(text));
    const char *masked = span_copy(arena, secret_mask(arena, span_of(folded)));
    struct strings spaced = text_split(arena, folded, ' ');
    bool any = false, has_secret = !text_equal(masked, folded);

    ARRAY_EACH (item, &spaced) {
        const char *word = without_marks(arena, *item), *value = strpbrk(word, "=:");
        bool is_secret = has_secret && strlen(word) >= SHORTEST_ODD && !strstr(masked, word);
        struct sought_phrase odd = {span_of(word), .is_odd_word = true,
                                    .was_named = reach != QUOTE_IF_PECULIAR};

        odd.reach = is_secret && is_odd(word) && odd.was_named ? QUOTE_TEXT : QUOTE_IF_PECULIAR;
        if (is_secret || is_odd(word))
            add_phrase(quotes, odd);
        if (is_secret && value && is_odd(value + 1)) {
            odd.text = span_of(value + 1);
            odd.reach = QUOTE_IF_PECULIAR;
            add_phrase(quotes, odd);
        }
        any |= is_secret || is_odd(word);
    }
    return any;
}

static void add_spelling(struct quotes *quotes, const char *text, enum quote_reach reach)
{
    bool has_odd = add_odd_words(quotes, text, reach);

    if (reach == QUOTE_CLAIM && !has_odd &&
        quotes_words_of(quotes->arena, span_of(text)).count < RUN)
        reach = QUOTE_IF_PECULIAR;
    if (reach != QUOTE_IF_PECULIAR || strlen(text) >= SHORTEST_TEXT)
        add_phrase(quotes, (struct sought_phrase){span_of(text), .reach = reach,
                                                  .was_named = reach != QUOTE_IF_PECULIAR});
}

/* An accent may be stored within its letter, or after it. */
void quotes_add(struct quotes *quotes, const char *text, enum quote_reach reach)
{
    const uint8_t *valid = (const uint8_t *)text_valid(quotes->arena, span_of(text));
    char *others[] = {memory_or_abort(utf8proc_NFC(valid)), memory_or_abort(utf8proc_NFD(valid))};

    add_spelling(quotes, text, reach);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (!text_equal(others[i], text))
            add_spelling(quotes, arena_strdup(quotes->arena, others[i]), reach);
        free(others[i]);
    }
}

struct word_run *quotes_run_at(const struct quotes *quotes, const struct hashed_words *words,
                               size_t at, size_t width)
{
    char key[KEY_SIZE];

    if (at + width > words->count)
        return NULL;
    for (size_t i = 0; i < width; i++)
        if (!quotes->filter[words->items[at + i].hash % FILTER_SIZE])
            return NULL;
    return map_get(&quotes->runs, run_key(key, words->items + at, width));
}

void quotes_keep(struct quotes *quotes, struct span prose)
{
    struct arena *scratch = arena_new();
    struct hashed_words words = quotes_words_of(scratch, prose);

    for (size_t at = 0; at < words.count; at++) {
        for (size_t width = 1; width <= RUN; width++) {
            struct word_run *run = quotes_run_at(quotes, &words, at, width);

            if (run)
                run->kept++;
        }
    }
    arena_free(scratch);
}
