#include "falsify/gate.h"

#include "check/relevance.h"
#include "falsify/opinion.h"

#include <string.h>

enum { REPLACEMENT_SLACK = 300 };

static struct error *keep_check_if_apt(struct trial *trial, struct verdict *verdict,
                                       const char *statement)
{
    struct opinion opinion;
    struct error *err;
    if (!verdict->check)
        return NULL;
    if ((err = opinion_on_check(&opinion, trial, statement, &verdict->citations, verdict->check)))
        return err;
    if (opinion.finding != OPINION_SUPPORTS) {
        verdict->check = NULL;
        verdict_remark(verdict, trial->arena,
                       "The check was dropped: the second opinion doubts that it fits.");
    }
    return NULL;
}

/* The same for the same observations, however they are numbered, ordered or quoted. */
static const char *evidence_of(struct trial *trial, const struct verdict *verdict)
{
    struct strings requests = {0};
    ARRAY_EACH (citation, &verdict->citations)
        ARRAY_PUSH(trial->arena, &requests, trial_cited(trial, citation)->request);
    strings_sort_unique(&requests);
    return strings_join(trial->arena, &requests, "\n");
}

static struct error *judge_survival(const char **objection, struct trial *trial,
                                    struct verdict *verdict)
{
    const char *evidence = evidence_of(trial, verdict);
    struct opinion opinion = {.reason = "It has seen them already."};
    struct error *err;

    /* Asking twice about the same evidence would only give chance a second try. */
    if (!text_equal(evidence, trial->doubted_evidence) &&
        (err = opinion_on_statement(&opinion, trial, trial->wording, &verdict->citations, NULL)))
        return err;
    if (opinion.finding != OPINION_SUPPORTS) {
        trial->doubted_evidence = evidence;
        *objection = arena_printf(
            trial->arena, "A second opinion does not find the claim in the cited observations. %s",
            opinion.reason);
        return NULL;
    }
    verdict->effect = EFFECT_MEASURE;
    return keep_check_if_apt(trial, verdict, trial->wording);
}

static void only_dispute(struct trial *trial, struct verdict *verdict, const char *why)
{
    verdict->effect = EFFECT_DISPUTE;
    verdict->check = NULL;
    verdict_remark(verdict, trial->arena, why);
}

static const char *relevant_removal(struct trial *trial, const struct observation *observation)
{
    const char *sought = text_or(observation->pattern, observation->target);
    return relevance_shares_word(trial->arena, trial->wording, sought) ||
                   (*sought && strstr(trial->wording, sought))
               ? probe_find_removal(trial->arena, trial->prober, observation)
               : NULL;
}

/* What may bury a claim: a quote, or an absence that the root's history explains. A stray quote
 * does not turn an absence into proof. */
static struct citations decisive_citations(const char **removal, struct trial *trial,
                                           const struct verdict *verdict)
{
    struct citations decisive = {0};
    bool rests_on_absence = false;
    ARRAY_EACH (citation, &verdict->citations)
        rests_on_absence |= citation->absence;
    ARRAY_EACH (citation, &verdict->citations) {
        const char *commit =
            citation->absence ? relevant_removal(trial, trial_cited(trial, citation)) : NULL;
        if (commit)
            *removal =
                arena_printf(trial->arena, "What was looked for was removed in commit %s.", commit);
        if (commit || !rests_on_absence ||
            relevance_shares_word(trial->arena, trial->wording, citation->quote))
            ARRAY_PUSH(trial->arena, &decisive, *citation);
    }
    return decisive;
}

static bool drops_true_parts(struct trial *trial, const struct verdict *verdict)
{
    return verdict->outcome == OUTCOME_REFUTED && !verdict->replacement && !trial->rewordings &&
           relevance_has_parts(trial->arena, trial->wording);
}

static struct error *judge_replacement(struct trial *trial, struct verdict *verdict,
                                       const char *removal)
{
    struct opinion opinion;
    struct error *err =
        opinion_on_statement(&opinion, trial, verdict->replacement, &verdict->citations, removal);
    if (err)
        return err;
    verdict->replacement_measured = opinion.finding == OPINION_SUPPORTS;
    if (verdict->replacement_measured)
        return keep_check_if_apt(trial, verdict, verdict->replacement);
    verdict->check = NULL;
    verdict_remark(verdict, trial->arena,
                   "The replacement is only claimed: the second opinion does not find it.");
    return NULL;
}

static struct error *judge_refutation(struct trial *trial, struct verdict *verdict)
{
    const char *removal = NULL;
    struct citations decisive = decisive_citations(&removal, trial, verdict);
    struct opinion opinion;
    struct error *err;

    if (drops_true_parts(trial, verdict)) {
        only_dispute(trial, verdict, "The claim has several parts, and no replacement keeps any.");
        return NULL;
    }
    if (!decisive.count) {
        only_dispute(trial, verdict, "Absence alone does not bury a claim.");
        return NULL;
    }
    if ((err = opinion_on_statement(&opinion, trial, trial->wording, &decisive, removal)))
        return err;
    if (opinion.finding != OPINION_CONTRADICTS) {
        only_dispute(trial, verdict, "The second opinion does not share the refutation.");
        return NULL;
    }
    verdict->effect = EFFECT_BURY;
    if (removal)
        verdict_remark(verdict, trial->arena, removal);
    /* A refuted rewording only disputes the original, so its replacement is of no use. */
    if (!verdict->replacement || trial->rewordings)
        return NULL;
    return judge_replacement(trial, verdict, removal);
}

static void judge_without_evidence(struct trial *trial, struct verdict *verdict)
{
    verdict->effect = verdict->outcome == OUTCOME_UNTESTABLE    ? EFFECT_ASK
                      : verdict->outcome == OUTCOME_NOT_A_CLAIM ? EFFECT_SET_ASIDE
                                                                : EFFECT_NONE;
    verdict->needs_review =
        verdict->effect == EFFECT_ASK || (verdict->effect == EFFECT_SET_ASIDE && !trial->model);
}

struct error *gate_judge(const char **objection, struct trial *trial, struct verdict *verdict,
                         bool last_try)
{
    struct arena *arena = trial->arena;
    bool repeats =
        text_equal_nocase(verdict->replacement, text_fold(arena, span_of(trial->wording)));

    /* Agents read the memory as their own words, so a correction is no way in for a long text. */
    *objection = strlen(text_or(verdict->replacement, "")) >
                         2 * strlen(trial->brief.claim) + REPLACEMENT_SLACK
                     ? "The replacement is far longer than the claim. Change only what must change."
                     : NULL;
    if (*objection)
        return NULL;
    if (verdict->outcome != OUTCOME_SURVIVED && verdict->outcome != OUTCOME_REFUTED) {
        verdict->replacement = repeats ? NULL : verdict->replacement;
        judge_without_evidence(trial, verdict);
        return NULL;
    }
    *objection = repeats ? "The replacement repeats the refuted claim."
                         : gate_citations_fault(trial, verdict);
    if (!*objection && !last_try && trial->model && drops_true_parts(trial, verdict))
        *objection = "The claim has several parts. Give a replacement that keeps the true ones.";
    const char *fault = !*objection && verdict->check ? gate_check_fault(trial, verdict) : NULL;
    if (*objection || (fault && !last_try)) {
        *objection = text_or(*objection, fault);
        return NULL;
    }
    if (fault) {
        verdict->check = NULL;
        verdict_remark(verdict, trial->arena, fault);
    }
    if (trial->model)
        return verdict->outcome == OUTCOME_SURVIVED ? judge_survival(objection, trial, verdict)
                                                    : judge_refutation(trial, verdict);
    if (verdict->outcome == OUTCOME_SURVIVED)
        gate_judge_alone(trial, verdict);
    else
        only_dispute(trial, verdict, "With no model for a second opinion, it only disputes.");
    return NULL;
}

struct error *gate_judge_rewording(struct trial *trial, struct verdict *verdict)
{
    enum outcome of_rewording = verdict->outcome;
    struct opinion opinion;
    struct error *err;

    if (of_rewording == OUTCOME_INCONCLUSIVE)
        return NULL;
    verdict->outcome = OUTCOME_UNTESTABLE;
    verdict->replacement = NULL;
    if (of_rewording == OUTCOME_REFUTED) {
        only_dispute(trial, verdict, "A testable wording of it was refuted.");
        return NULL;
    }
    if (of_rewording != OUTCOME_SURVIVED) {
        judge_without_evidence(trial, verdict);
        return NULL;
    }
    /* A correction must not pass for a refinement: it has a stricter way to go. */
    if ((err =
             opinion_on_statement(&opinion, trial, trial->brief.claim, &verdict->citations, NULL)))
        return err;
    verdict->replacement = trial->wording;
    if (opinion.finding == OPINION_CONTRADICTS) {
        only_dispute(trial, verdict, "The evidence for the new wording contradicts the old.");
        return NULL;
    }
    verdict->effect = EFFECT_REFINE;
    verdict->replacement_measured = true;
    return NULL;
}
