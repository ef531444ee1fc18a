#include "ingest/ground.h"

#include "ingest/lasting.h"
#include "ingest/relative_dates.h"

/* What a turn puts forward. */
struct proposal_in_turn {
    struct items beliefs;    /* the speaker's own */
    struct items statements; /* plain ones, which the patterns alone do not keep */
    bool asks;
};

/* A statement with no "I think" is read as if it had one, so that it passes the same tests. */
static void read_as_belief(struct items *out, struct arena *arena, const struct scene *scene,
                           struct spoken_sentence sentence)
{
    if (!grammar_matches(scene->grammar, "STATEMENT", sentence.masked))
        return;
    sentence.masked = arena_printf(arena, "I think %s", sentence.masked);
    states_find(out, arena, scene, &sentence);
}

static struct proposal_in_turn read_proposal(struct arena *arena, const struct scene *scene)
{
    struct prose prose = prose_open(arena, scene->grammar, scene->turn->text);
    struct proposal_in_turn proposal = {0};
    struct spoken_sentence sentence;

    while (prose_next(&sentence, arena, &prose)) {
        struct items states = {0};

        proposal.asks |= sentence.asks;
        states_find(&states, arena, scene, &sentence);
        if (!states.count)
            read_as_belief(&proposal.statements, arena, scene, sentence);
        ARRAY_EACH (state, &states)
            if (text_equal(state->kind, "belief") && state->chain.count == 1 &&
                text_equal(state->chain.items[0], scene->turn->speaker))
                ARRAY_PUSH(arena, &proposal.beliefs, *state);
    }
    return proposal;
}

/* The one point that an answer can be about, or NULL. A bare "yes" may answer a question instead,
 * or only say that a statement was heard. */
static const struct item *point_of(const struct proposal_in_turn *proposal, bool is_bare_yes)
{
    if (is_bare_yes && (proposal->asks || !proposal->beliefs.count))
        return NULL;

    const struct items *points =
        proposal->beliefs.count ? &proposal->beliefs : &proposal->statements;

    return points->count == 1 && points->items[0].chain.count == 1 ? points->items : NULL;
}

void ground_find(struct items *out, struct arena *arena, const struct scene *scene,
                 const struct turn *earlier)
{
    struct grammar *grammar = scene->grammar;
    const struct turn *turn = scene->turn;
    bool agrees = grammar_matches(grammar, "AGREES", turn->text);
    bool disagrees = grammar_matches(grammar, "DISAGREES", turn->text);
    bool is_bare_yes = !agrees && grammar_matches(grammar, "ASSENTS", turn->text);
    bool with_agent =
        text_equal(turn->speaker, MIND_SELF) || text_equal(earlier->speaker, MIND_SELF);

    /* At work an agent agrees with nearly everything, and about the task in hand. */
    if (turn->setting == SETTING_WORK || !(agrees || disagrees || is_bare_yes) ||
        (!disagrees && grammar_matches(grammar, "RESERVATION", turn->text)))
        return;

    const struct scene before = states_scene(arena, grammar, scene->cast, earlier);
    struct proposal_in_turn proposal = read_proposal(arena, &before);
    const struct item *point = point_of(&proposal, is_bare_yes);
    struct prose prose = prose_open(arena, grammar, turn->text);
    struct spoken_sentence answer;

    if (!point || lasting_is_passing(&before, point) || !prose_next(&answer, arena, &prose) ||
        (!with_agent && !agrees))
        return;

    struct item item = {"belief", point->text, point->content, .excerpt = answer.raw};

    if (with_agent)
        item.ground = disagrees ? "disputed" : "established";
    else
        ARRAY_PUSH(arena, &item.chain, turn->speaker);
    relative_dates_resolve(&item, arena, grammar, earlier->day);
    ARRAY_PUSH(arena, out, item);
}
