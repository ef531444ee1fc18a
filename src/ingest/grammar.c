#include "ingest/grammar.h"

#include <stdlib.h>

extern const char data_ingest_words_txt[], data_ingest_patterns_txt[], data_ingest_frames_txt[],
    data_ingest_lasting_txt[];

enum { STEM_LENGTH = 4, LONGEST_ENDING = 4 };

static void *defined(const struct map *map, const char *name)
{
    void *value = map_get(map, name);

    if (!value)
        abort();
    return value;
}

/* Puts its pattern in place of each <NAME>. */
static const char *expand(const struct grammar *grammar, const char *pattern)
{
    struct buffer whole = buffer_new(grammar->arena);

    for (const char *at = pattern; *at; at++) {
        size_t length = *at == '<' ? strspn(at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") : 0;

        if (length && at[length + 1] == '>') {
            const char *name = arena_strndup(grammar->arena, at + 1, length);

            buffer_printf(&whole, "(?:%s)", (const char *)defined(&grammar->sources, name));
            at += length + 1;
        } else {
            buffer_add_char(&whole, *at);
        }
    }
    return whole.data;
}

static struct regex *compile(const struct grammar *grammar, const char *pattern)
{
    return regex_builtin(grammar->arena, expand(grammar, pattern), REGEX_CASELESS);
}

/* Ends `text` at the separator, and returns what follows it, or NULL. */
static char *split_off(char *text, const char *separator)
{
    char *at = strstr(text, separator);

    if (!at)
        return NULL;
    *at = '\0';
    return at + strlen(separator);
}

static void define_list(struct grammar *grammar, char *line)
{
    struct arena *arena = grammar->arena;
    struct strings words = text_split(arena, split_off(line, ":"), ' ');
    struct map *list = arena_alloc(arena, sizeof *list);

    ARRAY_EACH (word, &words)
        map_put(list, arena, *word, *word);
    map_put(&grammar->lists, arena, line, list);
    map_put(&grammar->sources, arena, line, strings_join(arena, &words, "|"));
}

static void define_pattern(struct grammar *grammar, char *line)
{
    char *pattern = split_off(line, " = "), *replacement = split_off(pattern, " => ");

    if (replacement)
        ARRAY_PUSH(grammar->arena, &grammar->rewrites,
                   (struct rewrite){line, replacement, compile(grammar, pattern)});
    else
        map_put(&grammar->sources, grammar->arena, line, expand(grammar, pattern));
}

static void define_frame(struct grammar *grammar, char *line)
{
    char *pattern = split_off(line, " = "), *affirmed = split_off(line, ", ");
    char *denied = affirmed ? split_off(affirmed, ", ") : NULL;
    struct strings flags = text_split(grammar->arena, line, ' ');
    const char *anchored = arena_printf(grammar->arena, "^(?:%s) ", pattern);

    ARRAY_PUSH(
        grammar->arena, &grammar->frames,
        (struct speech_frame){flags.items[0], affirmed, denied, flags, compile(grammar, anchored)});
}

/* An indented line continues the one before it, after `joiner`. */
static void read_file(struct grammar *grammar, const char *file, const char *joiner,
                      void (*define)(struct grammar *, char *))
{
    struct span rest = span_of(file), line;

    while (span_next_line(&line, &rest)) {
        if (!line.length || line.data[0] == '#')
            continue;

        struct buffer whole = buffer_new(grammar->arena);

        buffer_add_span(&whole, line);
        while (span_starts_with(rest, " ") && span_next_line(&line, &rest)) {
            buffer_add_text(&whole, joiner);
            buffer_add_span(&whole, span_trim(line));
        }
        define(grammar, whole.data);
    }
}

struct grammar *grammar_load(struct arena *arena)
{
    struct grammar *grammar = arena_alloc(arena, sizeof *grammar);

    grammar->arena = arena;
    read_file(grammar, data_ingest_words_txt, " ", define_list);
    read_file(grammar, data_ingest_patterns_txt, "", define_pattern);
    read_file(grammar, data_ingest_lasting_txt, "", define_pattern);
    read_file(grammar, data_ingest_frames_txt, "", define_frame);
    return grammar;
}

bool grammar_find(struct regex_match *out, struct grammar *grammar, const char *name,
                  struct span text, size_t from)
{
    struct regex *regex = map_get(&grammar->compiled, name);

    if (!regex) {
        regex = regex_builtin(grammar->arena, defined(&grammar->sources, name), REGEX_CASELESS);
        map_put(&grammar->compiled, grammar->arena, name, regex);
    }
    return regex_find(out, regex, text, from) == REGEX_MATCH;
}

bool grammar_matches(struct grammar *grammar, const char *name, const char *text)
{
    return grammar_find(NULL, grammar, name, span_of(text), 0);
}

bool grammar_lists(const struct grammar *grammar, const char *list, const char *word)
{
    return map_get(defined(&grammar->lists, list), word) != NULL;
}

static void add_replacement(struct buffer *out, const char *replacement,
                            const struct regex_match *match)
{
    for (const char *at = replacement; *at; at++)
        if (*at == '$' && is_digit(at[1]))
            buffer_add_span(out, match->groups[*++at - '0']);
        else
            buffer_add_char(out, *at);
}

static const char *apply(struct arena *arena, const struct rewrite *rewrite, const char *text)
{
    struct span whole = span_of(text);
    struct regex_match match;
    size_t done = 0;

    if (regex_find(&match, rewrite->regex, whole, 0) != REGEX_MATCH)
        return text;

    struct buffer out = buffer_new(arena);

    do {
        buffer_add_span(&out, span_slice(whole, done, match.start));
        add_replacement(&out, rewrite->replacement, &match);
        done = match.end;
    } while (match.end > match.start &&
             regex_find(&match, rewrite->regex, whole, done) == REGEX_MATCH);
    buffer_add_text(&out, text + done);
    return out.data;
}

const char *grammar_rewrite(struct arena *arena, struct grammar *grammar, const char *set,
                            const char *text)
{
    ARRAY_EACH (rewrite, &grammar->rewrites)
        if (text_equal(rewrite->set, set))
            text = apply(arena, rewrite, text);
    return text;
}

const char *grammar_choose(struct arena *arena, struct grammar *grammar, const char *set,
                           const char *text)
{
    ARRAY_EACH (rewrite, &grammar->rewrites) {
        const char *result = text_equal(rewrite->set, set) ? apply(arena, rewrite, text) : text;

        if (result != text)
            return result;
    }
    return NULL;
}

struct strings grammar_words(struct arena *arena, struct grammar *grammar, const char *text)
{
    struct span lower = span_of(text_lower(arena, text));
    struct regex_match match = {0};
    struct strings words = {0};

    while (grammar_find(&match, grammar, "WORD", lower, match.end))
        ARRAY_PUSH(arena, &words, span_copy(arena, match.groups[1]));
    return words;
}

struct strings grammar_substance(struct arena *arena, struct grammar *grammar, const char *text)
{
    struct strings words = grammar_words(arena, grammar, text), kept = {0};

    ARRAY_EACH (word, &words)
        if (!grammar_lists(grammar, "FUNCTION_WORDS", *word) &&
            !grammar_lists(grammar, "LIGHT_WORDS", *word))
            ARRAY_PUSH(arena, &kept, *word);
    return kept;
}

static bool are_one_word(const char *a, const char *b)
{
    size_t shared = 0;

    while (a[shared] && a[shared] == b[shared] && !is_digit(a[shared]))
        shared++;
    if (text_equal(a, b) || is_digit(a[shared]) || is_digit(b[shared]))
        return text_equal(a, b);
    return (shared >= STEM_LENGTH || (shared + 1 == STEM_LENGTH && (!a[shared] || !b[shared]))) &&
           strlen(a + shared) + strlen(b + shared) <= LONGEST_ENDING;
}

size_t words_shared(const struct strings *words, const struct strings *among)
{
    size_t count = 0;

    ARRAY_EACH (word, words) {
        ARRAY_EACH (other, among) {
            if (are_one_word(*word, *other)) {
                count++;
                break;
            }
        }
    }
    return count;
}
