#include "change/new_conflicts.h"

#include "base/hash.h"
#include "change/declare.h"
#include "change/link.h"

static const char *short_hash(struct arena *arena, const struct conflict *conflict)
{
    enum { DIGITS = 12 };

    return hash_hex(arena, span_of(conflict_pair_hash(arena, conflict->a, conflict->b)), DIGITS);
}

struct error *new_conflicts_find(struct conflicts *out, struct arena *arena, struct vault *vault)
{
    struct conflict_report report;
    struct error *err =
        query_conflicts(&report, &(struct note_cache){.arena = arena, .vault = vault});

    *out = (struct conflicts){0};
    if (err)
        return err;
    /* Whoever made two claims rivals, by `add` or by a link, was told then. */
    ARRAY_EACH (conflict, &report.items)
        if (!conflict_is_recorded(conflict) &&
            !map_get(&graph_declarations(vault)->reported, short_hash(arena, conflict)))
            ARRAY_PUSH(arena, out, *conflict);
    return NULL;
}

struct error *new_conflicts_record(struct change *change, const struct conflicts *conflicts)
{
    struct strings told = {0};
    struct error *err;

    ARRAY_EACH (seen, conflicts) {
        struct conflict conflict = *seen;

        if ((err = change_find(&conflict.a, change, seen->a)) ||
            (err = change_find(&conflict.b, change, seen->b)))
            return err;
        /* One of them has been edited meanwhile. */
        if (!conflict.a || !conflict.b)
            continue;
        if ((err = record_conflict(change, &conflict)))
            return err;
        ARRAY_PUSH(change->arena, &told, short_hash(change->arena, &conflict));
    }
    if (!told.count)
        return NULL;
    strings_sort_unique(&told);

    json_t *entry = json_new_object(change->arena);
    const char *id;

    json_set_text(entry, "type", ENTRY_REPORTED);
    json_object_set(entry, "pairs", strings_json(change->arena, &told));
    change_detail(change, "reported %s", text_count(change->arena, told.count, "new conflict"));
    return record_declaration(&id, change, entry);
}
