/* The transcripts that trials have left in the vault. */
#pragma once

#include "vault/vault.h"

/* Their paths, in byte order. Links are not followed. */
struct error *query_transcripts(struct strings *out, struct arena *arena,
                                const struct vault *vault);
/* {"trial", "transcript", "record": {"note", "date", "by", "outcome", "effect"}, "steps":
 * [{"label", "text"}, …]}. Text outside any fence is a step without a label. */
struct error *query_transcript(json_t **out, struct arena *arena, const struct vault *vault,
                               const char *path);
