/* Bringing the whole cache up to date: words, ages, vectors and the contradiction report. */
#pragma once

#include "index/embeddings.h"
#include "net/download.h"
#include "vault/vault.h"

struct indexing_request {
    bool keyword_only, rebuild;
    bool rerank;       /* also fetches the model that reranks */
    const char *model; /* takes effect at once, and is saved when it has worked; may be NULL */
    struct download_watcher downloading;
    struct embeddings_watcher encoding;
};

struct indexing_result {
    size_t notes, claims, encoded, vectors;
    const char *model;              /* NULL if nothing was encoded */
    const char *report, *conflicts; /* the page's path and its summary; NULL if there is none */
};

struct error *indexing_run(struct indexing_result *out, struct arena *arena, struct vault *vault,
                           const struct indexing_request *request);
/* Writes the contradiction report, and sets `report` and `conflicts`. The index must be fresh. */
struct error *indexing_write_report(struct indexing_result *out, struct arena *arena,
                                    struct vault *vault);
/* The embedder that `machine` and the request name, fetched first if it is not here. */
struct error *indexing_open_embedder(struct embedder *out, struct arena *arena, json_t *machine,
                                     const struct indexing_request *request);
