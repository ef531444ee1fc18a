#include "change/link.h"

#include "change/declare.h"
#include "change/evidence.h"

static bool is_mutual(const char *relation)
{
    return text_equal(relation, RELATION_CONTRADICTS) || text_equal(relation, RELATION_ALTERNATIVE);
}

static struct error *record_end(struct change *change, struct memory *own,
                                const struct memory *other, const struct link *link, bool incoming)
{
    json_t *entry = json_new_object(change->arena);

    json_set_text(entry, "type",
                  text_equal(link->relation, RELATION_ALTERNATIVE) ? ENTRY_ALTERNATIVE
                                                                   : ENTRY_LINK);
    json_set_text(entry, "relation", link->relation);
    json_object_set_new(entry, "to", graph_reference(other));
    json_object_set_new(entry, "confidence", json_rounded(link->confidence));
    json_set_present(entry, "evidence", link->evidence);
    json_set_present(entry, "rule", link->rule);
    if (incoming && !is_mutual(link->relation))
        json_set_flag(entry, "incoming", true);
    return record_entry(change, own, entry);
}

struct error *record_link(struct change *change, struct memory *from, struct memory *to,
                          const struct link *link)
{
    struct error *err;

    if ((err = record_adoption(change, from)) || (err = record_adoption(change, to)) ||
        (err = record_end(change, from, to, link, false)))
        return err;
    return record_end(change, to, from, link, true);
}

/* Every entry that says the same, since two clones may each have written one. */
static struct strings entries_like(struct arena *arena, const struct memory *own, const char *other,
                                   const char *relation, bool incoming)
{
    struct strings ids = {0};

    ARRAY_EACH (entry, &own->ledger)
        if (entry_is_link(entry, own) &&
            text_equal(json_get_text(json_object_get(entry->json, "to"), "id"), other) &&
            text_equal(json_get_text(entry->json, "relation"), relation) &&
            (is_mutual(relation) || json_get_flag(entry->json, "incoming", false) == incoming))
            ARRAY_PUSH(arena, &ids, entry->id);
    return ids;
}

struct error *record_unlink(struct change *change, struct memory *memory, const struct entry *link,
                            const char *reason)
{
    const char *relation = json_get_text(link->json, "relation");
    const json_t *target = json_object_get(link->json, "to");
    bool incoming = json_get_flag(link->json, "incoming", false);
    struct strings ids =
        entries_like(change->arena, memory, json_get_text(target, "id"), relation, incoming);
    struct memory *other;
    struct error *err;

    if ((err = graph_follow(&other, &change->note_cache, target)) ||
        (err = record_withdrawal(change, memory, &ids, reason)) || !other)
        return err;
    ids = entries_like(change->arena, other, memory->id, relation, !incoming);
    return record_withdrawal(change, other, &ids, reason);
}

struct error *record_conflict(struct change *change, struct conflict *conflict)
{
    struct error *err;

    if (conflict->finding.level != CONFLICT_CERTAIN || conflict_is_recorded(conflict) ||
        error_failed(change_may_write(change, conflict->a->path)) ||
        error_failed(change_may_write(change, conflict->b->path)))
        return NULL;
    if ((err = change_find(&conflict->a, change, conflict->a)) ||
        (err = change_find(&conflict->b, change, conflict->b)))
        return err;
    if (!conflict->a || !conflict->b)
        return error_new(ERROR_SYSTEM, "a note changed while it was being read; try again");
    err = record_link(change, conflict->a, conflict->b,
                      &(struct link){RELATION_CONTRADICTS, 1, NULL, conflict->finding.rule});
    if (!err)
        change_detail(change, "%s contradicts %s (%s)", conflict->a->id, conflict->b->id,
                      conflict->finding.rule);
    return err;
}

struct error *record_clashes(struct conflicts *out, struct change *change,
                             struct clash_finder *finder, struct memory *memory)
{
    struct error *err = clash_finder_check(out, finder, memory);

    for (size_t i = 0; !err && i < out->count; i++)
        err = record_conflict(change, &out->items[i]);
    return err;
}

static struct error *find_pair(struct memory **from, struct memory **to, struct change *change,
                               const struct link_request *request, bool live)
{
    struct error *err;

    if ((err = live ? find_live(from, change, request->from)
                    : find_ref(from, &change->note_cache, request->from)) ||
        (err = live ? find_live(to, change, request->to)
                    : find_ref(to, &change->note_cache, request->to)))
        return err;
    if (*from == *to)
        return error_new(ERROR_INPUT, "%s and %s are the same memory", request->from, request->to);
    change_report_pair(change, *from, *to);
    return NULL;
}

static struct error *link_pair(struct change *change, void *context)
{
    struct link_request *request = context;
    const char *relation = request->link.relation;
    struct memory *from, *to;
    struct error *err = find_pair(&from, &to, change, request, true);

    if (err)
        return err;

    bool stands = graph_link_between(from, to, relation) &&
                  entries_like(change->arena, from, to->id, relation, false).count;

    if (!stands && (err = record_link(change, from, to, &request->link)))
        return err;

    struct strings ids = entries_like(change->arena, from, to->id, relation, false);

    request->entry = ids.items[ids.count - 1];
    change_describe(change, "Link: %s %s %s", from->id, relation, to->id);
    change_detail(change, "%s: %s", from->id, from->text);
    change_detail(change, "%s: %s", to->id, to->text);
    return NULL;
}

struct error *change_link(struct receipt *out, struct arena *arena, struct vault *vault,
                          struct link_request *request, bool dry_run)
{
    struct strings relations = text_split(arena, RELATIONS, ' ');

    if (!strings_contain(&relations, request->link.relation))
        return error_new(ERROR_INPUT, "'%s' is not a relation; use %s", request->link.relation,
                         strings_join(arena, &relations, ", "));
    return change_run(out, arena, vault, "link", dry_run, link_pair, request);
}

static struct error *record_all(struct change *change, void *context)
{
    size_t *recorded = context;
    struct conflict_report report;
    struct error *err = query_conflicts(&report, &change->note_cache);

    for (size_t i = 0; !err && i < report.items.count; i++)
        err = record_conflict(change, &report.items.items[i]);
    *recorded = change->details.count;
    change_describe(change, "Record %s", text_count(change->arena, *recorded, "conflict"));
    return err;
}

struct error *change_record_conflicts(struct receipt *out, struct arena *arena, struct vault *vault,
                                      size_t *recorded, bool dry_run)
{
    return change_run(out, arena, vault, "conflicts", dry_run, record_all, recorded);
}

static struct error *dismiss(struct change *change, void *context)
{
    struct link_request *request = context;
    struct memory *a, *b;
    struct error *err = find_pair(&a, &b, change, request, false);

    if (err)
        return err;

    const struct entry *rivalry = graph_link_between(a, b, RELATION_CONTRADICTS);
    const struct entry *known = conflict_dismissal(change->arena, change->vault, a, b);
    json_t *entry = json_own(change->arena, json_pack("{ssss}", "type", ENTRY_DISMISSAL, "pair",
                                                      conflict_pair_hash(change->arena, a, b)));

    json_set_text(entry, "a", memory_ref(change->arena, a));
    json_set_text(entry, "b", memory_ref(change->arena, b));
    request->entry = known ? arena_strdup(change->arena, known->id) : NULL;
    change_describe(change, "Dismiss a conflict between %s and %s", memory_ref(change->arena, a),
                    memory_ref(change->arena, b));
    if (rivalry && (err = record_unlink(change, a, rivalry, "dismissed")))
        return err;
    return known ? NULL : record_declaration(&request->entry, change, entry);
}

struct error *change_dismiss(struct receipt *out, struct arena *arena, struct vault *vault,
                             struct link_request *request, bool dry_run)
{
    return change_run(out, arena, vault, "conflicts", dry_run, dismiss, request);
}
