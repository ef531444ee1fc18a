/* Which models search uses. They are machine settings, so that a cloned vault can neither choose
 * what is downloaded nor where its words are sent. */
#pragma once

#include "base/json.h"
#include "encoder/embedder.h"
#include "vault/vault.h"

struct models {
    const char *embedding, *reranker; /* each a name or a folder */
    bool is_default;                  /* the settings name no embedding model */
    const json_t *server;             /* its settings, if vectors come from one; else NULL */
    const char *query_prefix, *text_prefix;
    struct encoder_options options;
};

/* With the English model where the settings name none. */
struct error *models_read(struct models *out, struct arena *arena, const json_t *machine);
/* The same, but with the multilingual model if models_keep_choice chose it for this vault. It does
 * not touch the index. */
struct error *models_of_vault(struct models *out, struct arena *arena, const struct vault *vault);
/* Whether enough of the notes are in other languages to need the multilingual model. A vault that
 * has it keeps it until few are. The index must be fresh. */
bool models_need_multilingual(struct vault *vault);
/* Records in the vault's cache which of the two default models it uses. */
struct error *models_keep_choice(const struct vault *vault, bool multilingual);
bool models_read_only_english(const struct models *models);
/* For when someone is waiting: unless the settings say otherwise, a server gets one short try. */
void models_hurry(struct models *models, struct arena *arena);
/* ERROR_MISSING if the model has not been downloaded. */
struct error *models_open_embedder(struct embedder *out, struct arena *arena,
                                   const struct models *models);
/* Whether the settings name an embedding model of the hub that is not in its cache. */
bool models_await_download(struct arena *arena, const json_t *machine);
/* Markdown as a model should read it: without the addresses of links, which only dilute it. */
const char *models_input(struct arena *arena, const char *markdown);

/* This room cannot reach the network, so a program that can passes it embedding_server_open. */
void models_allow_servers(struct error *(*open)(struct embedder *, struct arena *, const json_t *));
