/* Finding the learned words in a text, and erasing them. */
#include "purge/quotes_index.h"

#include <strings.h>

enum {
    SHORTEST_STUMP = 4,     /* bytes that are left of an odd word that was cut short */
    SHORTEST_BEGINNING = 8, /* bytes of a text that was cut short */
    SHORTEST_CUT_NAME = 25, /* a file's name that is shorter holds all of its words */
    COMMONPLACE = 10,       /* what stands more often than this is boilerplate */
};

#define ELLIPSIS "…"

struct quote_finder {
    const struct quotes *quotes;
    struct span text;
    struct hashed_words words;
    enum quote_search kind;
    bool *gone; /* by byte; NULL until something is found */
    struct arena *arena;
};

static struct word_run *run_at(const struct quote_finder *search, size_t at, size_t width)
{
    return quotes_run_at(search->quotes, &search->words, at, width);
}

static void mark(struct quote_finder *search, size_t start, size_t end)
{
    if (!search->gone)
        search->gone = arena_array(search->arena, search->text.length + 1, sizeof *search->gone);
    memset(search->gone + start, true, end - start);
}

/* Whether some run of these words stands at most that often in prose that stays. */
static bool is_rare(const struct quote_finder *search, size_t at, size_t count, size_t most)
{
    size_t width = count < RUN ? count : RUN;

    for (size_t i = at; i + width <= at + count; i++)
        if (run_at(search, i, width)->kept <= most)
            return true;
    return false;
}

/* Whether a number continues past `end`, so that "port 10" is not found in "port 10.5". */
static bool goes_on(struct span text, size_t end)
{
    return end + 1 < text.length && strchr(".,:/-_", text.data[end]) &&
           is_digit(text.data[end - 1]) && is_digit(text.data[end + 1]);
}

static bool stands_at(const struct quote_finder *search, const struct sought_phrase *phrase,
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
static void mark_phrase(struct quote_finder *search, const struct sought_phrase *phrase, size_t at)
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

static void mark_phrases(struct quote_finder *search)
{
    for (size_t at = 0; at < search->words.count; at++) {
        for (size_t width = 1; width <= RUN; width++) {
            const struct word_run *run = run_at(search, at, width);

            for (const struct sought_phrase *phrase = run ? run->phrases : NULL; phrase;
                 phrase = phrase->next)
                if (stands_at(search, phrase, at))
                    mark_phrase(search, phrase, at);
        }
    }
}

/* Marks each stretch of overlapping word runs from the purged text, unless all of its runs also
 * stand in prose that stays. */
static void mark_runs(struct quote_finder *search)
{
    for (size_t first = 0, at; first < search->words.count; first = at + 1) {
        bool peculiar = false;
        const struct word_run *run;

        for (at = first; (run = run_at(search, at, RUN)); at++)
            peculiar |= !run->kept;
        if (peculiar)
            mark(search, search->words.items[first].start, search->words.items[at + RUN - 2].end);
    }
}

/* Marks the start of a purged word that an ellipsis has cut short, as in a commit's subject. */
static void mark_stumps(struct quote_finder *search)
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
static bool is_cut_after(const struct quote_finder *search, const struct hashed_word *word)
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
static bool begins_phrase(const struct quote_finder *search, const struct sought_phrase *phrase,
                          size_t last, size_t count)
{
    const struct hashed_word *found = &search->words.items[last + 1 - count];
    const struct hashed_word *stump = &found[count - 1], *whole = &phrase->words.items[count - 1];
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
static void mark_beginnings(struct quote_finder *search)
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

static void mark_literals(struct quote_finder *search)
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

/* Turns the marked bytes into replacements. A bullet or a heading's mark at a line's start is
 * kept. */
static struct splices ranges_of(const struct quote_finder *search)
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
    struct quote_finder search = {quotes, text, quotes_words_of(arena, text), kind, .arena = arena};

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
