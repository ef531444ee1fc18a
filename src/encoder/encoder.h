/* Text to vectors, and pairs of texts to scores, by a BERT-family model run in this process. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Several threads may use one encoder at once. */
struct encoder;

struct encoder_options {
    const char *kernel; /* NULL for the fastest that runs here; "float" for the reference */
    size_t threads;     /* 0 for one on each processor */
};

/* `model` is a folder, or a name in Hugging Face's cache (hub.h). Never downloads. */
struct error *encoder_open(struct encoder **out, struct arena *arena, const char *model,
                           struct encoder_options options);
/* Names the model's contents. Vectors compare only if their encoders have the same id. */
const char *encoder_id(const struct encoder *encoder);
const char *encoder_kernel(const struct encoder *encoder);
size_t encoder_dimensions(const struct encoder *encoder);

/* Writes a vector of length 1 for each text, of which only the model's limit of tokens is read. */
struct error *encoder_embed(float *out, const struct encoder *encoder, const char *const *texts,
                            size_t count);
/* With a cross-encoder, writes the logit that each text answers the query. */
struct error *encoder_score(float *out, const struct encoder *encoder, const char *query,
                            const char *const *texts, size_t count);
/* The ids that the model would read for the text, and their count. */
size_t encoder_tokens(uint32_t **out, struct arena *arena, const struct encoder *encoder,
                      const char *text);
