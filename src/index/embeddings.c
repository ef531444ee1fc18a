#include "index/embeddings.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "base/path.h"
#include "encoder/hub.h"
#include "index/calibration.h"
#include "index/keep.h"
#include "index/languages.h"
#include "index/models.h"
#include "index/terms.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <sys/stat.h>

enum {
    /* Words that a search will encode on its way: a few tenths of a second at most. */
    MOST_WORDS_ON_THE_WAY = 4000,
    SAVE_WAIT_MS = 30000,
    /* A request that arrives meanwhile waits for this many. */
    IDLE_BATCH = 32,
    NAME_DIGITS = 16,
    /* Fewer cosines take less time than starting a thread does. */
    COSINES_IN_A_JOB = 4096,
    MOST_COSINE_THREADS = 4,
};

#define VECTOR_FILE_SUFFIX ".vectors"

struct places_in_outline {
    ARRAY_OF(size_t);
};

struct embeddings {
    struct vault *vault;
    const char *basis; /* the vault and the settings that it was opened for */
    struct models models;
    struct embedder embedder;
    const char *path; /* of the vectors */
    struct calibration calibration;
    bool is_calibrated;

    struct arena *arena; /* holds the rest, and is renewed when the vectors are read again */
    struct vectors *vectors;
    struct stat file; /* as last read or written */
    struct outline outline;
    bool matched; /* `of_passage` has every vector that there is for the outline */
    const struct vector **of_passage;
    struct places_in_outline pending; /* a passage for each text without a vector */
};

static void match_vectors(struct embeddings *embeddings)
{
    const struct outline *outline = &embeddings->outline;
    struct arena *scratch = arena_new();
    struct map seen = {0};

    embeddings->pending.count = 0;
    embeddings->matched = true;
    for (size_t at = 0; at < outline->count; at++) {
        uint64_t key = outline->keys.items[at];

        if (!key || (embeddings->of_passage[at] = vectors_find(embeddings->vectors, key)))
            continue;

        const char *name = arena_printf(scratch, "%" PRIx64, key);

        if (!map_get(&seen, name))
            ARRAY_PUSH(embeddings->arena, &embeddings->pending, at);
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

static void read_vectors(struct embeddings *embeddings)
{
    arena_free(embeddings->arena);
    embeddings->arena = arena_new();
    embeddings->file = status_of(embeddings->path);
    embeddings->vectors = vectors_open(embeddings->arena, embeddings->path);
    embeddings->of_passage = NULL;
    embeddings->pending = (struct places_in_outline){0};
}

static bool vectors_have_changed(const struct embeddings *embeddings)
{
    struct stat now = status_of(embeddings->path);

    return now.st_ino != embeddings->file.st_ino || now.st_size != embeddings->file.st_size;
}

static void release(void *embeddings)
{
    arena_free(((struct embeddings *)embeddings)->arena);
}

static const char *basis_of(struct arena *arena, const struct vault *vault)
{
    struct models models;

    error_free(models_of_vault(&models, arena, vault));
    return arena_printf(arena, "%s %s %s", vault->folder, models.embedding,
                        json_canonical(arena, json_object_get(vault->machine, "embeddings")));
}

static struct error *open_anew(struct embeddings **out, struct arena *arena, struct vault *vault,
                               enum pace pace)
{
    struct embeddings *embeddings = arena_alloc(arena, sizeof *embeddings);
    struct error *err;

    *embeddings = (struct embeddings){vault, .basis = basis_of(arena, vault)};
    if ((err = models_of_vault(&embeddings->models, arena, vault)))
        return err;
    if (pace == PACE_HURRIED)
        models_hurry(&embeddings->models, arena);
    if ((err = models_open_embedder(&embeddings->embedder, arena, &embeddings->models)))
        return err;
    embeddings->path = vault_path(
        arena, vault,
        arena_printf(arena, VAULT_CACHE "/%s" VECTOR_FILE_SUFFIX, embeddings->embedder.id));
    arena_defer(arena, release, embeddings);
    read_vectors(embeddings);
    *out = embeddings;
    return NULL;
}

struct error *embeddings_open(struct embeddings **out, struct arena *arena, struct vault *vault,
                              enum pace pace)
{
    struct index_keep *keep = vault->keep;
    struct error *err;

    if (!keep || pace != PACE_HURRIED)
        return open_anew(out, arena, vault, pace);
    if (!keep->embeddings || !text_equal(keep->embeddings->basis, basis_of(arena, vault))) {
        arena_free(keep->embeddings_arena);
        keep->embeddings_arena = arena_new();
        keep->embeddings = NULL;
        if ((err = open_anew(&keep->embeddings, keep->embeddings_arena, vault, pace)))
            return err;
    }
    if (vectors_have_changed(keep->embeddings))
        read_vectors(keep->embeddings);
    keep->embeddings->vault = vault;
    *out = keep->embeddings;
    return NULL;
}

void embeddings_attach(struct embeddings *embeddings, const struct outline *outline)
{
    struct outline now =
        outline ? *outline : outline_of(embeddings->vault->arena, embeddings->vault, true);

    /* That also frees the vectors that were made since, which are in the file by now. */
    if (embeddings->of_passage && (!now.edition || now.edition != embeddings->outline.edition))
        read_vectors(embeddings);
    embeddings->outline = now;
    if (embeddings->of_passage && embeddings->matched)
        return;
    if (!embeddings->of_passage)
        embeddings->of_passage =
            arena_array(embeddings->arena, now.count, sizeof(const struct vector *));
    match_vectors(embeddings);
}

bool embeddings_are_local(const struct embeddings *embeddings)
{
    return !embeddings->models.server;
}

size_t embeddings_known(const struct embeddings *embeddings)
{
    return vectors_count(embeddings->vectors);
}

size_t embeddings_pending(const struct embeddings *embeddings)
{
    return embeddings->pending.count;
}

static struct error *embed(struct embedding *out, struct arena *arena,
                           const struct embeddings *embeddings, const char *prefix,
                           const struct strings *texts)
{
    struct strings inputs = {0};

    ARRAY_EACH (text, texts)
        ARRAY_PUSH(arena, &inputs, arena_printf(arena, "%s%s", prefix, models_input(arena, *text)));
    return embeddings->embedder.embed(out, arena, embeddings->embedder.source, &inputs);
}

/* A passage that another process has since replaced gets a vector under its new key. */
static struct error *fill_batch(struct embeddings *embeddings, size_t start, size_t end)
{
    struct arena *scratch = arena_new();
    struct strings texts = {0};
    struct embedding rows = {0};
    struct passage passage;

    for (size_t i = start; i < end; i++)
        if (index_passage(&passage, scratch, embeddings->vault->index,
                          outline_id(&embeddings->outline, embeddings->pending.items[i])))
            ARRAY_PUSH(scratch, &texts,
                       outline_vector_text(scratch, passage.path, passage.context, passage.text));

    struct error *err =
        texts.count ? embed(&rows, scratch, embeddings, embeddings->models.text_prefix, &texts)
                    : NULL;

    for (size_t i = 0; !err && i < texts.count; i++)
        vectors_add(embeddings->vectors, outline_key(texts.items[i]),
                    rows.values + i * rows.dimensions, rows.dimensions);
    arena_free(scratch);
    return err;
}

static struct error *save(struct embeddings *embeddings, int64_t wait_ms)
{
    bool was_level = !vectors_have_changed(embeddings);
    struct error *err = vectors_save(embeddings->vectors, wait_ms);

    if (was_level)
        embeddings->file = status_of(embeddings->path);
    return err;
}

struct error *embeddings_fill(struct embeddings *embeddings,
                              const struct embeddings_watcher *watcher)
{
    size_t total = embeddings->pending.count;
    struct error *err = NULL;

    for (size_t start = 0, end; !err && start < total; start = end) {
        end =
            total - start > embeddings->embedder.batch ? start + embeddings->embedder.batch : total;
        if ((err = fill_batch(embeddings, start, end)))
            break;
        if (!watcher)
            error_free(save(embeddings, 0));
        else if (!(err = save(embeddings, SAVE_WAIT_MS)))
            watcher->progress(watcher->context, end, total);
    }
    if (total)
        match_vectors(embeddings);
    return err;
}

struct error *embeddings_catch_up(struct embeddings *embeddings)
{
    size_t words = 0;

    ARRAY_EACH (at, &embeddings->pending)
        words += embeddings->outline.items[*at].length + 2U;
    if (words <= MOST_WORDS_ON_THE_WAY)
        return embeddings_fill(embeddings, NULL);
    vault_warn(embeddings->vault, "%s can be found only by keyword until 'doxa index' has run",
               text_count(embeddings->vault->arena, embeddings->pending.count, "passage"));
    return NULL;
}

bool embeddings_is_behind(const struct embeddings *embeddings)
{
    return embeddings && embeddings->pending.count && embeddings_known(embeddings) &&
           embeddings_are_local(embeddings);
}

struct error *embeddings_fill_a_little(struct vault *vault)
{
    struct embeddings *embeddings;
    struct error *err = embeddings_open(&embeddings, vault->arena, vault, PACE_HURRIED);

    if (err)
        return err;

    struct outline outline = outline_of(vault->arena, vault, true);

    /* Matching again after each batch would cost more than the batch. */
    if (!embeddings->of_passage || outline.edition != embeddings->outline.edition)
        embeddings_attach(embeddings, &outline);
    if (!embeddings_is_behind(embeddings))
        return NULL;

    size_t end = embeddings->pending.count;

    embeddings->outline = outline;
    embeddings->pending.count -= end < IDLE_BATCH ? end : IDLE_BATCH;
    embeddings->matched = false;
    err = fill_batch(embeddings, embeddings->pending.count, end);
    return err ? err : save(embeddings, 0);
}

struct error *embeddings_prune(struct vault *vault)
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

/* Moves a vault whose notes have come to need the multilingual model to it, if it is downloaded. */
static struct error *follow_language(struct embeddings **embeddings, struct arena *arena,
                                     struct vault *vault)
{
    const struct models *models = &(*embeddings)->models;
    const char *folder;

    if (!models->is_default || !models_read_only_english(models) ||
        !models_need_multilingual(vault) ||
        error_failed(hub_find(&folder, arena, MULTILINGUAL_EMBEDDING_MODEL)))
        return NULL;

    struct error *err = models_keep_choice(vault, true);

    return err ? err : embeddings_open(embeddings, arena, vault, PACE_PATIENT);
}

struct error *embeddings_update(struct vault *vault)
{
    struct arena *scratch = arena_new();
    struct embeddings *embeddings;
    struct error *err = NULL;

    if (!error_failed(embeddings_open(&embeddings, scratch, vault, PACE_PATIENT)) &&
        embeddings_known(embeddings) && !(err = follow_language(&embeddings, scratch, vault))) {
        embeddings_attach(embeddings, NULL);
        err = embeddings_fill(embeddings, NULL);
    }
    arena_free(scratch);
    return err ? err : embeddings_prune(vault);
}

static struct error *measure_calibration(struct embeddings *embeddings, struct arena *arena)
{
    struct strings questions, answers;
    struct embedding asked, answered;
    struct error *err;

    calibration_texts(&questions, &answers, arena);
    if ((err = embed(&asked, arena, embeddings, embeddings->models.query_prefix, &questions)) ||
        (err = embed(&answered, arena, embeddings, embeddings->models.text_prefix, &answers)))
        return err;
    embeddings->calibration = calibration_measure(&asked, &answered, questions.count);
    return NULL;
}

/* With `afresh`, an earlier measurement does not count. */
static struct error *calibrate(struct embeddings *embeddings, struct arena *arena, bool afresh)
{
    const char *basis =
        arena_printf(arena, "%s %s", embeddings->embedder.id, embeddings->models.query_prefix);
    const char *path = vault_path(arena, embeddings->vault,
                                  arena_printf(arena, VAULT_CACHE "/%s.calibration",
                                               hash_hex(arena, span_of(basis), NAME_DIGITS)));

    if (models_read_only_english(&embeddings->models)) {
        embeddings->calibration = calibration_reference();
    } else if (afresh || !calibration_load(&embeddings->calibration, arena, path)) {
        struct error *err = measure_calibration(embeddings, arena);

        if (err)
            return err;
        error_free(calibration_save(&embeddings->calibration, arena, path));
    }
    embeddings->is_calibrated = true;
    return NULL;
}

struct error *embeddings_calibrate(struct embeddings *embeddings, struct arena *arena)
{
    return calibrate(embeddings, arena, false);
}

/* To the English model, all texts in one other language look alike, whatever they say. */
static bool would_mislead(const struct embeddings *embeddings, struct arena *arena,
                          const char *query)
{
    return models_read_only_english(&embeddings->models) &&
           language_is_foreign(language_of_text(span_of(query))) &&
           terms_any_foreign(arena, &embeddings->vault->index->db);
}

struct cosine_jobs {
    const struct embeddings *embeddings;
    const struct vector *query;
    float *out;
    atomic_size_t next; /* the first passage of the next job */
};

static void compute_cosines(void *context)
{
    struct cosine_jobs *jobs = context;
    const struct embeddings *embeddings = jobs->embeddings;
    size_t count = embeddings->outline.count;

    for (size_t start; (start = atomic_fetch_add(&jobs->next, COSINES_IN_A_JOB)) < count;)
        for (size_t at = start; at < count && at < start + COSINES_IN_A_JOB; at++)
            if (embeddings->of_passage[at])
                jobs->out[at] =
                    calibration_apply(&embeddings->calibration,
                                      vector_cosine(jobs->query, embeddings->of_passage[at]));
}

static float *cosines_with(struct arena *arena, const struct embeddings *embeddings,
                           const struct embedding *row)
{
    size_t count = embeddings->outline.count, threads = parallel_processors();
    struct cosine_jobs jobs = {embeddings, vector_new(arena, 0, row->values, row->dimensions),
                               .out = arena_array(arena, count, sizeof(float))};

    if (threads > MOST_COSINE_THREADS)
        threads = MOST_COSINE_THREADS;
    parallel_run(compute_cosines, &jobs, count > COSINES_IN_A_JOB ? threads : 1);
    return jobs.out;
}

struct error *embeddings_cosines(float **out, struct arena *arena, struct embeddings *embeddings,
                                 const char *query)
{
    struct embedding row;
    struct error *err;

    *out = NULL;
    if (would_mislead(embeddings, arena, query)) {
        if (embeddings->models.is_default && models_need_multilingual(embeddings->vault))
            return error_new(ERROR_INPUT, "these notes need the multilingual model");
        return NULL;
    }
    if ((err = embed(&row, arena, embeddings, embeddings->models.query_prefix,
                     &(struct strings){&query, 1, 1})))
        return err;

    /* A server may have put another model behind the same name. */
    bool is_another_model = vectors_expect(embeddings->vectors, row.dimensions);

    if (is_another_model) {
        match_vectors(embeddings);
        err = embeddings_catch_up(embeddings);
    }
    if (!err && (is_another_model || !embeddings->is_calibrated))
        err = calibrate(embeddings, arena, is_another_model);
    if (!err)
        *out = cosines_with(arena, embeddings, &row);
    return err;
}
