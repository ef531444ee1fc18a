#include "falsify/run_settings.h"

struct error *run_may_apply(bool *out, struct run_settings *run_settings)
{
    struct trial_limits limits = {.steps = run_settings->steps};
    struct error *err = NULL;

    *out = !run_settings->proposes;
    if (run_settings->proposes || run_settings->trusts_model || !run_settings->model)
        return NULL;
    if (!run_settings->qualification.summary)
        err = qualify_model(&run_settings->qualification, run_settings->arena, run_settings->model,
                            &limits, run_settings->vault->now, run_settings->requalifies);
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

struct error *run_apply_verdict(struct result *out, struct arena *arena,
                                struct run_settings *run_settings, struct ruling *ruling,
                                const struct trial *trial, const char *hold)
{
    struct verdict *verdict = &ruling->verdict;
    bool may_apply;
    struct error *err = run_may_apply(&may_apply, run_settings);

    if (err)
        return err;
    *verdict = trial->verdict;
    ruling->transcript = trial->transcript.data;
    if (verdict_buries(verdict) && burial_was_undone(arena, run_settings->vault, ruling->seen))
        hold = "An earlier burial of these words was undone.";
    if (hold)
        verdict_remark(verdict, arena, hold);
    verdict->needs_review |= hold || !may_apply;
    return ruling_apply(out, arena, run_settings->vault, &run_settings->roots, ruling,
                        run_settings->dry_run);
}
