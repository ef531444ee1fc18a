#include "index/languages.h"

#include "base/hash.h"

#include <assert.h>
#include <libstemmer.h>
#include <pthread.h>
#include <utf8proc.h>

extern const char data_index_languages_txt[], data_index_common_words_txt[];

enum {
    WORD_SLOTS = 8192, /* over twice the words that are listed */
    MOST_WORDS_READ = 80,
    LONGEST_LISTED = 48,
    ENGLISH_LEAD = 3, /* so many more English words than others settle the matter */
    /* In a script without spaces, about this many bytes make a word. */
    BYTES_IN_UNSPACED_WORD = 6,
    LAST_LATIN = 0x2ff,
};

struct human_language {
    const char *code;
    const char *stemmer; /* Snowball's name for it, or NULL */
    const char *letters; /* with Latin script: those beyond ASCII that its words have */
    int32_t first, last; /* with another script: its block of Unicode */
};

static const struct human_language languages[] = {
    [LANGUAGE_UNKNOWN] = {.code = ""},
    [LANGUAGE_ENGLISH] = {.code = "en"},
    [LANGUAGE_UNLISTED] = {.code = "other"},
    {"de", "german", .letters = "äöüß"},
    {"es", "spanish", .letters = "áéíóúñ"},
    {"fr", "french", .letters = "àâçéèêîôùûœ"},
    {"pt", "portuguese", .letters = "áâãàçéêíóôõú"},
    {"it", "italian", .letters = "àèéìòù"},
    {"nl", "dutch", .letters = "ëï"},
    {"sv", "swedish", .letters = "åäö"},
    {"da", "danish", .letters = "åæø"},
    {"no", "norwegian", .letters = "åæø"},
    {"fi", "finnish", .letters = "äö"},
    {"tr", "turkish", .letters = "çğıöşü"},
    {"ro", "romanian", .letters = "ăâîșțşţ"},
    {"hu", "hungarian", .letters = "áéíóöőúüű"},
    {"ca", "catalan", .letters = "àçèéíòóú"},
    {"id", "indonesian", .letters = ""},
    {"pl", .letters = "ąćęłńóśźż"},
    {"cs", .letters = "áčďéěíňřšťúůýž"},
    {"vi", .letters = "àáâãèéêìíòóôùúýăđĩũơưạảấầẩậắằặẻếềểễệỉịọỏốồổỗộớờởợụủứừửữựỳỹ"},
    {"el", "greek", .first = 0x0370, .last = 0x03ff},
    {"ru", "russian", .first = 0x0400, .last = 0x052f},
    {"ar", "arabic", .first = 0x0600, .last = 0x06ff},
    {"hi", "hindi", .first = 0x0900, .last = 0x097f},
    {"th", .first = 0x0e00, .last = 0x0e7f},
    {"ja", .first = 0x3040, .last = 0x30ff},
    {"zh", .first = 0x3400, .last = 0x9fff},
    {"ko", .first = 0xac00, .last = 0xd7af},
};

static_assert(COUNT_OF(languages) == LANGUAGE_COUNT, "LANGUAGE_COUNT is out of date");

struct listed_word {
    const char *text; /* not terminated; NULL in an empty slot */
    uint32_t languages;
    uint8_t length;
    bool is_common_everywhere;
};

static struct listed_word listed_words[WORD_SLOTS];
static pthread_once_t words_once = PTHREAD_ONCE_INIT;

/* The word's slot, or the empty one where it belongs. */
static struct listed_word *slot_of(struct span word)
{
    for (size_t at = hash_quick(word, 0);; at++) {
        struct listed_word *slot = &listed_words[at % WORD_SLOTS];

        if (!slot->text || span_equal((struct span){slot->text, slot->length}, word))
            return slot;
    }
}

/* False when no word is left. */
static bool take_spaced_word(struct span *word, struct span *rest)
{
    size_t start = 0;

    while (start < rest->length && is_space(rest->data[start]))
        start++;

    size_t end = start;

    while (end < rest->length && !is_space(rest->data[end]))
        end++;
    *word = span_slice(*rest, start, end);
    *rest = span_slice(*rest, end, rest->length);
    return word->length > 0;
}

static void list_word(struct span word, unsigned language, bool is_common_everywhere)
{
    struct listed_word *slot = slot_of(word);

    assert(word.length <= LONGEST_LISTED);
    slot->text = word.data;
    slot->length = (uint8_t)word.length;
    slot->languages |= 1U << language;
    slot->is_common_everywhere |= is_common_everywhere;
}

static void list_words(void)
{
    struct span rest = span_of(data_index_common_words_txt), line, word;
    unsigned language = LANGUAGE_UNKNOWN;

    while (take_spaced_word(&word, &rest))
        list_word(word, LANGUAGE_ENGLISH, true);
    for (rest = span_of(data_index_languages_txt); span_next_line(&line, &rest);) {
        if (span_starts_with(line, "#"))
            continue;
        while (take_spaced_word(&word, &line)) {
            if (word.data[word.length - 1] == ':')
                language = language_with_code(span_slice(word, 0, word.length - 1));
            else
                list_word(word, language, languages[language].first != 0);
        }
    }
}

static const struct listed_word *look_up(struct span word)
{
    pthread_once(&words_once, list_words);
    return slot_of(word);
}

bool language_is_common_word(unsigned language, struct span word)
{
    const struct listed_word *listed = look_up(word);

    return listed->is_common_everywhere ||
           (language_is_foreign(language) && listed->languages & 1U << language);
}

unsigned language_of_script(struct span word)
{
    while (word.length) {
        int32_t code_point = text_next_code_point(&word);
        bool is_latin = code_point <= LAST_LATIN || (code_point >= 0x1e00 && code_point <= 0x1eff);

        if (is_latin)
            continue;

        utf8proc_category_t category = utf8proc_category(code_point);

        if (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_LO)
            continue;
        for (unsigned language = 0; language < LANGUAGE_COUNT; language++)
            if (code_point >= languages[language].first && code_point <= languages[language].last)
                return language;
        return LANGUAGE_UNLISTED;
    }
    return LANGUAGE_UNKNOWN;
}

/* What the words of a text say of its language. */
struct language_signs {
    size_t latin_words, accented_words, other_words;
    unsigned other_script;            /* the language of the last of the other words */
    unsigned common[LANGUAGE_COUNT];  /* how many words are among each language's common ones */
    unsigned spelled[LANGUAGE_COUNT]; /* how many of the accented words each could have spelled */
};

/* Without the punctuation of a sentence. Code, paths and items of a list such as "de, es, it" keep
 * theirs, so they match no common word. */
static struct span without_punctuation(struct span word)
{
    if (span_starts_with(word, "¿") || span_starts_with(word, "¡"))
        word = span_slice(word, strlen("¿"), word.length);
    while (word.length && strchr("(*\"", word.data[0]))
        word = span_slice(word, 1, word.length);
    while (word.length && strchr(")*\".!?", word.data[word.length - 1]))
        word.length--;
    return word;
}

static void count_common_word(struct language_signs *signs, struct span word)
{
    char lower[LONGEST_LISTED + 4];
    int32_t first = text_next_code_point(&word);
    size_t length = (size_t)utf8proc_encode_char(utf8proc_tolower(first), (uint8_t *)lower);

    if (word.length > LONGEST_LISTED)
        return;
    memcpy(lower + length, word.data, word.length);

    uint32_t having = look_up((struct span){lower, length + word.length})->languages;

    for (; having; having &= having - 1)
        signs->common[__builtin_ctz(having)]++;
}

static bool could_spell(const struct human_language *language, struct span word)
{
    while (word.length) {
        const char *letter = word.data;
        int32_t code_point = text_next_code_point(&word);

        if (code_point >= 0x80 && utf8proc_islower(code_point) &&
            !memmem(language->letters, strlen(language->letters), letter,
                    (size_t)(word.data - letter)))
            return false;
    }
    return true;
}

/* A name keeps its accents in any language, so a word with a capital is no sign. */
static bool is_accented_word(struct span word)
{
    bool accented = false;

    while (word.length) {
        int32_t code_point = text_next_code_point(&word);

        if (utf8proc_isupper(code_point))
            return false;
        accented |= code_point >= 0xdf && utf8proc_islower(code_point);
    }
    return accented;
}

static void count_word(struct language_signs *signs, struct span word)
{
    bool is_ascii = text_ascii_length(word) == word.length;
    unsigned script = is_ascii ? LANGUAGE_UNKNOWN : language_of_script(word);

    if (script != LANGUAGE_UNKNOWN) {
        /* One letter of another script is a symbol, such as λ. */
        if (word.length - text_ascii_length(word) <= 3)
            return;
        signs->other_words++;
        if (code_point_is_cjk(languages[script].last))
            signs->other_words += word.length / BYTES_IN_UNSPACED_WORD;
        signs->other_script = script;
        return;
    }
    if (is_ascii && !is_letter(word.data[0]))
        return;
    signs->latin_words++;
    count_common_word(signs, word);
    if (is_ascii || !is_accented_word(word))
        return;
    signs->accented_words++;
    for (unsigned language = 0; language < LANGUAGE_COUNT; language++)
        signs->spelled[language] +=
            languages[language].letters && could_spell(&languages[language], word);
}

static unsigned strength_of(const struct language_signs *signs, unsigned language)
{
    return 2 * signs->common[language] + signs->spelled[language];
}

static unsigned likeliest_foreign(const struct language_signs *signs)
{
    unsigned best = LANGUAGE_UNLISTED;

    for (unsigned language = best + 1; language < LANGUAGE_COUNT; language++)
        if (strength_of(signs, language) > strength_of(signs, best))
            best = language;
    return best;
}

static unsigned weigh_signs(const struct language_signs *signs)
{
    unsigned foreign = likeliest_foreign(signs), english = signs->common[LANGUAGE_ENGLISH];
    size_t foreign_signs = signs->common[foreign] + signs->accented_words;

    /* Technical prose in any script is full of Latin names. */
    if (signs->other_words && 2 * signs->other_words >= signs->latin_words)
        return signs->other_script;
    if (foreign_signs >= 2 && foreign_signs > english)
        return foreign;
    return english ? LANGUAGE_ENGLISH : LANGUAGE_UNKNOWN;
}

unsigned language_of_text(struct span text)
{
    struct language_signs signs = {0};
    struct span word;

    for (size_t read = 0; read < MOST_WORDS_READ && take_spaced_word(&word, &text); read++) {
        unsigned english = signs.common[LANGUAGE_ENGLISH];

        word = without_punctuation(word);
        if (word.length)
            count_word(&signs, word);
        if (signs.common[LANGUAGE_ENGLISH] > english && english >= ENGLISH_LEAD &&
            !signs.other_words && english >= signs.common[likeliest_foreign(&signs)] + ENGLISH_LEAD)
            return LANGUAGE_ENGLISH;
    }
    return weigh_signs(&signs);
}

const char *language_code(unsigned language)
{
    return languages[language].code;
}

unsigned language_with_code(struct span code)
{
    for (unsigned language = 0; language < LANGUAGE_COUNT; language++)
        if (span_equal(code, span_of(languages[language].code)))
            return language;
    return LANGUAGE_UNKNOWN;
}

bool language_has_latin_stemmer(unsigned language)
{
    return languages[language].stemmer && languages[language].letters;
}

struct span stemmers_stem(struct stemmers *stemmers, unsigned language, struct span word)
{
    struct sb_stemmer **stemmer = &stemmers->of_language[language];

    if (!languages[language].stemmer)
        return word;
    if (!*stemmer)
        *stemmer = memory_or_abort(sb_stemmer_new(languages[language].stemmer, NULL));

    const char *stem = memory_or_abort(
        (void *)sb_stemmer_stem(*stemmer, (const sb_symbol *)word.data, (int)word.length));
    size_t length = (size_t)sb_stemmer_length(*stemmer);

    return length ? (struct span){stem, length} : word;
}

void stemmers_release(struct stemmers *stemmers)
{
    for (unsigned language = 0; language < LANGUAGE_COUNT; language++)
        if (stemmers->of_language[language])
            sb_stemmer_delete(stemmers->of_language[language]);
    *stemmers = (struct stemmers){0};
}
