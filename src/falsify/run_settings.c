#include "falsify/run_settings.h"

#include "anchor/audit.h"
#include "base/clock.h"
#include "change/check.h"
#include "falsify/brief.h"
#include "falsify/gather.h"
#include "falsify/transcript.h"
#include "history/ages.h"

struct run_settings *run_settings_new(struct arena *arena, struct vault *vault, bool dry_run)
{
    struct run_settings *run_settings = arena_alloc(arena, sizeof *run_settings);

    *run_settings =
        (struct run_settings){.arena = arena,
                              .vault = vault,
                              .limits = {.steps = DEFAULT_STEPS, .claims = CLAIMS_IN_A_TRIAL},
                              .dry_run = dry_run};
    return run_settings;
}

struct error *run_load_queue(struct due_queue *out, struct run_settings *run_settings)
{
    struct vault *vault = run_settings->vault;
    struct audit_report report;
    struct error *err = history_date_claims(vault);

    *out = (struct due_queue){0};
    if (!err && saved_audited_at(saved_of_vault(vault)) < vault->now - SECONDS_PER_DAY)
        err = audit_vault(&report, run_settings->arena, vault, &run_settings->roots);
    return err ? err : query_due(out, run_settings->arena, vault, &run_settings->roots, true);
}

struct trial *run_add_claim(struct joint_trial *joint, const struct run_settings *run_settings,
                            const struct memory *memory)
{
    struct brief brief = brief_of(joint->arena, run_settings->vault, &run_settings->roots, memory);

    prober_prefer_root(joint->prober, measure_root(memory));
    return joint_trial_add(joint, &brief);
}

struct joint_trial *run_convene(struct arena *arena, const struct run_settings *run_settings,
                                const struct memories *claims)
{
    struct vault *vault = run_settings->vault;
    struct prober *prober = prober_new(arena, vault, &run_settings->roots, vault->now);
    struct joint_trial *joint = joint_trial_new(arena, prober, run_settings->model, vault->now);

    ARRAY_EACH (memory, claims)
        run_add_claim(joint, run_settings, *memory);
    if (claims->count)
        gather_evidence(joint);
    return joint;
}

struct error *run_may_apply(bool *out, struct run_settings *run_settings)
{
    struct error *err = NULL;

    *out = !run_settings->proposes;
    if (run_settings->proposes || run_settings->trusts_model || !run_settings->model)
        return NULL;
    if (!run_settings->qualification.summary)
        err = qualify_model(&run_settings->qualification, run_settings->arena, run_settings->model,
                            &run_settings->limits, run_settings->vault->now,
                            run_settings->requalifies);
    *out = run_settings->qualification.passed;
    return err;
}

/* An undo may leave the claim without its id, which can be worked out again. */
static bool burial_was_undone(struct arena *arena, const struct vault *vault,
                              const struct memory *memory)
{
    struct ledger ledger = memory->ledger;

    if (!memory->id)
        error_free(vault_read_ledger(
            &ledger, arena, vault,
            stamp_mint_id(arena, memory->path, memory->text_hash, (unsigned)memory->occurrence)));
    ARRAY_EACH (entry, &ledger)
        if (entry->withdrawn && text_equal(entry->type, ENTRY_RETRACTION) &&
            text_equal(entry->text_hash, memory->text_hash))
            return true;
    return false;
}

/* The world cannot make a rule, a record or a plan false. */
static const char *role_hold(struct arena *arena, const struct memory *memory,
                             const struct verdict *verdict)
{
    if (memory->role == ROLE_FACT ||
        !(verdict_buries(verdict) || verdict->effect == EFFECT_DISPUTE))
        return NULL;
    return arena_printf(arena, "It reads as a %s, which only a person rewrites.",
                        role_name(memory->role));
}

struct error *run_apply_verdict(struct result *out, struct run_settings *run_settings,
                                struct ruling *ruling, struct trial *trial, const char *hold,
                                struct map *ignored)
{
    struct arena *arena = trial->arena;
    struct verdict *verdict = &ruling->verdict;
    bool may_apply;
    struct error *err = run_may_apply(&may_apply, run_settings);

    if (err)
        return err;
    ruling->transcript = transcript_close(trial, ignored);
    *verdict = trial->verdict;
    hold = text_or(role_hold(arena, ruling->seen, verdict), hold);
    if (verdict_buries(verdict) && burial_was_undone(arena, run_settings->vault, ruling->seen))
        hold = "An earlier burial of these words was undone.";
    if (hold)
        verdict_remark(verdict, arena, hold);
    if (hold || !may_apply) {
        verdict->needs_review = true;
        verdict->watches_meanwhile = false;
    }
    return ruling_apply(out, arena, run_settings->vault, &run_settings->roots, ruling,
                        run_settings->dry_run);
}
