#include "change/states.h"

#include "base/path.h"
#include "belief/revision.h"
#include "change/bury.h"
#include "memory/graph.h"
#include "query/minds.h"

struct error *state_name_holders(struct new_claim *new_claim, struct change *change)
{
    struct arena *arena = change->arena;
    struct strings chain = json_strings(arena, json_object_get(new_claim->keys, STAMP_CHAIN));
    const char *holder = json_get_text(new_claim->keys, STAMP_HOLDER);
    struct minds minds;
    struct error *err;

    if (!holder && !chain.count)
        return NULL;
    if ((err = query_minds(&minds, arena, change->vault)))
        return err;
    ARRAY_EACH (name, &chain)
        *name = minds_resolve(arena, &minds, *name);
    holder = holder ? minds_resolve(arena, &minds, holder) : chain.items[0];
    if (chain.count && !text_equal(chain.items[0], holder))
        return error_new(
            ERROR_INPUT,
            "a chain starts with its holder, but this one starts with %s and is held by %s",
            chain.items[0], holder);
    json_set_text(new_claim->keys, STAMP_HOLDER, holder);
    json_object_del(new_claim->keys, STAMP_CHAIN);
    if (chain.count > 1)
        json_object_set(new_claim->keys, STAMP_CHAIN, strings_json(arena, &chain));
    else if (text_equal(holder, HOLDER_SELF))
        json_object_del(new_claim->keys, STAMP_HOLDER);
    if (json_object_get(new_claim->keys, STAMP_HOLDER) &&
        !json_object_get(new_claim->keys, STAMP_KIND))
        json_set_text(new_claim->keys, STAMP_KIND, "belief");
    return NULL;
}

const char *state_folder(struct change *change, const json_t *keys)
{
    const char *slug =
        text_slug(change->arena, text_or(json_get_text(keys, STAMP_HOLDER), HOLDER_SELF));

    return keys_make_state(change->arena, keys)
               ? path_join(change->arena, minds_folder(change->arena, change->vault),
                           *slug ? slug : "other")
               : NULL;
}

/* The beliefs that must go, and the premises of theirs that are in question. */
struct contraction {
    struct change *change;
    const char *mind;
    struct {
        ARRAY_OF(struct memory *);
    } doomed, premises;
    struct justifications justifications;
};

static size_t premise_index(struct contraction *contraction, struct memory *premise)
{
    for (size_t i = 0; i < contraction->premises.count; i++)
        if (text_equal(contraction->premises.items[i]->id, premise->id))
            return i;
    ARRAY_PUSH(contraction->change->arena, &contraction->premises, premise);
    return contraction->premises.count - 1;
}

static bool is_doomed(const struct contraction *contraction, const struct memory *memory)
{
    ARRAY_EACH (doomed, &contraction->doomed)
        if (text_equal((*doomed)->id, memory->id))
            return true;
    return false;
}

/* One that rests on a dead premise is broken already. Only the mind's own premises can be given up.
 */
static struct error *add_justification(struct contraction *contraction, const json_t *references,
                                       const struct memory *stated)
{
    struct arena *arena = contraction->change->arena;
    struct justification justification = {0};
    struct memory *premise;
    struct error *err;

    for (size_t i = 0; i < json_array_size(references); i++) {
        if ((err = graph_follow(&premise, &contraction->change->note_cache,
                                json_array_get(references, i))) ||
            !premise || premise->dead || is_doomed(contraction, premise))
            return err;
        if (text_equal(keys_mind(arena, premise->stamp), contraction->mind) &&
            !text_equal(premise->id, stated->id))
            ARRAY_PUSH(arena, &justification, premise_index(contraction, premise));
    }
    ARRAY_PUSH(arena, &contraction->justifications, justification);
    return NULL;
}

/* Adds to the doomed what it takes to stop those from `first` on from following. */
static struct error *contract(struct contraction *contraction, size_t first,
                              const struct memory *stated)
{
    struct arena *arena = contraction->change->arena;
    struct error *err = NULL;

    contraction->premises.count = contraction->justifications.count = 0;
    for (size_t i = first; i < contraction->doomed.count; i++)
        ARRAY_EACH (item, &contraction->doomed.items[i]->belief)
            if (!err && !item->against && contribution_is_derived(item))
                err = add_justification(contraction, json_object_get(item->entry, "premises"),
                                        stated);

    size_t count = contraction->premises.count;
    struct candidate *candidates = arena_array(arena, count, sizeof *candidates);

    for (size_t i = 0; i < count; i++)
        candidates[i] =
            (struct candidate){contraction->premises.items[i]->attribution.entrenchment,
                               contraction->premises.items[i]->attribution.expressed, false};
    revision_choose(candidates, count, arena, &contraction->justifications);
    for (size_t i = 0; i < count; i++)
        if (candidates[i].goes)
            ARRAY_PUSH(arena, &contraction->doomed, contraction->premises.items[i]);
    return err;
}

static struct error *give_up(struct change *change, const struct memory *belief,
                             const struct memory *stated, bool is_replaced)
{
    struct burial burial = {.reason = arena_printf(change->arena, "%s now holds: %s",
                                                   memory_holder(stated), stated->text)};
    struct memory *dead, *tombstone, *replacement;
    struct error *err;

    if ((err = change_find(&dead, change, belief)) || !dead || dead->dead ||
        error_failed(change_may_write(change, dead->path)) ||
        (is_replaced && (err = change_find(&burial.by, change, stated))))
        return err;
    return bury(&tombstone, &replacement, change, dead, &burial);
}

struct error *state_revise(struct change *change, struct memory *stated,
                           const struct conflicts *clashes)
{
    struct contraction contraction = {change, .mind = keys_mind(change->arena, stated->stamp)};
    struct error *err = NULL;

    ARRAY_EACH (clash, clashes) {
        if (clash->finding.level != CONFLICT_CERTAIN || clash->b->dead)
            continue;
        /* An old conversation that is read late tells what the mind has since given up. */
        if (clash->b->attribution.expressed > stated->attribution.expressed)
            return give_up(change, stated, clash->b, true);
        ARRAY_PUSH(change->arena, &contraction.doomed, clash->b);
    }

    size_t replaced = contraction.doomed.count;

    for (size_t first = 0, end; !err && first < (end = contraction.doomed.count); first = end)
        err = contract(&contraction, first, stated);
    for (size_t i = 0; !err && i < contraction.doomed.count; i++)
        err = give_up(change, contraction.doomed.items[i], stated, i < replaced);
    return err;
}
