/* Where a phrase occurs, read straight from the full-text index. */
#pragma once

#include "base/text.h"
#include "index/db.h"

struct posting {
    int64_t passage;
    uint32_t in_text, in_headings; /* how many times */
};

struct postings {
    ARRAY_OF(struct posting);
};

void postings_register(struct db *db);
/* The passages that hold these terms in a row, by id. */
struct postings postings_find(struct arena *arena, struct db *db, const struct strings *phrase);
