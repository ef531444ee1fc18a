/* Where models are kept: Hugging Face's cache, which other programs share, or a user's folder. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#define DEFAULT_EMBEDDING_MODEL "sentence-transformers/all-MiniLM-L6-v2"
#define MULTILINGUAL_EMBEDDING_MODEL "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
#define DEFAULT_RERANKING_MODEL "cross-encoder/ms-marco-MiniLM-L6-v2"

/* `name` under $XDG_CACHE_HOME, or ~/.cache. */
char *hub_user_cache(struct arena *arena, const char *name);
/* Whether it reads as OWNER/NAME on the hub. Anything else is a folder. */
bool hub_is_name(const char *model);
/* The cache's folder for a name, which holds blobs/, refs/ and snapshots/. */
char *hub_repository(struct arena *arena, const char *name);
/* The commit that doxa was measured with, for its default models; else "main". */
const char *hub_revision(const char *name);
/* The folder of a model's files. ERROR_MISSING if it has not been downloaded. */
struct error *hub_find(const char **out, struct arena *arena, const char *model);

/* Whether the hub names files so: by a SHA-256, or by git's SHA-1 of the blob. */
bool hub_is_checksum(const char *tag);
bool hub_checksum_matches(struct arena *arena, const char *tag, struct span bytes);
/* Checks a blob against its name, or a link against the name that it points to. Any other file
 * passes. */
struct error *hub_check_file(struct arena *arena, const char *path);
/* The same for each of a model's files that is present. */
struct error *hub_check_folder(struct arena *arena, const char *folder);
