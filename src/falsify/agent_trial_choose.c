/* Which claims an agent's trial takes. */
#include "base/clock.h"
#include "falsify/agent_trial.h"
#include "falsify/brief.h"
#include "falsify/claim_group.h"
#include "falsify/waiting.h"
#include "query/due.h"

#include <string.h>

enum { MOST_CLAIMS = 40 };

static bool has_claim(const struct memories *memories, const struct memory *memory)
{
    ARRAY_EACH (other, memories)
        if ((*other)->line == memory->line && text_equal((*other)->path, memory->path) &&
            text_equal((*other)->text_hash, memory->text_hash))
            return true;
    return false;
}

static void add_claim(struct memories *out, struct arena *arena, const struct memory *memory)
{
    if (!has_claim(out, memory))
        ARRAY_PUSH(arena, out, memory);
}

/* Why no trial may take it, or NULL. */
static const char *obstacle_to(const struct run_settings *run_settings, const struct memory *memory)
{
    if (vault_is_private(run_settings->vault, memory->path))
        return "git ignores its note, so nothing about it may be committed";
    return brief_obstacle(run_settings->arena, &run_settings->roots, memory);
}

/* `heading` may be NULL. */
static struct error *add_facts(struct memories *out, const struct run_settings *run_settings,
                               const struct memory *note, const char *heading)
{
    struct arena *arena = run_settings->arena;
    size_t facts = 0;

    ARRAY_EACH (memory, &note->loaded_note->claims) {
        if (heading && !strcasestr(memory->claim->headings, heading))
            continue;
        if (memory->not_a_claim || !brief_is_testable(memory) || obstacle_to(run_settings, memory))
            continue;
        add_claim(out, arena, memory);
        facts++;
    }
    if (facts)
        return NULL;
    if (heading)
        return error_new(ERROR_MISSING, "%s has no fact under a heading '%s'", note->path, heading);
    return error_new(ERROR_INPUT, "%s holds no fact to try; name any one line of it as %s:LINE",
                     note->path, note->path);
}

static struct error *add_named(struct memories *out, const struct run_settings *run_settings,
                               struct note_cache *note_cache, const char *ref)
{
    struct arena *arena = run_settings->arena;
    const char *mark = find_note_path(arena, run_settings->vault, ref) ? NULL : strchr(ref, '#');
    const char *target = mark ? arena_strndup(arena, ref, (size_t)(mark - ref)) : ref;
    struct memory *memory;
    struct error *err = find_ref(&memory, note_cache, target);

    if (err)
        return err;

    const char *obstacle = obstacle_to(run_settings, memory);

    if (obstacle)
        return error_new(ERROR_INPUT, "%s cannot be tried here: %s", ref, obstacle);
    if (mark || !memory->claim)
        return add_facts(out, run_settings, memory,
                         mark ? mark + 1 + strspn(mark + 1, "# ") : NULL);
    add_claim(out, arena, memory);
    return NULL;
}

/* A claim with a check needs no reasoner until something speaks against it. */
static bool awaits_trial(const struct run_settings *run_settings, const struct due_item *item)
{
    const struct memory *memory = item->memory;

    if (!memory->claim || !brief_is_testable(memory) || item->rests_until != NO_DAY)
        return false;
    if (memory->check && !memory->text_changed && !memory->dispute &&
        memory->counts_as == VERIFIED_MEASURED)
        return false;
    return !waiting_entry(memory) && !obstacle_to(run_settings, memory);
}

/* The claims that await a trial, in the order of the queue; for `among`, only those of them. */
static struct error *load_queue(struct memories *out, struct run_settings *run_settings,
                                const struct memories *among)
{
    struct due_queue queue;
    struct error *err = run_load_queue(&queue, run_settings);

    *out = (struct memories){0};
    ARRAY_EACH (item, &queue)
        if ((!among || has_claim(among, item->memory)) && awaits_trial(run_settings, item))
            ARRAY_PUSH(run_settings->arena, out, item->memory);
    return err;
}

static void take_group(struct memories *out, size_t *left, struct arena *arena,
                       const struct memories *waiting, size_t most)
{
    size_t count;
    const size_t *places = claim_group_choose(&count, arena, waiting, most);

    *out = (struct memories){0};
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(arena, out, waiting->items[places[i]]);
    *left = waiting->count - count;
}

struct error *agent_trial_choose(struct memories *out, size_t *left,
                                 struct run_settings *run_settings, const struct strings *refs)
{
    struct arena *arena = run_settings->arena;
    struct note_cache note_cache = {.arena = arena, .vault = run_settings->vault};
    struct memories named = {0}, waiting;
    struct error *err;

    ARRAY_EACH (ref, refs)
        if ((err = add_named(&named, run_settings, &note_cache, *ref)))
            return err;
    ARRAY_EACH (memory, &named)
        if (!claim_group_may_join(named.items[0], *memory))
            return error_new(ERROR_INPUT, "%s and %s belong to different roots; try them apart",
                             memory_ref(arena, named.items[0]), memory_ref(arena, *memory));
    if (named.count && named.count <= MOST_CLAIMS) {
        *out = named;
        *left = 0;
        return NULL;
    }

    /* Of more than fit, the riskiest come first, and the next trial takes up the rest. */
    if ((err = load_queue(&waiting, run_settings, named.count ? &named : NULL)))
        return err;
    if (named.count)
        take_group(out, left, arena, waiting.count ? &waiting : &named, MOST_CLAIMS);
    else
        take_group(out, left, arena, &waiting, CLAIMS_IN_A_TRIAL);
    return NULL;
}
