/* Where a conversation comes from: a file, standard input, or the queue of turns that wait. */
#pragma once

#include "ingest/bookmark.h"
#include "ingest/ingest.h"
#include "ingest/transcript.h"

struct source_of_turns {
    struct transcript transcript;
    const char *name; /* of its bookmark; NULL if it has none */
    struct bookmark bookmark;
};

/* The request's file, or its standard input. */
struct error *source_open(struct source_of_turns **out, struct arena *arena, struct vault *vault,
                          struct grammar *grammar, const struct ingest_request *request);
/* `out` is NULL if nothing waits. */
struct error *queue_open(struct source_of_turns **out, struct arena *arena, struct vault *vault,
                         struct grammar *grammar);
/* Removes the queue if it holds nothing after `end`. */
struct error *queue_clear(struct vault *vault, int64_t end);
/* Keeps a source's bookmark, if it has one. */
struct error *source_save(struct arena *arena, const struct vault *vault,
                          const struct source_of_turns *source);
