/* Passages, by id or by the words that they hold. */
#pragma once

#include "index/lookup.h"

struct passage {
    const char *path, *text;
    const char *words; /* NULL for context, which claims nothing */
    size_t line;
    int64_t position; /* among the note's claims, or WHOLE_NOTE for context */
    bool dead;
    double score; /* higher is better */
};

struct passages {
    ARRAY_OF(struct passage);
};

/* False if there is no such passage. */
bool index_passage(struct passage *out, struct arena *arena, struct index *index, int64_t id);
/* The best `limit` passages whose own text holds all of the terms of `text`. */
struct passages index_containing(struct arena *arena, struct index *index, const char *text,
                                 size_t limit);
