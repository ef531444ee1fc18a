#include "ingest/extract.h"

#include "base/clock.h"
#include "falsify/fence.h"
#include "ingest/phrasing.h"

#include <math.h>

extern const char data_ingest_extract_md[], data_ingest_extract_tool_json[];

enum { TRIES = 2, CONTEXT_LENGTH = 400, LONGEST_TEXT = 400, LONGEST_CHAIN = 8, LEAST_WORDS = 2 };
static const double LEAST_CONFIDENCE = 0.3, USUAL_CONFIDENCE = 0.5;

#define STATE_KINDS "belief\ndesire\nintention\npreference"
#define PLAIN_KINDS "fact\nobservation\ndefinition"

static const char *describe_turns(struct arena *arena, struct heard *const *turns, size_t count,
                                  size_t limit)
{
    struct buffer lines = buffer_new(arena);

    for (size_t i = 0; i < count; i++) {
        const struct turn *turn = &turns[i]->turn;

        buffer_printf(&lines, "%s (%s) to %s, %s: %s\n", turn->speaker,
                      text_equal(turn->speaker, MIND_SELF) ? "assistant" : "user", turn->listener,
                      clock_format(arena, turn->time), text_shorten(arena, turn->text, limit));
    }
    return count ? lines.data : NULL;
}

static const char *objection(const json_t *answer)
{
    return json_is_array(json_object_get(answer, "items")) ? NULL : "`items` must be a list.";
}

/* Models change case, spacing and the shape of quotes when they copy. */
static const char *comparable(struct arena *arena, struct grammar *grammar, const char *text)
{
    struct strings words = grammar_words(arena, grammar, text);

    return arena_printf(arena, " %s ", strings_join(arena, &words, " "));
}

/* The sentence that the excerpt starts in, unless it is a question, a condition or a quotation. */
static const struct spoken_sentence *find_excerpt(struct arena *arena, struct grammar *grammar,
                                                  const struct heard *heard, const char *excerpt)
{
    const char *wanted = comparable(arena, grammar, excerpt);
    struct strings substance = grammar_substance(arena, grammar, excerpt);

    if (!substance.count || !strstr(comparable(arena, grammar, heard->turn.text), wanted))
        return NULL;
    ARRAY_EACH (sentence, &heard->sentences) {
        const char *whole = comparable(arena, grammar, sentence->raw);
        struct strings own = grammar_substance(arena, grammar, sentence->masked);

        if ((strstr(whole, wanted) || strstr(wanted, whole)) && words_shared(&substance, &own) &&
            !sentence->asks && !grammar_matches(grammar, "SUPPOSING", sentence->masked))
            return sentence;
    }
    return NULL;
}

/* A mind must take part in the turn, or be named in it. */
static const char *resolve(struct arena *arena, const struct extraction *extraction,
                           const struct turn *turn, const char *written)
{
    struct grammar *grammar = extraction->grammar;
    const char *name = text_lower(arena, text_fold(arena, span_of(written)));

    name += text_starts_with(name, "the ") ? strlen("the ") : 0;
    if (grammar_lists(grammar, "SPEAKER_PLACEHOLDERS", name))
        return turn->speaker;
    if (grammar_lists(grammar, "LISTENER_PLACEHOLDERS", name))
        return turn->listener;
    if (grammar_lists(grammar, "AGENT_ROLES", name))
        return MIND_SELF;
    if (grammar_lists(grammar, "USER_ROLES", name))
        return text_equal(turn->speaker, MIND_SELF) ? turn->listener : turn->speaker;

    const char *mind = text_or(map_get(extraction->cast, name), name);
    struct strings words = grammar_words(arena, grammar, turn->text);

    if (text_equal(mind, turn->speaker) || text_equal(mind, turn->listener))
        return mind;
    ARRAY_EACH (word, &words)
        if (text_equal(map_get(extraction->cast, *word), mind))
            return mind;
    return grammar_substance(arena, grammar, name).count &&
                   !grammar_lists(grammar, "THINGS", name) &&
                   strstr(turn->text, phrase_name(arena, name))
               ? mind
               : NULL;
}

static bool read_chain(struct item *item, const struct extraction *extraction,
                       const struct heard *heard, const json_t *answer)
{
    struct strings names = json_strings(heard->arena, json_object_get(answer, "chain"));

    if (!text_listed(STATE_KINDS, item->kind))
        return text_listed(PLAIN_KINDS, item->kind);
    if (!names.count)
        ARRAY_PUSH(heard->arena, &item->chain, heard->turn.speaker);
    ARRAY_EACH (name, &names) {
        const char *mind = resolve(heard->arena, extraction, &heard->turn, *name);

        if (!mind)
            return false;
        if (!item->chain.count || !text_equal(mind, item->chain.items[item->chain.count - 1]))
            ARRAY_PUSH(heard->arena, &item->chain, mind);
    }
    return item->chain.count <= LONGEST_CHAIN;
}

/* Half of its words, and all of its numbers, were said; and it neither gains nor loses a "not". */
static bool is_grounded(struct grammar *grammar, const struct heard *heard, const struct item *item,
                        const char *excerpt)
{
    struct arena *arena = heard->arena;
    struct strings words = grammar_substance(arena, grammar, item->text), numbers = {0};
    struct strings said = grammar_words(arena, grammar,
                                        arena_printf(arena, "%s %s %s", heard->turn.text,
                                                     heard->turn.speaker, heard->turn.listener));
    bool denies = grammar_matches(grammar, "NEGATIVE", item->text);

    ARRAY_EACH (word, &words)
        if (strpbrk(*word, "0123456789"))
            ARRAY_PUSH(arena, &numbers, *word);
    return words.count >= LEAST_WORDS && 2 * words_shared(&words, &said) >= words.count &&
           words_shared(&numbers, &said) == numbers.count &&
           (denies == grammar_matches(grammar, "NEGATIVE", excerpt) ||
            (denies && grammar_matches(grammar, "NEGATIVE", item->excerpt)));
}

/* Whether the patterns have read the same words: their reading stands. */
static bool is_stated(struct grammar *grammar, const struct heard *heard, const struct item *item)
{
    struct strings words = grammar_substance(heard->arena, grammar, item->text);

    ARRAY_EACH (stated, &heard->stated) {
        struct strings known = grammar_substance(heard->arena, grammar, stated->content);

        if (text_equal(stated->excerpt, item->excerpt) &&
            2 * words_shared(&known, &words) >= known.count)
            return true;
    }
    return false;
}

static bool take_from(struct heard *heard, const struct extraction *extraction,
                      const json_t *answer)
{
    struct arena *arena = heard->arena;
    struct grammar *grammar = extraction->grammar;
    const char *excerpt = text_or(json_get_text(answer, "excerpt"), "");
    const char *text = text_fold(arena, span_of(text_or(json_get_text(answer, "text"), "")));
    const struct spoken_sentence *sentence = find_excerpt(arena, grammar, heard, excerpt);
    struct item item = {.kind = text_lower(arena, text_or(json_get_text(answer, "kind"), "")),
                        .credibility =
                            fmin(1, json_get_number(answer, "confidence", USUAL_CONFIDENCE))};

    if (!sentence || strlen(text) > LONGEST_TEXT || item.credibility < LEAST_CONFIDENCE ||
        grammar_matches(grammar, "QUESTION", text))
        return false;
    text = grammar_rewrite(arena, grammar, "plain", text);
    if (grammar_matches(grammar, "COMMAND", text))
        return false;
    item.text = item.content =
        phrase_sentence(arena, phrase_third_person(arena, grammar, &heard->turn, text, NULL));
    item.excerpt = sentence->raw;
    item.inferred =
        json_get_flag(answer, "implied", false) || grammar_matches(grammar, "HEDGED", excerpt);
    if (is_stated(grammar, heard, &item))
        return true;
    if (!read_chain(&item, extraction, heard, answer) ||
        !is_grounded(grammar, heard, &item, excerpt))
        return false;
    ARRAY_PUSH(arena, &heard->found, item);
    return true;
}

static struct error *ask(bool *answered, struct extraction *extraction, size_t first, size_t end)
{
    struct arena *arena = arena_new();
    struct buffer prompt = buffer_new(arena);
    size_t oldest = first - extraction->earlier;
    json_t *answer;

    fence_add(&prompt, "Known minds",
              extraction->minds.count ? strings_join(arena, &extraction->minds, "\n") : NULL);
    fence_add(&prompt, "Earlier turns",
              describe_turns(arena, extraction->turns + oldest, first - oldest, CONTEXT_LENGTH));
    fence_add(&prompt, "New turns",
              describe_turns(arena, extraction->turns + first, end - first, SIZE_MAX));

    struct model_question question = {data_ingest_extract_md, prompt.data,
                                      data_ingest_extract_tool_json, TRIES, objection};
    struct error *err = model_ask(&answer, arena, extraction->model, &question);
    const json_t *items = json_object_get(answer, "items");

    for (size_t i = 0; i < json_array_size(items); i++) {
        size_t at = first;

        while (at < end && !take_from(extraction->turns[at], extraction, json_array_get(items, i)))
            at++;
        extraction->rejected += at == end;
    }
    *answered = answer != NULL;
    arena_free(arena);
    return err;
}

/* An answer that is cut off may fit if it is about half as much. */
static struct error *ask_in_parts(struct extraction *extraction, size_t first, size_t end)
{
    size_t middle = (first + end) / 2;
    bool answered;
    struct error *err = ask(&answered, extraction, first, end);

    if (err || answered)
        return err;
    if (middle == first) {
        extraction->unanswered++;
        return NULL;
    }
    err = ask_in_parts(extraction, first, middle);
    return err ? err : ask_in_parts(extraction, middle, end);
}

struct error *extract(struct extraction *extraction)
{
    return ask_in_parts(extraction, extraction->earlier, extraction->count);
}
