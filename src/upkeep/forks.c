#include "upkeep/forks.h"

#include "base/clock.h"
#include "change/link.h"
#include "history/merging.h"
#include "index/lookup.h"
#include "memory/graph.h"
#include "upkeep/missing.h"
#include "vault/settings_notes.h"

/* In a tombstone's ledger: its `successors` have been made rivals, and need not be again. */
#define ENTRY_FORK "fork"
#define RULE_FORK "replacement"

/* The ids of the memories that have replaced it. */
static struct strings successors_of(struct arena *arena, const struct ledger *ledger)
{
    struct strings ids = {0};

    ARRAY_EACH (entry, ledger)
        if (!entry->withdrawn && text_equal(entry->type, ENTRY_RETRACTION) &&
            json_get_text(entry->json, "by"))
            ARRAY_PUSH(arena, &ids, json_get_text(entry->json, "by"));
    strings_sort_unique(&ids);
    return ids;
}

static bool is_recorded(struct arena *arena, const struct ledger *ledger, const char *a,
                        const char *b)
{
    ARRAY_EACH (entry, ledger) {
        struct strings ids = json_strings(arena, json_object_get(entry->json, "successors"));

        if (text_equal(entry->type, ENTRY_FORK) && strings_contain(&ids, a) &&
            strings_contain(&ids, b))
            return true;
    }
    return false;
}

/* What stands for that id now, if it is alive and may be written; else NULL. */
static struct error *find_heir(struct memory **out, struct change *change, const char *id)
{
    const struct memory *end = NULL;
    struct error *err = find_id(out, &change->note_cache, id);

    if (!err && *out)
        err = find_chain_end(&end, &change->note_cache, *out);
    *out = NULL;
    if (err || !end || end->dead || error_failed(change_may_write(change, end->path)))
        return err;
    return change_find(out, change, end);
}

static struct error *make_rivals(struct rivalries *out, struct change *change, const char *dead,
                                 const char *first, const char *second)
{
    struct memory *a, *b;
    struct error *err;

    if ((err = find_heir(&a, change, first)) || (err = find_heir(&b, change, second)) || !a || !b ||
        text_equal(a->text_hash, b->text_hash) ||
        conflict_dismissal(change->arena, change->vault, a, b))
        return err;
    if (!graph_link_between(a, b, RELATION_CONTRADICTS) &&
        (err = record_link(change, a, b,
                           &(struct link){RELATION_CONTRADICTS, 1,
                                          arena_printf(change->arena, "both replaced %s", dead),
                                          RULE_FORK})))
        return err;
    change_detail(change, "%s and %s both replaced %s", a->id, b->id, dead);
    if (out)
        ARRAY_PUSH(change->arena, out, (struct rivalry){dead, a->id, b->id});
    return NULL;
}

static struct error *record_fork(struct rivalries *out, struct change *change, const char *id)
{
    struct arena *arena = change->arena;
    struct ledger ledger;
    struct error *err = vault_read_ledger(&ledger, arena, change->vault, id);
    struct strings successors = successors_of(arena, &ledger);
    bool is_new = false;

    for (size_t i = 0; i < successors.count; i++) {
        for (size_t k = 0; !err && k < i; k++) {
            if (is_recorded(arena, &ledger, successors.items[k], successors.items[i]))
                continue;
            is_new = true;
            err = make_rivals(out, change, id, successors.items[k], successors.items[i]);
        }
    }
    if (err || !is_new)
        return err;

    json_t *entry = json_own(arena, json_pack("{sssssO}", "type", ENTRY_FORK, "memory", id,
                                              "successors", strings_json(arena, &successors)));

    ledger_add(&ledger, arena, entry, change->vault->now);
    return change_write_entry(change, id, entry);
}

/* The id of a tombstone whose ledger names more than one successor, or NULL. */
static const char *forked_id(struct arena *arena, const struct vault *vault, const char *path)
{
    struct arena *scratch = arena_new();
    struct ledger ledger = {0};
    struct note note = {0};
    struct span bytes;

    if (!error_failed(vault_read(&bytes, scratch, vault, path)) && bytes.data)
        error_free(settings_read_note(&note, scratch, &vault->settings, path, bytes));

    const char *id = json_get_text(note.stamp.keys, STAMP_ID);

    if (id)
        error_free(vault_read_ledger(&ledger, scratch, vault, id));
    id = successors_of(scratch, &ledger).count > 1 ? arena_strdup(arena, id) : NULL;
    arena_free(scratch);
    return id;
}

struct error *record_forks(struct rivalries *out, struct change *change)
{
    struct indexed_notes notes = index_notes(change->arena, change->vault->index);
    struct error *err = NULL;

    for (size_t i = 0; !err && i < notes.count; i++) {
        const char *id = notes.items[i].dead
                             ? forked_id(change->arena, change->vault, notes.items[i].path)
                             : NULL;

        err = id ? record_fork(out, change, id) : NULL;
    }
    return error_first(err, index_error(change->vault->index));
}

static struct error *copy_entry(struct change *change, struct memory *memory,
                                const struct entry *entry)
{
    static const char *const its_own[] = {"id", "result", "at", "order", "text", "occurrence"};
    json_t *copy = json_own(change->arena, json_deep_copy(entry->json));

    for (size_t i = 0; i < COUNT_OF(its_own); i++)
        json_object_del(copy, its_own[i]);
    json_set_text(copy, "date", clock_format_day(change->arena, entry->day));
    return record_entry(change, memory, copy);
}

/* Copies the evidence under a claim's lost id to the id that it kept. A claim gets two ids when two
 * clones stamp it, and one of them has renamed its note. */
static struct error *move_evidence(struct change *change, const struct alias *alias)
{
    struct strings moved = {0};
    struct memory *kept, *elsewhere;
    struct ledger ledger;
    struct error *err;

    if ((err = find_id(&kept, &change->note_cache, alias->kept)) || !kept ||
        (err = find_id(&elsewhere, &change->note_cache, alias->lost)) || elsewhere ||
        error_failed(change_may_write(change, kept->path)) ||
        (err = vault_read_ledger(&ledger, change->arena, change->vault, alias->lost)))
        return err;
    ARRAY_EACH (entry, &ledger) {
        if (entry->withdrawn || !text_equal(entry->text_hash, kept->text_hash) ||
            (!entry_supports(entry) && !text_equal(entry->type, ENTRY_DEFEATER)))
            continue;
        if ((err = copy_entry(change, kept, entry)))
            return err;
        ARRAY_PUSH(change->arena, &moved, entry->id);
    }
    if (!moved.count)
        return NULL;

    json_t *entry = record_withdrawal_entry(
        change->arena, &moved, arena_printf(change->arena, "now recorded under %s", alias->kept));

    change_detail(change, "%s is now %s", alias->lost, alias->kept);
    json_set_text(entry, "memory", alias->lost);
    ledger_add(&ledger, change->arena, entry, change->vault->now);
    return change_write_entry(change, alias->lost, entry);
}

struct reconciling {
    const struct aliases *aliases;
    struct rivalries found;
};

static struct error *reconcile(struct change *change, void *context)
{
    struct reconciling *request = context;
    struct error *err = NULL;

    request->found = (struct rivalries){0};
    for (size_t i = 0; !err && i < request->aliases->count; i++)
        err = move_evidence(change, &request->aliases->items[i]);
    change_describe(change, "Record what follows from the merge");
    if (err || (err = record_missing_claims(change, &(struct strings){0})))
        return err;
    return record_forks(&request->found, change);
}

struct error *change_reconcile(struct receipt *out, struct rivalries *rivalries,
                               struct arena *arena, struct vault *vault,
                               const struct aliases *aliases)
{
    struct reconciling request = {.aliases = aliases};
    struct error *err = change_run(out, arena, vault, CHANGE_SYNC, false, reconcile, &request);

    ARRAY_EACH (rivalry, &request.found)
        ARRAY_PUSH(arena, rivalries, *rivalry);
    return err;
}
