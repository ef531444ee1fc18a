#include "memory/displace.h"

#include "base/clock.h"
#include "conflict/conflict.h"
#include "memory/graph.h"
#include "memory/sentence.h"

/* The day that a memory is about: when its event happened, or else when it was stated or
 * measured. */
static int64_t day_of(struct arena *arena, const struct memory *memory)
{
    int64_t happened = memory_happened_on(arena, memory);

    if (happened != NO_DAY && memory->counts_as != VERIFIED_MEASURED)
        return happened;
    return memory->stated_day;
}

static bool may_displace(const struct memory *winner, const struct memory *loser)
{
    if (winner->dead || winner->dispute || !winner->applies || winner->role == ROLE_PLAN ||
        loser->role == ROLE_PLAN || winner->stated == VERIFIED_INFERRED)
        return false;
    return (winner->role == ROLE_RULE) == (loser->role == ROLE_RULE);
}

bool memory_outranks(struct arena *arena, const struct memory *winner, const struct memory *loser)
{
    bool winner_measured = winner->counts_as == VERIFIED_MEASURED;
    bool loser_measured = loser->counts_as == VERIFIED_MEASURED && !loser->dispute;

    if (!may_displace(winner, loser) || (loser_measured && !winner_measured))
        return false;
    if (winner_measured && !loser_measured)
        return day_of(arena, winner) >= day_of(arena, loser);
    return day_of(arena, winner) > day_of(arena, loser);
}

const struct memory *displacing_rival(struct note_cache *note_cache, const struct memory *memory)
{
    const struct memory *best = NULL;

    ARRAY_EACH (id, &memory->rivals) {
        struct memory *rival;

        if (error_failed(find_id(&rival, note_cache, *id)) || !rival)
            continue;
        if (memory_outranks(note_cache->arena, rival, memory) &&
            (!best || memory_outranks(note_cache->arena, rival, best)))
            best = rival;
    }
    return best;
}

/* NULL for a memory that takes no part. */
static const struct parsed_sentence *
read_as_of_today(struct arena *arena, struct note_cache *note_cache, const struct memory *memory)
{
    if (!memory_takes_part(memory) || memory->dead || memory->is_state)
        return NULL;
    memory = find_in_note(note_cache, memory);
    if (!memory)
        return NULL;

    struct parsed_sentence *parsed = arena_alloc(arena, sizeof *parsed);
    struct sentence sentence = memory_sentence(arena, note_cache->vault, memory);

    if (sentence.is_event)
        sentence.is_event = sentence.starts = sentence.ends = false;
    sentence_parse(parsed, arena, &sentence);
    return parsed;
}

static bool is_better(struct arena *arena, struct displacement found, struct displacement best)
{
    if (!best.by || found.sure != best.sure)
        return !best.by || found.sure;
    return memory_outranks(arena, found.by, best.by);
}

struct displacement *displacements_find(struct note_cache *note_cache,
                                        const struct memories *memories)
{
    size_t count = memories->count;
    struct arena *scratch = arena_new();
    struct displacement *results = arena_array(note_cache->arena, count, sizeof *results);
    const struct parsed_sentence **parsed =
        arena_array(scratch, count, sizeof(const struct parsed_sentence *));

    for (size_t i = 0; i < count; i++)
        parsed[i] = read_as_of_today(scratch, note_cache, memories->items[i]);
    for (size_t i = 0; i < count; i++) {
        const struct memory *loser = memories->items[i];

        if (!parsed[i])
            continue;
        results[i].by = displacing_rival(note_cache, loser);
        results[i].sure = results[i].by != NULL;
        for (size_t j = 0; j < count; j++) {
            const struct memory *winner = memories->items[j];

            if (!parsed[j] || !memory_outranks(scratch, winner, loser))
                continue;

            enum conflict_level level = sentences_compare(parsed[i], parsed[j]).level;
            struct displacement found = {winner, level == CONFLICT_CERTAIN};

            if (level >= CONFLICT_POSSIBLE && is_better(scratch, found, results[i]) &&
                !conflict_dismissal(scratch, note_cache->vault, winner, loser))
                results[i] = found;
        }
    }
    arena_free(scratch);
    return results;
}
