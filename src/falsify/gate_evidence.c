/* The gate's test of citations: each quote stands in what a probe found, and is no hearsay. */
#include "falsify/gate_evidence.h"

#include "check/hearsay.h"
#include "check/pattern.h"
#include "check/runner.h"
#include "check/terms.h"
#include "falsify/gate.h"
#include "world/project_name.h"
#include "world/secret.h"

#include <stdlib.h>

enum { MOST_PLACES_TRIED = 50 };

bool gate_reads_files(const struct observation *observation)
{
    return text_equal(observation->tool, "read") || text_equal(observation->tool, "grep");
}

/* A trial can take long, and its measurement vouches for the file as it is at the end. */
static bool still_stands(struct trial *trial, const struct citation *citation)
{
    const struct observation *cited = trial_cited(trial, citation);
    struct observation again;
    struct sighting sighting;

    if (!gate_reads_files(cited))
        return true;
    probe_run(&again, trial->arena, trial->prober, cited->tool,
              trial_cited_arguments(trial, citation));
    return !error_failed(observation_cite(&sighting, trial->arena, &again, citation->quote));
}

/* A file as the probes showed it, with secrets masked. */
static bool open_file(struct evidence_file *out, struct trial *trial, const char *root,
                      const char *path)
{
    struct arena *arena = trial->arena;
    struct place place;
    struct span text;

    if (error_failed(place_find(&place, arena, prober_world(trial->prober), root, path)) ||
        error_failed(place_read(&text, arena, &place)) || !text.data)
        return false;
    *out = (struct evidence_file){.arena = arena,
                                  .path = place.path,
                                  .text = judge_with_line_feeds(arena, secret_mask(arena, text)),
                                  .claim = trial->wording};
    return true;
}

const char *gate_only_hearsay(const struct exhibits *evidence)
{
    ARRAY_EACH (exhibit, evidence) {
        if (!exhibit->hearsay)
            return NULL;
    }
    return evidence->count ? evidence->items[0].hearsay : NULL;
}

/* The places where a quote stands. The same words may be hearsay in one, and live in the next. */
struct quote_reader {
    struct trial *trial;
    struct citation *citation;
    struct exhibits evidence;
    size_t tried;
};

static bool needs_live_place(const struct quote_reader *reader)
{
    return reader->tried < MOST_PLACES_TRIED &&
           (!reader->evidence.count || gate_only_hearsay(&reader->evidence));
}

static void try_place(struct quote_reader *reader, struct evidence_file *file, size_t line,
                      const char *quote)
{
    bool was_hearsay = gate_only_hearsay(&reader->evidence) != NULL;
    size_t before = reader->evidence.count;

    reader->tried++;
    site_add_quote(&reader->evidence, file, line, quote);
    if (!was_hearsay || gate_only_hearsay(&reader->evidence))
        return;
    reader->evidence.items += before;
    reader->evidence.count -= before;
    reader->evidence.capacity -= before;
    reader->citation->path = file->path;
    if (gate_reads_files(trial_cited(reader->trial, reader->citation)))
        reader->citation->pointer =
            place_pointer(file->arena, reader->citation->root, file->path, line);
}

static bool stands_on_one_line(struct arena *arena, const char *found, const char *quote)
{
    struct span rest = span_of(found), line;

    while (span_next_line(&line, &rest)) {
        if (strstr(text_fold(arena, line), quote))
            return true;
    }
    return false;
}

/* Each line that grep found is `path:line:text`. A quote may have any of that, and several lines.
 */
static void read_grep_quote(struct quote_reader *reader, const struct observation *observation)
{
    struct arena *arena = reader->trial->arena;
    const char *quote = reader->citation->quote;
    struct span rest = span_of(observation->found), line;
    bool has_several_lines = !stands_on_one_line(arena, observation->found, quote);

    while (span_next_line(&line, &rest)) {
        const char *whole = text_fold(arena, line), *path = NULL;
        struct evidence_file file;
        char *text;

        ARRAY_EACH (found, &observation->paths) {
            if (text_starts_with(whole, arena_printf(arena, "%s:", *found)))
                path = *found;
        }
        if (!path)
            continue;

        size_t number = strtoul(whole + strlen(path) + 1, &text, 10);
        const char *code = text_fold(arena, span_of(text + (*text != '\0')));
        const char *within = strstr(whole, quote);
        bool is_one_of_several = has_several_lines && *code && strstr(quote, code);

        if (!(is_one_of_several || (within && needs_live_place(reader))) ||
            !open_file(&file, reader->trial, observation->root, path))
            continue;
        if (within && within + strlen(quote) <= text)
            continue;
        if (within && within > text)
            code = quote;
        else if (within)
            code = arena_strndup(arena, text + 1, (size_t)(within + strlen(quote) - text) - 1);
        try_place(reader, &file, number, code);
    }
}

static void read_file_quote(struct quote_reader *reader, size_t first_line)
{
    struct citation *citation = reader->citation;
    struct evidence_file file;

    if (!open_file(&file, reader->trial, citation->root, citation->path))
        return;
    if (first_line)
        try_place(reader, &file, first_line, citation->quote);

    struct span rest = file.text, line;

    for (size_t number = 1; needs_live_place(reader) && span_next_line(&line, &rest); number++) {
        if (number != first_line && strstr(text_fold(file.arena, line), citation->quote))
            try_place(reader, &file, number, citation->quote);
    }
}

/* What a citation shows that is not a place in a file's text. */
static struct exhibit plain_exhibit(struct trial *trial, const struct citation *citation)
{
    struct arena *arena = trial->arena;
    const struct observation *observation = trial_cited(trial, citation);
    const char *root = text_or(citation->root, "");
    struct exhibit exhibit = {.pinned = citation->quote, .around = observation->target};

    if (citation->absence || observation->root)
        exhibit.place = arena_printf(arena, "%s %s", root, text_or(citation->path, ""));
    if (citation->absence) {
        exhibit.shape = EXHIBIT_ABSENCE;
        exhibit.place = arena_printf(arena, "%s %s", root, observation->target);
        exhibit.pinned = pattern_fixed_text(arena, text_or(observation->pattern, ""), true);
    } else if (text_equal(observation->tool, "list")) {
        exhibit.shape = EXHIBIT_PRESENCE;
    } else if (gate_reads_files(observation)) {
        /* The quote is no whole piece of a line, so all that it shows is the file. */
        exhibit.shape = EXHIBIT_PRESENCE;
        exhibit.pinned = NULL;
    } else if (text_equal(observation->tool, "run")) {
        struct strings words = text_split(arena, observation->target, ' ');

        exhibit.hearsay = hearsay_of_command(arena, &words, trial->wording);
        /* The command's words say what its output is about. Its numbers are the caller's own. */
        words = terms_words(arena, observation->target);
        exhibit.place = arena_printf(arena, "%s %s", root, strings_join(arena, &words, " "));
    } else {
        exhibit.place = observation->target;
    }
    if (gate_reads_files(observation) && !citation->absence && citation->path)
        exhibit.hearsay = hearsay_of_file(arena, citation->path, trial->wording);
    return exhibit;
}

/* Points the citation at a live place if it had been placed in hearsay. */
static struct exhibits evidence_of(struct trial *trial, struct citation *citation)
{
    const struct observation *observation = trial_cited(trial, citation);
    struct quote_reader reader = {.trial = trial, .citation = citation};
    struct sighting sighting = {0};

    error_free(observation_cite(&sighting, trial->arena, observation, citation->quote));
    if (!citation->absence && text_equal(observation->tool, "grep"))
        read_grep_quote(&reader, observation);
    else if (!citation->absence && citation->path && text_listed("read\nrun\n", observation->tool))
        read_file_quote(&reader, sighting.line);
    if (!reader.evidence.count)
        ARRAY_PUSH(trial->arena, &reader.evidence, plain_exhibit(trial, citation));
    return reader.evidence;
}

struct exhibits gate_cited_evidence(struct trial *trial, const struct verdict *verdict)
{
    struct exhibits all = {0};

    ARRAY_EACH (citation, &verdict->citations) {
        struct citation copy = *citation;
        struct exhibits shown = evidence_of(trial, &copy);
        const char *project =
            copy.root ? project_name(trial->arena, prober_world(trial->prober), copy.root) : NULL;

        ARRAY_EACH (exhibit, &shown) {
            exhibit->project = project;
            ARRAY_PUSH(trial->arena, &all, *exhibit);
        }
    }
    return all;
}

static const char *citation_fault(struct trial *trial, struct citation *citation)
{
    struct arena *arena = trial->arena;
    const struct observation *observation = trial_cited(trial, citation);
    struct sighting sighting;

    if (!observation)
        return arena_printf(arena, "There is no observation %zu. Probe first, then cite.",
                            citation->observation);

    struct error *err = observation_cite(&sighting, arena, observation, citation->quote);

    if (err)
        return arena_printf(arena, "Observation %zu: %s.", citation->observation,
                            error_take(arena, err));
    /* A note is named after its claim, so its name is no witness. */
    if (strings_contain(&sighting.notes, trial->brief.path))
        return "The name of the claim's own note is not evidence for it.";
    citation->quote = text_fold(arena, span_of(citation->quote));
    if (fit_only_repeats(arena, trial->wording, citation->quote))
        return arena_printf(
            arena,
            "Observation %zu: a text that only says the claim again is not evidence. Cite the thing itself.",
            citation->observation);
    if (!still_stands(trial, citation))
        return arena_printf(arena, "Observation %zu is out of date. Probe again.",
                            citation->observation);

    const json_t *command = json_object_get(trial_cited_arguments(trial, citation), "argv");
    const char *hidden = command_blind_spot(arena, trial->prober, command);

    if (hidden && text_equal(observation->tool, "run"))
        return arena_printf(arena, "Observation %zu shows only the sandbox, which hides %s.",
                            citation->observation, hidden);
    citation->pointer = sighting.pointer;
    citation->path = sighting.path;
    citation->absence = sighting.absence;
    citation->root = observation->root;
    citation->host = observation->host;
    return NULL;
}

const char *gate_citations_fault(struct trial *trial, struct verdict *verdict)
{
    struct citations primary = {0};
    const char *hearsay = NULL;

    if (!verdict->citations.count)
        return "This outcome needs a citation: an observation's number and an exact quote from it.";
    ARRAY_EACH (citation, &verdict->citations) {
        const char *fault = citation_fault(trial, citation);

        if (fault)
            return fault;

        struct exhibits evidence = evidence_of(trial, citation);

        if (gate_only_hearsay(&evidence))
            hearsay = gate_only_hearsay(&evidence);
        else
            ARRAY_PUSH(trial->arena, &primary, *citation);
    }
    if (!primary.count)
        return arena_printf(
            trial->arena, "The quote is from %s, which is hearsay. Cite the code or the settings.",
            hearsay);
    verdict->citations = primary;
    return NULL;
}
