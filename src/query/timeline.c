#include "query/timeline.h"

#include "base/clock.h"
#include "memory/anchoring.h"
#include "memory/graph.h"
#include "memory/rewind.h"
#include "query/due.h"

#include <inttypes.h>

/* Each day for a week, each week for a quarter, and ever more seldom for three years. */
static const int DAYS_AGO[PAST_DAYS] = {1099, 1008, 917, 826, 735, 644, 553, 462, 371, 343,
                                        315,  287,  259, 231, 203, 175, 161, 147, 133, 119,
                                        105,  91,   84,  77,  70,  63,  56,  49,  42,  35,
                                        28,   21,   14,  7,   6,   5,   4,   3,   2,   1};
static const int DAYS_AHEAD[TIMELINE_DAYS - TODAY - 1] = {3, 7, 14, 21, 28, 35, 45, 60};

enum { STATE_HALF_LIVES = 4, STEPS_IN_HALF_LIFE = 4 };

static struct vault *copy_of(const struct vault *vault)
{
    struct vault *copy = arena_alloc(vault->arena, sizeof *copy);

    *copy = *vault;
    copy->warnings = (struct strings){0};
    return copy;
}

struct timeline_days timeline_days_of(struct vault *vault, const struct roots *roots)
{
    struct timeline_days days = {.days[TODAY] = vault, .roots = roots};

    /* The days to come share today's graph, so it must be read by today's clock. */
    graph_declarations(vault);
    for (size_t i = 0; i < COUNT_OF(DAYS_AGO); i++)
        vault_rewind(days.days[i] = copy_of(vault), vault->today - DAYS_AGO[i]);
    graph_read_past(days.days, PAST_DAYS);
    for (size_t i = 0; i < COUNT_OF(DAYS_AHEAD); i++) {
        struct vault *later = days.days[TODAY + 1 + i] = copy_of(vault);

        later->today += DAYS_AHEAD[i];
        later->now += (int64_t)DAYS_AHEAD[i] * SECONDS_PER_DAY;
    }
    return days;
}

/* As load_note would leave it on that day, without reading its note again. */
static struct error *move_memory(struct memory *memory, struct arena *arena, struct vault *then)
{
    bool is_held = ledger_latest(&memory->ledger, ENTRY_STAMP, memory->text_hash);
    struct error *err = rewind_ledger(&memory->ledger, arena, then, memory->id, memory->ledger);
    const struct entry *held = ledger_latest(&memory->ledger, ENTRY_STAMP, memory->text_hash);

    if (is_held)
        memory->own_stamp = held ? json_object_get(held->json, "stamp") : NULL;
    memory->unborn = memory->since > then->today;
    memory->since = memory->unborn ? then->today : memory->since;
    memory_reassess(memory, arena, then);
    return err;
}

static struct error *memory_on(struct memory *out, struct arena *arena, struct vault *then,
                               const struct memory *memory)
{
    const struct memory *whole = memory->loaded_note->whole;
    struct loaded_note *loaded_note = arena_alloc(arena, sizeof *loaded_note);
    struct error *err = NULL;

    *loaded_note = *memory->loaded_note;
    *out = *memory;
    out->loaded_note = loaded_note;
    if (whole == memory) {
        loaded_note->whole = out;
    } else if (!whole->claim && (whole->id || whole->own_stamp)) {
        *(loaded_note->whole = arena_alloc(arena, sizeof *whole)) = *whole;
        loaded_note->whole->loaded_note = loaded_note;
        err = move_memory(loaded_note->whole, arena, then);
        out->stamped_by =
            memory->stamped_by && loaded_note->whole->verified ? loaded_note->whole : NULL;
    }
    return err ? err : move_memory(out, arena, then);
}

static struct stage stage_of(struct arena *arena, struct vault *vault, const struct roots *roots,
                             const struct memory *memory)
{
    return (struct stage){.live = !memory->unborn && !memory->dead,
                          .confidence = memory->projection.confidence,
                          .counts_as = memory->counts_as,
                          .witnessed = memory->counts_as == VERIFIED_MEASURED && memory->witnessed,
                          .stale = memory_is_stale(memory, vault->today),
                          .disputed = memory->dispute != NULL,
                          .due = due_reason(arena, vault, roots, memory)};
}

struct error *query_timeline(struct timeline *out, const struct timeline_days *days,
                             const struct memory *memory)
{
    static const struct roots no_roots;
    struct arena *scratch = arena_new();
    struct memory moved = {0};
    struct error *err = NULL;

    *out = (struct timeline){0};
    for (size_t day = TIMELINE_DAYS; day-- && !err && !moved.unborn;) {
        struct vault *then = days->days[day];

        if (day == TODAY)
            out->stages[day] = stage_of(scratch, then, days->roots, memory);
        else if (!(err = memory_on(&moved, scratch, then, memory)))
            out->stages[day] = stage_of(scratch, then, &no_roots, &moved);
        if (day < TODAY)
            graph_shed(then);
    }
    arena_free(scratch);
    return err;
}

const char *memory_likeness(struct arena *arena, const struct memory *memory)
{
    const struct memory *whole = memory->loaded_note->whole;

    if (memory->id || memory->own_stamp || memory->dead || !memory->claim ||
        anchoring_matters(memory))
        return NULL;
    return arena_printf(arena, "%" PRId64 " %d%d%d%d %s %s %s %s %s", memory->since,
                        (int)memory->role, memory_is_load_bearing(memory), memory->text_changed,
                        memory->stamped_by != NULL, memory->kind, memory->class_name,
                        memory->scope ? json_canonical(arena, memory->scope) : "",
                        json_object_size(memory->stamp) ? json_canonical(arena, memory->stamp) : "",
                        whole->id || whole->own_stamp ? memory->path : "");
}

static void add_point(json_t *points, int64_t moment, double confidence)
{
    json_array_append_new(points, json_pack("[Io]", (json_int_t)moment, json_rounded(confidence)));
}

static void add_fading(json_t *points, const struct attribution *state, int64_t now)
{
    bool has_now = false;

    for (int64_t step = 0; step <= (int64_t)STATE_HALF_LIVES * STEPS_IN_HALF_LIFE; step++) {
        int64_t moment = state->expressed + step * state->half_life / STEPS_IN_HALF_LIFE;

        if (!has_now && moment > now)
            add_point(points, now, state->confidence);
        has_now |= moment >= now;
        add_point(points, moment, attribution_at(state, moment));
    }
    if (!has_now)
        add_point(points, now, state->confidence);
}

json_t *timeline_json(struct arena *arena, const struct timeline_days *days,
                      const struct timeline *timeline, const struct memory *memory)
{
    json_t *points = json_new_array(arena);
    bool fades = memory->is_state && !memory->dead;

    for (size_t day = 0; day < TIMELINE_DAYS; day++) {
        int64_t moment = days->days[day]->now;

        if (timeline->stages[day].live &&
            (!fades || (day < TODAY && moment < memory->attribution.expressed)))
            add_point(points, moment, timeline->stages[day].confidence);
    }
    if (fades)
        add_fading(points, &memory->attribution, days->days[TODAY]->now);
    return points;
}

void trend_add(struct trend *trend, const struct timeline *timeline)
{
    for (size_t day = 0; day <= TODAY; day++) {
        const struct stage *stage = &timeline->stages[day];
        struct tally *tally = &trend->days[day];

        if (!stage->live)
            continue;
        tally->claims++;
        tally->measured += stage->counts_as == VERIFIED_MEASURED;
        tally->witnessed += stage->witnessed;
        tally->inferred += stage->counts_as == VERIFIED_INFERRED;
        tally->stale += stage->stale;
        tally->disputed += stage->disputed;
        tally->due += stage->due != NULL;
    }
}

json_t *trend_json(struct arena *arena, const struct timeline_days *days, const struct trend *trend)
{
    json_t *items = json_new_array(arena);
    size_t day = 0;

    while (day < TODAY && !trend->days[day].claims)
        day++;
    for (; day <= TODAY; day++) {
        const struct tally *tally = &trend->days[day];
        json_t *json = json_new_object(arena);

        json_set_text(json, "date", clock_format_day(arena, days->days[day]->today));
        json_set_count(json, "claims", tally->claims);
        json_set_count(json, "measured", tally->measured);
        json_set_count(json, "witnessed", tally->witnessed);
        json_set_count(json, "claimed", tally->claims - tally->measured - tally->inferred);
        json_set_count(json, "inferred", tally->inferred);
        json_set_count(json, "stale", tally->stale);
        json_set_count(json, "disputed", tally->disputed);
        json_set_count(json, "due", tally->due);
        json_array_append(items, json);
    }
    return items;
}
