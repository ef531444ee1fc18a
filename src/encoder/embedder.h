/* Whatever turns text into vectors: a model in this process, or a server (net/embeddings.h). */
#pragma once

#include "encoder/encoder.h"

/* One row of length 1 for each text. */
struct embedding {
    float *values;
    size_t dimensions;
};

struct embedder {
    const char *id; /* hexadecimal digits, the same whenever the vectors would be */
    size_t batch;   /* how many texts to give it at once */
    struct error *(*embed)(struct embedding *out, struct arena *arena, void *source,
                           const struct strings *texts);
    void *source;
    const struct encoder *encoder; /* NULL for a server */
};

struct error *embedder_open_local(struct embedder *out, struct arena *arena, const char *model,
                                  struct encoder_options options);
