/* Passages ranked by BM25. */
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

/* The best `limit` passages that hold any of the query's terms. */
struct passages index_keyword(struct arena *arena, struct index *index, const char *query,
                              size_t limit);
/* The best `limit` passages whose own text holds all of the terms of `text`. */
struct passages index_containing(struct arena *arena, struct index *index, const char *text,
                                 size_t limit);
