#include "belief/assessment.h"

#include "base/map.h"

#include <math.h>
#include <string.h>

/* The paths through a dense circle are too many to walk; those left unwalked add nothing. */
enum { MOST_STEPS_IN_CIRCLE = 256 };

enum assessment_pass { PASS_UNOPPOSED, PASS_FINAL, PASS_COUNT };

struct assessment_node {
    const struct belief *belief;
    struct assessment results[PASS_COUNT];
    bool known[PASS_COUNT];
    bool on_path[PASS_COUNT];
    /* Tarjan's algorithm. Nodes that derive from each other have the same `circle`. */
    size_t number, lowest, circle;
};

struct premise_graph {
    struct arena *arena;
    int64_t today;
    struct map nodes;
    struct {
        ARRAY_OF(struct assessment_node *);
    } unplaced;
};

static bool is_live(const struct belief *belief)
{
    return belief && !belief->superseded && !belief->rejected;
}

static void close_circle(struct premise_graph *graph, const struct assessment_node *first)
{
    struct assessment_node *member;

    do {
        member = graph->unplaced.items[--graph->unplaced.count];
        member->circle = first->number;
    } while (member != first);
}

static struct assessment_node *node_for(struct premise_graph *graph, const struct belief *belief)
{
    const char *id = text_or(belief->id, "");
    struct assessment_node *node = map_get(&graph->nodes, id);

    if (node)
        return node;
    node = arena_alloc(graph->arena, sizeof *node);
    map_put(&graph->nodes, graph->arena, id, node);
    node->belief = belief;
    node->number = node->lowest = graph->nodes.count;
    ARRAY_PUSH(graph->arena, &graph->unplaced, node);
    ARRAY_EACH (contribution, belief) {
        ARRAY_EACH (premise, &contribution->premises) {
            const struct assessment_node *next =
                is_live(*premise) ? node_for(graph, *premise) : NULL;

            if (next && !next->circle && next->lowest < node->lowest)
                node->lowest = next->lowest;
        }
    }
    if (node->lowest == node->number)
        close_circle(graph, node);
    return node;
}

struct assessment_walk {
    struct premise_graph *graph;
    enum assessment_pass pass;
    size_t steps;
};

static struct assessment weigh(struct assessment_walk *walk, struct assessment_node *node);

static const struct assessment *settled(struct premise_graph *graph, struct assessment_node *node,
                                        enum assessment_pass pass)
{
    if (!node->known[pass]) {
        node->results[pass] = weigh(&(struct assessment_walk){graph, pass, 0}, node);
        node->known[pass] = true;
    }
    return &node->results[pass];
}

/* Above 0 if the rival stands higher, and below if it stands lower or has no case. */
static int rank_rival(struct premise_graph *graph, struct assessment_node *node,
                      const struct belief *rival)
{
    if (!is_live(rival))
        return -1;

    const struct assessment *theirs = settled(graph, node_for(graph, rival), PASS_UNOPPOSED);
    const struct assessment *ours = settled(graph, node, PASS_UNOPPOSED);

    return theirs->support > 0 ? COMPARE(theirs->standing, ours->standing) : -1;
}

static bool is_defeated(struct premise_graph *graph, struct assessment_node *node)
{
    ARRAY_EACH (rival, &node->belief->rivals)
        if (rank_rival(graph, node, *rival) > 0)
            return true;
    return false;
}

static struct assessment weigh_premise(struct assessment_walk *walk,
                                       const struct assessment_node *conclusion,
                                       const struct belief *premise)
{
    struct assessment_node *node = is_live(premise) ? node_for(walk->graph, premise) : NULL;

    if (!node || (walk->pass == PASS_FINAL && is_defeated(walk->graph, node)))
        return (struct assessment){0};
    if (node->circle != conclusion->circle)
        return *settled(walk->graph, node, walk->pass);
    if (node->on_path[walk->pass] || ++walk->steps > MOST_STEPS_IN_CIRCLE)
        return (struct assessment){0};
    return weigh(walk, node);
}

/* Also says how high the contribution alone could make its belief stand. */
static struct weighing weigh_one(enum standing *standing, struct assessment_walk *walk,
                                 const struct assessment_node *node,
                                 const struct contribution *item)
{
    int64_t half_life = node->belief->half_life, today = walk->graph->today;
    double age = half_life && today > item->day ? (double)(today - item->day) : 0;
    struct weighing result = {item, item->group, age > 0 ? exp2(-age / (double)half_life) : 1, 0,
                              false};
    double weakest = item->premises.count ? INFINITY : 0;

    result.strength = item->weight * item->credibility * item->reliability * result.freshness;
    *standing = item->verified == VERIFIED_INFERRED ? STANDING_HYPOTHESIS : STANDING_REPORTED;
    if (!contribution_is_derived(item)) {
        if (item->verified == VERIFIED_MEASURED && result.freshness > 0.5)
            *standing = STANDING_MEASURED;
        return result;
    }
    *standing = STANDING_REPORTED;
    ARRAY_EACH (premise, &item->premises) {
        struct assessment basis = weigh_premise(walk, node, *premise);

        if (basis.standing == STANDING_HYPOTHESIS)
            *standing = STANDING_HYPOTHESIS;
        if (basis.support < weakest) {
            weakest = basis.support;
            result.group = text_or(basis.group, result.group);
        }
    }
    result.strength = fmin(result.strength, weakest);
    return result;
}

/* What one side's groups say, each through its strongest entry. */
struct side {
    double total;
    size_t groups, recent_groups;
    const struct weighing *strongest;
};

static struct side tally(struct arena *arena, struct weighings *weighings, bool against)
{
    struct map best = {0}, recent = {0};
    struct side side = {0};
    double doubt = 1;

    ARRAY_EACH (item, weighings) {
        const struct weighing *rival = map_get(&best, item->group);

        if (item->contribution->against != against || item->strength <= 0)
            continue;
        if (!rival || item->strength >= rival->strength)
            map_put(&best, arena, item->group, item);
        if (item->freshness > 0.5)
            map_put(&recent, arena, item->group, item);
    }
    ARRAY_EACH (item, weighings) {
        if (map_get(&best, item->group) != item)
            continue;
        item->counts = true;
        doubt *= 1 - fmin(item->strength, 1);
        if (!side.strongest || item->strength > side.strongest->strength ||
            (item->strength == side.strongest->strength &&
             strcmp(item->group, side.strongest->group) < 0))
            side.strongest = item;
    }
    side.total = 1 - doubt;
    side.groups = best.count;
    side.recent_groups = recent.count;
    return side;
}

static struct assessment weigh(struct assessment_walk *walk, struct assessment_node *node)
{
    struct arena *arena = walk->graph->arena;
    struct assessment result = {0};

    node->on_path[walk->pass] = true;
    ARRAY_EACH (item, node->belief) {
        enum standing standing;
        struct weighing weighing = weigh_one(&standing, walk, node, item);

        ARRAY_PUSH(arena, &result.weighings, weighing);
        if (!item->against && weighing.strength > 0 && standing > result.standing)
            result.standing = standing;
    }
    node->on_path[walk->pass] = false;

    struct side pro = tally(arena, &result.weighings, false);
    struct side contra = tally(arena, &result.weighings, true);

    result.support = pro.total;
    result.opposition = contra.total;
    result.groups = pro.groups;
    result.group = pro.strongest ? pro.strongest->group : NULL;
    result.corroborated = pro.recent_groups >= 2 && pro.recent_groups > contra.recent_groups;
    if (result.corroborated && result.standing == STANDING_REPORTED)
        result.standing = STANDING_CORROBORATED;
    return result;
}

struct assessment belief_assess(struct arena *arena, const struct belief *belief, int64_t today)
{
    struct premise_graph graph = {.arena = arena, .today = today};
    struct assessment_node *node = node_for(&graph, belief);
    struct assessment result = *settled(&graph, node, PASS_FINAL);

    ARRAY_EACH (rival, &belief->rivals) {
        int rank = rank_rival(&graph, node, *rival);
        double theirs =
            rank < 0 ? 0 : settled(&graph, node_for(&graph, *rival), PASS_FINAL)->support;

        result.opposition = 1 - (1 - result.opposition) * (1 - theirs);
        result.defeated |= rank > 0;
        result.equalled |= rank == 0 && theirs > 0;
    }
    return result;
}
