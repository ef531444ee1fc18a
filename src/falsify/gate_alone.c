/* With no model for a second opinion, only what passes the test of fit is applied. */
#include "check/assertions.h"
#include "falsify/gate.h"
#include "falsify/gate_evidence.h"

#define PATH_ARGUMENT "(?<= )[\\w.-]+/[\\w./-]*(?<!\\.\\.\\.)(?= |$)"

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

/* A path that a command of the claim is given, and that the root lacks. A script that runs the same
 * command shows only that it is as stale. */
static const char *missing_argument(struct trial *trial, const char *root)
{
    struct arena *arena = trial->arena;
    struct regex *argument = regex_builtin(arena, PATH_ARGUMENT, 0);
    struct assertions clauses = assertions_of(arena, trial->wording);
    struct place place;

    ARRAY_EACH (clause, &clauses) {
        ARRAY_EACH (name, &clause->names) {
            struct regex_match match = {0};

            /* An entry of a drawn tree is no command, and its path starts from its parent. */
            if (!is_name_byte(**name) && **name != '.')
                continue;
            while (regex_find(&match, argument, span_of(*name), match.end) == REGEX_MATCH) {
                const char *path = span_copy(arena, match.groups[0]);

                if (!clause->denies &&
                    !error_failed(
                        place_find(&place, arena, prober_world(trial->prober), root, path)) &&
                    !place.exists)
                    return path;
            }
        }
    }
    return NULL;
}

/* Why the citations do not bear out the claim, in words that follow "it"; or NULL. */
static const char *gap_in_citations(struct trial *trial, const struct verdict *verdict)
{
    struct exhibits evidence = gate_cited_evidence(trial, verdict);
    const char *missing = missing_argument(trial, verdict->citations.items[0].root);

    if (missing)
        return arena_printf(trial->arena, "leaves out that there is no %s", missing);
    return fit_judge(trial->arena, trial->wording, trial->brief.topic, &evidence).gap;
}

void gate_judge_alone(struct trial *trial, struct verdict *verdict)
{
    struct arena *arena = trial->arena;
    const char *gap = gap_in_citations(trial, verdict);

    if (verdict->check) {
        struct check_result result = gate_run_check(trial, verdict);
        struct fit fit = fit_judge(arena, trial->wording, trial->brief.topic, &result.evidence);

        /* One that does not fit renews nothing, so all that it can do alone is raise a doubt. */
        verdict->watches_meanwhile = fit.gap && fit.grade >= FIT_UNPINNED && !result.is_computed;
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
