/* From the audit's findings to disputes, and back once a reference resolves again. */
#include "change/audit.h"

#include "index/index.h"
#include "memory/list.h"

struct planner {
    struct arena *arena;
    const struct audit_report *report;
    const struct roots *roots;
    struct map dead; /* from "path:line" of a claim to its first dead reference */
};

struct audit_request {
    struct audit_actions planned, *done;
};

static char *place_key(struct arena *arena, const char *path, size_t line)
{
    return arena_printf(arena, "%s:%zu", path, line);
}

static char *evidence_of(struct arena *arena, const struct audit_finding *finding)
{
    return arena_printf(arena, "commit %.12s", finding->commit);
}

static bool is_objection(const struct entry *entry, const struct memory *memory)
{
    return text_equal(entry->channel, CHANNEL_AUDIT) &&
           text_equal(entry->text_hash, memory->text_hash);
}

static const struct entry *standing_objection(const struct memory *memory)
{
    const struct entry *last = NULL;

    ARRAY_EACH (entry, &memory->ledger)
        if (!entry->withdrawn && is_objection(entry, memory))
            last = entry;
    return last;
}

/* Someone looked after the objection was raised, and found the claim true all the same. */
static bool is_overruled(const struct memory *memory, const struct entry *objection)
{
    ARRAY_EACH (entry, &memory->ledger)
        if (entry > objection && !entry->withdrawn && !entry->channel && entry_supports(entry) &&
            text_equal(entry->text_hash, memory->text_hash) &&
            text_equal(json_get_text(entry->json, "verified"), "measured"))
            return true;
    return false;
}

/* Each removal is held against a claim once, so that taking the dispute back lasts. */
static bool was_raised(struct arena *arena, const struct memory *memory,
                       const struct audit_finding *finding)
{
    ARRAY_EACH (entry, &memory->ledger)
        if (is_objection(entry, memory) &&
            text_equal(json_get_text(entry->json, "evidence"), evidence_of(arena, finding)))
            return true;
    return false;
}

static bool plan_for(struct audit_action *out, const struct planner *planner,
                     const struct memory *memory)
{
    const struct entry *objection = standing_objection(memory);

    *out = (struct audit_action){
        memory, map_get(&planner->report->roots, memory->path),
        .dead = map_get(&planner->dead, place_key(planner->arena, memory->path, memory->line))};
    if (!out->root || memory->dead || !text_equal(memory->holder, HOLDER_SELF) ||
        !roots_on_host(planner->roots, json_get_text(memory->scope, "host")))
        return false;
    if (out->dead && !memory->not_a_claim && !was_raised(planner->arena, memory, out->dead))
        return true;

    bool lifted = objection && text_equal(json_get_text(objection->json, "root"), out->root) &&
                  (!out->dead || memory->not_a_claim || is_overruled(memory, objection));

    out->dead = NULL;
    return lifted;
}

static bool needs_action(const struct memory *memory, const void *planner)
{
    return plan_for(&(struct audit_action){0}, planner, memory);
}

struct error *audit_plan(struct audit_actions *out, struct arena *arena, struct vault *vault,
                         const struct roots *roots, const struct audit_report *report)
{
    struct planner planner = {arena, report, roots, {0}};
    struct audit_action action;
    struct memories memories;

    for (size_t i = report->findings.count; i > 0; i--) {
        const struct audit_finding *finding = &report->findings.items[i - 1];

        if (finding->level == AUDIT_DEAD && finding->claim_line)
            map_put(&planner.dead, arena, place_key(arena, finding->path, finding->claim_line),
                    finding);
    }

    struct error *err =
        query_walk(&memories, arena, vault,
                   (struct walk){needs_action, &planner, .watched_only = !planner.dead.count});

    *out = (struct audit_actions){0};
    ARRAY_EACH (memory, &memories)
        if (plan_for(&action, &planner, *memory))
            ARRAY_PUSH(arena, out, action);
    return err;
}

static struct error *lift(struct change *change, struct memory *memory)
{
    struct strings entries = {0};

    ARRAY_EACH (entry, &memory->ledger)
        if (!entry->withdrawn && is_objection(entry, memory))
            ARRAY_PUSH(change->arena, &entries, entry->id);
    change_detail(change, "lifted the audit's dispute of %s:%zu", memory->path, memory->line);
    return record_withdrawal(change, memory, &entries,
                             "the audit no longer holds it against the claim");
}

struct error *record_audit(bool *done, struct change *change, const struct audit_action *action)
{
    const struct audit_finding *dead = action->dead;
    struct memory *memory;
    struct error *err = change_find(&memory, change, action->memory);

    *done =
        !err && memory && !memory->dead &&
        (dead ? !was_raised(change->arena, memory, dead) : standing_objection(memory) != NULL) &&
        !error_failed(change_may_write(change, memory->path));
    if (!*done)
        return err;
    if (!dead)
        return lift(change, memory);

    const struct new_evidence new_evidence = {.verified = VERIFIED_MEASURED,
                                              .evidence = evidence_of(change->arena, dead),
                                              .reason = audit_describe(change->arena, dead),
                                              .witnessed = true,
                                              .root = action->root,
                                              .channel = CHANNEL_AUDIT};

    change_detail(change, "disputed %s:%zu: %s", memory->path, memory->line, new_evidence.reason);
    return record_dispute(change, memory, &new_evidence);
}

static struct error *record_planned(struct change *change, void *context)
{
    const struct audit_request *request = context;

    *request->done = (struct audit_actions){0};
    ARRAY_EACH (action, &request->planned) {
        bool done;
        struct error *err = record_audit(&done, change, action);

        if (err)
            return err;
        if (done) {
            ARRAY_PUSH(change->arena, request->done, *action);
            change_report(change, action->memory);
        }
    }
    change_describe(change, "Audit the references of %s",
                    text_count(change->arena, request->done->count, "claim"));
    return NULL;
}

struct error *change_audit(struct audit_actions *done, struct arena *arena, struct vault *vault,
                           const struct audit_orders *orders)
{
    struct audit_request request = {.done = done};
    struct audit_report report;
    struct receipt receipt;
    struct error *err;

    *done = (struct audit_actions){0};
    if ((err = index_fresh(vault)) || (err = audit_vault(&report, arena, vault, orders->roots)) ||
        (err = audit_plan(&request.planned, arena, vault, orders->roots, &report)) ||
        !request.planned.count ||
        (err = change_run(&receipt, arena, vault, orders->verb, orders->dry_run, record_planned,
                          &request)))
        return err;
    for (size_t i = 0; i < done->count; i++) {
        struct audit_action *action = &done->items[i];

        action->memory = receipt.memories.items[i];
        action->reason = action->dead ? audit_describe(arena, action->dead) : NULL;
        action->commit = receipt.commit;
        action->diff = i ? NULL : receipt.diff;
    }
    return NULL;
}
