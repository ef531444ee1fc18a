/* Vectors from a server that speaks OpenAI's /v1/embeddings. */
#pragma once

#include "base/json.h"
#include "encoder/embedder.h"

/* `settings` holds url and model, and may hold key_variable, timeout and retries. Sends nothing. */
struct error *embedding_server_open(struct embedder *out, struct arena *arena,
                                    const json_t *settings);
