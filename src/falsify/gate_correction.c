/* With no model for a second opinion, a refutation applies only as the correction of one value, or
 * as the one that the audit has arrived at too. */
#include "check/correction.h"
#include "check/terms.h"
#include "falsify/gate.h"
#include "falsify/gate_evidence.h"

/* Words that may open a claim without being its subject. */
#define LEADING_LABELS " note important warning tip currently requires requirement requirements "

/* Whether the two sentences differ in exactly one word. */
static bool changes_one_word(struct arena *arena, const char *claim, const char *replacement)
{
    struct strings before = text_split(arena, text_fold(arena, span_of(claim)), ' ');
    struct strings after = text_split(arena, replacement, ' ');
    size_t changed = 0;

    if (before.count != after.count)
        return false;
    for (size_t i = 0; i < before.count; i++)
        changed += !text_equal(before.items[i], after.items[i]);
    return changed == 1;
}

/* Whether the evidence is about what the claim opens with: another service has a port too. */
static bool shows_subject(struct arena *arena, const char *claim, const struct exhibits *evidence)
{
    struct strings claimed = terms_telling_parts(arena, claim);
    size_t first = claimed.count > 1 && terms_listed(LEADING_LABELS, claimed.items[0]) ? 1 : 0;

    ARRAY_EACH (exhibit, evidence) {
        struct strings seen = terms_words(
            arena, arena_printf(arena, "%s %s %s %s", text_or(exhibit->subject, ""),
                                text_or(exhibit->place, ""), text_or(exhibit->pinned, ""),
                                text_or(exhibit->around, "")));

        if (claimed.count && terms_hold(&seen, claimed.items[first]))
            return true;
    }
    return false;
}

/* Why the correction needs a person, in words that follow "it"; or NULL. */
static const char *obstacle_to_correction(struct trial *trial)
{
    const struct verdict *verdict = &trial->verdict;
    struct arena *arena = trial->arena;

    if (!verdict->replacement || !changes_one_word(arena, trial->wording, verdict->replacement))
        return "is not the correction of one value";
    if (!correction_is_safe(arena, trial->wording))
        return "corrects a sentence that says more than that value";
    if (trial->brief.is_measured)
        return "contradicts what doxa has measured";
    if (!verdict->check)
        return "has no check";

    struct check_result result = gate_run_check(trial, verdict);
    const char *topic = trial->brief.topic;

    if (result.outcome != CHECK_PASS || result.is_computed || !result.path || !result.expected)
        return "has no check that reads the new value from a file";

    struct fit fit = fit_judge(arena, verdict->replacement, topic, &result.evidence);

    if (fit.gap)
        return arena_printf(arena, "has a check that %s", fit.gap);
    if (!shows_subject(arena, trial->wording, &result.evidence))
        return "has a check that may be about something else";
    /* Otherwise the changed word is not the one that the check is about. */
    if (!fit_judge(arena, trial->wording, topic, &result.evidence).misses_a_term)
        return "has a check that does not speak against the claim";
    return NULL;
}

void gate_judge_correction_alone(struct trial *trial)
{
    const char *obstacle = obstacle_to_correction(trial);

    /* History bears out the changed words alone, so the replacement is only claimed. */
    if (obstacle && trial->brief.correction &&
        text_equal(trial->verdict.replacement, trial->brief.correction)) {
        trial->verdict.effect = EFFECT_BURY;
        verdict_remark(&trial->verdict, trial->arena, "The audit makes the same correction.");
        return;
    }
    if (obstacle) {
        gate_only_dispute(
            trial,
            arena_printf(trial->arena,
                         "With no model for a second opinion, it only disputes: it %s.", obstacle));
        return;
    }
    trial->verdict.effect = EFFECT_BURY;
    trial->verdict.replacement_measured = true;
}
