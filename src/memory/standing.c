#include "memory/standing.h"

#include "base/clock.h"
#include "memory/graph.h"
#include "world/secret.h"

const char *describe_age(struct arena *arena, int64_t day, int64_t today)
{
    if (day >= today)
        return "today";
    return arena_printf(arena, "%s ago", text_count(arena, (size_t)(today - day), "day"));
}

static const char *describe_state(struct arena *arena, const struct vault *vault,
                                  const struct memory *memory)
{
    struct strings chain = keys_chain(arena, memory->stamp);
    const char *ground = json_get_text(memory->stamp, STAMP_GROUND);
    int64_t seconds = vault->now - memory->attribution.expressed;
    struct buffer text = buffer_new(arena);

    buffer_add_text(&text, memory->attribution.lapsed ? "lapsed: " : "");
    if (is_ground(ground))
        buffer_printf(&text, "%s ground", ground);
    else
        buffer_printf(&text, "%s's %s", strings_join(arena, &chain, "'s view of "),
                      state_kind(memory->kind));
    buffer_printf(
        &text, ", %s %s", verified_name(memory->counts_as),
        seconds >= 3600 && seconds < SECONDS_PER_DAY
            ? arena_printf(arena, "%s ago", text_count(arena, (size_t)(seconds / 3600), "hour"))
            : describe_age(arena, vault->today - seconds / SECONDS_PER_DAY, vault->today));
    return text.data;
}

int64_t memory_speaks_of(struct arena *arena, const struct memory *memory)
{
    int64_t happened = memory_happened_on(arena, memory);

    return happened == NO_DAY ? memory->stated_day : happened;
}

static const char *describe_worth(struct arena *arena, const struct vault *vault,
                                  const struct memory *memory)
{
    const char *age = describe_age(arena, memory->stated_day, vault->today),
               *witness = memory->witnessed ? " by doxa" : ", self-reported";

    if (memory->counts_as == VERIFIED_MEASURED)
        return arena_printf(arena, "measured %s%s", age, witness);
    if (memory->stated == VERIFIED_MEASURED && !memory_is_stale(memory, vault->today))
        return arena_printf(arena, "last measured %s%s, counts as claimed", age, witness);
    if (memory->stated == VERIFIED_MEASURED)
        return arena_printf(arena, "stale: measured %s%s, counts as claimed", age, witness);
    if (memory->text_changed)
        return arena_printf(arena, "reworded %s, counts as claimed, unchecked", age);
    /* There is nothing to check in a rule or a plan. */
    if (!memory->verified && (memory->role == ROLE_RULE || memory->role == ROLE_PLAN))
        return arena_printf(arena, "%s, written %s", role_name(memory->role), age);
    return arena_printf(arena, "%s %s, unchecked", verified_name(memory->counts_as), age);
}

const char *describe_standing(struct arena *arena, const struct vault *vault,
                              const struct memory *memory)
{
    int64_t until = clock_parse_day(json_get_text(memory->stamp, STAMP_VALID_UNTIL));

    if (memory->not_a_claim)
        return "not a claim";
    if (memory->is_state)
        return describe_state(arena, vault, memory);

    const char *worth = describe_worth(arena, vault, memory);

    if (until != NO_DAY && until < vault->today)
        return arena_printf(arena, "ended %s; %s", clock_format_day(arena, until), worth);
    if (memory->role != ROLE_RECORD)
        return worth;

    const char *day = clock_format_day(arena, memory_speaks_of(arena, memory));

    if (!memory->verified)
        return arena_printf(arena, "record of %s", day);
    return arena_printf(arena, "record of %s; %s", day, worth);
}

const char *memory_alarm(const struct memory *memory)
{
    if (memory->dead)
        return memory_superseded_by(memory) ? "SUPERSEDED" : "RETRACTED";
    return memory->dispute ? "DISPUTED" : NULL;
}

bool memory_is_forming(const struct memory *memory)
{
    bool is_only_old = !memory->verified && !memory->id && text_equal(memory->kind, "fact");

    return !is_only_old && memory->role == ROLE_FACT &&
           !text_equal(status_stage(memory->projection.status), "held") && !memory->rivals.count;
}

bool memory_has_lost_footing(struct vault *vault, const struct memory *memory)
{
    return text_equal(memory->projection.status, "rejected") ||
           graph_footing(vault, memory) == FOOTING_LOST;
}

bool memory_was_deleted(const struct memory *memory)
{
    return memory->dead &&
           text_equal(json_get_text(memory->stamp, STAMP_REASON), "deleted by hand");
}

json_t *shown_without_secrets(struct arena *arena, json_t *json)
{
    const char *key;
    json_t *value;
    size_t i;

    if (json_is_string(json)) {
        const char *masked = secret_mask_text(arena, json_string_value(json));

        if (!text_equal(masked, json_string_value(json)))
            return json_own(arena, json_text(masked));
    }
    if (!json_is_object(json) && !json_is_array(json))
        return json;

    json_t *copy = json_own(arena, json_copy(json));

    json_object_foreach (json, key, value)
        json_object_set(copy, key, shown_without_secrets(arena, value));
    json_array_foreach (json, i, value)
        json_array_set(copy, i, shown_without_secrets(arena, value));
    return copy;
}
