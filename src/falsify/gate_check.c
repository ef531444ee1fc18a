/* The gate's test of a verdict's check: it reads what was cited, passes, and can fail. */
#include "base/path.h"
#include "check/terms.h"
#include "falsify/gate.h"
#include "falsify/gate_evidence.h"
#include "world/secret.h"
#include "world/values.h"

static const char *statement_of(const struct trial *trial, const struct verdict *verdict)
{
    return text_or(verdict->replacement, trial->wording);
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

struct check_result gate_run_check(struct trial *trial, const struct verdict *verdict)
{
    struct check_result result;

    check_run_for(&result, trial->arena, trial->prober, verdict->check,
                  &(struct check_claim){.text = statement_of(trial, verdict)});
    return result;
}

/* Whether the check watches that a file which the claim names is there, or that something which it
 * speaks of stays away. No quote can show either. */
static bool watches_what_is_named(struct arena *arena, const char *statement,
                                  const struct check_result *result)
{
    struct strings tokens = terms_tokens(arena, statement);

    if (result->evidence.items[0].shape == EXHIBIT_PRESENCE &&
        terms_spell(arena, &tokens, path_name(result->path)))
        return true;
    ARRAY_EACH (exhibit, &result->evidence) {
        if (exhibit->shape == EXHIBIT_ABSENCE && exhibit->pinned &&
            fit_shares_word(arena, statement, exhibit->pinned))
            return true;
    }
    return false;
}

/* Whether a check of a file's text pins none of the claim's numbers that were quoted, or, where
 * there are none, no word of the quotes and nothing that the claim names. */
static bool check_is_blind(struct trial *trial, const struct verdict *verdict,
                           const struct check_result *result)
{
    struct arena *arena = trial->arena;
    struct written_values said = values_in_prose(arena, statement_of(trial, verdict));
    struct buffer quoted = buffer_new(arena), pinned = buffer_new(arena);
    bool quotes_number = false;

    ARRAY_EACH (citation, &verdict->citations) {
        if (!citation->absence && gate_reads_files(trial_cited(trial, citation)))
            buffer_printf(&quoted, "%s\n", citation->quote);
    }
    if (!quoted.length || !result->path || verdict->citations.items[0].absence)
        return false;
    ARRAY_EACH (exhibit, &result->evidence)
        buffer_printf(&pinned, "%s %s %s\n", text_or(exhibit->subject, ""),
                      text_or(exhibit->pinned, ""), text_or(exhibit->value, ""));
    ARRAY_EACH (value, &said) {
        if (value_stands_in(arena, value, pinned.data, NULL))
            return false;
        quotes_number |= value_stands_in(arena, value, quoted.data, NULL);
    }
    if (!quotes_number && watches_what_is_named(arena, statement_of(trial, verdict), result))
        return false;
    /* A file's existence or age may be what the claim is about, but only a model can tell. */
    if (!json_object_get(result->site, "path") && !json_object_get(result->site, "all"))
        return quotes_number || !trial->model;

    struct strings tokens = terms_tokens(arena, quoted.data);

    ARRAY_EACH (exhibit, &result->evidence) {
        if (exhibit->value && terms_spell(arena, &tokens, exhibit->value))
            return false;
    }
    return quotes_number || !fit_shares_word(arena, quoted.data, pinned.data);
}

/* A pattern that pins one key or symbol is kept as that, which no new layout can upset. */
static void prefer_name(struct trial *trial, struct verdict *verdict,
                        const struct check_result *by_pattern)
{
    struct arena *arena = trial->arena;
    const json_t *site = by_pattern->site;
    struct verdict named = *verdict;

    if (!json_object_get(site, "equals"))
        return;
    named.check = json_new_object(arena);
    json_set_text(named.check, "file", by_pattern->path);
    json_set_present(named.check, "key", json_get_text(site, "key"));
    json_set_present(named.check, "symbol", json_get_text(site, "symbol"));
    json_set_text(named.check, "equals", json_get_text(site, "equals"));
    json_set_present(named.check, "root", json_get_text(verdict->check, "root"));

    struct check_result result = gate_run_check(trial, &named);
    struct fit fit =
        fit_judge(arena, statement_of(trial, verdict), trial->brief.topic, &result.evidence);

    if (result.outcome == CHECK_PASS && fit.grade == FIT_WHOLE)
        verdict->check = named.check;
}

const char *gate_check_fault(struct trial *trial, struct verdict *verdict)
{
    struct arena *arena = trial->arena;
    struct error *err = check_validate(arena, verdict->check);

    if (err)
        return arena_printf(arena, "The check is not valid: %s.", error_take(arena, err));
    if (secret_kind(span_of(json_format(arena, verdict->check))))
        return "The check holds what looks like a credential.";

    bool reads_citation = check_reads_citation(trial, verdict);
    struct check_result result = gate_run_check(trial, verdict);
    const char *hearsay = gate_only_hearsay(&result.evidence);

    /* Citations of hearsay have been dropped, so the check may well read one that was given. */
    if (hearsay && (!reads_citation || result.outcome == CHECK_PASS))
        return arena_printf(arena, "The check reads %s, which is hearsay.", hearsay);
    if (!reads_citation)
        return "The check does not read what was cited. Cite a line of the file that it reads.";
    if (result.outcome != CHECK_PASS)
        return arena_printf(arena, "The check does not pass now: %s.", result.observed);
    if ((err = check_can_fail(arena, trial->prober, verdict->check)))
        return arena_printf(arena, "The check proves nothing: %s.", error_take(arena, err));
    if (check_is_blind(trial, verdict, &result))
        return arena_printf(
            arena,
            "The check would still pass if the quote from observation %zu changed. Make it match "
            "the quoted names and numbers, quote what it does match, or leave it out.",
            verdict->citations.items[0].observation);
    prefer_name(trial, verdict, &result);
    return NULL;
}
