#include "index/models.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "encoder/hub.h"
#include "index/index.h"
#include "index/languages.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ID_DIGITS = 16, SAMPLED_PASSAGES = 2000 };

/* The share of a vault's text that is in other languages: from where it takes the multilingual
 * model, which is five times as large, and below where it gives it up. */
static const double SHARE_TO_TAKE = 0.15, SHARE_TO_KEEP = 0.05;

#define MULTILINGUAL_MARK VAULT_CACHE "/multilingual"

static struct error *(*open_server)(struct embedder *, struct arena *, const json_t *);

void models_allow_servers(struct error *(*open)(struct embedder *, struct arena *, const json_t *))
{
    open_server = open;
}

struct error *models_read(struct models *out, struct arena *arena, const json_t *machine)
{
    const json_t *settings = json_object_get(machine, "embeddings");
    const char *kernel = getenv("DOXA_KERNEL");
    int64_t threads;

    *out = (struct models){
        .embedding = environment_expand(
            arena, text_or(json_get_text(settings, "model"), DEFAULT_EMBEDDING_MODEL)),
        .reranker = environment_expand(
            arena, text_or(json_get_text(machine, "reranker"), DEFAULT_RERANKING_MODEL)),
        .is_default = !json_get_text(settings, "model"),
        .server = json_get_text(settings, "url") ? settings : NULL,
        .query_prefix = text_or(json_get_text(settings, "query_prefix"), ""),
        .text_prefix = text_or(json_get_text(settings, "text_prefix"), ""),
        .options.kernel = kernel && *kernel ? kernel : NULL,
    };
    if (!text_to_integer(&threads, text_or(json_get_text(settings, "threads"), "0")) || threads < 0)
        return error_new(ERROR_INPUT, "embeddings.threads must be a whole number");
    if (out->server && !json_get_text(settings, "model"))
        return error_new(ERROR_INPUT,
                         "embeddings.url needs embeddings.model, the server's name for it");
    out->options.threads = (size_t)threads;
    return NULL;
}

static bool has_chosen_multilingual(struct arena *arena, const struct vault *vault)
{
    return file_exists(vault_path(arena, vault, MULTILINGUAL_MARK));
}

struct error *models_of_vault(struct models *out, struct arena *arena, const struct vault *vault)
{
    struct error *err = models_read(out, arena, json_own(arena, json_deep_copy(vault->machine)));

    if (!err && out->is_default && has_chosen_multilingual(arena, vault))
        out->embedding = MULTILINGUAL_EMBEDDING_MODEL;
    return err;
}

bool models_need_multilingual(struct vault *vault)
{
    struct db *db = &vault->index->db;
    int64_t step = db_run(db, "SELECT count(*) FROM passage", "") / SAMPLED_PASSAGES + 1;
    sqlite3_stmt *row = db_query(db, "SELECT text FROM passage WHERE id % ? = 0", "i", step);
    double foreign = 0, known = 0;

    while (db_next(db, row)) {
        struct span text = span_of((const char *)sqlite3_column_text(row, 0));
        unsigned language = language_of_text(text);

        known += language != LANGUAGE_UNKNOWN;
        foreign += language_is_foreign(language);
    }
    if (has_chosen_multilingual(vault->arena, vault))
        return foreign > SHARE_TO_KEEP * known;
    return foreign > SHARE_TO_TAKE * known;
}

struct error *models_keep_choice(const struct vault *vault, bool multilingual)
{
    const char *path = vault_path(vault->arena, vault, MULTILINGUAL_MARK);

    if (multilingual == file_exists(path))
        return NULL;
    if (multilingual)
        return file_write(path, span_of(""), 0666, false);
    return unlink(path) < 0 && errno != ENOENT ? error_errno("cannot remove %s", path) : NULL;
}

bool models_read_only_english(const struct models *models)
{
    return !models->server && text_equal(models->embedding, DEFAULT_EMBEDDING_MODEL);
}

bool models_await_download(struct arena *arena, const json_t *machine)
{
    struct models models;
    const char *folder;

    return !error_failed(models_read(&models, arena, machine)) && !models.server &&
           hub_is_name(models.embedding) &&
           error_failed(hub_find(&folder, arena, models.embedding));
}

void models_hurry(struct models *models, struct arena *arena)
{
    if (!models->server)
        return;

    json_t *settings = json_own(arena, json_pack("{ssss}", "timeout", "10", "retries", "0"));

    json_object_update(settings, (json_t *)models->server);
    models->server = settings;
}

struct error *models_open_embedder(struct embedder *out, struct arena *arena,
                                   const struct models *models)
{
    struct error *err =
        !models->server ? embedder_open_local(out, arena, models->embedding, models->options)
        : open_server   ? open_server(out, arena, models->server)
                        : error_new(ERROR_SYSTEM, "this command does not reach embeddings.url");

    if (!err && *models->text_prefix)
        out->id = hash_hex(
            arena, span_of(arena_printf(arena, "%s %s", out->id, models->text_prefix)), ID_DIGITS);
    return err;
}

const char *models_input(struct arena *arena, const char *markdown)
{
    struct buffer input = buffer_new(arena);

    for (const char *link, *end; (link = strstr(markdown, "](")) && (end = strchr(link, ')'));
         markdown = end + 1)
        buffer_add(&input, markdown, (size_t)(link + 1 - markdown));
    buffer_add_text(&input, markdown);
    return input.data;
}
