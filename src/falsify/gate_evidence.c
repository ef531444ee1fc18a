/* Rules 1 and 2: quotes stand in what was found, and checks are real. */
#include "check/relevance.h"
#include "falsify/gate.h"
#include "probe/check.h"
#include "world/secret.h"

static bool reads_files(const struct observation *observation)
{
    return text_equal(observation->tool, "read") || text_equal(observation->tool, "grep");
}

/* A trial can take long, and its measurement vouches for the file as it is at the end. */
static bool still_stands(struct trial *trial, const struct citation *citation)
{
    const struct observation *cited = trial_cited(trial, citation);
    struct observation again;
    struct sighting sighting;
    if (!reads_files(cited))
        return true;
    probe_run(&again, trial->arena, trial->prober, cited->tool,
              trial_cited_arguments(trial, citation));
    return !error_failed(observation_cite(&sighting, trial->arena, &again, citation->quote));
}

const char *gate_citations_fault(struct trial *trial, struct verdict *verdict)
{
    struct arena *arena = trial->arena;
    if (!verdict->citations.count)
        return "This outcome needs a citation: an observation's number and an exact quote from it.";
    ARRAY_EACH (citation, &verdict->citations) {
        struct sighting sighting;
        if (!trial_cited(trial, citation))
            return arena_printf(arena, "There is no observation %zu. Probe first, then cite.",
                                citation->observation);
        const struct observation *observation = trial_cited(trial, citation);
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
        if (!check_reads(trial->arena, trial->prober, check, trial_cited(trial, citation),
                         &sighting))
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
static bool check_is_blind(struct trial *trial, const struct verdict *verdict,
                           const struct check *check)
{
    const struct citation *citation = verdict->citations.items;
    struct buffer quotes = buffer_new(trial->arena);
    const char *file;

    if (check->source != SOURCE_FILE || !citation->path || citation->absence ||
        !reads_files(trial_cited(trial, citation)))
        return false;
    /* A file's existence or age may be what the claim is about, but only a model can tell. */
    if ((!trial->model && !check_expects_text(check)) ||
        error_failed(check_read_file(&file, trial->arena, prober_world(trial->prober),
                                     citation->root, citation->path)))
        return true;
    ARRAY_EACH (other, &verdict->citations)
        if (text_equal(other->path, citation->path))
            buffer_printf(&quotes, "%s%s", quotes.length ? "\n" : "", other->quote);
    return relevance_check_is_blind(trial->arena, check, file,
                                    text_or(verdict->replacement, trial->wording), quotes.data);
}

const char *gate_check_fault(struct trial *trial, struct verdict *verdict)
{
    struct arena *arena = trial->arena;
    struct check_result result;
    struct check check;
    struct error *err;

    if ((err = check_parse(&check, arena, verdict->check)))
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
    return check_is_blind(trial, verdict, &check)
               ? "The check would still pass if what was cited changed."
               : NULL;
}
