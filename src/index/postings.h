/* Where a phrase occurs, read straight from the full-text index. */
#pragma once

#include "base/text.h"
#include "index/db.h"

struct posting {
    int64_t passage;
    uint32_t in_text, in_headings; /* how many times */
};

typedef void posting_visitor(void *context, struct posting posting);

void postings_register(struct db *db);
/* Visits the passages that hold these terms in a row, in the order of their ids. */
void postings_each(struct arena *arena, struct db *db, const struct strings *phrase,
                   posting_visitor *visit, void *context);
