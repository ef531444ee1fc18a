#include "upkeep/indexing.h"

#include "base/file.h"
#include "base/path.h"
#include "change/configure.h"
#include "encoder/hub.h"
#include "history/ages.h"
#include "index/index.h"
#include "index/models.h"
#include "query/conflict_page.h"

struct indexer {
    struct arena *arena;
    struct vault *vault;
    const struct indexing_request *request;
    struct indexing_result *result;
    struct models models;
};

/* A hub that is out of reach does not matter if the files that are here make a model. */
static struct error *fetch(const struct indexer *indexer, const char *model)
{
    struct encoder *encoder;
    struct error *failure =
        hub_is_name(model) ? download_model(indexer->arena, model, &indexer->request->downloading)
                           : NULL;
    struct error *err = encoder_open(&encoder, indexer->arena, model, indexer->models.options);

    if (err)
        return error_first(failure, err);
    error_free(failure);
    return NULL;
}

static struct error *fetch_embedder(const struct indexer *indexer)
{
    return indexer->models.server ? NULL : fetch(indexer, indexer->models.embedding);
}

static struct error *choose_models(struct indexer *indexer, json_t *machine)
{
    const char *model = indexer->request->model;
    json_t *settings = json_object_get(machine, "embeddings");

    if (model && !json_is_object(settings))
        json_object_set_new(machine, "embeddings", settings = json_object());
    if (model && !json_get_text(settings, "url") && folder_exists(model))
        model = path_real(indexer->arena, model);
    json_set_present(settings, "model", model);
    return models_read(&indexer->models, indexer->arena, machine);
}

struct error *indexing_open_embedder(struct embedder *out, struct arena *arena, json_t *machine,
                                     const struct indexing_request *request)
{
    struct indexer indexer = {.arena = arena, .request = request};
    struct error *err = choose_models(&indexer, machine);

    if (err || !error_failed(models_open_embedder(out, arena, &indexer.models)) ||
        (err = fetch_embedder(&indexer)))
        return err;
    return models_open_embedder(out, arena, &indexer.models);
}

static struct error *encode_all(const struct indexer *indexer)
{
    struct setting setting = {"embeddings.model", indexer->models.embedding};
    struct embeddings *embeddings;
    struct receipt receipt;
    struct error *err = embeddings_open(&embeddings, indexer->arena, indexer->vault, PACE_PATIENT);

    if (err)
        return err;
    embeddings_attach(embeddings, NULL);
    indexer->result->model = indexer->models.embedding;
    indexer->result->encoded = embeddings_pending(embeddings);
    err = embeddings_fill(embeddings, &indexer->request->encoding);
    indexer->result->vectors = embeddings_known(embeddings);
    if (!err)
        err = embeddings_calibrate(embeddings, indexer->arena);
    if (err || !indexer->request->model)
        return err;
    return change_machine_setting(&receipt, indexer->arena, indexer->vault->folder, &setting,
                                  false);
}

/* Whoever sets $HF_HUB_OFFLINE has chosen to do without the default model, so that is no failure.
 */
static bool does_without_model(const struct indexer *indexer)
{
    const char *folder;

    return download_is_forbidden() && !indexer->request->model && !indexer->models.server &&
           text_equal(indexer->models.embedding, DEFAULT_EMBEDDING_MODEL) &&
           error_failed(hub_find(&folder, indexer->arena, indexer->models.embedding));
}

/* False, with a warning, if $HF_HUB_OFFLINE keeps it away: the English model then serves. */
static bool can_have_multilingual(const struct indexer *indexer)
{
    const char *folder;

    if (!download_is_forbidden() ||
        !error_failed(hub_find(&folder, indexer->arena, MULTILINGUAL_EMBEDDING_MODEL)))
        return true;
    vault_warn(indexer->vault, "notes that are not in English are found by keyword only: "
                               "$HF_HUB_OFFLINE keeps their model away");
    return false;
}

/* The choice between the default models is kept only once the model is here. */
static struct error *fetch_and_encode(struct indexer *indexer)
{
    bool multilingual = indexer->models.is_default && models_need_multilingual(indexer->vault) &&
                        can_have_multilingual(indexer);

    if (multilingual)
        indexer->models.embedding = MULTILINGUAL_EMBEDDING_MODEL;
    if (does_without_model(indexer)) {
        vault_warn(indexer->vault,
                   "search is by keyword only: $HF_HUB_OFFLINE keeps its model away");
        return NULL;
    }

    struct error *err;

    if ((err = fetch_embedder(indexer)) || (err = models_keep_choice(indexer->vault, multilingual)))
        return err;
    return encode_all(indexer);
}

static struct error *index_meaning(struct indexer *indexer)
{
    struct error *err;

    if ((err = choose_models(indexer, indexer->vault->machine)) ||
        (err = fetch_and_encode(indexer)))
        return err;
    return indexer->request->rerank ? fetch(indexer, indexer->models.reranker) : NULL;
}

struct error *indexing_write_report(struct indexing_result *out, struct arena *arena,
                                    struct vault *vault)
{
    struct conflict_report report;
    struct error *err;

    if ((err = query_conflicts(&report, &(struct note_cache){.arena = arena, .vault = vault})) ||
        (err = conflict_page_write(&out->report, arena, vault, &report)))
        return error_context(err, "cannot write the contradiction report");
    out->conflicts = conflict_report_summary(arena, &report);
    return NULL;
}

static void count_notes(struct indexing_result *result, struct arena *arena,
                        const struct vault *vault)
{
    struct indexed_notes notes = index_notes(arena, vault->index);

    ARRAY_EACH (note, &notes) {
        result->notes += !note->dead;
        result->claims += note->dead ? 0 : note->claims;
    }
}

struct error *indexing_run(struct indexing_result *out, struct arena *arena, struct vault *vault,
                           const struct indexing_request *request)
{
    struct indexer indexer = {arena, vault, request, .result = out};
    struct error *err;

    *out = (struct indexing_result){0};
    vault_warn_of(vault, txn_recover(vault));
    if ((err = request->rebuild ? index_rebuild(vault) : index_checked(vault)) ||
        (err = history_date_claims(vault)))
        return err;
    count_notes(out, arena, vault);
    if (!request->keyword_only) {
        /* Without vectors, the report still goes by the words. */
        err = error_context(index_meaning(&indexer), "only keyword search is ready");
        err = error_first(err, embeddings_prune(vault));
        err = error_first(err, indexing_write_report(out, arena, vault));
    }
    return error_first(err, index_error(vault->index));
}
