#include "index/models.h"

#include "base/environment.h"
#include "base/hash.h"
#include "base/path.h"
#include "encoder/hub.h"

#include <stdlib.h>
#include <string.h>

enum { ID_DIGITS = 16 };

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
