#include "index/embeddings.h"

#include "base/file.h"
#include "base/path.h"
#include "index/keep.h"
#include "index/models.h"

#include <inttypes.h>
#include <sys/stat.h>

enum {
    /* Words that a search will encode on its way: a few tenths of a second at most. */
    MOST_WORDS_ON_THE_WAY = 4000,
    SAVE_WAIT_MS = 30000,
    /* A request that arrives meanwhile waits for this many. */
    IDLE_BATCH = 32,
};

#define VECTOR_FILE_SUFFIX ".vectors"

struct places_in_outline {
    ARRAY_OF(size_t);
};

struct semantics {
    struct vault *vault;
    const char *basis; /* the vault and the settings that it was opened for */
    struct models models;
    struct embedder embedder;
    const char *path; /* of the vectors */

    struct arena *arena; /* holds the rest, and is renewed when the vectors are read again */
    struct vectors *vectors;
    struct stat file; /* as last read or written */
    struct outline outline;
    bool matched; /* `of_passage` has every vector that there is for the outline */
    const struct vector **of_passage;
    struct places_in_outline pending; /* a passage for each text without a vector */
};

static void match_vectors(struct semantics *meaning)
{
    const struct outline *outline = &meaning->outline;
    struct arena *scratch = arena_new();
    struct map seen = {0};

    meaning->pending.count = 0;
    meaning->matched = true;
    for (size_t at = 0; at < outline->count; at++) {
        uint64_t key = outline->keys.items[at];

        if (!key || (meaning->of_passage[at] = vectors_find(meaning->vectors, key)))
            continue;

        const char *name = arena_printf(scratch, "%" PRIx64, key);

        if (!map_get(&seen, name))
            ARRAY_PUSH(meaning->arena, &meaning->pending, at);
        map_put(&seen, scratch, name, name);
    }
    arena_free(scratch);
}

static struct stat status_of(const char *path)
{
    struct stat status = {0};

    stat(path, &status);
    return status;
}

static void read_vectors(struct semantics *meaning)
{
    arena_free(meaning->arena);
    meaning->arena = arena_new();
    meaning->file = status_of(meaning->path);
    meaning->vectors = vectors_open(meaning->arena, meaning->path);
    meaning->of_passage = NULL;
    meaning->pending = (struct places_in_outline){0};
}

static bool vectors_have_changed(const struct semantics *meaning)
{
    struct stat now = status_of(meaning->path);

    return now.st_ino != meaning->file.st_ino || now.st_size != meaning->file.st_size;
}

static void release(void *meaning)
{
    arena_free(((struct semantics *)meaning)->arena);
}

static const char *basis_of(struct arena *arena, const struct vault *vault)
{
    return arena_printf(arena, "%s %s", vault->folder,
                        json_canonical(arena, json_object_get(vault->machine, "embeddings")));
}

static struct error *open_anew(struct semantics **out, struct arena *arena, struct vault *vault,
                               enum pace pace)
{
    struct semantics *meaning = arena_alloc(arena, sizeof *meaning);
    struct error *err;

    *meaning = (struct semantics){vault, .basis = basis_of(arena, vault)};
    if ((err =
             models_read(&meaning->models, arena, json_own(arena, json_deep_copy(vault->machine)))))
        return err;
    if (pace == PACE_HURRIED)
        models_hurry(&meaning->models, arena);
    if ((err = models_open_embedder(&meaning->embedder, arena, &meaning->models)))
        return err;
    meaning->path =
        vault_path(arena, vault,
                   arena_printf(arena, VAULT_CACHE "/%s" VECTOR_FILE_SUFFIX, meaning->embedder.id));
    arena_defer(arena, release, meaning);
    read_vectors(meaning);
    *out = meaning;
    return NULL;
}

struct error *meaning_open(struct semantics **out, struct arena *arena, struct vault *vault,
                           enum pace pace)
{
    struct index_keep *keep = vault->keep;
    struct error *err;

    if (!keep || pace != PACE_HURRIED)
        return open_anew(out, arena, vault, pace);
    if (!keep->meaning || !text_equal(keep->meaning->basis, basis_of(arena, vault))) {
        arena_free(keep->meaning_arena);
        keep->meaning_arena = arena_new();
        keep->meaning = NULL;
        if ((err = open_anew(&keep->meaning, keep->meaning_arena, vault, pace)))
            return err;
    }
    if (vectors_have_changed(keep->meaning))
        read_vectors(keep->meaning);
    keep->meaning->vault = vault;
    *out = keep->meaning;
    return NULL;
}

void meaning_attach(struct semantics *meaning, const struct outline *outline)
{
    struct outline now =
        outline ? *outline : outline_of(meaning->vault->arena, meaning->vault, true);

    /* That also frees the vectors that were made since, which are in the file by now. */
    if (meaning->of_passage && (!now.edition || now.edition != meaning->outline.edition))
        read_vectors(meaning);
    meaning->outline = now;
    if (meaning->of_passage && meaning->matched)
        return;
    if (!meaning->of_passage)
        meaning->of_passage = arena_array(meaning->arena, now.count, sizeof(const struct vector *));
    match_vectors(meaning);
}

struct error *meaning_ready(struct semantics **out, struct arena *arena, struct vault *vault)
{
    struct error *err = meaning_open(out, arena, vault, PACE_HURRIED);

    if (err)
        return err;
    meaning_attach(*out, NULL);
    return meaning_catch_up(*out);
}

size_t meaning_known(const struct semantics *meaning)
{
    return vectors_count(meaning->vectors);
}

size_t meaning_pending(const struct semantics *meaning)
{
    return meaning->pending.count;
}

const struct vector *meaning_vector(const struct semantics *meaning, uint64_t key)
{
    return vectors_find(meaning->vectors, key);
}

static struct error *embed(struct embedding *out, struct arena *arena,
                           const struct semantics *meaning, const char *prefix,
                           const struct strings *texts)
{
    struct strings inputs = {0};

    ARRAY_EACH (text, texts)
        ARRAY_PUSH(arena, &inputs, arena_printf(arena, "%s%s", prefix, models_input(arena, *text)));
    return meaning->embedder.embed(out, arena, meaning->embedder.source, &inputs);
}

/* A passage that another process has since replaced gets a vector under its new key. */
static struct error *fill_batch(struct semantics *meaning, size_t start, size_t end)
{
    struct arena *scratch = arena_new();
    struct strings texts = {0};
    struct embedding rows = {0};
    struct passage passage;

    for (size_t i = start; i < end; i++)
        if (index_passage(&passage, scratch, meaning->vault->index,
                          outline_id(&meaning->outline, meaning->pending.items[i])))
            ARRAY_PUSH(scratch, &texts, passage.text);

    struct error *err =
        texts.count ? embed(&rows, scratch, meaning, meaning->models.text_prefix, &texts) : NULL;

    for (size_t i = 0; !err && i < texts.count; i++)
        vectors_add(meaning->vectors, outline_key(texts.items[i]),
                    rows.values + i * rows.dimensions, rows.dimensions);
    arena_free(scratch);
    return err;
}

static struct error *save(struct semantics *meaning, int64_t wait_ms)
{
    bool was_level = !vectors_have_changed(meaning);
    struct error *err = vectors_save(meaning->vectors, wait_ms);

    if (was_level)
        meaning->file = status_of(meaning->path);
    return err;
}

struct error *meaning_fill(struct semantics *meaning, const struct meaning_watcher *watcher)
{
    size_t total = meaning->pending.count;
    struct error *err = NULL;

    for (size_t start = 0, end; !err && start < total; start = end) {
        end = total - start > meaning->embedder.batch ? start + meaning->embedder.batch : total;
        if ((err = fill_batch(meaning, start, end)))
            break;
        if (!watcher)
            error_free(save(meaning, 0));
        else if (!(err = save(meaning, SAVE_WAIT_MS)))
            watcher->progress(watcher->context, end, total);
    }
    if (total)
        match_vectors(meaning);
    return err;
}

struct error *meaning_catch_up(struct semantics *meaning)
{
    size_t words = 0;

    ARRAY_EACH (at, &meaning->pending)
        words += meaning->outline.items[*at].length + 2U;
    if (words <= MOST_WORDS_ON_THE_WAY)
        return meaning_fill(meaning, NULL);
    vault_warn(meaning->vault, "%s can be found only by keyword until 'doxa index' has run",
               text_count(meaning->vault->arena, meaning->pending.count, "passage"));
    return NULL;
}

bool meaning_is_behind(const struct semantics *meaning)
{
    return meaning && meaning->pending.count && meaning_known(meaning) && !meaning->models.server;
}

struct error *meaning_fill_a_little(struct vault *vault)
{
    struct semantics *meaning;
    struct error *err = meaning_open(&meaning, vault->arena, vault, PACE_HURRIED);

    if (err)
        return err;

    struct outline outline = outline_of(vault->arena, vault, true);

    /* Matching again after each batch would cost more than the batch. */
    if (!meaning->of_passage || outline.edition != meaning->outline.edition)
        meaning_attach(meaning, &outline);
    if (!meaning_is_behind(meaning))
        return NULL;

    size_t end = meaning->pending.count;

    meaning->outline = outline;
    meaning->pending.count -= end < IDLE_BATCH ? end : IDLE_BATCH;
    meaning->matched = false;
    err = fill_batch(meaning, meaning->pending.count, end);
    return err ? err : save(meaning, 0);
}

struct error *meaning_prune(struct vault *vault)
{
    struct arena *scratch = arena_new();
    const char *folder = vault_path(scratch, vault, VAULT_CACHE);
    struct outline outline = outline_load(scratch, &vault->index->db, true);
    struct strings names = {0};
    struct error *err = index_error(vault->index);

    error_free(folder_list(&names, scratch, folder));
    ARRAY_EACH (name, &names)
        if (!err && text_ends_with(*name, VECTOR_FILE_SUFFIX))
            err = vectors_keep_only(path_join(scratch, folder, *name), outline.keys.items,
                                    outline.count);
    arena_free(scratch);
    return err;
}

struct error *meaning_update(struct vault *vault)
{
    struct arena *scratch = arena_new();
    struct semantics *meaning;
    struct error *err = NULL;

    if (!error_failed(meaning_open(&meaning, scratch, vault, PACE_PATIENT)) &&
        meaning_known(meaning)) {
        meaning_attach(meaning, NULL);
        err = meaning_fill(meaning, NULL);
    }
    arena_free(scratch);
    return err ? err : meaning_prune(vault);
}

struct error *meaning_cosines(float **out, struct arena *arena, struct semantics *meaning,
                              const char *query)
{
    struct embedding row;
    struct error *err =
        embed(&row, arena, meaning, meaning->models.query_prefix, &(struct strings){&query, 1, 1});

    /* A server may have put another model behind the same name. */
    if (!err && vectors_expect(meaning->vectors, row.dimensions)) {
        match_vectors(meaning);
        err = meaning_catch_up(meaning);
    }
    if (err)
        return err;

    const struct vector *vector = vector_new(arena, 0, row.values, row.dimensions);

    *out = arena_array(arena, meaning->outline.count, sizeof **out);
    for (size_t at = 0; at < meaning->outline.count; at++)
        if (meaning->of_passage[at])
            (*out)[at] = vector_cosine(vector, meaning->of_passage[at]);
    return NULL;
}
