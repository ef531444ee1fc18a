#include "falsify/verdict.h"

#include "world/secret.h"

#include <string.h>

enum { MOST_CITATIONS = 12, REASON_CHARACTERS = 600 };

static const char *const outcome_names[] = {"inconclusive", "survived", "refuted", "untestable",
                                            "not_a_claim"};
static const char *const effect_names[] = {"none",    "measured",  "buried", "disputed",
                                           "refined", "set_aside", "asked"};

const char *outcome_name(enum outcome outcome)
{
    return outcome_names[outcome];
}

const char *effect_name(enum effect effect)
{
    return effect_names[effect];
}

bool verdict_buries(const struct verdict *verdict)
{
    return verdict->effect == EFFECT_BURY || verdict->effect == EFFECT_REFINE;
}

void verdict_remark(struct verdict *verdict, struct arena *arena, const char *text)
{
    verdict->remark = verdict->remark ? arena_printf(arena, "%s %s", verdict->remark, text) : text;
}

/* On one line. NULL if it is absent or blank. */
static const char *folded(struct arena *arena, const json_t *object, const char *key)
{
    const char *text = text_fold(arena, span_of(text_or(json_get_text(object, key), "")));
    return *text ? text : NULL;
}

static const char *read_citations(struct citations *out, struct arena *arena, const json_t *list)
{
    if (json_array_size(list) > MOST_CITATIONS)
        return arena_printf(arena, "Give at most %d citations.", MOST_CITATIONS);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        double number = json_get_number(item, "observation", 0);
        const char *quote = json_as_text(arena, json_object_get(item, "quote"));
        if (!(number >= 1 && number < 1e6) || !quote)
            return "Each citation is {\"observation\": its number from 1, \"quote\": exact text}.";
        ARRAY_PUSH(arena, out, (struct citation){.observation = (size_t)number, .quote = quote});
    }
    return NULL;
}

json_t *verdict_check(struct arena *arena, json_t *given)
{
    json_t *check = json_new_object(arena), *value;
    const char *key;
    json_object_foreach (given, key, value) {
        if (!json_is_null(value) && !text_equal(json_string_value(value), ""))
            json_object_set(check, key, value);
    }
    return json_object_size(check) ? check : NULL;
}

static const char *replacement_fault(struct arena *arena, const char *text)
{
    if (strstr(text, SECRET_MASK) || secret_kind(span_of(text)))
        return "The replacement must not hold a credential or a masked value.";
    /* A comment could forge a stamp, or hide words from the note's reader. */
    if (strstr(text, "<!--") || !text_equal(text_printable(arena, text, false), text))
        return "The replacement must be plain visible text, without comments.";
    return NULL;
}

const char *verdict_read(struct verdict *out, struct arena *arena, const json_t *arguments)
{
    const char *name = text_lower(arena, text_or(folded(arena, arguments, "outcome"), ""));
    size_t outcome = text_position(name, outcome_names, COUNT_OF(outcome_names));
    const char *reason = text_or(folded(arena, arguments, "reason"), "No reason was given.");
    const char *fault;

    *out = (struct verdict){0};
    if (outcome == COUNT_OF(outcome_names))
        return "`outcome` is survived, refuted, untestable, not_a_claim or inconclusive.";
    out->outcome = (enum outcome)outcome;
    out->reason = text_shorten(arena, secret_mask(arena, span_of(reason)).data, REASON_CHARACTERS);

    if (out->outcome == OUTCOME_REFUTED || out->outcome == OUTCOME_UNTESTABLE)
        out->replacement = folded(arena, arguments, "replacement");
    if (out->replacement && (fault = replacement_fault(arena, out->replacement)))
        return fault;
    if (out->outcome != OUTCOME_SURVIVED && out->outcome != OUTCOME_REFUTED)
        return NULL;
    if (out->outcome == OUTCOME_SURVIVED || out->replacement)
        out->check = verdict_check(arena, json_object_get(arguments, "check"));
    else
        out->all_false = json_get_flag(arguments, "all_false", false);
    return read_citations(&out->citations, arena, json_object_get(arguments, "citations"));
}

json_t *verdict_to_json(struct arena *arena, const struct verdict *verdict)
{
    json_t *json = json_new_object(arena), *citations = json_new_array(arena);
    ARRAY_EACH (citation, &verdict->citations) {
        json_t *item = json_new_object(arena);
        json_set_count(item, "observation", citation->observation);
        json_set_text(item, "quote", citation->quote);
        json_set_present(item, "pointer", citation->pointer);
        json_set_present(item, "path", citation->path);
        json_set_present(item, "root", citation->root);
        json_set_present(item, "host", citation->host);
        json_array_append(citations, item);
    }
    json_set_text(json, "outcome", outcome_name(verdict->outcome));
    json_set_text(json, "effect", effect_name(verdict->effect));
    json_set_text(json, "reason", verdict->reason);
    json_object_set(json, "citations", citations);
    json_set_present(json, "replacement", verdict->replacement);
    if (verdict->replacement)
        json_set_flag(json, "replacement_measured", verdict->replacement_measured);
    if (verdict->check)
        json_object_set(json, "check", verdict->check);
    json_set_present(json, "remark", verdict->remark);
    return json;
}

void verdict_from_json(struct verdict *out, struct arena *arena, const json_t *json)
{
    const json_t *citations = json_object_get(json, "citations");
    size_t outcomes = COUNT_OF(outcome_names), effects = COUNT_OF(effect_names);
    /* A name from a later version reads as the first, which does nothing. */
    size_t outcome =
        text_position(json_get_text(json, "outcome"), outcome_names, outcomes) % outcomes;
    size_t effect = text_position(json_get_text(json, "effect"), effect_names, effects) % effects;

    *out = (struct verdict){
        .outcome = (enum outcome)outcome,
        .effect = (enum effect)effect,
        .reason = text_or(json_get_text(json, "reason"), ""),
        .replacement = json_get_text(json, "replacement"),
        .replacement_measured = json_get_flag(json, "replacement_measured", false),
        .check = json_object_get(json, "check"),
        .remark = json_get_text(json, "remark"),
    };
    for (size_t i = 0; i < json_array_size(citations); i++) {
        const json_t *item = json_array_get(citations, i);
        struct citation citation = {
            .observation = (size_t)json_integer_value(json_object_get(item, "observation")),
            .quote = text_or(json_get_text(item, "quote"), ""),
            .pointer = text_or(json_get_text(item, "pointer"), ""),
            .path = json_get_text(item, "path"),
            .root = json_get_text(item, "root"),
            .host = json_get_text(item, "host"),
        };
        citation.absence = !*citation.quote;
        ARRAY_PUSH(arena, &out->citations, citation);
    }
}
