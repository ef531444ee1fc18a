#include "memory/standing.h"

#include "base/clock.h"

const char *describe_age(struct arena *arena, int64_t day, int64_t today)
{
    return day >= today
               ? "today"
               : arena_printf(arena, "%s ago", text_count(arena, (size_t)(today - day), "day"));
}

static const char *describe_state(struct arena *arena, const struct vault *vault,
                                  const struct memory *memory)
{
    struct strings chain = keys_chain(arena, memory->stamp);
    const char *ground = json_get_text(memory->stamp, "ground");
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

const char *describe_standing(struct arena *arena, const struct vault *vault,
                              const struct memory *memory)
{
    const char *age = describe_age(arena, memory->stated_day, vault->today),
               *witness = memory->witnessed ? " by doxa" : ", self-reported";

    if (memory->not_a_claim)
        return "not a claim";
    if (memory->is_state)
        return describe_state(arena, vault, memory);
    if (memory->counts_as == VERIFIED_MEASURED)
        return arena_printf(arena, "measured %s%s", age, witness);
    if (memory->stated == VERIFIED_MEASURED)
        return arena_printf(arena, "stale: measured %s%s, counts as claimed", age, witness);
    if (memory->text_changed)
        return arena_printf(arena, "reworded %s, counts as claimed, unchecked", age);
    return arena_printf(arena, "%s %s, unchecked", verified_name(memory->counts_as), age);
}
