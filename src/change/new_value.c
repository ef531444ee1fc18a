#include "change/new_value.h"

#include "change/bury.h"

#include <string.h>

struct new_value_settlement {
    struct measurement *measurement;
    const struct roots *roots;
    const char *new_claim; /* NULL only records the outcome */
};

static bool is_word_byte(char c)
{
    return is_alphanumeric(c) || c == '_';
}

/* Scripts without spaces need none around a number. */
static bool extends_word(const char *text, const char *at)
{
    while (at > text && (*at & 0xc0) == 0x80)
        at--;
    if (!*at)
        return false;

    struct span rest = span_of(at);
    int32_t code_point = text_next_code_point(&rest);

    return code_point == '_' || (code_point_is_word(code_point) && !code_point_is_cjk(code_point));
}

/* The 12 of `3.12`, `12,000`, `12:30` or `2026-12-01` is a part of some other value. */
static bool joins(char mark, char beyond)
{
    return mark == '.' ? is_word_byte(beyond) : mark && strchr(",:-/", mark) && is_digit(beyond);
}

static const char *only_place_of(const char *text, const char *value)
{
    size_t length = strlen(value);
    const char *found = NULL;

    for (const char *at = text; length && (at = strstr(at, value)); at++) {
        if ((at > text && extends_word(text, at - 1)) || extends_word(text, at + length))
            continue;
        if (found)
            return NULL;
        found = at;
    }
    if (!found)
        return NULL;

    const char *end = found + length;
    /* An address and its port are two values. */
    bool is_port = found - text > 3 && found[-1] == ':' && is_digit(found[-2]) &&
                   (found[-3] == '.' || found[-4] == '.' || (found - text > 4 && found[-5] == '.'));

    return (found - text > 1 && !is_port && joins(found[-1], found[-2])) ||
                   (*end && joins(end[0], end[1]))
               ? NULL
               : found;
}

/* Not zero, not the old value written another way, and not `${PORT}` where a number stood. */
static bool is_new_value(struct arena *arena, const char *old, const char *new)
{
    size_t length = strlen(new);
    bool quoted = length > 1 && (*new == '"' || *new == '\'') && new[length - 1] == *new;
    double was, now;

    if (text_to_number(&now, new) &&
        (now == 0 || (!strchr(old, '.') && text_to_number(&was, old) && was == now)))
        return false;
    return !text_equal_nocase(old, quoted ? arena_strndup(arena, new + 1, length - 2) : new) &&
           (!is_digit(*old) || is_digit(*new) || (*new == '-' && is_digit(new[1])));
}

const char *new_value_wording(struct arena *arena, const struct measurement *measurement)
{
    const struct memory *memory = measurement->memory;
    const struct check_result *result = &measurement->result;

    if (result->outcome != CHECK_FAIL || !result->expected || !result->value ||
        !memory->check_is_written || !memory->claim ||
        !is_new_value(arena, result->expected, result->value))
        return NULL;

    /* Burying the claim would make the new count wrong. */
    if (text_starts_with(text_or(json_get_text(memory->check, "vault"), ""), "tombstones"))
        return NULL;

    const char *old = only_place_of(memory->text, result->expected);

    return old ? arena_printf(arena, "%.*s%s%s", (int)(old - memory->text), memory->text,
                              result->value, old + strlen(result->expected))
               : NULL;
}

static struct error *correct(struct change *change, const struct new_value_settlement *settlement,
                             struct memory *memory)
{
    const struct check_result *result = &settlement->measurement->result;
    struct new_evidence refutation = measure_evidence(result, settlement->roots);
    struct new_claim new_claim = {.text = settlement->new_claim,
                                  .keys = json_new_object(change->arena),
                                  .new_evidence = refutation};
    struct burial burial = {.new_claim = &new_claim,
                            .refutation = &refutation,
                            .reason = arena_printf(change->arena, "its check found %s, not %s",
                                                   result->value, result->expected)};
    struct memory *tombstone, *replacement;
    struct error *err;

    new_claim.new_evidence.reason = NULL;
    json_object_set(new_claim.keys, "check",
                    check_with_value(change->arena, memory->check, result->value));
    change_describe(change, "Correct: %s", memory->text);
    if ((err = new_claim_check_text(&new_claim, change->arena)) ||
        (err = bury(&tombstone, &replacement, change, memory, &burial)))
        return err;
    change_report(change, tombstone);
    change_report(change, replacement);
    return NULL;
}

static struct error *settle(struct change *change, void *context)
{
    const struct new_value_settlement *settlement = context;
    struct measurement *measurement = settlement->measurement;
    struct memory *memory;
    struct error *err;

    if (settlement->new_claim) {
        if ((err = measure_find(&memory, change, measurement)))
            return err;
        if (memory)
            return correct(change, settlement, memory);
    }
    change_describe(change, "%s: %s",
                    measurement->result.outcome == CHECK_PASS ? "Renew" : "Dispute",
                    measurement->memory->text);
    change_report(change, measurement->memory);
    return record_measurement(change, measurement, settlement->roots);
}

struct error *change_settle_measurement(struct receipt *out, const struct memory **replacement,
                                        struct arena *arena, struct vault *vault,
                                        struct measurement *measurement, const struct roots *roots,
                                        bool may_correct, bool dry_run)
{
    struct new_value_settlement settlement = {
        measurement, roots, may_correct ? new_value_wording(arena, measurement) : NULL};
    struct error *err = change_run(out, arena, vault, "falsify", dry_run, settle, &settlement);

    /* A sentence that cannot stand in its note still leaves the claim disputed. */
    if (err && err->kind == ERROR_INPUT && settlement.new_claim) {
        vault_warn(vault, "not corrected: %s", error_take(arena, err));
        settlement.new_claim = NULL;
        err = change_run(out, arena, vault, "falsify", dry_run, settle, &settlement);
    }
    *replacement = !err && out->memories.count > 1 ? out->memories.items[1] : NULL;
    if (!err)
        measurement->memory = out->memories.items[0];
    measurement->recorded |= *replacement != NULL;
    return err;
}
