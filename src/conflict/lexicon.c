#include "conflict/lexicon.h"

#include "base/hash.h"
#include "base/map.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

extern const char data_conflict_words_forms_txt[], data_conflict_words_grammar_txt[],
    data_conflict_words_meanings_txt[], data_conflict_words_opposites_txt[],
    data_conflict_words_phrases_txt[], data_conflict_words_sets_txt[],
    data_conflict_words_subjects_txt[], data_conflict_words_synonyms_txt[],
    data_conflict_words_units_txt[];

enum { LONGEST_UNIT = 16 };

static struct {
    struct arena *arena;
    struct map grammar, forms, synonyms, meanings; /* to struct meaning */
    struct map phrases, units;
    int rows; /* read so far, in all the lists */
} lexicon;

static bool is_vowel(char c)
{
    return c && strchr("aeiouy", c);
}

static bool strip_suffix(char *word, const char *suffix, size_t shortest_stem)
{
    size_t length = strlen(word), cut = strlen(suffix);

    if (length < cut + shortest_stem || strcmp(word + length - cut, suffix) != 0 ||
        strcspn(word, "aeiouy") >= length - cut)
        return false;
    word[length - cut] = '\0';
    return true;
}

/* Not a word, but the same for "retry", "retries" and "retried". */
static struct meaning inflect(struct arena *arena, const char *word)
{
    const struct meaning *irregular = map_get(&lexicon.forms, word);
    char *stem = arena_strdup(arena, irregular ? irregular->stem : word);
    bool past = irregular && irregular->past;

    if (!text_ends_with(stem, "ss") && !text_ends_with(stem, "us") && !text_ends_with(stem, "is"))
        strip_suffix(stem, "s", 3);
    if (!text_ends_with(stem, "eed") && strip_suffix(stem, "ed", 3))
        past = true;
    else
        strip_suffix(stem, "ing", 2);
    strip_suffix(stem, "e", 2);

    size_t length = strlen(stem);

    if (length > 3 && stem[length - 1] == stem[length - 2] && is_letter(stem[length - 1]) &&
        !is_vowel(stem[length - 1]))
        stem[length - 1] = '\0';
    else if (length > 2 && stem[length - 1] == 'y')
        stem[length - 1] = 'i';
    return (struct meaning){.stem = stem, .past = past};
}

static struct meaning reduce(struct arena *arena, const char *word)
{
    struct meaning meaning = inflect(arena, word);
    const struct meaning *synonym = map_get(&lexicon.synonyms, meaning.stem);

    if (synonym)
        meaning.stem = synonym->stem;
    return meaning;
}

static struct meaning *entry_for(struct map *map, const char *key)
{
    return map_ensure(map, lexicon.arena, key, sizeof(struct meaning));
}

static struct meaning *meaning_for(const char *word)
{
    return entry_for(&lexicon.meanings, reduce(lexicon.arena, word).stem);
}

static uint64_t classes_named(const struct strings *names)
{
#define WORD_NAME(name) #name,
    static const char *const known[] = {WORD_CLASSES(WORD_NAME)};
#undef WORD_NAME
    uint64_t classes = 0;

    ARRAY_EACH (name, names)
        for (size_t bit = 0; bit < COUNT_OF(known); bit++)
            if (text_equal_nocase(*name, known[bit]))
                classes |= UINT64_C(1) << bit;
    return classes;
}

/* One entry of a list: the words before its separator, and those after. */
struct row {
    struct strings head, words;
    int number;
};

static void add_grammar(const struct row *row)
{
    uint64_t classes = classes_named(&row->head);

    ARRAY_EACH (word, &row->words)
        entry_for(&lexicon.grammar, *word)->classes |= classes;
}

static void add_forms(const struct row *row)
{
    bool past = false;

    ARRAY_EACH (word, &row->words) {
        if (text_equal(*word, "/"))
            past = true;
        else
            *entry_for(&lexicon.forms, *word) =
                (struct meaning){.stem = row->words.items[0], .past = past};
    }
}

static void add_synonyms(const struct row *row)
{
    const char *stem = inflect(lexicon.arena, row->words.items[0]).stem;

    ARRAY_EACH (word, &row->words)
        entry_for(&lexicon.synonyms, inflect(lexicon.arena, *word).stem)->stem = stem;
}

static void add_meanings(const struct row *row)
{
    uint64_t classes = classes_named(&row->head);

    ARRAY_EACH (word, &row->words) {
        struct meaning *meaning = meaning_for(*word);

        meaning->classes |= classes;
        if (classes & (WORD(SET) | WORD(SCOPE)))
            meaning->set = row->number;
    }
}

static void add_opposites(const struct row *row)
{
    uint64_t classes = classes_named(&row->head);
    int axis = row->number;

    ARRAY_EACH (word, &row->words) {
        if (text_equal(*word, "|")) {
            axis = -axis;
        } else if (!meaning_for(*word)->axis) {
            meaning_for(*word)->axis = axis;
            meaning_for(*word)->classes |= classes;
        }
    }
}

static void add_phrase(const struct row *row)
{
    struct phrase *phrase = arena_alloc(lexicon.arena, sizeof *phrase);

    *phrase = (struct phrase){row->head, row->words, map_get(&lexicon.phrases, row->head.items[0])};
    map_put(&lexicon.phrases, lexicon.arena, row->head.items[0], phrase);
}

static void add_unit(const struct row *row)
{
    struct unit *unit = arena_alloc(lexicon.arena, sizeof *unit);

    *unit = (struct unit){row->head.items[0], strtod(row->head.items[1], NULL),
                          strtod(row->head.items[2], NULL)};
    ARRAY_EACH (word, &row->words)
        map_put(&lexicon.units, lexicon.arena, *word, unit);
}

static void read_list(const char *list, const char *separator, void (*add)(const struct row *))
{
    char *text = arena_strdup(lexicon.arena, list);
    struct row row = {0};

    for (char *at = text; (at = strstr(at, "\n ")); at++)
        *at = ' ';

    struct strings lines = text_split(lexicon.arena, text, '\n');

    ARRAY_EACH (line, &lines) {
        const char *middle = separator ? strstr(*line, separator) : NULL;

        if (**line == '#')
            continue;
        if (middle)
            row.head = text_split(
                lexicon.arena, arena_strndup(lexicon.arena, *line, (size_t)(middle - *line)), ' ');
        row.words = text_split(lexicon.arena, middle ? middle + strlen(separator) : *line, ' ');
        row.number = ++lexicon.rows;
        add(&row);
    }
}

static void read_lists(void)
{
    lexicon.arena = arena_new();
    read_list(data_conflict_words_grammar_txt, ":", add_grammar);
    read_list(data_conflict_words_phrases_txt, " = ", add_phrase);
    read_list(data_conflict_words_units_txt, ":", add_unit);
    /* The lists after these two are kept by stem. */
    read_list(data_conflict_words_forms_txt, NULL, add_forms);
    read_list(data_conflict_words_synonyms_txt, NULL, add_synonyms);
    read_list(data_conflict_words_meanings_txt, ":", add_meanings);
    read_list(data_conflict_words_sets_txt, ":", add_meanings);
    read_list(data_conflict_words_subjects_txt, ":", add_meanings);
    read_list(data_conflict_words_opposites_txt, ":", add_opposites);
}

static void *look_up(const struct map *map, const char *key)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, read_lists);
    return map_get(map, key);
}

uint64_t lexicon_grammar(const char *word)
{
    const struct meaning *entry = look_up(&lexicon.grammar, word);

    return entry ? entry->classes : 0;
}

struct meaning lexicon_meaning(struct arena *arena, const char *word)
{
    look_up(&lexicon.meanings, NULL);

    struct meaning meaning = reduce(arena, word);
    const struct meaning *entry = map_get(&lexicon.meanings, meaning.stem);

    if (entry) {
        meaning.classes = entry->classes;
        meaning.axis = entry->axis;
        meaning.set = entry->set;
    }
    return meaning;
}

const struct unit *lexicon_unit(const char *word)
{
    const struct unit *unit = look_up(&lexicon.units, word);
    size_t length = strlen(word);
    char singular[LONGEST_UNIT] = {0};

    if (unit || length < 3 || length > LONGEST_UNIT || word[length - 1] != 's')
        return unit;
    memcpy(singular, word, length - 1);
    return map_get(&lexicon.units, singular);
}

const struct phrase *lexicon_phrases(const char *word)
{
    return look_up(&lexicon.phrases, word);
}

uint64_t lexicon_version(void)
{
    static const char *const lists[] = {
        data_conflict_words_forms_txt,    data_conflict_words_grammar_txt,
        data_conflict_words_meanings_txt, data_conflict_words_opposites_txt,
        data_conflict_words_phrases_txt,  data_conflict_words_sets_txt,
        data_conflict_words_subjects_txt, data_conflict_words_synonyms_txt,
        data_conflict_words_units_txt};
    uint64_t hash = 0;

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        hash = hash_quick(span_of(lists[i]), hash);
    return hash;
}
