/* The stages of a run that need no model. */
#include "change/audit.h"
#include "change/new_value.h"
#include "falsify/session.h"

static const char *what_it_saw(struct arena *arena, const struct check_result *result)
{
    if (!result->pointer)
        return result->observed;
    return arena_printf(arena, "its check saw \"%s\" in %s", result->observed, result->pointer);
}

static struct result checked(struct arena *arena, const struct measurement *measurement,
                             const struct receipt *receipt)
{
    bool passed = measurement->result.outcome == CHECK_PASS;

    return (struct result){.memory = measurement->memory,
                           .by = "check",
                           .verdict = {.outcome = passed ? OUTCOME_SURVIVED : OUTCOME_REFUTED,
                                       .reason = what_it_saw(arena, &measurement->result)},
                           .effect = passed ? EFFECT_MEASURE : EFFECT_DISPUTE,
                           .commit = receipt->commit,
                           .diff = receipt->diff};
}

static struct error *settle_failure(struct session *session, struct target *target,
                                    struct measurement *measurement)
{
    const struct memory *replacement;
    struct receipt receipt;
    struct error *err =
        change_settle_measurement(&receipt, &replacement, session->arena, session->vault,
                                  measurement, &session->run_settings->roots,
                                  !session->run_settings->proposes, session->run_settings->dry_run);

    if (err)
        return err;
    target->memory = measurement->memory;
    target->preliminary = checked(session->arena, measurement, &receipt);
    if (replacement) {
        target->preliminary.effect = EFFECT_BURY;
        target->preliminary.replacement = replacement;
        session_settle(session, target, &target->preliminary);
    }
    return NULL;
}

static struct target *target_of(struct session *session, const struct memory *memory)
{
    ARRAY_EACH (target, &session->targets)
        if (text_equal(target->memory->text_hash, memory->text_hash) &&
            text_equal(target->memory->path, memory->path) &&
            target->memory->occurrence == memory->occurrence)
            return target;
    return NULL;
}

/* A note's check speaks for the claims that its stamp covers. */
static void settle_covered(struct session *session, const struct loaded_note *loaded_note)
{
    ARRAY_EACH (claim, &loaded_note->claims) {
        struct target *target = target_of(session, claim);

        if (target && claim->stamped_by && claim->counts_as == VERIFIED_MEASURED && !claim->dispute)
            target->settled = true;
    }
}

struct renewal {
    struct measurements passed;
    const struct roots *roots;
};

static struct error *renew_step(struct change *change, void *context)
{
    const struct renewal *renewal = context;
    struct error *err;

    ARRAY_EACH (passed, &renewal->passed) {
        struct measurement measurement = *passed;

        if ((err = record_measurement(change, &measurement, renewal->roots)))
            return err;
        change_report(change, measurement.memory);
    }
    change_describe(change, "Renew %s", text_count(change->arena, renewal->passed.count, "claim"));
    return NULL;
}

/* Passes share one commit: there may be thousands, and nobody undoes one alone. */
static struct error *renew(struct session *session, struct renewal *renewal)
{
    struct receipt receipt = {0};
    struct error *err = renewal->passed.count
                            ? change_run(&receipt, session->arena, session->vault, "falsify",
                                         session->run_settings->dry_run, renew_step, renewal)
                            : NULL;

    for (size_t i = 0; !err && i < renewal->passed.count; i++) {
        struct result result = checked(session->arena, &renewal->passed.items[i], &receipt);

        result.memory = receipt.memories.items[i];
        if (!result.memory->claim)
            settle_covered(session, result.memory->loaded_note);
        session->run->report(session->run->context, &result);
        receipt.diff = NULL;
    }
    return err;
}

struct error *session_check(struct session *session)
{
    struct renewal renewal = {.roots = &session->run_settings->roots};
    struct measurements all = {0};
    struct error *err;

    ARRAY_EACH (target, &session->targets) {
        if (target->settled || !target->memory->check)
            continue;

        struct measurement measurement =
            measure_memory(session->arena, session->prober, renewal.roots, target->memory);

        ARRAY_PUSH(session->arena, &all, measurement);
        session->run->usage.checks++;
        if (measurement.result.outcome == CHECK_PASS) {
            ARRAY_PUSH(session->arena, &renewal.passed, measurement);
            target->settled = true;
        } else if (measurement.result.outcome == CHECK_UNKNOWN) {
            target->preliminary = (struct result){.memory = target->memory,
                                                  .by = "check",
                                                  .verdict.reason = measurement.result.observed};
        } else if ((err = settle_failure(session, target, &measurement))) {
            return err;
        }
    }
    if (!session->run_settings->dry_run)
        measure_note_stuck(session->arena, session->vault, renewal.roots, &all, false);
    return renew(session, &renewal);
}

struct error *session_audit(struct session *session)
{
    struct audit_actions done = {0};
    struct audit_orders orders = {&session->run_settings->roots, "audit",
                                  .dry_run = session->run_settings->dry_run};
    struct error *err = change_audit(&done, session->arena, session->vault, &orders);

    ARRAY_EACH (action, &done) {
        if (err || !action->dead)
            continue;

        struct target *target = target_of(session, action->memory);
        struct result result = {
            .memory = action->memory,
            .by = "audit",
            .verdict = {.outcome = OUTCOME_REFUTED,
                        .reason = arena_printf(session->arena, "%s, since commit %.8s",
                                               audit_describe(session->arena, action->dead),
                                               action->dead->commit)},
            .effect = EFFECT_DISPUTE,
            .commit = action->commit,
            .diff = action->diff};

        if (target && !target->settled)
            target->preliminary = result;
        else
            session->run->report(session->run->context, &result);
    }
    return err;
}
