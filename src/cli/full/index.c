#include "index/index.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/path.h"
#include "change/configure.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "encoder/hub.h"
#include "history/ages.h"
#include "history/txn.h"
#include "index/meaning.h"
#include "index/models.h"
#include "net/download.h"
#include "query/conflict_page.h"
#include "vault/machine.h"

#include <math.h>

enum { LARGEST_BATCH = 64 * MIB };

static const struct flag flags[] = {
    {"keyword", NULL, "build the keyword index only, without a model", 0},
    {"rebuild", NULL, "throw the keyword index away first", 0},
    {"model", "NAME", "use this model for the vault from now on: OWNER/NAME or a folder", 0},
    {"rerank", NULL, "also fetch the model that 'search --rerank' needs", 0},
    {"embed", "TEXT", "print a text's vector as JSON, and index nothing", 0},
    {"embed-lines", "FILE", "the same for each line of a file; - is standard input", 0},
    {0},
};

static void announce(void *context, const char *name, const char *source, const char *destination)
{
    (void)context;
    complain("downloading %s from %s into %s", name, source, destination);
}

/* A hub that is out of reach does not matter if the files that are here make a model. */
static struct error *fetch(struct arena *arena, const char *model, struct encoder_options options)
{
    struct progress bar = {.label = "Downloading"};
    struct encoder *encoder;
    struct error *failure =
        hub_is_name(model)
            ? download_model(arena, model,
                             &(struct download_watcher){announce, progress_show, &bar})
            : NULL;

    progress_end(&bar);

    struct error *err = encoder_open(&encoder, arena, model, options);

    if (err)
        return error_first(failure, err);
    error_free(failure);
    return NULL;
}

/* --model takes effect at once, and is saved only when it has proved to work. */
static struct error *choose_models(struct models *out, const struct call *call, json_t *machine)
{
    const char *model = call_value(call, "model");
    json_t *settings = json_object_get(machine, "embeddings");

    if (model && !json_is_object(settings))
        json_object_set_new(machine, "embeddings", settings = json_object());
    if (model && !json_get_text(settings, "url") && folder_exists(model))
        model = path_real(call->arena, model);
    json_set_present(settings, "model", model);
    return models_read(out, call->arena, machine);
}

static struct error *fetch_embedder(struct arena *arena, const struct models *models)
{
    return models->server ? NULL : fetch(arena, models->embedding, models->options);
}

static struct error *read_texts(struct strings *out, const struct call *call)
{
    struct span bytes, text, line;
    struct error *err;

    *out = (struct strings){0};
    if (call_has(call, "embed")) {
        ARRAY_PUSH(call->arena, out, call_value(call, "embed"));
        return NULL;
    }
    if ((err = call_read(&bytes, call, call_value(call, "embed-lines"), LARGEST_BATCH)) ||
        (err = encoding_decode(&text, NULL, call->arena, bytes)))
        return error_context(err, "--embed-lines");
    while (span_next_line(&line, &text))
        ARRAY_PUSH(call->arena, out, span_copy(call->arena, line));
    return NULL;
}

static json_t *vector_json(struct arena *arena, const struct embedder *embedder, const char *text,
                           const float *values, size_t dimensions)
{
    json_t *vector = json_array(), *tokens = embedder->encoder ? json_array() : json_null();
    uint32_t *ids = NULL;
    size_t count = embedder->encoder ? encoder_tokens(&ids, arena, embedder->encoder, text) : 0;

    for (size_t i = 0; i < dimensions; i++)
        json_array_append_new(vector, json_real(round(values[i] * 1e8) / 1e8));
    for (size_t i = 0; i < count; i++)
        json_array_append_new(tokens, json_integer(ids[i]));
    return json_pack("{sososs?}", "vector", vector, "tokens", tokens, "kernel",
                     embedder->encoder ? encoder_kernel(embedder->encoder) : NULL);
}

static struct error *print_vectors(const struct call *call, json_t *machine)
{
    struct arena *arena = call->arena;
    json_t *items = json_new_array(arena);
    struct embedder embedder;
    struct embedding rows;
    struct models models;
    struct strings texts;
    struct error *err;

    if ((err = read_texts(&texts, call)) || (err = choose_models(&models, call, machine)) ||
        (error_failed(models_open_embedder(&embedder, arena, &models)) &&
         ((err = fetch_embedder(arena, &models)) ||
          (err = models_open_embedder(&embedder, arena, &models)))))
        return err;
    for (size_t start = 0; start < texts.count; start += embedder.batch) {
        size_t left = texts.count - start;
        struct strings batch = {texts.items + start, left < embedder.batch ? left : embedder.batch,
                                0};

        if ((err = embedder.embed(&rows, arena, embedder.source, &batch)))
            return err;
        for (size_t i = 0; i < batch.count; i++)
            json_array_append_new(items,
                                  vector_json(arena, &embedder, batch.items[i],
                                              rows.values + i * rows.dimensions, rows.dimensions));
    }
    if (call_has(call, "embed"))
        print_json(arena, json_array_get(items, 0));
    else
        print_items(arena, items);
    return NULL;
}

static struct error *save_model(const struct call *call, const struct models *models)
{
    struct setting setting = {"embeddings.model", models->embedding};
    struct receipt receipt;

    return call_has(call, "model")
               ? change_machine_setting(&receipt, call->arena, call->vault->folder, &setting, false)
               : NULL;
}

static struct error *encode_all(json_t *result, const struct call *call,
                                const struct models *models)
{
    struct progress bar = {.label = "Encoding"};
    struct semantics *meaning;
    struct error *err = meaning_open(&meaning, call->arena, call->vault, PACE_PATIENT);

    if (err)
        return err;
    meaning_attach(meaning, NULL);
    json_set_text(result, "model", models->embedding);
    json_set_count(result, "encoded", meaning_pending(meaning));
    err = meaning_fill(meaning, &(struct meaning_watcher){progress_show, &bar});
    progress_end(&bar);
    json_set_count(result, "vectors", meaning_known(meaning));
    return err ? err : save_model(call, models);
}

/* Whoever sets $HF_HUB_OFFLINE has chosen to do without the default model, so that is no failure.
 */
static struct error *index_meaning(json_t *result, const struct call *call)
{
    struct models models;
    const char *folder;
    struct error *err = choose_models(&models, call, call->vault->machine);

    if (err)
        return err;
    if (download_is_forbidden() && !call_has(call, "model") && !models.server &&
        text_equal(models.embedding, DEFAULT_EMBEDDING_MODEL) &&
        error_failed(hub_find(&folder, call->arena, models.embedding)))
        vault_warn(call->vault, "search is by keyword only: $HF_HUB_OFFLINE keeps its model away");
    else if (!(err = fetch_embedder(call->arena, &models)))
        err = encode_all(result, call, &models);
    if (!err && call_has(call, "rerank"))
        err = fetch(call->arena, models.reranker, models.options);
    return err;
}

static json_t *count_notes(const struct call *call)
{
    struct indexed_notes notes = index_notes(call->arena, call->vault->index);
    json_int_t live = 0, claims = 0;

    ARRAY_EACH (note, &notes) {
        live += !note->dead;
        claims += note->dead ? 0 : (json_int_t)note->claims;
    }
    return json_own(call->arena, json_pack("{sIsIsnsisi}", "notes", live, "claims", claims, "model",
                                           "encoded", 0, "vectors", 0));
}

static const char *counted(struct arena *arena, const json_t *result, const char *key,
                           const char *noun)
{
    return text_count(arena, (size_t)json_get_number(result, key, 0), noun);
}

static void print_result(const struct call *call, const json_t *result)
{
    struct arena *arena = call->arena;

    if (call->json) {
        print_json(arena, result);
        return;
    }
    say("Indexed %s in %s.\n", counted(arena, result, "claims", "claim"),
        counted(arena, result, "notes", "note"));
    if (json_get_text(result, "model"))
        say("Encoded %s with %s.\n", counted(arena, result, "encoded", "new text"),
            json_get_text(result, "model"));
    if (json_get_text(result, "report"))
        say("Found %s; see %s.\n", json_get_text(result, "conflicts"),
            json_get_text(result, "report"));
}

static struct error *write_report(json_t *result, const struct call *call)
{
    struct conflict_report report;
    const char *path;
    struct error *err;

    if ((err = query_conflicts(&report,
                               &(struct shelf){.arena = call->arena, .vault = call->vault})) ||
        (err = conflict_page_write(&path, call->arena, call->vault, &report)))
        return error_context(err, "cannot write the contradiction report");
    json_set_text(result, "report", path);
    json_set_text(result, "conflicts", conflict_report_summary(call->arena, &report));
    return NULL;
}

/* What follows from the vectors, or from the words alone where there are none. */
static struct error *finish_upkeep(json_t *result, const struct call *call)
{
    struct error *err = meaning_prune(call->vault);

    return error_first(err, write_report(result, call));
}

static struct error *index_vault(const struct call *call)
{
    struct vault *vault = call->vault;
    struct error *err;

    if ((err = txn_recover(vault)))
        vault_warn(vault, "%s", error_take(call->arena, err));
    if ((err = call_has(call, "rebuild") ? index_rebuild(vault) : index_checked(vault)) ||
        (err = history_date_claims(vault)))
        return err;

    json_t *result = count_notes(call);

    if (!call_has(call, "keyword")) {
        err = error_context(index_meaning(result, call), "only keyword search is ready");
        err = error_first(err, finish_upkeep(result, call));
    }
    if (!(err = error_first(err, index_error(vault->index))))
        print_result(call, result);
    return err;
}

static struct error *run(struct call *call)
{
    bool prints = call_has(call, "embed") || call_has(call, "embed-lines");
    json_t *machine;

    if (call_has(call, "keyword") &&
        (prints || call_has(call, "model") || call_has(call, "rerank")))
        return error_new(ERROR_INPUT, "--keyword uses no model, so it goes only with --rebuild");

    struct error *err = vault_open(&call->vault, call->arena, call->folder);

    if (!err)
        return prints ? print_vectors(call, call->vault->machine) : index_vault(call);
    if (!prints || err->kind != ERROR_MISSING)
        return err;
    error_free(err);
    err = machine_settings_load(&machine, call->arena, NULL);
    return err ? err : print_vectors(call, machine);
}

const struct command command_index = {
    .name = "index",
    .summary = "fetch the model, encode new claims, and date claims from git",
    .group = GROUP_UPKEEP,
    .needs = NEEDS_NOTHING,
    .flags = {flags},
    .run = run,
};
