#include "query/conflicts_across.h"

#include "memory/list.h"
#include "query/joint.h"

static bool is_live_claim(const struct memory *memory, const void *context)
{
    (void)context;
    return memory->claim && !memory->dead;
}

static struct error *add_from(struct conflict_report *report, struct note_cache *shared,
                              struct vault *private)
{
    struct memories claims;
    struct clash_finder *finder;
    struct error *err;

    if ((err = query_walk(&claims, shared->arena, private,
                          (struct walk){.accepts = is_live_claim})) ||
        (err = clash_finder_open(&finder, shared, claims.count)))
        return err;
    ARRAY_EACH (claim, &claims) {
        struct memory *own = arena_alloc(shared->arena, sizeof *own);
        struct conflicts found;

        *own = **claim;
        if ((err = clash_finder_check(&found, finder, own)))
            return err;
        ARRAY_EACH (conflict, &found) {
            /* The finder also compares the private claims with each other. */
            if (map_get(&shared->loaded_notes, conflict->b->path) != conflict->b->loaded_note)
                continue;
            conflict->private_vault = private->folder;
            ARRAY_PUSH(shared->arena, &report->items, *conflict);
        }
    }
    return NULL;
}

struct error *conflicts_add_private(struct conflict_report *report, struct note_cache *shared)
{
    struct vaults vaults = joint_vaults(shared->arena, shared->vault);

    return vaults.count > 1 ? add_from(report, shared, vaults.items[1]) : NULL;
}
