#include "index/concepts.h"

#include "index/terms.h"

#include <string.h>

extern const char data_index_irregular_forms_txt[], data_index_synonyms_txt[],
    data_index_small_talk_txt[];

static const float SYNONYM_WEIGHT = 0.8F, RELATED_WEIGHT = 0.6F;

struct expander {
    struct arena *arena;
    struct db *db;
    struct query_concepts concepts;
    const char *query;    /* as terms_stems gives it */
    struct strings stems; /* the same, for each concept */
};

static bool has_wording(const struct expander *expander, const struct query_concept *concept,
                        const struct strings *terms)
{
    const char *phrase = strings_join(expander->arena, terms, " ");

    ARRAY_EACH (known, concept)
        if (text_equal(strings_join(expander->arena, &known->terms, " "), phrase))
            return true;
    return false;
}

/* Gives `other` to each concept whose word is part of the phrase. */
static void add_wording(struct expander *expander, const char *phrase_stems, const char *other,
                        float weight)
{
    struct concept_phrase wording = {terms_in_order(expander->arena, other), weight,
                                     weight > RELATED_WEIGHT};

    for (size_t i = 0; wording.terms.count && i < expander->concepts.count; i++) {
        struct query_concept *concept = &expander->concepts.items[i];

        if (strstr(phrase_stems, expander->stems.items[i]) &&
            !has_wording(expander, concept, &wording.terms))
            ARRAY_PUSH(expander->arena, concept, wording);
    }
}

/* The group's first phrase is tied to each of the others, and if `mutual`, they are to each other.
 */
static void apply_group(struct expander *expander, const struct strings *group, float weight,
                        bool mutual)
{
    for (size_t i = 0; i < group->count; i++) {
        const char *stems = terms_stems(expander->arena, expander->db, group->items[i]);

        if (!strstr(expander->query, stems))
            continue;
        for (size_t other = 0; other < group->count; other++)
            if (other != i && (mutual || !i || !other))
                add_wording(expander, stems, group->items[other], weight);
    }
}

static void apply_map(struct expander *expander, json_t *map, float weight, bool mutual)
{
    const char *phrase;
    json_t *value;

    json_object_foreach (map, phrase, value) {
        struct strings group = {0}, others = json_strings(expander->arena, value);

        ARRAY_PUSH(expander->arena, &group, phrase);
        ARRAY_EACH (other, &others)
            ARRAY_PUSH(expander->arena, &group, *other);
        apply_group(expander, &group, weight, mutual);
    }
}

/* Each line of the list is a group of phrases that mean the same. */
static void apply_list(struct expander *expander, const char *list, char separator, float weight)
{
    struct span rest = span_of(list), line;

    while (span_next_line(&line, &rest)) {
        struct strings group =
            text_split(expander->arena, span_copy(expander->arena, line), separator);

        apply_group(expander, &group, weight, true);
    }
}

/* Matching a term's stems in other languages takes twice as long, which a few stray passages in a
 * large vault are not worth. The largest id stands in for the count, which would take a scan. */
static int64_t few_passages(struct db *db)
{
    return db_run(db, "SELECT min(max(id) / 50, 500) FROM passage", "");
}

struct query_concepts concepts_of_query(struct arena *arena, struct db *db, const char *query,
                                        const json_t *settings)
{
    struct expander expander = {arena, db, .query = terms_stems(arena, db, query)};
    struct strings terms = terms_of_query(arena, query);
    const char *languages = terms_language_suffix(arena, db, query, few_passages(db));

    ARRAY_EACH (term, &terms) {
        struct query_concept concept = {
            .word = *term, .is_small_talk = text_listed(data_index_small_talk_txt, *term)};
        struct concept_phrase own = {.weight = 1, .means_the_same = true};

        ARRAY_PUSH(arena, &own.terms, arena_printf(arena, "%s%s", *term, languages));
        ARRAY_PUSH(arena, &concept, own);
        ARRAY_PUSH(arena, &expander.concepts, concept);
        ARRAY_PUSH(arena, &expander.stems, terms_stems(arena, db, *term));
    }
    /* The forms of a word that stemming does not bring together, such as buy and bought. */
    apply_list(&expander, data_index_irregular_forms_txt, ' ', 1);
    apply_map(&expander, json_object_get(settings, "synonyms"), SYNONYM_WEIGHT, true);
    apply_map(&expander, json_object_get(settings, "related"), RELATED_WEIGHT, false);
    apply_list(&expander, data_index_synonyms_txt, ',', SYNONYM_WEIGHT);
    return expander.concepts;
}
