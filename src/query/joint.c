#include "query/joint.h"

#include "check/again.h"
#include "index/index.h"
#include "memory/recall_counts.h"
#include "query/displacing.h"
#include "search/relevance.h"
#include "vault/project.h"

#include <math.h>
#include <string.h>

/* Only the first hits are compared with each other, since each pair costs time. */
enum { MOST_COMPARED = 20 };

struct vaults joint_vaults(struct arena *arena, struct vault *vault)
{
    const char *folder = project_private_vault(arena, vault->folder);
    struct vaults vaults = {0};
    struct vault *private;

    ARRAY_PUSH(arena, &vaults, vault);
    if (!folder || text_equal(folder, vault->folder))
        return vaults;

    struct error *err = vault_open(&private, arena, folder);

    if (!err && vault->until != INT64_MAX)
        vault_rewind(private, vault->today);
    if (!err)
        err = index_fresh(private);
    if (err)
        vault_warn(vault, "left out the private vault: %s", error_take(arena, err));
    else
        ARRAY_PUSH(arena, &vaults, private);
    return vaults;
}

static bool has_ref(struct arena *arena, struct vault *vault, const char *ref)
{
    struct note_cache note_cache = {.arena = arena, .vault = vault};
    struct memory *memory;

    return !error_failed(index_fresh(vault)) && !error_failed(find_ref(&memory, &note_cache, ref));
}

struct vault *joint_vault_of(struct arena *arena, struct vault *vault, const char *ref)
{
    struct vaults vaults = joint_vaults(arena, vault);

    if (ref && vaults.count > 1 && !has_ref(arena, vault, ref) &&
        has_ref(arena, vaults.items[1], ref))
        return vaults.items[1];
    return vault;
}

/* A score only ranks within its own vault, so two lists are merged by how far the next hit of each
 * bears on the query. Each keeps its order. */
static struct hits merge(struct arena *arena, struct vault *vault, const struct hits *shared,
                         const struct hits *private, const struct search_request *request)
{
    struct message_topics *topics = topics_of_message(arena, vault, request->query);
    struct hits merged = {.by_meaning = shared->by_meaning, .reranked = shared->reranked};
    size_t i = 0, k = 0;

    while ((i < shared->count || k < private->count) && merged.count < request->limit) {
        bool takes_shared = k == private->count;

        if (i < shared->count && k < private->count)
            takes_shared = topics ? hit_relevance(arena, topics, &shared->items[i]) >=
                                        hit_relevance(arena, topics, &private->items[k])
                                  : i <= k;
        ARRAY_PUSH(arena, &merged, takes_shared ? shared->items[i++] : private->items[k++]);
    }
    return merged;
}

static bool is_same(const struct memory *a, const struct memory *b)
{
    return a == b || (a->id && text_equal(a->id, b->id));
}

static void put_displacers_first(struct hits *hits, struct arena *arena, struct vault *vault)
{
    struct note_cache note_cache = {.arena = arena, .vault = vault};
    struct memories memories = {0};

    for (size_t i = 0; i < hits->count && i < MOST_COMPARED; i++)
        ARRAY_PUSH(arena, &memories, hits->items[i].memory);

    const struct displacement *displaced = displacements_among(&note_cache, &memories);

    for (size_t i = 0; i < memories.count; i++) {
        size_t loser = 0, winner = 0;

        while (hits->items[loser].memory != memories.items[i])
            loser++;
        while (winner < hits->count &&
               !(displaced[i].by && is_same(hits->items[winner].memory, displaced[i].by)))
            winner++;
        if (winner == hits->count || winner < loser)
            continue;

        struct hit moved = hits->items[winner];

        moved.score = fmax(moved.score, hits->items[loser].score);
        memmove(&hits->items[loser + 1], &hits->items[loser], (winner - loser) * sizeof moved);
        hits->items[loser] = moved;
    }
}

static struct error *search_and_look(struct hits *out, struct arena *arena, struct vault *vault,
                                     const struct search_request *request)
{
    struct roots roots = {0};
    bool has_roots = false;
    struct error *err = query_search(out, arena, vault, request);

    for (size_t i = 0; !err && i < out->count; i++) {
        const struct memory *memory = out->items[i].memory;

        if (memory->dispute || (!memory->verified && !memory->check))
            continue;
        if (!has_roots)
            error_free(roots_load(&roots, arena, vault, NULL));
        has_roots = true;
        out->items[i].seen_now = look_again(arena, vault, &roots, memory);
    }
    return err;
}

static void note_recalled(const struct hits *hits, struct arena *arena, const struct vault *vault,
                          const struct vault *other_vault)
{
    struct memories recalled = {0};

    ARRAY_EACH (hit, hits)
        if (hit->other_vault == other_vault)
            ARRAY_PUSH(arena, &recalled, hit->memory);
    recall_note(arena, vault, &recalled);
}

struct error *query_joint_search(struct hits *out, struct arena *arena, struct vault *vault,
                                 const struct search_request *request)
{
    struct vaults vaults = joint_vaults(arena, vault);
    struct error *err = search_and_look(out, arena, vault, request);

    if (err)
        return err;
    if (vaults.count > 1) {
        struct search_request of_fresh_index = *request;
        struct hits private;

        of_fresh_index.refreshes_index = false;
        if ((err = search_and_look(&private, arena, vaults.items[1], &of_fresh_index)))
            return error_context(err, "%s", vaults.items[1]->folder);
        ARRAY_EACH (hit, &private)
            hit->other_vault = vaults.items[1];
        if (private.count)
            *out = merge(arena, vault, out, &private, request);
        note_recalled(out, arena, vaults.items[1], vaults.items[1]);
    }
    put_displacers_first(out, arena, vault);
    note_recalled(out, arena, vault, NULL);
    return NULL;
}
