/* With no model for a second opinion, only what code can see for itself is applied. */
#include "base/path.h"
#include "check/relevance.h"
#include "falsify/gate.h"
#include "falsify/literals.h"
#include "probe/check.h"

#include <string.h>

extern const char data_falsify_plain_readers_txt[];

/* The same citations, each quoting all that was found, less grep's paths and line numbers. */
static struct citations found_in_the_world(struct trial *trial, const struct verdict *verdict)
{
    struct citations found = {0};
    ARRAY_EACH (citation, &verdict->citations) {
        const struct observation *observation = trial_cited(trial, citation);
        struct buffer text = buffer_new(trial->arena);
        struct span rest = span_of(observation->found), line;
        while (span_next_line(&line, &rest)) {
            const char *whole = span_copy(trial->arena, line), *colon = strchr(whole, ':');
            colon = colon && observation->pattern ? strchr(colon + 1, ':') : NULL;
            buffer_printf(&text, "%s ", colon ? colon + 1 : whole);
        }
        ARRAY_PUSH(trial->arena, &found, *citation);
        found.items[found.count - 1].quote = text_fold(trial->arena, buffer_span(&text));
    }
    return found;
}

/* A sandboxed program such as sed can print whatever its caller wants. */
static bool is_computed(struct arena *arena, const struct observation *observation)
{
    struct strings words = text_split(arena, observation->target, ' ');
    return observation->without_world &&
           !(words.count && text_listed(data_falsify_plain_readers_txt, path_name(words.items[0])));
}

/* A quote is read with the name of its place and the lines that lead up to it. */
static const char *gap_in_quotes(struct trial *trial, const struct verdict *verdict)
{
    struct arena *arena = trial->arena;
    struct buffer quotes = buffer_new(arena), around = buffer_new(arena);
    ARRAY_EACH (citation, &verdict->citations) {
        const struct observation *observation = trial_cited(trial, citation);
        const char *found = observation->found, *at = strstr(found, citation->quote);
        struct sighting sighting = {0};
        error_free(observation_cite(&sighting, arena, observation, citation->quote));
        /* Whoever adds a note chooses its name. */
        if (sighting.notes.count)
            return "a source other than the names of notes";
        buffer_printf(&quotes, "%s\n", citation->quote);
        buffer_printf(
            &around, "%s %s %s\n", citation->pointer, text_or(citation->root, ""),
            at ? relevance_surroundings(arena, found, (size_t)(at - found), (size_t)(at - found))
               : "");
    }
    return relevance_gap(arena, trial->wording, quotes.data, around.data);
}

static const char *lacking_evidence(struct trial *trial, const struct verdict *verdict)
{
    struct arena *arena = trial->arena;
    struct citations found = found_in_the_world(trial, verdict);
    bool related = strpbrk(trial->wording, "`0123456789") != NULL;
    ARRAY_EACH (citation, &verdict->citations) {
        if (is_computed(arena, trial_cited(trial, citation)))
            return "a source other than a command of the reasoner's own making";
        related |= relevance_shares_word(arena, trial->wording, citation->quote);
    }
    const char *lacking = text_or(literals_lacking(arena, trial->wording, &verdict->citations),
                                  literals_lacking(arena, trial->wording, &found));
    if (lacking || !related)
        return text_or(lacking, "any word of the claim");
    return gap_in_quotes(trial, verdict);
}

/* A check renews the whole claim for as long as it passes, so it must see each number. A code span
 * may also be something that the check names. */
static void drop_partial_check(struct trial *trial, struct verdict *verdict)
{
    struct arena *arena = trial->arena;
    struct check_result result;

    check_run(&result, arena, trial->prober, verdict->check);

    struct citation seen = {.quote = result.observed, .path = json_format(arena, verdict->check)};
    const char *lacking = literals_lacking(arena, trial->wording, &(struct citations){&seen, 1, 1});

    if (!lacking)
        return;
    verdict->check = NULL;
    verdict_remark(verdict, arena,
                   arena_printf(arena, "The check was dropped: it does not pin %s.", lacking));
}

void gate_judge_alone(struct trial *trial, struct verdict *verdict)
{
    const char *lacking = lacking_evidence(trial, verdict);

    if (verdict->check)
        drop_partial_check(trial, verdict);
    verdict->effect = EFFECT_MEASURE;
    verdict->needs_review = lacking != NULL;
    if (lacking)
        verdict_remark(verdict, trial->arena,
                       arena_printf(trial->arena,
                                    "With no model for a second opinion, the quotes lack %s.",
                                    lacking));
}
