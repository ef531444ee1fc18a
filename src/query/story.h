/* A memory's lineage, and what has happened to each of its versions. The index must be fresh. */
#pragma once

#include "memory/find.h"

struct event {
    const struct memory *memory;
    const struct entry *entry;
    const char *transition; /* NULL for the first saying, and for what moves no belief */
    const char *summary;
    double before, after; /* as recorded at the time; below 0 where there is none */
};

struct story {
    struct memories lineage; /* oldest first */
    struct {
        ARRAY_OF(struct event);
    } events; /* version by version, oldest first */
};

struct error *query_story(struct story *out, struct note_cache *note_cache,
                          const struct memory *memory);
/* The files whose commits belong to the story. */
struct strings story_paths(struct arena *arena, const struct story *story);
json_t *event_json(struct arena *arena, const struct event *event);
