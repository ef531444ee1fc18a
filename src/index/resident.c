#include "index/resident.h"

#include "index/keep.h"

struct resident {
    const char *start;
    struct error *(*recover)(struct vault *vault);
    struct index_keep keep;
};

static void release(void *resource)
{
    struct index_keep *keep = resource;

    db_close(&keep->private);
}

struct resident *resident_new(struct arena *arena, const char *start,
                              struct error *(*recover)(struct vault *vault))
{
    struct resident *resident = arena_alloc(arena, sizeof *resident);

    *resident =
        (struct resident){arena_strdup(arena, start), recover, {.tracker = tracker_new(arena)}};
    arena_defer(arena, release, &resident->keep);
    return resident;
}

struct error *resident_open(struct vault **out, struct arena *request, struct resident *resident)
{
    struct error *err = vault_open(out, request, resident->start);

    if (err)
        return err;
    (*out)->keep = &resident->keep;
    /* Reading goes on regardless; a write will meet the cause again, and stop. */
    if (resident->recover && (err = resident->recover(*out)))
        vault_warn(*out, "%s", error_take(request, err));
    return NULL;
}
