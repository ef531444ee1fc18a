/* The stage of a run that spends a model: triage and trials, within the budgets. */
#include "base/clock.h"
#include "falsify/brief.h"
#include "falsify/claim_group.h"
#include "falsify/session.h"
#include "falsify/triage.h"
#include "falsify/waiting.h"
#include "query/due.h"

#include <string.h>

/* For estimates: a trial's rounds of probes and verdicts, its rounds of second opinions, and the
 * tokens that each claim adds to the replies and to the second opinions. */
enum {
    EXPECTED_STEPS = 2,
    EXPECTED_OPINIONS = 3,
    REPLY_TOKENS_FOR_A_CLAIM = 250,
    OPINION_TOKENS_FOR_A_CLAIM = 450,
    TOKENS_FOR_AN_OPINION = 400,
    /* A group is chosen from this many claims at the head of the queue. */
    GROUP_WINDOW = 80,
};

/* The claims of one trial. */
struct target_group {
    ARRAY_OF(struct target *);
};

static bool wants_trial(const struct session *session, const struct target *target)
{
    return !target->settled && !target->is_passed_over && target->memory->claim &&
           (session->named || brief_is_testable(target->memory));
}

/* A waiting verdict is tried again only by a run that could do better than add another. */
static struct error *must_rest(bool *out, struct session *session, const struct memory *memory)
{
    const struct entry *waiting = waiting_entry(memory);
    bool may_apply = false;

    *out = due_rest_until(memory) > session->vault->today;
    if (*out || !waiting)
        return NULL;

    bool is_hopeless = text_equal(json_get_text(waiting->json, "outcome"), "untestable");
    struct error *err = NULL;

    if (!is_hopeless && !session->only_estimates && session->run_settings->model)
        err = run_may_apply(&may_apply, session->run_settings);
    *out = !may_apply;
    return err;
}

static size_t tokens_left(const struct session *session)
{
    const struct model *model = session->run_settings->model;
    size_t all = session->run->budget.tokens, used = session->run->usage.estimate.tokens;

    if (!session->only_estimates)
        used = model->usage.input_tokens + model->usage.output_tokens;
    return used < all ? all - used : 0;
}

static size_t claims_left(const struct session *session)
{
    const struct run_usage *usage = &session->run->usage;

    return session->run->budget.claims -
           (session->only_estimates ? usage->estimate.claims : usage->claims);
}

static const char *spent_budget(const struct session *session)
{
    if (!claims_left(session))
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

static int by_line(const void *a, const void *b)
{
    const struct target *const *first = a, *const *second = b;

    return COMPARE((*first)->memory->line, (*second)->memory->line);
}

/* Asks about the next claims of a note. One alone goes to trial, which costs little more. */
static struct error *triage(struct session *session, const char *path)
{
    struct target_group batch = {0};
    struct memories memories = {0};
    struct result results[TRIAGE_BATCH];

    ARRAY_EACH (target, &session->targets) {
        if (batch.count == TRIAGE_BATCH || !text_equal(target->memory->path, path) ||
            !needs_triage(session, target))
            continue;
        ARRAY_PUSH(session->arena, &batch, target);
        target->triaged = true;
    }
    if (batch.count < 2)
        return NULL;
    ARRAY_SORT(&batch, by_line);
    ARRAY_EACH (target, &batch)
        ARRAY_PUSH(session->arena, &memories, (*target)->memory);

    struct error *err = triage_note(results, session->arena, session->run_settings, &memories);

    for (size_t i = 0; !err && i < memories.count; i++)
        if (results[i].effect == EFFECT_SET_ASIDE)
            session_settle(session, batch.items[i], &results[i]);
    return err;
}

static void add_to_estimate(struct run_estimate *estimate, const struct joint_trial *joint)
{
    size_t claims = joint->claims.count;
    size_t prompt = model_estimate_tokens(
        strlen(joint_trial_instructions()) + strlen(joint_trial_prompt(joint)) +
        strlen(json_format(joint->arena, joint_trial_tools(joint))));

    estimate->trials++;
    estimate->claims += claims;
    estimate->requests += EXPECTED_STEPS + EXPECTED_OPINIONS;
    estimate->tokens += EXPECTED_STEPS * prompt +
                        (size_t)EXPECTED_OPINIONS * TOKENS_FOR_AN_OPINION +
                        claims * (REPLY_TOKENS_FOR_A_CLAIM + OPINION_TOKENS_FOR_A_CLAIM);
}

/* `ruling` has its id and reasoner. */
static struct error *settle_verdict(struct session *session, struct target *target,
                                    struct trial *trial, struct ruling *ruling, struct map *ignored)
{
    struct run_usage *usage = &session->run->usage;
    struct note_cache note_cache = {.arena = trial->arena, .vault = session->vault};
    struct result result = {.memory = target->memory, .by = "trial", .verdict = trial->verdict};
    struct memory *memory;
    const char *hold = NULL;
    struct error *err;

    usage->claims++;
    /* Nothing is recorded, so that the claim does not rest for what a setting can mend. */
    if (trial->lacked_room) {
        session_settle(session, target, &result);
        return NULL;
    }
    /* The verdicts before this one may have moved it. */
    if ((err = brief_find(&memory, &note_cache, brief_bookmark(target->memory))))
        return err;
    if (!memory) {
        result.verdict.remark = VERDICT_DROPPED;
        session_settle(session, target, &result);
        return NULL;
    }
    ruling->seen = memory;
    if (verdict_buries(&trial->verdict) && usage->burials >= session->run->budget.burials)
        hold = "This run has buried as many claims as it may.";
    if ((err = run_apply_verdict(&result, session->run_settings, ruling, trial, hold, ignored)))
        return err;
    usage->burials += result.effect == EFFECT_BURY || result.effect == EFFECT_REFINE;
    session_settle(session, target, &result);
    return NULL;
}

static struct error *settle_verdicts(struct session *session, const struct target_group *group,
                                     const struct joint_trial *joint)
{
    struct arena *arena = joint->arena;
    const char *id = ruling_new_id(arena, group->items[0]->memory);
    size_t before = session->run->usage.claims;
    struct map ignored = {0};
    struct error *err = NULL;

    for (size_t i = 0; !err && i < group->count; i++) {
        struct ruling ruling = {.trial = ruling_claim_id(arena, id, i + 1, group->count),
                                .by = model_label(arena, joint->model),
                                .day = session->vault->today};

        if (joint->claims.items[i]->stage == STAGE_DECIDED)
            err =
                settle_verdict(session, group->items[i], joint->claims.items[i], &ruling, &ignored);
    }
    session->run->usage.trials += session->run->usage.claims > before;
    return err;
}

/* The group's claims as they stand now. Those that are gone are taken out of it. */
static struct error *refresh_group(struct memories *out, struct arena *arena,
                                   struct session *session, struct target_group *group)
{
    struct note_cache note_cache = {.arena = arena, .vault = session->vault};

    for (size_t i = 0; i < group->count; i++) {
        struct target *target = group->items[i];
        struct memory *memory;
        struct error *err = brief_find(&memory, &note_cache, brief_bookmark(target->memory));

        if (err)
            return err;
        target->is_passed_over = !memory || session->only_estimates;
        if (!memory)
            continue;
        group->items[out->count] = target;
        ARRAY_PUSH(arena, out, memory);
    }
    group->count = out->count;
    return NULL;
}

static struct error *hold_trial(struct session *session, struct arena *arena,
                                struct target_group *group)
{
    struct run_settings *run_settings = session->run_settings;
    struct trial_limits *limits = &run_settings->limits;
    struct memories claims = {0};
    struct error *err = refresh_group(&claims, arena, session, group);

    if (err || !claims.count)
        return err;

    struct joint_trial *joint = run_convene(arena, run_settings, &claims);
    size_t at_once = limits->claims;
    const char *unfinished = NULL;

    if (run_settings->dry_run)
        add_to_estimate(&session->run->usage.estimate, joint);
    if (session->only_estimates)
        return NULL;
    limits->tokens = tokens_left(session);
    limits->deadline_ms = session->deadline_ms;
    err = joint_trial_conduct(&unfinished, joint, limits);
    err = error_first(err, settle_verdicts(session, group, joint));
    if (!err && limits->claims < at_once)
        vault_warn(
            session->vault, "a trial of %zu claims ended early: %s; the next takes at most %zu",
            claims.count, text_or(unfinished, "a second opinion was cut off"), limits->claims);
    return err;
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

/* Passes over the claims that rest, and skips those of notes that cannot be written. */
static struct error *screen_targets(struct session *session)
{
    struct map writable = {0};
    struct error *err = NULL;

    ARRAY_EACH (target, &session->targets) {
        if (err || !wants_trial(session, target))
            continue;
        if (!session->named)
            err = must_rest(&target->is_passed_over, session, target->memory);
        session->run->usage.resting += target->is_passed_over;
        if (err || target->is_passed_over || map_get(&writable, target->memory->path))
            continue;
        err = skip_if_unwritable(session, target);
        if (!target->settled)
            map_put(&writable, session->arena, target->memory->path, target);
    }
    return err;
}

/* Empty if no claim wants a trial. */
static struct target_group next_group(struct session *session, struct arena *arena)
{
    struct target_group window = {0}, group = {0};
    struct memories waiting = {0};
    size_t most = session->run_settings->limits.claims, count;
    /* With a limit, exactly the head of the queue is tried. */
    size_t reach = claims_left(session) < GROUP_WINDOW ? claims_left(session) : GROUP_WINDOW;

    for (size_t i = 0; i < session->targets.count && window.count < reach; i++) {
        struct target *target = &session->targets.items[i];

        if (!wants_trial(session, target))
            continue;
        ARRAY_PUSH(arena, &window, target);
        ARRAY_PUSH(arena, &waiting, target->memory);
    }

    const size_t *places = claim_group_choose(&count, arena, &waiting, most);

    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(arena, &group, window.items[places[i]]);
    return group;
}

/* Does the next piece of work: qualification, a triage, or a trial. */
static struct error *take_step(struct session *session, struct arena *arena)
{
    struct run_settings *run_settings = session->run_settings;
    struct target_group group = next_group(session, arena);
    bool was_examined = run_settings->qualification.summary != NULL, may_apply = false;
    struct error *err = session->only_estimates ? NULL : run_may_apply(&may_apply, run_settings);

    /* Qualification may have spent the budget, or shown that the model needs smaller trials. */
    if (err || (!was_examined && run_settings->qualification.summary))
        return err;
    ARRAY_EACH (target, &group)
        if (may_apply && !session->named && needs_triage(session, *target))
            return triage(session, (*target)->memory->path);
    return hold_trial(session, arena, &group);
}

static size_t count_untried(const struct session *session)
{
    size_t count = 0;

    ARRAY_EACH (target, &session->targets)
        count += wants_trial(session, target);
    return count;
}

struct error *session_try(struct session *session)
{
    struct run_usage *usage = &session->run->usage;
    struct error *err = NULL;

    /* Without a model there is still an estimate to give. */
    session->only_estimates |= session->run_settings->dry_run && !session->run_settings->model;
    if (session->run_settings->model || session->only_estimates) {
        err = screen_targets(session);
        while (!err && count_untried(session)) {
            usage->stopped = spent_budget(session);
            if (usage->stopped)
                break;

            struct arena *arena = arena_new();

            err = take_step(session, arena);
            arena_free(arena);
        }
    }
    usage->untried =
        count_untried(session) + (session->only_estimates ? usage->estimate.claims : 0);
    return err;
}
