/* With no model for a second opinion, only what passes the test of fit is applied. */
#include "falsify/gate.h"
#include "falsify/gate_evidence.h"

/* Why a citation is of the reasoner's own making, or NULL. */
static const char *made_by_reasoner(struct trial *trial, const struct citation *citation)
{
    const struct observation *observation = trial_cited(trial, citation);
    struct strings words = text_split(trial->arena, observation->target, ' ');
    struct sighting sighting = {0};

    /* A sandboxed program such as sed can print whatever its caller wants. */
    if (observation->without_world && !(words.count && command_only_reads(words.items[0])))
        return "comes from a command of the reasoner's own making";
    error_free(observation_cite(&sighting, trial->arena, observation, citation->quote));
    /* Whoever adds a note chooses its name. */
    return sighting.notes.count ? "is only the names of notes" : NULL;
}

/* Why the citations do not bear out the claim, in words that follow "it"; or NULL. */
static const char *gap_in_citations(struct trial *trial, const struct verdict *verdict)
{
    struct exhibits evidence = gate_cited_evidence(trial, verdict);

    return fit_judge(trial->arena, trial->wording, trial->brief.topic, &evidence).gap;
}

void gate_judge_alone(struct trial *trial, struct verdict *verdict)
{
    struct arena *arena = trial->arena;
    const char *gap = gap_in_citations(trial, verdict);

    if (verdict->check) {
        struct check_result result = gate_run_check(trial, verdict);
        struct fit fit = fit_judge(arena, trial->wording, trial->brief.topic, &result.evidence);

        if (fit.gap)
            verdict_remark(verdict, arena,
                           arena_printf(arena,
                                        "The check can dispute the claim, but not renew it: it %s.",
                                        fit.gap));
        else if (!result.is_computed)
            gap = NULL;
    }
    ARRAY_EACH (citation, &verdict->citations)
        gap = text_or(made_by_reasoner(trial, citation), gap);
    verdict->effect = EFFECT_MEASURE;
    verdict->needs_review = gap != NULL;
    if (gap)
        verdict_remark(
            verdict, arena,
            arena_printf(arena, "With no model for a second opinion, it waits: the evidence %s.",
                         gap));
}
