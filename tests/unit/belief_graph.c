/* Properties of the projection, on random ledgers that cite each other. */
#include "support.h"

#include "base/clock.h"
#include "belief/sources.h"

#include <math.h>

enum { MEMORIES = 6, ROUNDS = 80, TODAY = 20000 };

struct scratch_world {
    struct arena *arena;
    uint64_t random;
    struct ledger ledgers[MEMORIES], declarations;
    bool rivals[MEMORIES][MEMORIES];
};

struct outcome {
    struct projection of[MEMORIES];
};

static size_t pick(struct scratch_world *world, size_t count)
{
    world->random = world->random * 6364136223846793005U + 1442695040888963407U;
    return (world->random >> 33) % count;
}

static const char *append(struct scratch_world *world, struct ledger *ledger, json_t *fields)
{
    return ledger_add(ledger, world->arena, json_own(world->arena, fields),
                      (int64_t)TODAY * SECONDS_PER_DAY)
        ->id;
}

static struct scratch_world *new_world(struct arena *arena, uint64_t seed)
{
    struct scratch_world *world = arena_alloc(arena, sizeof *world);

    *world = (struct scratch_world){.arena = arena, .random = seed};
    append(world, &world->declarations, json_pack("{ssss}", "type", ENTRY_SOURCE, "name", "wire"));
    append(world, &world->declarations, json_pack("{ssss}", "type", ENTRY_SOURCE, "name", "lab"));
    append(world, &world->declarations,
           json_pack("{ssssss}", "type", ENTRY_SOURCE, "name", "blog", "origin", "wire"));
    return world;
}

static const char *say(struct scratch_world *world, size_t memory, const char *type,
                       const char *source, json_t *premises)
{
    return append(world, &world->ledgers[memory],
                  json_pack("{ssssssssssso*}", "type", type, "words", "w", "source", source,
                            "verified", verified_name((enum verified)pick(world, 3)), "date",
                            clock_format_day(world->arena, TODAY - (int64_t)pick(world, 50)),
                            "premises", premises));
}

static const char *derive(struct scratch_world *world, size_t memory, const char *source,
                          size_t among)
{
    json_t *premises = json_array();

    for (size_t count = 1 + pick(world, 2); count--;)
        json_array_append_new(premises, json_integer((json_int_t)pick(world, among)));
    return say(world, memory, ENTRY_DERIVATION, source, premises);
}

static const char *say_anything(struct scratch_world *world, size_t memory)
{
    static const char *const sources[] = {"wire", "blog", "lab", "someone", "another"};
    const char *source = sources[pick(world, COUNT_OF(sources))];

    if (!pick(world, 3))
        return derive(world, memory, source, MEMORIES);
    return say(world, memory, pick(world, 4) ? ENTRY_CONFIRMATION : ENTRY_DEFEATER, source, NULL);
}

static struct scratch_world *random_world(struct arena *arena, uint64_t seed)
{
    struct scratch_world *world = new_world(arena, seed);

    for (size_t i = 0; i < 16; i++)
        say_anything(world, pick(world, MEMORIES));
    for (size_t i = 0; i < 2; i++) {
        size_t a = pick(world, MEMORIES), b = pick(world, MEMORIES);

        world->rivals[a][b] = world->rivals[b][a] = a != b;
    }
    return world;
}

static struct outcome project(struct scratch_world *world)
{
    struct arena *arena = world->arena;
    struct belief *beliefs = arena_array(arena, MEMORIES, sizeof *beliefs);
    struct sources sources;
    struct outcome outcome;

    sources_read(&sources, arena, &world->declarations);
    for (size_t i = 0; i < MEMORIES; i++)
        sources_add_outcomes(&sources, arena, ledger_outcomes(arena, &world->ledgers[i]), 1);
    for (size_t i = 0; i < MEMORIES; i++) {
        beliefs[i] =
            (struct belief){.prior = 0.5, .half_life = 30, .id = arena_printf(arena, "%zu", i)};
        belief_add_ledger(&beliefs[i], arena, &world->ledgers[i], "w");
        belief_apply_sources(&beliefs[i], arena, &sources);
        ARRAY_EACH (item, &beliefs[i]) {
            const json_t *premise;
            size_t k;

            json_array_foreach (json_object_get(item->entry, "premises"), k, premise)
                ARRAY_PUSH(arena, &item->premises, &beliefs[json_integer_value(premise)]);
        }
        for (size_t k = 0; k < MEMORIES; k++)
            if (world->rivals[i][k])
                ARRAY_PUSH(arena, &beliefs[i].rivals, &beliefs[k]);
    }
    for (size_t i = 0; i < MEMORIES; i++)
        outcome.of[i] = belief_project(arena, &beliefs[i], TODAY);
    return outcome;
}

static bool are_same(struct outcome a, struct outcome b)
{
    for (size_t i = 0; i < MEMORIES; i++)
        if (fabs(a.of[i].confidence - b.of[i].confidence) > 1e-12 ||
            !text_equal(a.of[i].status, b.of[i].status) ||
            !text_equal(a.of[i].grade, b.of[i].grade))
            return false;
    return true;
}

static void scramble(struct scratch_world *world, struct ledger *ledger)
{
    struct buffer text = buffer_new(world->arena);

    for (size_t i = 0; i < 2 * ledger->count; i++) {
        size_t line = i < ledger->count ? pick(world, ledger->count) : 2 * ledger->count - i - 1;

        buffer_printf(&text, "%s\n", json_format(world->arena, ledger->items[line].json));
    }
    ledger_parse(ledger, world->arena, buffer_span(&text), INT64_MAX);
}

static void order_and_repetition_change_nothing(void **state)
{
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        struct scratch_world *world = random_world(*state, seed);
        struct outcome before = project(world);

        scramble(world, &world->declarations);
        for (size_t i = 0; i < MEMORIES; i++)
            scramble(world, &world->ledgers[i]);
        assert_true(are_same(before, project(world)));
    }
}

static void withdrawing_restores_the_earlier_projection(void **state)
{
    size_t moved = 0;

    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        struct scratch_world *world = random_world(*state, seed);
        struct outcome before = project(world);
        size_t memory = pick(world, MEMORIES);
        const char *entry = say_anything(world, memory);

        moved += !are_same(before, project(world));
        append(world, &world->ledgers[memory],
               json_pack("{sss[s]}", "type", ENTRY_WITHDRAWAL, "withdraws", entry));
        assert_true(are_same(before, project(world)));
    }
    assert_true(moved > ROUNDS / 2);
}

static void a_circle_of_derivations_supports_nothing(void **state)
{
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        struct scratch_world *world = new_world(*state, seed);

        for (size_t i = 0; i < 14; i++)
            derive(world, pick(world, MEMORIES), "lab", MEMORIES);

        struct outcome outcome = project(world);

        for (size_t i = 0; i < MEMORIES; i++) {
            assert_true(outcome.of[i].support == 0);
            assert_string_equal(outcome.of[i].grade, "unsupported");
        }
    }
}

static void a_premise_gains_nothing_from_its_own_conclusions(void **state)
{
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        struct scratch_world *world = new_world(*state, seed);

        say(world, 0, ENTRY_ASSERTION, "lab", NULL);
        say(world, 0, ENTRY_CONFIRMATION, "wire", NULL);
        for (size_t i = 1; i < MEMORIES; i++)
            derive(world, i, "someone", i);

        struct outcome before = project(world);

        derive(world, 0, "blog", MEMORIES);
        assert_true(before.of[MEMORIES - 1].support > 0);
        assert_true(are_same(before, project(world)));
    }
}

static void one_group_never_corroborates_itself(void **state)
{
    static const char *const groups[][2] = {{"wire", "blog"}, {"someone", "another"}};

    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        struct scratch_world *world = new_world(*state, seed);

        for (size_t i = 0; i < 20; i++) {
            say(world, pick(world, MEMORIES), ENTRY_CONFIRMATION, groups[seed % 2][i % 2], NULL);
            derive(world, pick(world, MEMORIES), "lab", MEMORIES);
        }

        struct outcome outcome = project(world);

        for (size_t i = 0; i < MEMORIES; i++) {
            assert_string_not_equal(outcome.of[i].grade, "corroborated");
            assert_true(outcome.of[i].diversity < 1 && outcome.of[i].support <= 0.9);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(order_and_repetition_change_nothing),
        ARENA_TEST(withdrawing_restores_the_earlier_projection),
        ARENA_TEST(a_circle_of_derivations_supports_nothing),
        ARENA_TEST(a_premise_gains_nothing_from_its_own_conclusions),
        ARENA_TEST(one_group_never_corroborates_itself),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
