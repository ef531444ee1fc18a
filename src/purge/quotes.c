#include "purge/quotes.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/map.h"
#include "world/secret.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>
#include <utf8proc.h>

enum {
    RUN = 4,          /* this many words in a row are a quotation */
    SHORTEST_ODD = 6, /* bytes of a word with a digit or an @ */
    SHORTEST_TEXT = 8,
    SHORTEST_STUMP = 4,
    SHORTEST_BEGINNING = 8, /* bytes of a text that was cut short */
    SHORTEST_CUT_NAME = 25, /* a file's name that is shorter holds all of its words */
    COMMONPLACE = 10,       /* what stands more often than this is boilerplate */
    FILTER_SIZE = 1 << 16,
    KEY_SIZE = 17,
};

#define ELLIPSIS "…"

struct quotes_word {
    size_t start, end;
    uint64_t hash;
};

struct quotes_words {
    ARRAY_OF(struct quotes_word);
};

struct quotes_phrase {
    struct span text;
    struct quotes_words words;
    enum quote_reach reach;
    bool is_odd_word,
        was_named; /* the latter if it is, or is from, a claim or text that was named */
    struct quotes_run *first;
    struct quotes_phrase *next; /* with the same first run */
};

/* RUN words in a row, or all those of a shorter phrase. */
struct quotes_run {
    size_t kept; /* how often it also stands in prose that stays */
    struct quotes_phrase *phrases;
};

struct quotes {
    struct arena *arena;
    struct map runs, added;
    struct {
        ARRAY_OF(const struct quotes_phrase *);
    } odd, literal;
    bool filter[FILTER_SIZE]; /* by hash, the words that any phrase may have */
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

/* Each character of a script without spaces is a word. */
static struct quotes_words words_of(struct arena *arena, struct span text)
{
    struct quotes_words words = {0};
    bool joins = false;

    for (struct span rest = text; rest.length;) {
        size_t start = text.length - rest.length,
               skipped = *rest.data == '\\' ? escape_length(rest) : 0;
        int32_t point = text_next_code_point(&rest);
        bool is_word = code_point_is_word(point), alone = is_word && code_point_is_cjk(point);

        rest = skipped ? span_slice(rest, skipped - 1, rest.length) : rest;
        if (is_word && (!joins || alone))
            ARRAY_PUSH(arena, &words, (struct quotes_word){.start = start});
        if (is_word && words.count) {
            struct quotes_word *last = &words.items[words.count - 1];

            last->end = text.length - rest.length;
            last->hash = mix(last->hash, (uint64_t)utf8proc_tolower(point));
        }
        joins = is_word && !alone;
    }
    return words;
}

static const char *run_key(char key[KEY_SIZE], const struct quotes_word *words, size_t width)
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

static struct quotes_run *add_run(struct quotes *quotes, const struct quotes_word *words,
                                  size_t width)
{
    char key[KEY_SIZE];

    return map_ensure(&quotes->runs, quotes->arena, run_key(key, words, width),
                      sizeof(struct quotes_run));
}

static void add_phrase(struct quotes *quotes, struct quotes_phrase wanted)
{
    struct arena *arena = quotes->arena;
    const char *name = arena_printf(arena, "%d%d%d%s", wanted.reach, wanted.is_odd_word,
                                    wanted.was_named, wanted.text.data);
    struct quotes_phrase *phrase = arena_alloc(arena, sizeof *phrase);

    if (map_get(&quotes->added, name))
        return;
    map_put(&quotes->added, arena, name, phrase);
    *phrase = wanted;
    phrase->words = words_of(arena, wanted.text);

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
        struct quotes_phrase odd = {span_of(word), .is_odd_word = true,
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

void quotes_add(struct quotes *quotes, const char *text, enum quote_reach reach)
{
    bool has_odd = add_odd_words(quotes, text, reach);

    if (reach == QUOTE_CLAIM && !has_odd && words_of(quotes->arena, span_of(text)).count < RUN)
        reach = QUOTE_IF_PECULIAR;
    if (reach != QUOTE_IF_PECULIAR || strlen(text) >= SHORTEST_TEXT)
        add_phrase(quotes, (struct quotes_phrase){span_of(text), .reach = reach,
                                                  .was_named = reach != QUOTE_IF_PECULIAR});
}

struct quotes_search {
    const struct quotes *quotes;
    struct span text;
    struct quotes_words words;
    enum quote_search kind;
    bool *gone; /* by byte; NULL until something is found */
    struct arena *arena;
};

static struct quotes_run *run_at(const struct quotes_search *search, size_t at, size_t width)
{
    char key[KEY_SIZE];

    if (at + width > search->words.count)
        return NULL;
    for (size_t i = 0; i < width; i++)
        if (!search->quotes->filter[search->words.items[at + i].hash % FILTER_SIZE])
            return NULL;
    return map_get(&search->quotes->runs, run_key(key, search->words.items + at, width));
}

void quotes_keep(struct quotes *quotes, struct span prose)
{
    struct arena *scratch = arena_new();
    struct quotes_search search = {quotes, prose, .words = words_of(scratch, prose)};
    struct quotes_run *run;

    for (size_t at = 0; at < search.words.count; at++)
        for (size_t width = 1; width <= RUN; width++)
            if ((run = run_at(&search, at, width)))
                run->kept++;
    arena_free(scratch);
}

static void mark(struct quotes_search *search, size_t start, size_t end)
{
    if (!search->gone)
        search->gone = arena_array(search->arena, search->text.length + 1, sizeof *search->gone);
    memset(search->gone + start, true, end - start);
}

/* Whether some run of these words stands at most that often in prose that stays. */
static bool is_rare(const struct quotes_search *search, size_t at, size_t count, size_t most)
{
    size_t width = count < RUN ? count : RUN;

    for (size_t i = at; i + width <= at + count; i++)
        if (run_at(search, i, width)->kept <= most)
            return true;
    return false;
}

/* "port 10" does not stand in "port 10.5". */
static bool goes_on(struct span text, size_t end)
{
    return end + 1 < text.length && strchr(".,:/-_", text.data[end]) &&
           is_digit(text.data[end - 1]) && is_digit(text.data[end + 1]);
}

static bool stands_at(const struct quotes_search *search, const struct quotes_phrase *phrase,
                      size_t at)
{
    size_t count = phrase->words.count;

    if (at + count > search->words.count)
        return false;
    for (size_t i = 0; i < count; i++)
        if (search->words.items[at + i].hash != phrase->words.items[i].hash)
            return false;
    if (search->kind == WHOLE_OR_ODD)
        return phrase->was_named || is_rare(search, at, count, COMMONPLACE);
    if (phrase->reach != QUOTE_IF_PECULIAR &&
        !goes_on(search->text, search->words.items[at + count - 1].end))
        return true;
    return search->kind != IN_PROSE && is_rare(search, at, count, 0);
}

/* The marks before and after its words are part of a password. Quotes may be a file's syntax. */
static void mark_phrase(struct quotes_search *search, const struct quotes_phrase *phrase, size_t at)
{
    const char *own = phrase->text.data, *text = search->text.data;
    size_t last = phrase->words.count - 1;
    size_t start = search->words.items[at].start, end = search->words.items[at + last].end;

    for (size_t i = phrase->words.items[0].start;
         i && start && own[i - 1] == text[start - 1] && !strchr("\"'", own[i - 1]); i--)
        start--;
    for (size_t i = phrase->words.items[last].end;
         i < phrase->text.length && end < search->text.length && own[i] == text[end] &&
         !strchr("\"'", own[i]);
         i++)
        end++;
    mark(search, start, end);
}

static void mark_phrases(struct quotes_search *search)
{
    for (size_t at = 0; at < search->words.count; at++) {
        for (size_t width = 1; width <= RUN; width++) {
            const struct quotes_run *run = run_at(search, at, width);

            for (const struct quotes_phrase *phrase = run ? run->phrases : NULL; phrase;
                 phrase = phrase->next)
                if (stands_at(search, phrase, at))
                    mark_phrase(search, phrase, at);
        }
    }
}

/* A stretch of runs goes whole if any of them is peculiar. */
static void mark_runs(struct quotes_search *search)
{
    for (size_t first = 0, at; first < search->words.count; first = at + 1) {
        bool peculiar = false;
        const struct quotes_run *run;

        for (at = first; (run = run_at(search, at, RUN)); at++)
            peculiar |= !run->kept;
        if (peculiar)
            mark(search, search->words.items[first].start, search->words.items[at + RUN - 2].end);
    }
}

/* A label or a commit's subject may end in the middle of an odd word. */
static void mark_stumps(struct quotes_search *search)
{
    struct span text = search->text;

    for (const char *cut = text.data;
         (cut = memmem(cut, text.length - (size_t)(cut - text.data), ELLIPSIS, strlen(ELLIPSIS)));
         cut++) {
        size_t end = (size_t)(cut - text.data);

        ARRAY_EACH (item, &search->quotes->odd) {
            struct span word = (*item)->text;

            for (size_t length = word.length; !(*item)->first->kept && length >= SHORTEST_STUMP;
                 length--)
                if (length <= end && memcmp(cut - length, word.data, length) == 0)
                    mark(search, end - length, end);
        }
    }
}

/* Whether doxa may have cut a text short after this word: in a label, or to make a file's name. */
static bool is_cut_after(const struct quotes_search *search, const struct quotes_word *word)
{
    struct span rest = span_slice(search->text, word->end, search->text.length);
    const size_t suffix = strlen("-1a2b");
    size_t name = 0;

    if (span_starts_with(rest, ELLIPSIS))
        return search->kind != IN_PROSE;
    /* A name that was taken has gained four digits of a hash. */
    if (span_starts_with(rest, "-") && rest.length > suffix)
        rest = span_slice(rest, suffix, rest.length);
    if (!span_starts_with(rest, ".md"))
        return false;
    while (name < word->end && !strchr(" \t\n/(\"", search->text.data[word->end - name - 1]))
        name++;
    return name >= SHORTEST_CUT_NAME;
}

/* Whether the phrase's first `count` words end at word `last`, which may lack its own end. */
static bool begins_phrase(const struct quotes_search *search, const struct quotes_phrase *phrase,
                          size_t last, size_t count)
{
    const struct quotes_word *found = &search->words.items[last + 1 - count];
    const struct quotes_word *stump = &found[count - 1], *whole = &phrase->words.items[count - 1];
    size_t length = stump->end - stump->start, shortest = SHORTEST_BEGINNING;

    /* The first words of a sentence may be anybody's. */
    if (memchr(phrase->text.data, ' ', phrase->text.length) && phrase->text.length / 2 > shortest)
        shortest = phrase->text.length / 2;
    for (size_t i = 0; i + 1 < count; i++)
        if (found[i].hash != phrase->words.items[i].hash)
            return false;
    return stump->end - found->start >= shortest && length <= whole->end - whole->start &&
           strncasecmp(search->text.data + stump->start, phrase->text.data + whole->start,
                       length) == 0;
}

/* A name or a label that was made from a claim may hold only the beginning of a text in it. */
static void mark_beginnings(struct quotes_search *search)
{
    for (size_t last = 0; search->quotes->literal.count && last < search->words.count; last++) {
        if (!is_cut_after(search, &search->words.items[last]))
            continue;
        ARRAY_EACH (phrase, &search->quotes->literal)
            for (size_t count = 1; count <= (*phrase)->words.count && count <= last + 1; count++)
                if (begins_phrase(search, *phrase, last, count))
                    mark(search, search->words.items[last + 1 - count].start,
                         search->words.items[last].end);
    }
}

static void mark_literals(struct quotes_search *search)
{
    struct span text = search->text;

    ARRAY_EACH (item, &search->quotes->literal) {
        struct span wanted = (*item)->text;

        for (const char *at = text.data;
             (at = memmem(at, text.length - (size_t)(at - text.data), wanted.data, wanted.length));
             at += wanted.length)
            mark(search, (size_t)(at - text.data), (size_t)(at - text.data) + wanted.length);
    }
}

static bool is_structure(struct span text, size_t at)
{
    char c = text.data[at];

    return c == '\n' || c == '\r' ||
           (c == '|' && at && is_blank(text.data[at - 1]) && at + 1 < text.length &&
            is_space(text.data[at + 1]));
}

/* The markers that start a line stay. */
static struct splices ranges_of(const struct quotes_search *search)
{
    struct span text = search->text;
    struct splices ranges = {0};

    for (size_t at = 0; search->gone && at < text.length; at++) {
        size_t start = at, end;

        if (!search->gone[at] || is_structure(text, at))
            continue;
        while (search->gone[at] && !is_structure(text, at))
            at++;
        while (start && search->gone[start - 1] && start < at &&
               strchr(" \t>-*+#", text.data[start]))
            start++;
        for (end = at; end > start && is_blank(text.data[end - 1]);)
            end--;
        if (end > start)
            ARRAY_PUSH(search->arena, &ranges, (struct splice){start, end, PURGED_MARK});
    }
    return ranges;
}

struct splices quotes_find(struct arena *arena, const struct quotes *quotes, struct span text,
                           enum quote_search kind)
{
    struct quotes_search search = {quotes, text, words_of(arena, text), kind, .arena = arena};

    if (!text.length)
        return (struct splices){0};
    mark_phrases(&search);
    mark_literals(&search);
    mark_beginnings(&search);
    if (kind == IN_RECORDS) {
        mark_runs(&search);
        mark_stumps(&search);
    }
    return ranges_of(&search);
}

struct span quotes_erase(struct arena *arena, const struct quotes *quotes, struct span text,
                         enum quote_search search)
{
    struct splices found = quotes_find(arena, quotes, text, search);

    return found.count ? splice_all(arena, text, &found) : text;
}

bool quotes_stand_in(const struct quotes *quotes, struct span text, enum quote_search search)
{
    struct arena *scratch = arena_new();
    bool found = quotes_find(scratch, quotes, text, search).count > 0;

    arena_free(scratch);
    return found;
}
