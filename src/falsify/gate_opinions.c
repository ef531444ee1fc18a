/* The gate's rule 3: a second opinion agrees. Claims, replacements and checks are judged in three
 * separate rounds, so that no round can tell what the reasoner concluded from another's question.
 */
#include "base/regex.h"
#include "check/fit.h"
#include "falsify/gate.h"
#include "falsify/opinion.h"

#include <string.h>

/* The same for the same observations, however they are numbered, ordered or quoted. */
static const char *evidence_of(const struct trial *trial)
{
    struct arena *arena = trial->arena;
    struct strings looks = {0};

    ARRAY_EACH (citation, &trial->verdict.citations) {
        const struct observation *observation = trial_cited(trial, citation);

        ARRAY_PUSH(arena, &looks,
                   arena_printf(arena, "%s %zu %zu", observation->request, observation->first_line,
                                strlen(observation->found)));
    }
    strings_sort_unique(&looks);
    return strings_join(arena, &looks, "\n");
}

static const char *relevant_removal(struct trial *trial, const struct observation *observation)
{
    const char *sought = text_or(observation->pattern, observation->target);
    bool is_relevant = fit_shares_word(trial->arena, trial->wording, sought) ||
                       (*sought && strstr(trial->wording, sought));

    return is_relevant ? probe_find_removal(trial->arena, trial->prober, observation) : NULL;
}

/* Keeps the citations that may bury a claim: a quote, or an absence that the root's history
 * explains. A stray quote does not turn an absence into proof. */
static void keep_decisive_citations(struct question *question)
{
    struct trial *trial = question->trial;
    struct citations decisive = {0};
    bool rests_on_absence = false;

    ARRAY_EACH (citation, &question->citations)
        rests_on_absence |= citation->absence;
    ARRAY_EACH (citation, &question->citations) {
        const char *commit =
            citation->absence ? relevant_removal(trial, trial_cited(trial, citation)) : NULL;

        if (commit)
            question->history =
                arena_printf(trial->arena, "What was looked for was removed in commit %s.", commit);
        if (commit || !rests_on_absence ||
            fit_shares_word(trial->arena, trial->wording, citation->quote))
            ARRAY_PUSH(trial->arena, &decisive, *citation);
    }
    question->citations = decisive;
}

static void refuse_survival(struct trial *trial, const char *why)
{
    trial->doubted_evidence = evidence_of(trial);
    trial_refuse(
        trial, arena_printf(
                   trial->arena,
                   "A second opinion does not find the claim in the cited observations. %s", why));
}

/* Adds the question about the claim itself, unless the verdict can be settled without asking. */
static void ask_about_claim(struct questions *questions, struct trial *trial)
{
    struct question question = {trial, trial->wording, .citations = trial->verdict.citations};

    if (trial->verdict.outcome == OUTCOME_SURVIVED) {
        /* Asking twice about the same evidence would only give chance a second try. */
        if (text_equal(evidence_of(trial), trial->doubted_evidence))
            refuse_survival(trial, "It has seen them already.");
        else
            ARRAY_PUSH(trial->arena, questions, question);
        return;
    }
    if (gate_drops_true_parts(trial)) {
        gate_only_dispute(trial, "The claim has several parts, and no replacement keeps any.");
        return;
    }
    keep_decisive_citations(&question);
    if (!question.citations.count) {
        gate_only_dispute(trial, "Absence alone does not bury a claim.");
        return;
    }
    question.needs_all_false = trial->verdict.all_false;
    ARRAY_PUSH(trial->arena, questions, question);
}

/* The words of the replacement that the claim lacks, or NULL if it only leaves some out. */
static const char *changed_words(const struct trial *trial)
{
    struct strings old = text_split(trial->arena, trial->wording, ' '), changed = {0};
    struct strings new = text_split(trial->arena, trial->verdict.replacement, ' ');

    ARRAY_EACH (word, &new)
        if (!strings_contain(&old, *word))
            ARRAY_PUSH(trial->arena, &changed, *word);
    return changed.count ? strings_join(trial->arena, &changed, " ") : NULL;
}

/* The questions of the later rounds. */
struct further_questions {
    struct questions on_replacements, on_checks;
};

static void ask_about_check(struct further_questions *further, const struct question *answered)
{
    struct question question = *answered;

    question.check = question.trial->verdict.check;
    if (question.check)
        ARRAY_PUSH(question.trial->arena, &further->on_checks, question);
}

static void weigh_claim(struct further_questions *further, const struct question *question)
{
    struct trial *trial = question->trial;
    struct verdict *verdict = &trial->verdict;

    if (verdict->outcome == OUTCOME_SURVIVED) {
        if (question->finding != FINDING_SUPPORTS) {
            refuse_survival(trial, question->reason);
            return;
        }
        verdict->effect = EFFECT_MEASURE;
        ask_about_check(further, question);
        return;
    }
    if (question->finding != FINDING_CONTRADICTS) {
        gate_only_dispute(trial, "The second opinion does not share the refutation.");
        return;
    }
    verdict->effect = EFFECT_BURY;
    if (question->history)
        verdict_remark(verdict, trial->arena, question->history);
    /* A refuted rewording only disputes the original, so its replacement is of no use. */
    if (verdict->replacement && !trial->rewordings)
        ARRAY_PUSH(trial->arena, &further->on_replacements,
                   (struct question){trial, verdict->replacement, verdict->citations,
                                     .history = question->history,
                                     .changed = changed_words(trial)});
}

static void weigh_replacement(struct further_questions *further, const struct question *question)
{
    struct verdict *verdict = &question->trial->verdict;
    struct arena *arena = question->trial->arena;

    switch (question->finding) {
    case FINDING_SUPPORTS:
        verdict->replacement_measured = true;
        ask_about_check(further, question);
        break;
    case FINDING_SUPPORTS_CHANGE:
        verdict_remark(verdict, arena, "Only the changed words were seen, so the rest is claimed.");
        ask_about_check(further, question);
        break;
    case FINDING_CONTRADICTS:
        verdict->check = NULL;
        verdict->needs_review = true;
        verdict_remark(verdict, arena,
                       "The replacement could not be applied: the second opinion contradicts it.");
        break;
    default:
        verdict->check = NULL;
        verdict_remark(verdict, arena,
                       "The replacement is only claimed: the second opinion does not find it.");
    }
}

static void weigh_check(const struct question *question)
{
    struct trial *trial = question->trial;

    if (question->finding == FINDING_SUPPORTS || question->finding == FINDING_SUPPORTS_CHANGE)
        return;
    trial->verdict.check = NULL;
    verdict_remark(&trial->verdict, trial->arena,
                   "The check was dropped: the second opinion doubts that it fits.");
}

struct error *gate_consult(const struct trials *trials)
{
    struct questions on_claims = {0};
    struct further_questions further = {0};
    struct error *err;

    ARRAY_EACH (trial, trials)
        if ((*trial)->stage == STAGE_AWAITS_OPINION)
            ask_about_claim(&on_claims, *trial);
    if ((err = opinions_ask(&on_claims, SUBJECT_STATEMENT)))
        return err;
    ARRAY_EACH (question, &on_claims)
        weigh_claim(&further, question);

    if ((err = opinions_ask(&further.on_replacements, SUBJECT_STATEMENT)))
        return err;
    ARRAY_EACH (question, &further.on_replacements)
        weigh_replacement(&further, question);

    if ((err = opinions_ask(&further.on_checks, SUBJECT_CHECK)))
        return err;
    ARRAY_EACH (question, &further.on_checks)
        weigh_check(question);

    ARRAY_EACH (trial, trials)
        if ((*trial)->stage == STAGE_AWAITS_OPINION)
            (*trial)->stage = STAGE_DECIDED;
    return NULL;
}

/* The first code span or number of the claim that the new wording lacks, or NULL. */
static const char *lost_literal(const struct trial *trial)
{
    struct regex *literals = regex_builtin(trial->arena, "`\\K[^` ][^`]*(?=`)|\\d+(?:\\.\\d+)*", 0);
    struct span claim = span_of(trial->brief.claim);
    struct regex_match match = {0};

    for (size_t at = 0; at < claim.length && regex_find(&match, literals, claim, at) == REGEX_MATCH;
         at = match.end + 1) {
        const char *literal = span_copy(trial->arena, match.groups[0]);

        if (!strstr(trial->wording, literal))
            return literal;
    }
    return NULL;
}

/* A sharper wording that survived takes the claim's place only if it says all that the claim did.
 */
static struct error *judge_refinement(struct trial *trial)
{
    struct verdict *verdict = &trial->verdict;
    struct question question = {trial, trial->brief.claim, .citations = verdict->citations};
    struct questions one = {&question, 1, 1};
    struct error *err;

    verdict->replacement = trial->wording;
    /* A correction must not pass for a refinement: it has a stricter way to go. */
    if ((err = opinions_ask(&one, SUBJECT_STATEMENT)))
        return err;
    if (question.finding == FINDING_CONTRADICTS) {
        gate_only_dispute(trial, "The evidence for the new wording contradicts the old.");
        return NULL;
    }
    verdict->effect = EFFECT_REFINE;
    verdict->replacement_measured = true;

    const char *lost = lost_literal(trial);

    if (!lost && (err = opinions_ask(&one, SUBJECT_REWORDING)))
        return err;
    if (lost || question.finding != FINDING_SUPPORTS) {
        verdict->needs_review = true;
        verdict_remark(verdict, trial->arena,
                       arena_printf(trial->arena, "The new wording leaves out %s.",
                                    text_or(lost, "some of the claim's meaning")));
    }
    return NULL;
}

struct error *gate_judge_rewording(struct trial *trial)
{
    struct verdict *verdict = &trial->verdict;
    enum outcome of_rewording = verdict->outcome;

    if (of_rewording == OUTCOME_INCONCLUSIVE)
        return NULL;
    verdict->outcome = OUTCOME_UNTESTABLE;
    verdict->replacement = NULL;
    if (of_rewording == OUTCOME_SURVIVED)
        return judge_refinement(trial);
    verdict->check = NULL;
    if (of_rewording == OUTCOME_REFUTED) {
        gate_only_dispute(trial, "A testable wording of it was refuted.");
        return NULL;
    }
    verdict->effect = EFFECT_ASK;
    verdict->needs_review = true;
    return NULL;
}
