#include "falsify/gate.h"

#include "base/path.h"
#include "base/secret.h"
#include "falsify/literals.h"
#include "falsify/opinion.h"
#include "falsify/relevance.h"
#include "probe/check.h"

#include <string.h>

extern const char data_falsify_plain_readers_txt[];

enum { REPLACEMENT_SLACK = 300 };

static const struct observation *cited(const struct trial *trial, const struct citation *citation)
{
    return &trial->observations.items[citation->observation - 1];
}

/* ---- Rules 1 and 2: quotes stand in what was found, and checks are real ---- */

/* A trial can take long, and its measurement vouches for the file as it is at the end. */
static bool still_stands(struct trial *trial, const struct citation *citation)
{
    const char *tool = cited(trial, citation)->tool;
    struct observation again;
    struct sighting sighting;
    if (!text_equal(tool, "read") && !text_equal(tool, "grep"))
        return true;
    probe_run(&again, trial->arena, trial->prober, tool,
              json_array_get(trial->arguments, citation->observation - 1));
    return !error_failed(observation_cite(&sighting, trial->arena, &again, citation->quote));
}

static const char *citations_fault(struct trial *trial, struct verdict *verdict)
{
    struct arena *arena = trial->arena;
    if (!verdict->citations.count)
        return "This outcome needs a citation: an observation's number and an exact quote from it.";
    ARRAY_EACH (citation, &verdict->citations) {
        struct sighting sighting;
        if (citation->observation > trial->observations.count)
            return arena_printf(arena, "There is no observation %zu. Probe first, then cite.",
                                citation->observation);
        const struct observation *observation = cited(trial, citation);
        struct error *err = observation_cite(&sighting, arena, observation, citation->quote);
        if (err)
            return arena_printf(arena, "Observation %zu: %s.", citation->observation,
                                error_take(arena, err));
        /* A note is named after its claim, so its name is no witness. */
        if (strings_contain(&sighting.notes, trial->brief.path))
            return "The name of the claim's own note is not evidence for it.";
        citation->quote = text_fold(arena, span_of(citation->quote));
        if (relevance_repeats(arena, trial->wording, citation->quote))
            return "A text that only says the claim again is not evidence. Cite the thing itself.";
        if (!still_stands(trial, citation))
            return arena_printf(arena, "Observation %zu is out of date. Probe again.",
                                citation->observation);
        citation->pointer = sighting.pointer;
        citation->path = sighting.path;
        citation->absence = sighting.absence;
        citation->root = observation->root;
        citation->host = observation->host;
    }
    return NULL;
}

/* Names the root, since the default may be another one when the check next runs. */
static json_t *pinned_check(struct arena *arena, json_t *check, const char *root)
{
    if (!root || text_equal(root, ROOT_REPO) || json_object_get(check, "root"))
        return check;
    json_t *pinned = json_own(arena, json_copy(check));
    json_set_text(pinned, "root", root);
    return pinned;
}

/* Also puts the citation that the check reads first, where it becomes the stamp's evidence. */
static bool check_reads_citation(struct trial *trial, struct verdict *verdict)
{
    ARRAY_EACH (citation, &verdict->citations) {
        json_t *check = pinned_check(trial->arena, verdict->check, citation->root);
        struct sighting sighting = {
            .absence = citation->absence, .path = citation->path, .pointer = citation->pointer};
        if (!check_reads(trial->arena, trial->prober, check, cited(trial, citation), &sighting))
            continue;
        struct citation first = verdict->citations.items[0];
        verdict->citations.items[0] = *citation;
        *citation = first;
        verdict->check = check;
        return true;
    }
    return false;
}

/* The check must read the first citation. */
static bool check_is_blind(struct trial *trial, const struct verdict *verdict)
{
    const struct citation *citation = verdict->citations.items;
    const char *tool = cited(trial, citation)->tool;
    if (!json_get_text(verdict->check, "file") || !citation->path || citation->absence ||
        (!text_equal(tool, "read") && !text_equal(tool, "grep")))
        return false;

    json_t *arguments = json_new_object(trial->arena);
    struct buffer quotes = buffer_new(trial->arena);
    struct observation file;
    json_set_text(arguments, "path", citation->path);
    json_set_present(arguments, "root", citation->root);
    probe_run(&file, trial->arena, trial->prober, "read", arguments);
    ARRAY_EACH (other, &verdict->citations)
        if (text_equal(other->path, citation->path))
            buffer_printf(&quotes, "%s%s", quotes.length ? "\n" : "", other->quote);
    return relevance_check_is_blind(trial->arena, verdict->check, file.found,
                                    text_or(verdict->replacement, trial->wording), quotes.data);
}

static const char *check_fault(struct trial *trial, struct verdict *verdict)
{
    struct arena *arena = trial->arena;
    struct check_result result;
    struct error *err;

    if ((err = check_validate(arena, verdict->check)))
        return arena_printf(arena, "The check is not valid: %s.", error_take(arena, err));
    if (secret_kind(span_of(json_format(arena, verdict->check))))
        return "The check holds what looks like a credential.";
    if (!check_reads_citation(trial, verdict))
        return "The check does not read what was cited.";
    check_run(&result, arena, trial->prober, verdict->check);
    if (result.outcome != CHECK_PASS)
        return arena_printf(arena, "The check does not pass now: %s.", result.observed);
    if ((err = check_can_fail(arena, trial->prober, verdict->check)))
        return arena_printf(arena, "The check proves nothing: %s.", error_take(arena, err));
    return check_is_blind(trial, verdict) ? "The check would still pass if what was cited changed."
                                          : NULL;
}

/* ---- Rule 3: the second opinion ---- */

static struct error *keep_check_if_apt(struct trial *trial, struct verdict *verdict,
                                       const char *statement)
{
    struct opinion opinion;
    struct error *err;
    if (!verdict->check)
        return NULL;
    if ((err = opinion_on_check(&opinion, trial, statement, &verdict->citations, verdict->check)))
        return err;
    if (opinion.finding != FINDING_SUPPORTS) {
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
        ARRAY_PUSH(trial->arena, &requests, cited(trial, citation)->request);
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
    if (opinion.finding != FINDING_SUPPORTS) {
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
            citation->absence ? relevant_removal(trial, cited(trial, citation)) : NULL;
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
    verdict->replacement_measured = opinion.finding == FINDING_SUPPORTS;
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
    if (opinion.finding != FINDING_CONTRADICTS) {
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

/* The same citations, each quoting all that was found, less grep's paths and line numbers. */
static struct citations found_in_the_world(struct trial *trial, const struct verdict *verdict)
{
    struct citations found = {0};
    ARRAY_EACH (citation, &verdict->citations) {
        const struct observation *observation = cited(trial, citation);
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
        const struct observation *observation = cited(trial, citation);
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
        if (is_computed(arena, cited(trial, citation)))
            return "a source other than a command of the reasoner's own making";
        related |= relevance_shares_word(arena, trial->wording, citation->quote);
    }
    const char *lacking = text_or(literals_lacking(arena, trial->wording, &verdict->citations),
                                  literals_lacking(arena, trial->wording, &found));
    if (lacking || !related)
        return text_or(lacking, "any word of the claim");
    return gap_in_quotes(trial, verdict);
}

/* With no second opinion, only what code can see for itself is applied. */
static void judge_alone(struct trial *trial, struct verdict *verdict)
{
    if (verdict->outcome == OUTCOME_REFUTED) {
        only_dispute(trial, verdict, "With no model for a second opinion, it only disputes.");
        return;
    }
    const char *lacking = lacking_evidence(trial, verdict);
    verdict->effect = EFFECT_MEASURE;
    verdict->needs_review = lacking != NULL;
    if (lacking)
        verdict_remark(verdict, trial->arena,
                       arena_printf(trial->arena,
                                    "With no model for a second opinion, the quotes lack %s.",
                                    lacking));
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
    *objection =
        repeats ? "The replacement repeats the refuted claim." : citations_fault(trial, verdict);
    if (!*objection && !last_try && trial->model && drops_true_parts(trial, verdict))
        *objection = "The claim has several parts. Give a replacement that keeps the true ones.";
    const char *fault = !*objection && verdict->check ? check_fault(trial, verdict) : NULL;
    if (*objection || (fault && !last_try)) {
        *objection = text_or(*objection, fault);
        return NULL;
    }
    if (fault) {
        verdict->check = NULL;
        verdict_remark(verdict, trial->arena, fault);
    }
    if (!trial->model) {
        judge_alone(trial, verdict);
        return NULL;
    }
    return verdict->outcome == OUTCOME_SURVIVED ? judge_survival(objection, trial, verdict)
                                                : judge_refutation(trial, verdict);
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
    if (opinion.finding == FINDING_CONTRADICTS) {
        only_dispute(trial, verdict, "The evidence for the new wording contradicts the old.");
        return NULL;
    }
    verdict->effect = EFFECT_REFINE;
    verdict->replacement_measured = true;
    return NULL;
}
