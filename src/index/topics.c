#include "index/topics.h"

#include "index/concepts.h"
#include "index/index.h"
#include "index/languages.h"
#include "index/terms.h"

#include <math.h>
#include <string.h>

extern const char data_index_small_talk_txt[];

enum { MOST_SENTENCES = 24, SHORT_TEXT = 12, LONG_TEXT = 32 /* in distinct stems */ };

/* A search's own score only ranks: its best hit scores well even for an unrelated message. A
 * calibrated cosine and a share of common topics are absolute. See doxa-benchmarks(7) for what
 * these figures give. */
static const double MEANING_OFFSET = 0.06, WORDS_WITH_MEANING = 0.4, WORDS_OFFSET = 0.2,
                    WORDS_ALONE = 0.8;
/* A long text that bears on a message nearly always has some of its words, so it loses up to this
 * much for lacking them. The multilingual model finds long texts of one field much alike. */
static const double LONG_WITHOUT_WORDS = 0.15, LONG_FOREIGN_WITHOUT_WORDS = 0.4;

/* A text that holds `stems`, as terms_stems gives them, counts as holding the message's `word`. */
struct topic_synonym {
    const char *stems, *word;
};

struct message_topics {
    struct arena *arena;
    struct db *db;
    const char *message;
    const json_t *settings; /* those of search */
    unsigned language;
    /* The telling words of each sentence. A long message has several topics, and a memory need bear
     * on only one. */
    struct {
        ARRAY_OF(struct strings);
    } sentences;
    struct {
        ARRAY_OF(struct topic_synonym);
    } synonyms;
    bool has_synonyms; /* they are looked for when the first text is weighed */
};

static struct strings telling_words(struct arena *arena, const char *text, unsigned language)
{
    struct strings words = terms_telling(arena, text, language), kept = {0};

    ARRAY_EACH (word, &words)
        if (!text_listed(data_index_small_talk_txt, *word))
            ARRAY_PUSH(arena, &kept, *word);
    return kept;
}

/* The length of the first sentence, with the mark that ends it. */
static size_t sentence_length(struct span text)
{
    for (struct span rest = text; rest.length;) {
        int32_t code_point = text_next_code_point(&rest);
        bool before_space = rest.length && is_space(rest.data[0]);

        if (code_point == '\n' || code_point == U'。' || code_point == U'？' ||
            code_point == U'！' ||
            (before_space && (code_point == '.' || code_point == '?' || code_point == '!')))
            return text.length - rest.length;
    }
    return text.length;
}

static void find_synonyms(struct message_topics *topics)
{
    struct arena *arena = topics->arena;
    struct query_concepts concepts =
        concepts_of_query(arena, topics->db, topics->message, topics->settings);

    topics->has_synonyms = true;
    ARRAY_EACH (concept, &concepts) {
        for (size_t i = 1; i < concept->count; i++) {
            const char *phrase = strings_join(arena, &concept->items[i].terms, " ");

            if (concept->items[i].means_the_same)
                ARRAY_PUSH(
                    arena, &topics->synonyms,
                    (struct topic_synonym){terms_stems(arena, topics->db, phrase), concept->word});
        }
    }
}

struct message_topics *topics_of_message(struct arena *arena, const struct vault *vault,
                                         const char *message)
{
    struct message_topics *topics = arena_alloc(arena, sizeof *topics);
    struct span rest = span_of(message);

    *topics = (struct message_topics){arena, &vault->index->db, message,
                                      json_object_get(vault->settings.all, "search"),
                                      .language = language_of_text(rest)};
    while (rest.length && topics->sentences.count < MOST_SENTENCES) {
        size_t length = sentence_length(rest);
        struct strings words =
            telling_words(arena, arena_strndup(arena, rest.data, length), topics->language);

        if (words.count)
            ARRAY_PUSH(arena, &topics->sentences, words);
        rest = span_slice(rest, length, rest.length);
    }
    return topics->sentences.count ? topics : NULL;
}

/* A sentence's stems and a text's, as a share of whichever has fewer. One word in common is a whole
 * topic only if the message has hardly any other. */
static double overlap(const struct strings *sentence, const struct strings *own, bool is_alone)
{
    size_t shared = 0, fewer = sentence->count < own->count ? sentence->count : own->count;

    ARRAY_EACH (stem, sentence)
        shared += strings_contain(own, *stem);
    if (shared == 1 && fewer < 3 && (sentence->count > 2 || !is_alone))
        fewer = 3;
    return shared ? (double)shared / (double)fewer : 0;
}

static struct strings stems_of_text(const struct message_topics *topics, struct arena *arena,
                                    const char *text, unsigned language)
{
    struct strings words = telling_words(arena, text, language);
    const char *all_stems = topics->synonyms.count ? terms_stems(arena, topics->db, text) : "";

    ARRAY_EACH (synonym, &topics->synonyms)
        if (strstr(all_stems, synonym->stems))
            ARRAY_PUSH(arena, &words, synonym->word);
    return terms_stems_in(arena, topics->db, &words, language);
}

static double best_overlap(const struct message_topics *topics, struct arena *arena,
                           const struct strings *own, unsigned language)
{
    double best = 0;

    ARRAY_EACH (sentence, &topics->sentences) {
        struct strings stems = terms_stems_in(arena, topics->db, sentence, language);

        best = fmax(best, overlap(&stems, own, topics->sentences.count == 1));
    }
    return best;
}

static double between_0_and_1(double value)
{
    return fmin(1, fmax(0, value));
}

double topics_relevance(struct message_topics *topics, const char *text, double cosine)
{
    if (!topics->has_synonyms)
        find_synonyms(topics);

    struct arena *scratch = arena_new();
    unsigned written_in = language_of_text(span_of(text));
    unsigned language = topics->language == LANGUAGE_UNKNOWN ? written_in : topics->language;
    struct strings own = stems_of_text(topics, scratch, text, language);
    double shared = best_overlap(topics, scratch, &own, language);
    double length = between_0_and_1(((double)own.count - SHORT_TEXT) / (LONG_TEXT - SHORT_TEXT));
    double loss = LONG_WITHOUT_WORDS;

    arena_free(scratch);
    if (isnan(cosine))
        return shared > 0 ? WORDS_OFFSET + WORDS_ALONE * shared : 0;
    if (language_is_foreign(language) && language_is_foreign(written_in))
        loss = LONG_FOREIGN_WITHOUT_WORDS;
    return between_0_and_1(MEANING_OFFSET + cosine + WORDS_WITH_MEANING * shared -
                           loss * length * (1 - shared));
}
