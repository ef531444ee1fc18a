#include "query/status.h"

#include "base/clock.h"
#include "index/lookup.h"
#include "memory/list.h"
#include "query/due.h"

struct status_counter {
    struct status *status;
    struct arena *arena;
    struct vault *vault;
    const struct roots *roots;
};

/* Counts it, and accepts none, so that the walk keeps no note in memory. */
static bool count_memory(const struct memory *memory, const void *context)
{
    const struct status_counter *counts = context;
    struct status *status = counts->status;

    if (memory->dead)
        return false;
    status->checks += memory->check != NULL;
    if (!memory->claim)
        return false;
    status->measured += memory->counts_as == VERIFIED_MEASURED;
    status->witnessed += memory->counts_as == VERIFIED_MEASURED && memory->witnessed;
    status->inferred += memory->counts_as == VERIFIED_INFERRED;
    status->unstamped -= memory->verified && status->unstamped;
    status->stale += memory_is_stale(memory, counts->vault->today);
    status->failing += text_equal(json_get_text(memory->dispute, "channel"), CHANNEL_CHECK);
    status->disputed += memory->dispute != NULL;
    status->due += due_reason(counts->arena, counts->vault, counts->roots, memory) != NULL;
    return false;
}

struct error *query_status(struct status *out, struct arena *arena, struct vault *vault,
                           const struct roots *roots)
{
    const struct status_counter counts = {out, arena, vault, roots};
    struct indexed_notes notes = index_notes(arena, vault->index);
    struct memories none;

    *out = (struct status){.health = job_health(arena, vault)};
    ARRAY_EACH (note, &notes) {
        out->unreadable += note->problem != NULL;
        out->tombstones += note->dead;
        out->notes += !note->dead;
        out->claims += note->dead ? 0 : note->claims;
    }
    out->unstamped = out->claims;

    struct error *err =
        query_walk(&none, arena, vault,
                   (struct walk){count_memory, &counts, .watched_only = true, .wholes = true});

    out->claimed = out->claims > out->measured + out->inferred
                       ? out->claims - out->measured - out->inferred
                       : 0;
    return err ? err : query_index_health(&out->index_problems, arena, vault);
}

bool status_has_overdue_job(const struct status *status)
{
    for (size_t i = 0; i < JOB_COUNT; i++)
        if (status->health.jobs[i].overdue)
            return true;
    return false;
}

json_t *status_json(struct arena *arena, const struct status *status)
{
    json_t *json = json_new_object(arena);

    json_set_count(json, "notes", status->notes);
    json_set_count(json, "claims", status->claims);
    json_set_count(json, "tombstones", status->tombstones);
    json_set_count(json, "unreadable", status->unreadable);
    json_set_count(json, "measured", status->measured);
    json_set_count(json, "witnessed", status->witnessed);
    json_set_count(json, "claimed", status->claimed);
    json_set_count(json, "inferred", status->inferred);
    json_set_count(json, "unstamped", status->unstamped);
    json_set_count(json, "stale", status->stale);
    json_set_count(json, "disputed", status->disputed);
    json_set_count(json, "failing", status->failing);
    json_set_count(json, "due", status->due);
    json_set_count(json, "checks", status->checks);
    json_set_count(json, "index_problems", status->index_problems.count);
    json_object_update(json, job_health_json(arena, &status->health));
    return json;
}
