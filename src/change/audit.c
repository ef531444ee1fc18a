#include "change/audit.h"

#include "base/hash.h"
#include "change/bury.h"
#include "index/index.h"
#include "memory/anchoring.h"
#include "memory/list.h"

/* What is kept with saved_told: the unwritten disputes and the warnings that were reported, and the
 * corrections that were made. */
#define TOLD_WARNINGS "warnings"
#define TOLD_DISPUTES "disputes"
#define TOLD_CORRECTIONS "corrections"

struct audit_planner {
    struct arena *arena;
    struct vault *vault;
    const struct audit_orders *orders;
    struct audit_report report;
    json_t *disputes, *corrections; /* each an object whose keys come from claim_key */
    struct audit_actions to_write, *done;
};

static const char *claim_key(struct arena *arena, const struct memory *memory)
{
    const char *place = arena_printf(arena, "%s\n%s\n%lld", memory->path, memory->text_hash,
                                     (long long)memory->occurrence);

    return hash_hex(arena, span_of(place), 16);
}

static const struct entry *standing_objection(const struct memory *memory)
{
    const struct entry *last = NULL;

    ARRAY_EACH (entry, &memory->ledger)
        if (!entry->withdrawn && anchoring_is_objection(entry, memory))
            last = entry;
    return last;
}

/* Someone looked after the objection was raised, and found the claim true all the same. */
static bool is_overruled(const struct memory *memory, const struct entry *objection)
{
    ARRAY_EACH (entry, &memory->ledger)
        if (entry > objection && entry_measures_words(entry, memory->text_hash))
            return true;
    return false;
}

static const struct anchor *dead_anchor(const struct memory *memory)
{
    return anchoring_applies(memory) ? memory->anchored->dead : NULL;
}

static bool is_disputed_by_audit(const struct memory *memory)
{
    const struct entry *objection = standing_objection(memory);

    if (objection)
        return !is_overruled(memory, objection);
    return text_equal(json_get_text(memory->dispute, "channel"), CHANNEL_AUDIT);
}

static bool is_ordered(const struct audit_orders *orders, const struct memory *memory)
{
    if (!orders->only)
        return true;
    ARRAY_EACH (named, orders->only)
        if (text_equal((*named)->path, memory->path) &&
            text_equal((*named)->text_hash, memory->text_hash))
            return true;
    return false;
}

static bool may_need_action(const struct memory *memory, const void *context)
{
    const struct audit_planner *planner = context;

    if (memory->dead || !is_ordered(planner->orders, memory))
        return false;
    return dead_anchor(memory) || standing_objection(memory) ||
           (json_object_size(planner->disputes) &&
            json_object_get(planner->disputes, claim_key(planner->arena, memory)));
}

static struct new_evidence objection_of(struct arena *arena, const struct audit_action *action)
{
    return (struct new_evidence){.verified = VERIFIED_MEASURED,
                                 .evidence = anchoring_evidence(arena, action->dead),
                                 .reason = anchoring_objection(arena, action->dead),
                                 .witnessed = true,
                                 .root = action->root,
                                 .channel = CHANNEL_AUDIT};
}

struct audit_correction {
    const struct audit_action *action;
    const char *text;
};

/* Correcting a claim renumbers the later ones that repeat it, but moves no line. */
static struct error *find_on_its_line(struct memory **out, struct change *change,
                                      const struct memory *seen)
{
    struct error *err = change_find(out, change, seen);
    struct loaded_note *note;

    if (err || !seen->occurrence || (err = note_cache_load(&note, &change->note_cache, seen->path)))
        return err;
    ARRAY_EACH (memory, &note->claims)
        if (memory->line == seen->line && text_equal(memory->text_hash, seen->text_hash))
            *out = memory;
    return NULL;
}

static struct error *write_correction(struct change *change, void *context)
{
    const struct audit_correction *correction = context;
    const struct audit_action *action = correction->action;
    struct arena *arena = change->arena;
    struct new_evidence refutation = objection_of(arena, action);
    /* Whether the new words are measured is for their own anchors to say. They may lie in a
     * tombstone, if a value has gone back to what it was. */
    struct new_claim new_claim = {
        .text = correction->text,
        .force = true,
        .new_evidence = {.verified = VERIFIED_CLAIMED, .evidence = action->dead->evidence}};
    struct burial burial = {.new_claim = &new_claim,
                            .refutation = &refutation,
                            .reason = anchor_describe(arena, action->dead)};
    struct memory *memory, *tombstone, *replacement;
    struct error *err = find_on_its_line(&memory, change, action->memory);

    if (err || !memory || memory->dead)
        return err;
    change_describe(change, "Correct: %s", memory->text);
    if ((err = change_may_write(change, memory->path)) ||
        (err = bury(&tombstone, &replacement, change, memory, &burial)))
        return err;
    change_report(change, tombstone);
    change_report(change, replacement);
    return NULL;
}

struct error *audit_correct(struct audit_action *action, struct arena *arena, struct vault *vault,
                            const char *corrected, const struct audit_orders *orders)
{
    struct receipt receipt;
    struct error *err = change_run(&receipt, arena, vault, orders->verb, orders->dry_run,
                                   write_correction, &(struct audit_correction){action, corrected});

    if (err && err->kind != ERROR_SYSTEM) {
        vault_warn(vault, "not corrected: %s", error_take(arena, err));
        return NULL;
    }
    if (err || !receipt.replacement)
        return err;
    action->memory = receipt.memory;
    action->replacement = receipt.replacement;
    action->commit = receipt.commit;
    action->diff = receipt.diff;
    return NULL;
}

/* Tells a correction from the same one after the value has gone back and forth. */
static const char *correction_name(struct arena *arena, const struct saved_claim *saved)
{
    return arena_printf(arena, "%s %s", text_or(saved->dead->commit, ""), saved->correction);
}

/* A claim with a check is left to it, since the check would not survive the correction. */
static bool should_correct(const struct audit_planner *planner, const struct memory *memory)
{
    const struct saved_claim *saved = memory->anchored;

    return planner->orders->corrects && dead_anchor(memory) && saved->correction &&
           saved->is_committed && is_disputed_by_audit(memory) && !memory->check &&
           !memory->rule->read_only && !vault_is_private(planner->vault, memory->path) &&
           !text_equal(json_get_text(planner->corrections, claim_key(planner->arena, memory)),
                       correction_name(planner->arena, saved));
}

/* Plans what the ledger is to be told, or else reports a dispute that is only derived. */
static void plan_dispute(struct audit_planner *planner, const struct memory *memory)
{
    struct arena *arena = planner->arena;
    const struct entry *objection = standing_objection(memory);
    const char *key = claim_key(arena, memory), *told = json_get_text(planner->disputes, key);
    const char *root = map_get(&planner->report.roots, memory->path);
    bool is_written =
        (planner->vault->settings.commits || memory->stamp_place != STAMP_IN_LEDGER) &&
        !memory->rule->read_only && !vault_is_private(planner->vault, memory->path);
    struct audit_action action = {
        .memory = memory, .seen = memory, .root = root, .dead = dead_anchor(memory)};

    if (action.dead)
        action.root = memory->anchored->root;
    if (action.dead && is_written && !anchoring_was_raised(arena, memory, action.dead)) {
        ARRAY_PUSH(arena, &planner->to_write, action);
    } else if (objection) {
        bool is_answered = !action.dead || is_overruled(memory, objection);

        action.dead = NULL;
        if (is_answered && root && text_equal(json_get_text(objection->json, "root"), root))
            ARRAY_PUSH(arena, &planner->to_write, action);
    } else if (action.dead && is_disputed_by_audit(memory)) {
        const char *reason = anchoring_objection(arena, action.dead);

        if (!text_equal(told, reason))
            ARRAY_PUSH(arena, planner->done, action);
        json_set_text(planner->disputes, key, reason);
    } else if (told) {
        action.dead = NULL;
        ARRAY_PUSH(arena, planner->done, action);
        json_object_del(planner->disputes, key);
    }
}

static struct error *act_on(struct audit_planner *planner, const struct memory *memory)
{
    struct arena *arena = planner->arena;

    if (should_correct(planner, memory)) {
        const struct saved_claim *saved = memory->anchored;
        struct audit_action action = {
            .memory = memory, .seen = memory, .root = saved->root, .dead = saved->dead};
        struct error *err =
            audit_correct(&action, arena, planner->vault, saved->correction, planner->orders);

        if (err)
            return err;
        json_set_text(planner->corrections, claim_key(arena, memory),
                      correction_name(arena, saved));
        if (action.replacement) {
            json_object_del(planner->disputes, claim_key(arena, memory));
            ARRAY_PUSH(arena, planner->done, action);
            return NULL;
        }
    }
    plan_dispute(planner, memory);
    return NULL;
}

static struct error *lift(struct change *change, struct memory *memory)
{
    struct strings entries = {0};

    ARRAY_EACH (entry, &memory->ledger)
        if (!entry->withdrawn && anchoring_is_objection(entry, memory))
            ARRAY_PUSH(change->arena, &entries, entry->id);
    change_detail(change, "lifted the audit's dispute of %s:%zu", memory->path, memory->line);
    return record_withdrawal(change, memory, &entries,
                             "the audit no longer holds it against the claim");
}

/* Whether the action still has something to tell the ledger, now that the lock is held. */
static bool is_still_needed(struct change *change, const struct memory *memory,
                            const struct audit_action *action)
{
    if (!memory || memory->dead || error_failed(change_may_write(change, memory->path)))
        return false;
    if (action->dead)
        return !anchoring_was_raised(change->arena, memory, action->dead);
    return standing_objection(memory) != NULL;
}

struct audit_writing {
    const struct audit_actions *planned;
    struct audit_actions written;
};

static struct error *write_disputes(struct change *change, void *context)
{
    struct audit_writing *writing = context;

    writing->written.count = 0;
    ARRAY_EACH (action, writing->planned) {
        struct memory *memory;
        struct error *err = change_find(&memory, change, action->memory);

        if (err)
            return err;
        if (!is_still_needed(change, memory, action))
            continue;
        if (action->dead) {
            struct new_evidence objection = objection_of(change->arena, action);

            change_detail(change, "disputed %s:%zu: %s", memory->path, memory->line,
                          objection.reason);
            err = record_dispute(change, memory, &objection);
        } else {
            err = lift(change, memory);
        }
        if (err)
            return err;
        ARRAY_PUSH(change->arena, &writing->written, *action);
        writing->written.items[writing->written.count - 1].memory = memory;
        change_report(change, memory);
    }
    change_describe(change, "Audit the anchors of %s",
                    text_count(change->arena, writing->written.count, "claim"));
    return NULL;
}

static struct error *write_planned(struct audit_planner *planner)
{
    struct audit_writing writing = {.planned = &planner->to_write};
    struct receipt receipt;
    struct error *err = change_run(&receipt, planner->arena, planner->vault, planner->orders->verb,
                                   planner->orders->dry_run, write_disputes, &writing);

    for (size_t i = 0; !err && i < writing.written.count; i++) {
        struct audit_action action = writing.written.items[i];

        action.memory = receipt_latest(&receipt, action.memory);
        action.commit = receipt.commit;
        action.diff = i ? NULL : receipt.diff;
        ARRAY_PUSH(planner->arena, planner->done, action);
    }
    return err;
}

/* Warns of what is dead in a rule, a heading or a label, which are never disputed, and of where the
 * audit could not look. Each is told once. */
static void warn_of_the_rest(const struct audit_planner *planner)
{
    struct arena *arena = planner->arena;
    struct saved_anchors *saved = saved_of_vault(planner->vault);
    json_t *told = saved_told(arena, saved, TOLD_WARNINGS), *standing = json_new_object(arena);
    struct audit_report report = planner->report;

    ARRAY_EACH (finding, &report.findings) {
        if (finding->anchor.level != LEVEL_DEAD ||
            (finding->claim_hash && finding->role == ROLE_FACT))
            continue;

        const char *key =
            arena_printf(arena, "%s %s", finding->path, anchor_reason(arena, &finding->anchor));

        json_set_flag(standing, key, true);
        if (!json_object_get(told, key))
            vault_warn(planner->vault, "%s:%zu: %s", finding->path, finding->anchor.line,
                       finding_describe(arena, finding));
    }
    /* The index has named the notes that cannot be read. */
    report.unread.count = 0;

    struct strings gaps = audit_gaps(arena, &report);

    ARRAY_EACH (gap, &gaps) {
        json_set_flag(standing, *gap, true);
        if (!json_object_get(told, *gap))
            vault_warn(planner->vault, "%s", *gap);
    }
    if (!planner->orders->dry_run)
        saved_keep_told(saved, TOLD_WARNINGS, standing);
}

/* The new words need anchors of their own. */
static struct error *bind_replacements(const struct audit_planner *planner)
{
    struct strings paths = {0};

    ARRAY_EACH (action, planner->done)
        if (action->replacement)
            ARRAY_PUSH(planner->arena, &paths, action->replacement->path);
    if (!paths.count)
        return NULL;
    return audit_notes(planner->arena, planner->vault, planner->orders->roots, &paths);
}

static struct error *bind_ordered(struct audit_planner *planner)
{
    const struct audit_orders *orders = planner->orders;
    struct vault *vault = planner->vault;
    struct strings only = {0};

    if (orders->only)
        ARRAY_EACH (memory, orders->only)
            ARRAY_PUSH(planner->arena, &only, vault_path(planner->arena, vault, (*memory)->path));
    return audit_run(&planner->report, planner->arena,
                     &(struct audit_request){.folder = vault->folder,
                                             .vault = vault,
                                             .roots = orders->roots,
                                             .only = orders->only ? &only : NULL,
                                             .saved = saved_of_vault(vault)});
}

static int by_place(const void *left, const void *right)
{
    const struct memory *a = ((const struct audit_action *)left)->seen;
    const struct memory *b = ((const struct audit_action *)right)->seen;
    int order = strcmp(a->path, b->path);

    return order ? order : COMPARE(a->line, b->line);
}

struct error *change_audit(struct audit_actions *done, struct arena *arena, struct vault *vault,
                           const struct audit_orders *orders)
{
    struct saved_anchors *saved = saved_of_vault(vault);
    struct audit_planner planner = {.arena = arena,
                                    .vault = vault,
                                    .orders = orders,
                                    .disputes = saved_told(arena, saved, TOLD_DISPUTES),
                                    .corrections = saved_told(arena, saved, TOLD_CORRECTIONS),
                                    .done = done};
    struct memories memories;
    struct error *err;

    *done = (struct audit_actions){0};
    if ((err = index_fresh(vault)) || (err = bind_ordered(&planner)) ||
        (err = query_walk(&memories, arena, vault,
                          (struct walk){may_need_action, &planner, .watched_only = true})))
        return err;
    for (size_t i = 0; !err && i < memories.count; i++)
        err = act_on(&planner, memories.items[i]);
    if (!err && planner.to_write.count)
        err = write_planned(&planner);
    ARRAY_SORT(done, by_place);
    ARRAY_EACH (action, done)
        action->reason = action->dead ? anchoring_objection(arena, action->dead) : NULL;
    if (!err && !orders->only)
        warn_of_the_rest(&planner);
    if (orders->dry_run)
        return err;
    saved_keep_told(saved, TOLD_DISPUTES, planner.disputes);
    saved_keep_told(saved, TOLD_CORRECTIONS, planner.corrections);
    return err ? err : bind_replacements(&planner);
}
