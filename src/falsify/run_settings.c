#include "falsify/run_settings.h"

struct error *court_may_apply(bool *out, struct court *court)
{
    struct trial_limits limits = {.steps = court->steps};
    struct error *err = NULL;

    *out = !court->proposes;
    if (court->proposes || court->trusts_model || !court->model)
        return NULL;
    if (!court->qualification.summary)
        err = qualify_model(&court->qualification, court->arena, court->model, &limits,
                            court->vault->now, court->requalifies);
    *out = court->qualification.passed;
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
            stamp_mint_id(arena, memory->path, memory->words, (unsigned)memory->occurrence)));
    ARRAY_EACH (entry, &ledger)
        if (entry->withdrawn && text_equal(entry->type, ENTRY_RETRACTION) &&
            text_equal(entry->words, memory->words))
            return true;
    return false;
}

struct error *court_rule(struct result *out, struct arena *arena, struct court *court,
                         struct ruling *ruling, const struct trial *trial, const char *hold)
{
    struct verdict *verdict = &ruling->verdict;
    bool may_apply;
    struct error *err = court_may_apply(&may_apply, court);

    if (err)
        return err;
    *verdict = trial->verdict;
    ruling->transcript = trial->transcript.data;
    if (verdict_buries(verdict) && burial_was_undone(arena, court->vault, ruling->seen))
        hold = "An earlier burial of these words was undone.";
    if (hold)
        verdict_remark(verdict, arena, hold);
    verdict->needs_review |= hold || !may_apply;
    return ruling_apply(out, arena, court->vault, &court->roots, ruling, court->dry_run);
}
