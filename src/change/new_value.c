#include "change/new_value.h"

#include "change/bury.h"
#include "check/correction.h"

struct new_value_settlement {
    struct measurement *measurement;
    const struct roots *roots;
    const char *new_claim; /* NULL only records the outcome */
};

/* The claim's sentence with the new value, or NULL. */
static const char *new_value_wording(struct arena *arena, const struct measurement *measurement)
{
    const struct memory *memory = measurement->memory;
    const struct check_result *result = &measurement->result;

    if (result->outcome != CHECK_FAIL || !result->expected || !result->value ||
        result->evidence.count != 1 || !memory->claim || memory->role != ROLE_FACT ||
        measure_is_reworded(memory))
        return NULL;
    /* Burying the claim would make the new count wrong. */
    if (text_starts_with(text_or(json_get_text(memory->check, "vault"), ""), "tombstones"))
        return NULL;
    return correction_of(arena, memory->text, memory_context(memory), result->evidence.items,
                         result->value);
}

static struct error *correct(struct change *change, const struct new_value_settlement *settlement,
                             struct memory *memory, const struct new_evidence *refutation)
{
    struct arena *arena = change->arena;
    const struct check_result *result = &settlement->measurement->result;
    json_t *check = check_with_value(arena, memory->check, result->value);
    struct check_result passing = *result;

    passing.outcome = CHECK_PASS;

    struct new_claim new_claim = {.text = settlement->new_claim,
                                  .keys = json_new_object(arena),
                                  .new_evidence =
                                      measure_evidence(arena, &passing, check, settlement->roots)};
    struct burial burial = {.new_claim = &new_claim,
                            .refutation = refutation,
                            .reason = arena_printf(arena, "its check found %s, not %s",
                                                   result->observed, result->expected)};
    struct memory *tombstone, *replacement;
    struct error *err;

    if (memory_check_is_written(memory))
        json_object_set(new_claim.keys, STAMP_CHECK, check);
    else
        new_claim.new_evidence.check = check;
    change_describe(change, "Correct: %s", memory->text);
    if ((err = new_claim_check_text(&new_claim, arena)) ||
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

        struct new_evidence refutation = measure_evidence(
            change->arena, &measurement->result, measurement->memory->check, settlement->roots);

        if (memory && !record_is_private(change, &refutation))
            return correct(change, settlement, memory, &refutation);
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
    *replacement = err ? NULL : out->replacement;
    if (!err)
        measurement->memory = out->memory;
    measurement->recorded |= *replacement != NULL;
    return err;
}
