#include "encoder/embedder.h"

enum { LOCAL_BATCH = 256 };

static struct error *embed(struct embedding *out, struct arena *arena, void *encoder,
                           const struct strings *texts)
{
    out->dimensions = encoder_dimensions(encoder);
    out->values = arena_array(arena, texts->count, out->dimensions * sizeof(float));
    return encoder_embed(out->values, encoder, texts->items, texts->count);
}

struct error *embedder_open_local(struct embedder *out, struct arena *arena, const char *model,
                                  struct encoder_options options)
{
    struct encoder *encoder;
    struct error *err = encoder_open(&encoder, arena, model, options);

    if (!err)
        *out = (struct embedder){encoder_id(encoder), LOCAL_BATCH, embed, encoder, encoder};
    return err;
}
