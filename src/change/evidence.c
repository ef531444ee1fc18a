#include "change/evidence.h"

#include "base/clock.h"
#include "base/path.h"
#include "change/link.h"
#include "index/outcomes.h"

#include <string.h>

struct error *find_live(struct memory **out, struct change *change, const char *ref)
{
    struct error *err = find_ref(out, &change->note_cache, ref);

    if (!err && (*out)->dead)
        return error_new(ERROR_INPUT, "%s is a tombstone; see 'doxa show %s'", (*out)->path,
                         memory_ref(change->arena, *out));
    return err;
}

struct error *find_entry(const struct entry **out, const struct ledger *ledger, const char *prefix,
                         const char *where)
{
    *out = NULL;
    ARRAY_EACH (entry, ledger) {
        if (!*prefix || !text_starts_with(entry->id, prefix))
            continue;
        if (*out)
            return error_new(ERROR_INPUT, "'%s' is ambiguous: it starts the entries %s and %s",
                             prefix, (*out)->id, entry->id);
        *out = entry;
    }
    if (!*out)
        return error_new(ERROR_MISSING, "there is no entry '%s'; see '%s'", prefix, where);
    return (*out)->withdrawn ? error_new(ERROR_INPUT, "%s is withdrawn already", (*out)->id) : NULL;
}

struct error *evidence_check_allowed(struct change *change, const struct new_claim *new_claim)
{
    const struct correction *ban =
        new_claim->new_evidence.verified == VERIFIED_INFERRED || new_claim->premises.count ||
                text_equal(json_get_text(new_claim->keys, STAMP_KIND), "hypothesis")
            ? vocabulary_forbids(change->arena, &graph_declarations(change->vault)->vocabulary,
                                 new_claim->text)
            : NULL;

    return ban ? error_new(
                     ERROR_INPUT,
                     "inferring \"%s\" is forbidden; 'doxa correct lift %.8s' allows it again",
                     text_shorten(change->arena, ban->a, 120), ban->entry->id)
               : NULL;
}

static json_t *more_fields(struct new_evidence *new_evidence, struct arena *arena)
{
    json_t *more = json_new_object(arena);

    json_object_update(more, (json_t *)new_evidence->more);
    new_evidence->more = more;
    return more;
}

struct error *evidence_attach_premises(struct new_claim *new_claim, struct change *change,
                                       const struct memory *conclusion)
{
    json_t *premises = json_new_array(change->arena);
    struct strings ids = {0};
    struct memory *premise;
    struct error *err;

    if (new_claim->premises.count && new_claim->new_evidence.verified == VERIFIED_MEASURED)
        return error_new(
            ERROR_INPUT,
            "what follows from other claims is not measured; leave out --measured or --from");
    ARRAY_EACH (ref, &new_claim->premises) {
        if ((err = find_live(&premise, change, *ref)))
            return err;
        if (premise == conclusion)
            return error_new(ERROR_INPUT, "%s cannot be a premise of itself", *ref);
        if ((err = record_adoption(change, premise)))
            return err;
        if (!strings_contain(&ids, premise->id))
            json_array_append_new(premises, graph_reference(premise));
        ARRAY_PUSH(change->arena, &ids, premise->id);
    }
    if (ids.count)
        json_object_set(more_fields(&new_claim->new_evidence, change->arena), "premises", premises);
    return NULL;
}

static const char *last_evidence(const struct memory *memory)
{
    for (size_t i = memory->belief.count; i--;)
        if (memory->belief.items[i].entry)
            return json_get_text(memory->belief.items[i].entry, "id");
    return NULL;
}

static struct error *record_for(struct change *change, struct memory *memory,
                                struct new_claim *new_claim)
{
    struct error *err;

    new_claim->text = memory->text;
    if (new_claim->premises.count)
        new_claim->new_evidence.type = ENTRY_DERIVATION;
    /* A first stamp says what the memory counted as, which weaker evidence then leaves alone. */
    if ((err = evidence_check_allowed(change, new_claim)) ||
        (err = evidence_attach_premises(new_claim, change, memory)) ||
        (err = new_claim_attach_roots(new_claim, arena_alloc(change->arena, sizeof(struct roots)),
                                      change)) ||
        (err = record_stamp(change, memory, json_new_object(change->arena))))
        return err;
    return record_support(change, memory, &new_claim->new_evidence);
}

static struct error *give_evidence(struct change *change, void *context)
{
    struct evidence_request *request = context;
    struct new_claim new_claim = request->new_claim;
    json_t *more = more_fields(&new_claim.new_evidence, change->arena);
    struct memory *memory;
    struct error *err;

    if (request->weight > 0)
        json_object_set_new(more, "weight", json_rounded(request->weight));
    if (request->credibility > 0)
        json_object_set_new(more, "credibility", json_rounded(request->credibility));
    if ((err = find_live(&memory, change, request->ref)) ||
        (err = request->against ? record_dispute(change, memory, &new_claim.new_evidence)
                                : record_for(change, memory, &new_claim)))
        return err;
    request->entry = last_evidence(memory);
    change_report(change, memory);
    change_describe(change, "Evidence %s: %s", request->against ? "against" : "for", memory->text);
    return NULL;
}

struct error *change_evidence(struct receipt *out, struct arena *arena, struct vault *vault,
                              struct evidence_request *request, bool dry_run)
{
    return change_run(out, arena, vault, "evidence", dry_run, give_evidence, request);
}

static const struct contribution *best_support(const struct memory *memory)
{
    const struct contribution *best = NULL;

    ARRAY_EACH (item, &memory->belief)
        if (!item->against && item->entry &&
            (!best || item->verified > best->verified ||
             (item->verified == best->verified && item->day >= best->day)))
            best = item;
    return best;
}

/* After evidence is withdrawn, rewrites the stamp from the best evidence that is left. */
static struct error *restamp(struct change *change, struct memory *memory, const json_t *withdrawn)
{
    const struct contribution *best = best_support(memory);
    json_t *changes = json_new_object(change->arena);

    if (!json_object_get(memory->own_stamp, STAMP_VERIFIED) || memory->text_changed ||
        !text_equal(json_get_text(withdrawn, "verified"), verified_name(memory->stated)))
        return NULL;
    json_set_text(changes, STAMP_EVIDENCE, best ? json_get_text(best->entry, "evidence") : NULL);
    if (best) {
        json_set_text(changes, STAMP_VERIFIED, verified_name(best->verified));
        json_set_text(changes, STAMP_VERIFIED_DATE, clock_format_day(change->arena, best->day));
    } else if (memory->stated == VERIFIED_MEASURED) {
        json_set_text(changes, STAMP_VERIFIED, verified_name(VERIFIED_CLAIMED));
    }
    return record_stamp_keys(change, memory, changes);
}

/* The ways in which an `evidence` pointer may name the memory. */
static struct strings pointers_to(struct arena *arena, const struct memory *memory)
{
    struct strings pointers = {0};
    const char *name = path_name(memory->path);

    ARRAY_PUSH(arena, &pointers, memory->id);
    ARRAY_PUSH(arena, &pointers, arena_printf(arena, "%s:%zu", memory->path, memory->line));
    if (memory == memory->loaded_note->whole) {
        ARRAY_PUSH(arena, &pointers, memory->path);
        ARRAY_PUSH(arena, &pointers,
                   arena_printf(arena, "[[%.*s]]", (int)(strrchr(name, '.') - name), name));
    }
    return pointers;
}

static struct error *withdraw_pointing(struct change *change, struct memory *memory,
                                       const char *pointer, const char *reason)
{
    struct strings ids = {0};
    const json_t *stamped = NULL;
    struct error *err;

    ARRAY_EACH (item, &memory->belief) {
        if (!text_equal(json_get_text(item->entry, "evidence"), pointer) ||
            !text_equal(json_get_text(item->entry, "memory"), memory->id))
            continue;
        ARRAY_PUSH(change->arena, &ids, json_get_text(item->entry, "id"));
        if (!item->against && item->verified == memory->stated)
            stamped = item->entry;
    }
    if (!ids.count || memory->dead || error_failed(change_may_write(change, memory->path)))
        return NULL;
    change_detail(change, "withdrew evidence from %s", memory->id);
    err = record_withdrawal(change, memory, &ids, reason);
    return err || !stamped ? err : restamp(change, memory, stamped);
}

struct error *evidence_withdraw_citing(struct change *change, const struct memory *cited)
{
    struct strings pointers = pointers_to(change->arena, cited);
    const char *reason = arena_printf(change->arena, "it cited %s, which was retracted", cited->id);
    struct memory *memory;
    struct error *err;

    ARRAY_EACH (pointer, &pointers) {
        struct strings ids = outcomes_citing(change->arena, &change->vault->index->db, *pointer);

        ARRAY_EACH (id, &ids)
            if (!text_equal(*id, cited->id) &&
                ((err = find_id(&memory, &change->note_cache, *id)) ||
                 (memory && (err = withdraw_pointing(change, memory, *pointer, reason)))))
                return err;
    }
    return NULL;
}

static struct error *withdraw(struct change *change, void *context)
{
    struct withdrawal_request *request = context;
    const struct entry *found;
    struct memory *memory;
    struct error *err;

    if ((err = find_ref(&memory, &change->note_cache, request->ref)) ||
        (err = find_entry(&found, &memory->ledger, request->entry,
                          arena_printf(change->arena, "doxa log %s", request->ref))))
        return err;

    struct entry entry = *found;
    struct strings ids = {0};

    request->entry = entry.id;
    change_report(change, memory);
    change_describe(change, "Withdraw %.8s: %s", entry.id, memory->text);
    if (entry_is_link(&entry, memory))
        return record_unlink(change, memory, &entry, request->reason);
    if (!entry_supports(&entry) && !text_equal(entry.type, ENTRY_DEFEATER))
        return error_new(ERROR_INPUT,
                         "%s is a %s, not evidence or a link; 'doxa undo' takes back other changes",
                         entry.id, entry.type);
    ARRAY_PUSH(change->arena, &ids, entry.id);
    if ((err = record_withdrawal(change, memory, &ids, request->reason)))
        return err;
    return entry_supports(&entry) ? restamp(change, memory, entry.json) : NULL;
}

struct error *change_withdraw(struct receipt *out, struct arena *arena, struct vault *vault,
                              struct withdrawal_request *request, bool dry_run)
{
    return change_run(out, arena, vault, "evidence", dry_run, withdraw, request);
}
