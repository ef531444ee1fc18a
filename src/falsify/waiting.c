#include "falsify/waiting.h"

#include "base/clock.h"
#include "change/check.h"
#include "change/record.h"
#include "index/index.h"
#include "query/due.h"

struct error *waiting_add(struct change *change, const struct memory *memory,
                          const struct ruling *ruling)
{
    struct arena *arena = change->arena;
    json_t *entry = json_new_object(arena);
    struct ledger ledger;
    struct error *err = vault_read_ledger(&ledger, arena, change->vault, VAULT_LEDGER_ID);

    if (err)
        return err;
    json_set_text(entry, "type", ENTRY_VERDICT);
    json_set_text(entry, "trial", ruling->trial);
    json_set_text(entry, "reasoner", ruling->by);
    json_set_text(entry, "memory", memory->id);
    json_set_text(entry, "words", memory->text_hash);
    json_set_text(entry, "date", clock_format_day(arena, ruling->day));
    json_object_set(entry, "verdict", verdict_to_json(arena, &ruling->verdict));
    ledger_add(&ledger, arena, entry, change->vault->now);
    return change_write_entry(change, VAULT_LEDGER_ID, entry);
}

const struct entry *waiting_entry(const struct memory *memory)
{
    const struct entry *latest = ledger_latest(&memory->ledger, ENTRY_TRIAL, memory->text_hash);

    if (!latest || !json_get_flag(latest->json, "waiting", false) || memory->dead ||
        memory->not_a_claim)
        return NULL;
    if (memory->measurement && memory->measurement->order > latest->order)
        return NULL;

    /* A survival is out of date once the check that it left has failed. */
    const struct entry *failure = measure_standing_failure(memory);

    if (json_object_get(latest->json, "check") && failure && failure->order > latest->order)
        return NULL;
    return latest;
}

struct error *waiting_load(struct waiting_verdicts *out, struct note_cache *note_cache)
{
    struct ledger ledger;
    struct error *err =
        vault_read_ledger(&ledger, note_cache->arena, note_cache->vault, VAULT_LEDGER_ID);

    *out = (struct waiting_verdicts){0};
    for (size_t i = 0; !err && i < ledger.count; i++) {
        const struct entry *entry = &ledger.items[i], *waiting;
        const char *id = json_get_text(entry->json, "memory");
        struct ruling ruling = {.trial = json_get_text(entry->json, "trial"),
                                .by = text_or(json_get_text(entry->json, "reasoner"), "someone"),
                                .day = entry->day};
        struct memory *memory = NULL;

        if (entry->withdrawn || !text_equal(entry->type, ENTRY_VERDICT) || !id || !ruling.trial ||
            (err = find_id(&memory, note_cache, id)) || !memory ||
            !(waiting = waiting_entry(memory)) ||
            !text_equal(json_get_text(waiting->json, "trial"), ruling.trial))
            continue;
        ruling.seen = memory;
        verdict_from_json(&ruling.verdict, note_cache->arena,
                          json_object_get(entry->json, "verdict"));
        ARRAY_PUSH(note_cache->arena, out, ruling);
    }
    return err;
}

struct error *waiting_of_trial(struct strings *out, struct arena *arena, struct vault *vault,
                               const char *trial)
{
    struct note_cache note_cache = {.arena = arena, .vault = vault};
    struct waiting_verdicts waiting_verdicts;
    struct error *err;

    *out = (struct strings){0};
    if ((err = index_fresh(vault)) || (err = waiting_load(&waiting_verdicts, &note_cache)))
        return err;
    ARRAY_EACH (ruling, &waiting_verdicts)
        if (text_starts_with(ruling->trial, arena_printf(arena, "%s-", trial)))
            ARRAY_PUSH(arena, out, ruling->trial);
    if (!out->count)
        ARRAY_PUSH(arena, out, trial);
    return NULL;
}

struct verdict waiting_as_accepted(const struct verdict *verdict)
{
    struct verdict accepted = *verdict;

    if (verdict->outcome == OUTCOME_REFUTED)
        accepted.effect = EFFECT_BURY;
    if (verdict->effect == EFFECT_ASK)
        accepted.effect = verdict->replacement ? EFFECT_REFINE : EFFECT_SET_ASIDE;
    return accepted;
}

struct waiting_settlement {
    const char *trial;
    bool accept;
    struct result *result;
};

static struct error *find_ruling(struct ruling *out, struct change *change, const char *trial)
{
    struct waiting_verdicts waiting_verdicts;
    struct error *err = waiting_load(&waiting_verdicts, &change->note_cache);
    size_t matches = 0;

    ARRAY_EACH (ruling, &waiting_verdicts) {
        if (*trial && text_starts_with(ruling->trial, trial)) {
            *out = *ruling;
            matches++;
        }
    }
    if (err || matches == 1)
        return err;
    if (matches)
        return error_new(ERROR_INPUT, "'%s' begins %zu trials; give more of it", trial, matches);
    return error_new(ERROR_MISSING,
                     "no verdict of a trial '%s' is waiting: it was settled, or its claim has "
                     "changed; see 'doxa review --list'",
                     trial);
}

/* Withdraws what the verdict did while it waited: its dispute, or the check that it left. */
static struct error *decline(struct change *change, struct memory *memory,
                             const struct ruling *ruling)
{
    struct strings effects = {0};

    ARRAY_EACH (entry, &memory->ledger) {
        bool had_effect =
            text_equal(entry->type, ENTRY_DEFEATER) || json_object_get(entry->json, "check");

        if (had_effect && !entry->withdrawn &&
            text_equal(json_get_text(entry->json, "trial"), ruling->trial))
            ARRAY_PUSH(change->arena, &effects, entry->id);
    }
    change_describe(change, "Decline a verdict on: %s", memory->text);
    change_report(change, memory);
    return record_withdrawal(change, memory, &effects, "declined in review");
}

static struct error *settle_step(struct change *change, void *context)
{
    const struct waiting_settlement *settlement = context;
    struct ruling ruling = {0};
    struct memory *memory;
    struct roots *roots = arena_alloc(change->arena, sizeof *roots);
    struct error *err;

    if ((err = find_ruling(&ruling, change, settlement->trial)) ||
        (err = roots_load(roots, change->arena, change->vault, NULL)) ||
        (err = change_find(&memory, change, ruling.seen)) ||
        (err = ruling_note(change, memory, &ruling, false, !settlement->accept)))
        return err;
    ruling.verdict = waiting_as_accepted(&ruling.verdict);
    ruling.verdict.remark = NULL;
    *settlement->result =
        (struct result){.memory = memory,
                        .by = "review",
                        .trial = ruling.trial,
                        .transcript = ruling_transcript_path(change->arena, &ruling),
                        .verdict = ruling.verdict,
                        .effect = settlement->accept ? ruling.verdict.effect : EFFECT_NONE};
    change_detail(change, "trial: %s, by %s", settlement->result->transcript, ruling.by);
    return settlement->accept ? ruling_enact(change, memory, roots, &ruling)
                              : decline(change, memory, &ruling);
}

struct error *waiting_settle(struct result *out, struct arena *arena, struct vault *vault,
                             const char *trial, bool accept, bool dry_run)
{
    struct waiting_settlement settlement = {trial, accept, out};
    struct receipt receipt;
    struct error *err =
        change_run(&receipt, arena, vault, "review", dry_run, settle_step, &settlement);

    if (!err)
        result_take(out, &receipt);
    return err;
}
