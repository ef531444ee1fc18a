#include "cli/writing.h"

#include "change/receipt.h"

#include <string.h>

const struct flag verified_flags[] = {
    {"measured", NULL, "you inspected the thing itself; needs --evidence", 0},
    {"inferred", NULL, "you worked it out from other things", 0},
    {0},
};

const struct flag key_flags[] = {
    {"evidence", "POINTER", "what you looked at, such as config/api.yaml:12", 0},
    {"verified-date", "DATE", "when, if not today", 0},
    {"check", "YAML", "a probe that measures it again without a model", 0},
    {"class", "CLASS", "how fast it ages: infrastructure, project, preference or permanent", 0},
    {"kind", "KIND", "fact, event, procedure, observation, definition, preference, decision, ...",
     0},
    {"role", "ROLE", "what it is for, if doxa mistakes that: fact, rule, record or plan", 0},
    {"load-bearing", NULL, "due after 14 days without a measurement", 0},
    {"source", "NAME", "who said so; else $DOXA_SOURCE", 0},
    {"category", "LABEL", "a label such as factual/technical", 0},
    {"entities", "NAMES", "what it is about, separated by commas", 0},
    {"scope", "YAML", "where it holds, such as '{env: staging}' or env=staging", 0},
    {"valid-from", "DATE", "when it began to apply", 0},
    {"valid-until", "DATE", "when it stops applying", 0},
    {"subject", "TERM", "the subject of a structured claim", 0},
    {"predicate", "TERM", "its predicate", 0},
    {"object", "TERM", "its object", 0},
    {"holder", "NAME", "whose belief it is; else the agent's own", 0},
    {"chain", "NAMES", "who thinks that who believes it, separated by commas", 0},
    {"entrenchment", "N", "how firmly its holder keeps to it", 0},
    {"ground", "STATE", "a point of common ground: established, pending or disputed", 0},
    {"force", NULL, "accept what looks like a credential, and buried words", 0},
    {0},
};

struct error *call_keys(json_t **out, const struct call *call)
{
    *out = json_new_object(call->arena);
    if (call_has(call, "measured") && call_has(call, "inferred"))
        return error_new(ERROR_INPUT, "give --measured or --inferred, not both");
    for (const struct flag *flag = verified_flags; flag->name; flag++)
        if (call_has(call, flag->name))
            json_set_text(*out, "verified", flag->name);
    for (const struct flag *flag = key_flags; flag->name; flag++) {
        const char *key = flag_key(call->arena, flag);
        bool repeats = text_equal(key, "entities") || text_equal(key, "scope");

        if (call_has(call, flag->name) && stamp_is_key(key))
            json_set_text(*out, key,
                          !flag->value ? "true"
                          : repeats ? strings_join(call->arena, call_values(call, flag->name), ",")
                                    : call_value(call, flag->name));
    }
    return NULL;
}

json_t *receipt_json(const struct call *call, const struct receipt *receipt,
                     const struct memory *memory)
{
    if (call->json)
        receipt_bind_anchors(call->arena, call->vault, receipt);
    return change_json(call->arena, receipt, memory);
}

void print_receipt(const struct call *call, const struct receipt *receipt)
{
    if (receipt->diff)
        say("%s%sA dry run: nothing was written.\n", receipt->diff, *receipt->diff ? "\n" : "");
    else if (receipt->commit)
        say_in(STYLE_DIM, "Committed as %.8s.\n", receipt->commit);
    else if (receipt->changed && receipt->is_private)
        say_in(STYLE_DIM, "Written into the note alone, since git ignores it.\n");
    else if (receipt->changed && !call->vault->settings.commits)
        say_in(STYLE_DIM, "Written, and left for you to commit.\n");
}

void print_burial(const struct call *call, const struct receipt *receipt)
{
    struct passages repeats = burial_repeats(call->arena, call->vault, receipt);

    if (call->json) {
        receipt_bind_anchors(call->arena, call->vault, receipt);
        print_json(call->arena, burial_json(call->arena, receipt, &repeats));
        return;
    }
    ARRAY_EACH (memory, &receipt->memories)
        print_memory(call, *memory);
    if (repeats.count)
        say_in(STYLE_DOUBT, "These still repeat the buried words:\n");
    ARRAY_EACH (repeat, &repeats)
        say("  %s:%zu: %s\n", repeat->path, repeat->line, repeat->text);
    print_receipt(call, receipt);
}
