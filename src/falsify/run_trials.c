/* The stage of a run that spends a model: triage and trials, within the budgets. */
#include "base/clock.h"
#include "change/check.h"
#include "falsify/brief.h"
#include "falsify/session.h"
#include "falsify/triage.h"
#include "falsify/waiting.h"
#include "query/due.h"

/* Today's world cannot refute a preference, a guess, or what was said of another time. */
static bool is_out_of_reach(const struct memory *memory)
{
    return brief_is_personal(memory) || text_equal(memory->kind, "event") ||
           text_equal(memory->kind, "hypothesis") || !memory->applies;
}

static bool wants_trial(const struct session *session, const struct target *target)
{
    return !target->settled && target->memory->claim &&
           (session->named || !is_out_of_reach(target->memory));
}

/* A waiting verdict is tried again only by a run that could do better than add another. */
static struct error *must_rest(bool *out, struct session *session, const struct memory *memory)
{
    const struct entry *waiting = waiting_entry(memory);
    bool may_apply = false;

    *out = due_rest_until(memory) > session->vault->today;
    if (*out || !waiting)
        return NULL;

    struct error *err = text_equal(json_get_text(waiting->json, "outcome"), "untestable")
                            ? NULL
                            : run_may_apply(&may_apply, session->run_settings);

    *out = !may_apply;
    return err;
}

static size_t tokens_left(const struct session *session)
{
    const struct model_usage *usage = &session->run_settings->model->usage;
    size_t used = usage->input_tokens + usage->output_tokens, all = session->run->budget.tokens;

    return used < all ? all - used : 0;
}

static const char *spent_budget(const struct session *session)
{
    if (session->run->usage.trials >= session->run->budget.trials)
        return "limit";
    if (!tokens_left(session))
        return "tokens";
    return clock_elapsed_ms() >= session->deadline_ms ? "time" : NULL;
}

/* Whoever measured or disputed a line took it for a claim. */
static bool needs_triage(const struct session *session, const struct target *target)
{
    const struct memory *memory = target->memory;

    return wants_trial(session, target) && !target->triaged && !target->preliminary.by &&
           memory->stated != VERIFIED_MEASURED && !memory->dispute &&
           !ledger_latest(&memory->ledger, ENTRY_TRIAGE, memory->text_hash);
}

/* Takes the target with the others of its note. One alone goes to trial, which costs little more.
 */
static struct error *triage(struct session *session, struct target *first)
{
    struct target *batch[TRIAGE_BATCH];
    struct memories memories = {0};
    struct result results[TRIAGE_BATCH];
    const struct target *end = session->targets.items + session->targets.count;

    for (struct target *target = first; target < end && memories.count < TRIAGE_BATCH; target++) {
        if (!text_equal(target->memory->path, first->memory->path) ||
            !needs_triage(session, target))
            continue;
        batch[memories.count] = target;
        ARRAY_PUSH(session->arena, &memories, target->memory);
        target->triaged = true;
    }
    if (memories.count < 2)
        return NULL;

    struct error *err = triage_note(results, session->arena, session->run_settings, &memories);

    for (size_t i = 0; !err && i < memories.count; i++)
        if (results[i].effect == EFFECT_SET_ASIDE)
            session_settle(session, batch[i], &results[i]);
    return err;
}

static struct error *hold_trial(struct session *session, struct arena *arena, struct target *target)
{
    struct run_settings *run_settings = session->run_settings;
    struct run_usage *usage = &session->run->usage;
    struct note_cache note_cache = {.arena = arena, .vault = session->vault};
    struct memory *memory;
    struct result result;
    struct error *err = brief_find(&memory, &note_cache, target->memory->path,
                                   target->memory->text_hash, target->memory->occurrence);

    if (err || !memory)
        return err;

    struct brief brief = brief_of(arena, memory);
    struct trial *trial =
        trial_open(arena, session->prober, run_settings->model, session->vault->now, &brief);
    struct trial_limits limits = {run_settings->steps, tokens_left(session), session->deadline_ms};
    struct ruling ruling = {.trial = ruling_new_id(arena, memory),
                            .by = model_label(arena, run_settings->model),
                            .seen = memory,
                            .day = session->vault->today};

    prober_prefer_root(session->prober, measure_root(memory));
    if ((err = trial_conduct(trial, &limits)))
        return err;
    usage->trials++;

    bool too_many =
        verdict_buries(&trial->verdict) && usage->burials >= session->run->budget.burials;

    if ((err =
             run_apply_verdict(&result, arena, run_settings, &ruling, trial,
                               too_many ? "This run has buried as many claims as it may." : NULL)))
        return err;
    usage->burials += result.effect == EFFECT_BURY || result.effect == EFFECT_REFINE;
    session_settle(session, target, &result);
    return NULL;
}

struct run_trials_rehearsal {
    const char *path, *refusal;
};

static struct error *rehearse_step(struct change *change, void *context)
{
    struct run_trials_rehearsal *rehearsal = context;

    rehearsal->refusal = error_take(change->arena, change_may_write(change, rehearsal->path));
    return NULL;
}

/* No tokens are spent on a verdict that could not be recorded, as for a note that git ignores. */
static struct error *skip_if_unwritable(struct session *session, struct target *target)
{
    struct run_trials_rehearsal rehearsal = {.path = target->memory->path};
    struct arena *arena = arena_new();
    struct receipt receipt;
    struct error *err =
        change_run(&receipt, arena, session->vault, "falsify", true, rehearse_step, &rehearsal);

    if (!err && rehearsal.refusal)
        session_settle(
            session, target,
            &(struct result){.memory = target->memory, .verdict.reason = rehearsal.refusal});
    arena_free(arena);
    return err;
}

static struct error *try_target(struct session *session, struct target *target)
{
    struct run_usage *usage = &session->run->usage;
    bool rests = false, may_apply;
    struct error *err;

    if (!session->run_settings->model ||
        (usage->stopped = text_or(usage->stopped, spent_budget(session)))) {
        usage->untried++;
        return NULL;
    }
    if (!session->named && (err = must_rest(&rests, session, target->memory)))
        return err;
    if (rests) {
        usage->resting++;
        return NULL;
    }
    if ((err = skip_if_unwritable(session, target)) || target->settled)
        return err;
    if ((err = run_may_apply(&may_apply, session->run_settings)) ||
        (may_apply && !session->named && needs_triage(session, target) &&
         (err = triage(session, target))))
        return err;
    /* Qualification and triage have had their share of the budget. */
    if (target->settled || (usage->stopped = spent_budget(session))) {
        usage->untried += !target->settled;
        return NULL;
    }

    struct arena *arena = arena_new();

    err = hold_trial(session, arena, target);
    arena_free(arena);
    return err;
}

struct error *session_try(struct session *session)
{
    struct error *err = NULL;

    ARRAY_EACH (target, &session->targets)
        if (!err && wants_trial(session, target))
            err = try_target(session, target);
    return err;
}
