/* The stages of a run that need no model. */
#include "change/audit.h"
#include "change/new_value.h"
#include "falsify/session.h"
#include "memory/anchoring.h"

static const char *what_it_saw(struct arena *arena, const struct check_result *result)
{
    if (!result->pointer)
        return result->observed;
    return arena_printf(arena, "its check %s", check_sighting(arena, result));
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
    const char *disputed_by = json_get_text(target->memory->dispute, "channel");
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
    target->preliminary.is_old_news = !replacement && text_equal(disputed_by, CHANNEL_CHECK);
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
    struct memories recorded; /* one for each of those */
    const struct roots *roots;
};

static struct error *renew_step(struct change *change, void *context)
{
    struct renewal *renewal = context;
    struct error *err;

    renewal->recorded.count = 0;
    ARRAY_EACH (passed, &renewal->passed) {
        struct measurement measurement = *passed;

        if ((err = record_measurement(change, &measurement, renewal->roots)))
            return err;
        change_report(change, measurement.memory);
        ARRAY_PUSH(change->arena, &renewal->recorded, measurement.memory);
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

        if (!measurement_is_witness(&renewal->passed.items[i]))
            continue;
        result.memory = receipt_latest(&receipt, renewal->recorded.items[i]);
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
            target->settled = measurement_is_witness(&measurement);
            target->preliminary = (struct result){
                .memory = target->memory,
                .by = "check",
                .verdict.reason = "its check passes, but does not pin all that it says"};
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

static struct result audited(struct arena *arena, const struct audit_action *action)
{
    return (struct result){
        .memory = action->memory,
        .replacement = action->replacement,
        .by = "audit",
        .verdict = {.outcome = OUTCOME_REFUTED, .reason = anchor_describe(arena, action->dead)},
        .effect = action->replacement ? EFFECT_BURY : EFFECT_DISPUTE,
        .commit = action->commit,
        .diff = action->diff};
}

static void report_action(struct session *session, const struct audit_action *action)
{
    struct target *target = target_of(session, action->seen);
    struct result result = audited(session->arena, action);

    if (!target || target->settled)
        session->run->report(session->run->context, &result);
    else if (action->replacement)
        session_settle(session, target, &result);
    else
        target->preliminary = result;
}

/* Gives the target its new anchors, and spares it a trial if they measure it. */
static void take_anchors(struct session *session, struct target *target)
{
    struct memory *memory = arena_alloc(session->arena, sizeof *memory);

    *memory = *target->memory;
    memory_reassess(memory, session->arena, session->vault);
    target->memory = memory;
    if (!anchoring_applies(memory))
        return;
    if (memory->anchored->dead && memory->dispute && session->named && !target->preliminary.by)
        target->preliminary =
            audited(session->arena,
                    &(struct audit_action){.memory = memory, .dead = memory->anchored->dead});
    if (!memory->anchored->is_measured || memory->dispute || memory->rivals.count ||
        memory->counts_as != VERIFIED_MEASURED)
        return;

    const char *reason = arena_printf(session->arena, "its anchors hold in %s", memory->evidence);

    session_settle(session, target,
                   &(struct result){.memory = memory,
                                    .by = "audit",
                                    .verdict = {.outcome = OUTCOME_SURVIVED, .reason = reason},
                                    .effect = EFFECT_MEASURE});
}

struct error *session_audit(struct session *session)
{
    const struct run_settings *settings = session->run_settings;
    struct memories named = {0};
    struct audit_actions done;

    ARRAY_EACH (target, &session->targets)
        if (session->named && !target->settled)
            ARRAY_PUSH(session->arena, &named, target->memory);

    struct error *err = change_audit(&done, session->arena, session->vault,
                                     &(struct audit_orders){.roots = &settings->roots,
                                                            .verb = "falsify",
                                                            .corrects = !settings->proposes,
                                                            .only = session->named ? &named : NULL,
                                                            .dry_run = settings->dry_run});

    ARRAY_EACH (action, &done)
        if (action->dead)
            report_action(session, action);
    ARRAY_EACH (target, &session->targets)
        if (!err && !target->settled && target->memory->claim)
            take_anchors(session, target);
    return err;
}
