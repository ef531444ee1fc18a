/* The gate's rules that need no model. */
#include "falsify/gate.h"

#include "check/fit.h"

#include <string.h>

enum { REPLACEMENT_SLACK = 300 };

void gate_only_dispute(struct trial *trial, const char *why)
{
    trial->verdict.effect = EFFECT_DISPUTE;
    verdict_remark(&trial->verdict, trial->arena, why);
}

bool gate_drops_true_parts(const struct trial *trial)
{
    const struct verdict *verdict = &trial->verdict;

    return verdict->outcome == OUTCOME_REFUTED && !verdict->replacement && !verdict->all_false &&
           !trial->rewordings && fit_has_parts(trial->arena, trial->wording);
}

static void judge_without_evidence(struct trial *trial)
{
    struct verdict *verdict = &trial->verdict;

    if (verdict->outcome == OUTCOME_UNTESTABLE) {
        verdict->effect = EFFECT_ASK;
        verdict->needs_review = true;
    } else if (verdict->outcome == OUTCOME_NOT_A_CLAIM) {
        verdict->effect = EFFECT_SET_ASIDE;
        verdict->needs_review = !trial->model;
    }
}

static const char *examine_evidence(struct trial *trial)
{
    struct verdict *verdict = &trial->verdict;
    bool last_try = trial->rejections > 0;
    const char *fault = gate_citations_fault(trial, verdict);

    if (fault)
        return fault;
    if (!last_try && trial->model && gate_drops_true_parts(trial))
        return "The claim has several parts. Give a replacement that keeps the true ones, or set "
               "`all_false` if none is true.";
    fault = verdict->check ? gate_check_fault(trial, verdict) : NULL;
    if (!fault || !last_try)
        return fault;
    verdict->check = NULL;
    verdict_remark(verdict, trial->arena, fault);
    return NULL;
}

const char *gate_examine(struct trial *trial)
{
    struct verdict *verdict = &trial->verdict;
    /* Case counts: it may be all that is wrong with a file's name. */
    bool repeats =
        text_equal(verdict->replacement, text_fold(trial->arena, span_of(trial->wording)));

    /* Agents read the memory as their own words, so a correction is no way in for a long text. */
    if (strlen(text_or(verdict->replacement, "")) >
        2 * strlen(trial->brief.claim) + REPLACEMENT_SLACK)
        return "The replacement is far longer than the claim. Change only what must change.";
    if (verdict->outcome != OUTCOME_SURVIVED && verdict->outcome != OUTCOME_REFUTED) {
        if (repeats)
            verdict->replacement = NULL;
        judge_without_evidence(trial);
        trial->stage = STAGE_DECIDED;
        return NULL;
    }
    if (repeats)
        return "The replacement repeats the refuted claim.";

    const char *objection = examine_evidence(trial);

    if (objection)
        return objection;
    if (trial->model) {
        trial->stage = STAGE_AWAITS_OPINION;
        return NULL;
    }
    if (verdict->outcome == OUTCOME_SURVIVED)
        gate_judge_alone(trial, verdict);
    else
        gate_judge_correction_alone(trial);
    trial->stage = STAGE_DECIDED;
    return NULL;
}
