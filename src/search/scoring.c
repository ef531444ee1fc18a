#include "search/scoring.h"

#include "base/file.h"
#include "base/parallel.h"
#include "index/index.h"
#include "index/models.h"

#define NO_MODEL_NOTICE VAULT_CACHE "/said-no-model"

/* A model that was never fetched is mentioned once for each vault, and any other trouble always. */
static void go_without_model(struct arena *arena, struct vault *vault, struct error *err)
{
    const char *notice = vault_path(arena, vault, NO_MODEL_NOTICE);
    bool never_fetched = err->kind == ERROR_MISSING && models_await_download(arena, vault->machine);

    if (!never_fetched)
        vault_warn(vault, "searched by keyword only: %s; see 'doxa index'", err->message);
    else if (!file_exists(notice))
        vault_warn(vault, "searched by keyword only; 'doxa index' fetches the model that searches "
                          "by meaning");
    if (never_fetched)
        error_free(file_write(notice, span_of(""), 0666, false));
    error_free(err);
}

static void score_words(void *context)
{
    struct scoring *scoring = context;
    struct db *db = &scoring->vault->index->db;

    if (!scoring->arena)
        scoring->arena = arena_new();

    struct query_concepts concepts =
        concepts_of_query(scoring->arena, db, scoring->query,
                          json_object_get(scoring->vault->settings.all, "search"));

    scoring->outline = outline_of(scoring->arena, scoring->vault, scoring->wants_meaning);
    scoring->words = bm25_score(scoring->arena, db, &scoring->outline, &concepts);
    scoring->cosines = NULL;
}

static void open_model(void *context)
{
    struct scoring *scoring = context;

    scoring->model_arena = arena_new();
    scoring->model_trouble =
        embeddings_open(&scoring->model, scoring->model_arena, scoring->vault, PACE_HURRIED);
}

/* The two take about as long, and need nothing from each other. */
static void score_words_and_open_model(struct scoring *scoring)
{
    if (scoring->wants_meaning && !scoring->model_arena)
        parallel_both((struct side_job){score_words, scoring},
                      (struct side_job){open_model, scoring});
    else
        score_words(scoring);
}

static struct error *measure_meaning(struct scoring *scoring)
{
    if (!embeddings_known(scoring->model))
        return NULL;
    return embeddings_cosines(&scoring->cosines, scoring->arena, scoring->model, scoring->query);
}

/* The index may still hold words that have been deleted, so no passage is encoded here, and no
 * server is asked. Any trouble will be met again. */
static void score_ahead(void *context)
{
    struct scoring *scoring = context;
    struct db *db = &scoring->vault->index->db;

    db_script(db, "SAVEPOINT ahead");
    score_words_and_open_model(scoring);
    if (!db->failure && scoring->model && embeddings_are_local(scoring->model)) {
        embeddings_attach(scoring->model, &scoring->outline);
        if (!embeddings_pending(scoring->model))
            error_free(measure_meaning(scoring));
    }
    sqlite3_exec(db->handle, "RELEASE ahead", NULL, NULL, NULL);
    if (db->failure)
        scoring->outline.edition = 0;
}

struct error *scoring_refresh_index(struct scoring *scoring)
{
    return index_fresh_beside(scoring->vault, &(struct side_job){score_ahead, scoring});
}

void scoring_complete(struct scoring *scoring)
{
    int64_t scored = scoring->outline.edition;

    if (!scored || scored != outline_edition(&scoring->vault->index->db))
        score_words_and_open_model(scoring);
    if (scoring->model && !scoring->cosines) {
        embeddings_attach(scoring->model, &scoring->outline);
        scoring->model_trouble = embeddings_catch_up(scoring->model);
        if (!scoring->model_trouble)
            scoring->model_trouble = measure_meaning(scoring);
    }
    if (scoring->model_trouble)
        go_without_model(scoring->arena, scoring->vault, scoring->model_trouble);
    scoring->model_trouble = NULL;
}

void scoring_end(struct scoring *scoring)
{
    error_free(scoring->model_trouble);
    arena_free(scoring->model_arena);
    arena_free(scoring->arena);
}
