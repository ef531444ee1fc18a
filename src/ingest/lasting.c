#include "ingest/lasting.h"

#include "ingest/phrasing.h"
#include "ingest/relative_dates.h"

enum { LONGEST_RULE = 280, LEAST_WORDS = 2, MOST_CLAUSES = 4 };

/* A set of rewrites in lasting.txt, and what its matches are. */
struct lasting_form {
    const char *set, *kind;
    bool is_declared;  /* the words themselves say that it is to last */
    bool needs_agent;  /* between people the same words are only advice or small talk */
    bool keeps_lead;   /* its patterns read the sentence's first words themselves */
    bool after_states; /* tried only if the sentence expresses no state */
};

static const struct lasting_form forms[] = {
    {"declared_rule", "preference", .is_declared = true, .needs_agent = true},
    {"rule", "preference", .needs_agent = true},
    {"decision", "fact", .needs_agent = false},
    {"own_decision", "fact", .needs_agent = true},
    {"told", "fact", .is_declared = true, .needs_agent = true, .keeps_lead = true,
     .after_states = true},
    {"wish", "preference", .needs_agent = true, .after_states = true},
    {"practice", "fact", .needs_agent = true, .after_states = true},
    {"correction", "fact", .needs_agent = true, .after_states = true},
};

static bool fits_scene(const struct lasting_form *form, const struct scene *scene)
{
    const struct turn *turn = scene->turn;

    if (text_equal(turn->speaker, MIND_SELF) || (!form->is_declared && !scene->is_typed) ||
        (form->needs_agent && !text_equal(turn->listener, MIND_SELF)))
        return false;
    return !text_equal(form->set, "correction") ||
           grammar_matches(scene->grammar, "CORRECTING", turn->text);
}

/* Whether the words would mean something to a reader who has not seen the conversation. */
static bool stands_alone(struct arena *arena, struct grammar *grammar, const char *words,
                         const struct lasting_form *form)
{
    size_t least_words = form->is_declared && !form->after_states ? 1 : LEAST_WORDS;

    return strlen(words) <= LONGEST_RULE && !grammar_matches(grammar, "OF_THE_TASK", words) &&
           !states_dangles(arena, grammar, words) &&
           grammar_substance(arena, grammar, words).count >= least_words;
}

/* The first form that fits decides, and appends an item if its words stand alone. Returns whether
 * it did. */
static bool read_clause(struct items *out, struct arena *arena, const struct scene *scene,
                        const struct spoken_sentence *sentence, const char *clause,
                        bool after_states)
{
    struct grammar *grammar = scene->grammar;
    const char *bare = clause;
    struct regex_match lead;

    if (grammar_find(&lead, grammar, "RULE_LEAD", span_of(clause), 0))
        bare += lead.end;
    for (const struct lasting_form *form = forms; form < forms + COUNT_OF(forms); form++) {
        if (form->after_states != after_states || !fits_scene(form, scene))
            continue;

        const char *words =
            grammar_choose(arena, grammar, form->set, form->keeps_lead ? clause : bare);

        if (!words)
            continue;
        words = grammar_rewrite(arena, grammar, "unadorned", words);
        if (!stands_alone(arena, grammar, words, form))
            return false;

        const char *text = sentence_unmask(
            arena, sentence,
            phrase_sentence(arena, phrase_third_person(arena, grammar, scene->turn, words, NULL)));

        ARRAY_PUSH(arena, out,
                   (struct item){form->kind, text, .content = text, .excerpt = sentence->raw});
        return true;
    }
    return false;
}

/* Tries the sentence from its start, and then from each later clause, until one gives an item. */
static void find_form(struct items *out, struct arena *arena, const struct scene *scene,
                      const struct spoken_sentence *sentence, bool after_states)
{
    struct grammar *grammar = scene->grammar;
    struct span plain = span_of(grammar_rewrite(arena, grammar, "plain", sentence->masked));
    struct regex_match gap = {0};

    for (size_t tried = 0; tried < MOST_CLAUSES; tried++) {
        if (read_clause(out, arena, scene, sentence, plain.data + gap.end, after_states))
            return;
        if (!scene->is_typed || !grammar_find(&gap, grammar, "CLAUSE_BREAK", plain, gap.end) ||
            grammar_find(NULL, grammar, "LIMITING", span_slice(plain, 0, gap.start), 0))
            return;
    }
}

static bool is_about_others(const struct turn *turn, const struct item *item)
{
    const char *holder = item->chain.items[item->chain.count - 1];

    return !text_equal(holder, turn->speaker) && !text_equal(holder, turn->listener);
}

/* At work, nearly all that anyone thinks, wants or intends is about the task in hand. */
static bool outlasts_work(const struct scene *scene, const struct item *item)
{
    struct grammar *grammar = scene->grammar;

    if (text_equal(scene->turn->speaker, MIND_SELF) || !scene->is_typed ||
        grammar_matches(grammar, "OF_THE_TASK", item->content))
        return false;
    if (is_about_others(scene->turn, item))
        return item->names_a_person;
    if (text_equal(item->kind, "preference"))
        return !grammar_matches(grammar, "PASSING_TASTE", item->excerpt);
    return item->until && !text_equal(item->kind, "belief");
}

bool lasting_is_passing(const struct scene *scene, const struct item *item)
{
    const struct turn *turn = scene->turn;

    if (!item->chain.count)
        return false;
    if (grammar_matches(scene->grammar, "MOMENTARY", item->content))
        return true;
    if (turn->setting == SETTING_WORK)
        return !outlasts_work(scene, item);
    if (turn->setting == SETTING_ONE_TURN || item->until || item->chain.count > 1)
        return false;
    if (text_equal(item->chain.items[0], MIND_SELF))
        return text_equal(turn->speaker, MIND_SELF) && text_equal(item->kind, "intention");
    return text_equal(turn->listener, MIND_SELF) &&
           grammar_matches(scene->grammar, "TASK_ORDER", item->content);
}

void lasting_find(struct items *out, struct arena *arena, const struct scene *scene,
                  const struct spoken_sentence *sentence)
{
    size_t before = out->count;
    struct items states = {0};

    if (sentence->asks && !grammar_matches(scene->grammar, "POLITE_RULE", sentence->masked))
        return;
    find_form(out, arena, scene, sentence, false);
    /* "I have decided to" also says what the speaker means to do now. */
    if (out->count == before || grammar_matches(scene->grammar, "DECIDED_ALONE", sentence->masked))
        states_find(&states, arena, scene, sentence);
    ARRAY_EACH (state, &states) {
        relative_dates_resolve(state, arena, scene->grammar, scene->turn->day);
        if (!lasting_is_passing(scene, state))
            ARRAY_PUSH(arena, out, *state);
    }
    if (out->count == before)
        find_form(out, arena, scene, sentence, true);
    for (size_t i = before; i < out->count; i++)
        if (!out->items[i].chain.count)
            relative_dates_resolve(&out->items[i], arena, scene->grammar, scene->turn->day);
}
