#include "conflict/grouping.h"

#include "conflict/nearness.h"

/* Two claims are tied by their nearness until they have shared a group. Each group starts from the
 * claim with the strongest ties left, and grows by the claim that is most tied to its members. */

/* More than any claim's other ties add up to. */
static const float SUSPECT_TIE = 100;

struct grouper {
    struct arena *arena;
    struct near_claims *ties;
    float *pull;               /* for each claim, its ties to the group that is growing */
    bool *in_group;            /* likewise */
    struct claim_group pulled; /* the claims whose pull has been raised */
    size_t places_left;
};

static void join(struct grouper *grouper, struct claim_group *group, struct arena *arena,
                 size_t claim)
{
    ARRAY_PUSH(arena, group, claim);
    grouper->in_group[claim] = true;
    ARRAY_EACH (tie, &grouper->ties[claim]) {
        if (tie->nearness > 0 && grouper->pull[tie->position] == 0)
            ARRAY_PUSH(grouper->arena, &grouper->pulled, tie->position);
        grouper->pull[tie->position] += tie->nearness;
    }
}

/* False if no other claim is tied to the group. */
static bool find_most_pulled(size_t *out, const struct grouper *grouper)
{
    float most = 0;

    ARRAY_EACH (claim, &grouper->pulled) {
        if (!grouper->in_group[*claim] && grouper->pull[*claim] > most) {
            most = grouper->pull[*claim];
            *out = *claim;
        }
    }
    return most > 0;
}

static int by_position(const void *a, const void *b)
{
    return COMPARE(*(const size_t *)a, *(const size_t *)b);
}

static struct claim_group grow_group(struct grouper *grouper, struct arena *arena, size_t seed)
{
    struct claim_group group = {0};
    size_t next = seed;

    do
        join(grouper, &group, arena, next);
    while (group.count < MOST_IN_GROUP && group.count < grouper->places_left &&
           find_most_pulled(&next, grouper));

    ARRAY_EACH (member, &group)
        ARRAY_EACH (tie, &grouper->ties[*member])
            if (grouper->in_group[tie->position])
                tie->nearness = 0;
    ARRAY_EACH (member, &group)
        grouper->in_group[*member] = false;
    ARRAY_EACH (claim, &grouper->pulled)
        grouper->pull[*claim] = 0;
    grouper->pulled.count = 0;
    grouper->places_left -= group.count;
    ARRAY_SORT(&group, by_position);
    return group;
}

static float ties_left(const struct grouper *grouper, size_t claim)
{
    float sum = 0;

    ARRAY_EACH (tie, &grouper->ties[claim])
        sum += tie->nearness;
    return sum;
}

static int strongest_first(const void *a, const void *b)
{
    const struct near_claim *x = a, *y = b;
    int order = COMPARE(y->nearness, x->nearness);

    return order ? order : COMPARE(x->position, y->position);
}

/* Starts a group from each claim whose ties no group of this round has touched. Returns whether
 * there was any. */
static bool add_round(struct claim_groups *groups, struct grouper *grouper, struct arena *arena,
                      size_t count)
{
    struct near_claims seeds = {0};
    size_t before = groups->count;

    for (uint32_t i = 0; i < count; i++)
        ARRAY_PUSH(grouper->arena, &seeds, (struct near_claim){i, ties_left(grouper, i)});
    ARRAY_SORT(&seeds, strongest_first);
    ARRAY_EACH (seed, &seeds) {
        if (seed->nearness == 0 || grouper->places_left < 2)
            break;
        if (ties_left(grouper, seed->position) < seed->nearness)
            continue;

        struct claim_group group = grow_group(grouper, arena, seed->position);

        ARRAY_PUSH(arena, groups, group);
    }
    return groups->count > before;
}

struct claim_groups claims_group(struct arena *arena, const struct sentence *claims, size_t count,
                                 const struct suspect_pairs *suspects)
{
    struct arena *scratch = arena_new();
    struct grouper grouper = {.arena = scratch,
                              .ties = nearness_find(scratch, claims, count),
                              .pull = arena_array(scratch, count, sizeof(float)),
                              .in_group = arena_array(scratch, count, sizeof(bool)),
                              .places_left = MOST_PLACES_FOR_CLAIM * count};
    struct claim_groups groups = {0};

    /* Squared, one close pair outweighs several loose ones. */
    for (size_t i = 0; i < count; i++)
        ARRAY_EACH (tie, &grouper.ties[i])
            tie->nearness *= tie->nearness;
    ARRAY_EACH (pair, suspects)
        nearness_raise(grouper.ties, scratch, pair->a, pair->b, SUSPECT_TIE);
    while (add_round(&groups, &grouper, arena, count))
        continue;
    arena_free(scratch);
    return groups;
}
