#include "index/resident.h"

#include "index/embeddings.h"
#include "index/index.h"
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
    arena_free(keep->outline_arena);
    arena_free(keep->embeddings_arena);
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

bool resident_work(struct resident *resident)
{
    if (!embeddings_is_behind(resident->keep.embeddings))
        return false;

    struct arena *arena = arena_new();
    struct vault *vault;
    bool worked = !error_failed(resident_open(&vault, arena, resident)) &&
                  !error_failed(index_fresh(vault)) &&
                  !error_failed(embeddings_fill_a_little(vault));

    arena_free(arena);
    return worked && embeddings_is_behind(resident->keep.embeddings);
}
