/* The protocol's framing: a stream of bytes, in pieces of any size, to messages and back. Pure. */
#pragma once

#include "base/json.h"

enum { FRAME_LIMIT = 16 * 1024 * 1024 };

enum frame_kind {
    FRAME_MESSAGE,
    FRAME_OVERSIZED, /* `body` is only its start and its end */
    FRAME_JUNK,      /* bytes that are no header; told once, however long they go on */
};

struct lsp_frame {
    enum frame_kind kind;
    struct span body;
};

struct framer;

struct framer *framer_new(struct arena *arena);
/* Takes bytes off `input` until a frame is whole, which lasts until the next call. False once
 * `input` has run out. */
bool framer_next(struct lsp_frame *out, struct framer *framer, struct span *input);

/* Editors send NULs, stray bytes and halves of surrogate pairs, which Jansson refuses. Each is read
 * as another character of the same width, so that positions still hold. */
struct error *frame_parse(json_t **out, struct arena *arena, struct span body);
void frame_write(struct buffer *output, struct arena *arena, const json_t *message);
