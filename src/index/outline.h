/* What ranking needs to know of every passage, small enough to read whole for each search. */
#pragma once

#include "index/db.h"

struct outline_entry {
    uint64_t key : 55;   /* of its text's vector; 0 if it has none */
    uint64_t length : 8; /* in words, roughly */
    uint64_t is_claim : 1;
};

/* A note's passages have consecutive ids, and its claims stand together in their order. */
struct outline_note {
    int64_t first_id;
    size_t start, end; /* among the entries */
    size_t length;
};

struct outline {
    ARRAY_OF(struct outline_entry);
    struct {
        ARRAY_OF(struct outline_note);
    } notes; /* by id */
};

uint64_t outline_key(const char *text);
struct outline_entry outline_entry(const char *text, bool is_claim, bool has_vector);
/* Stores one note's entries. */
void outline_store(struct db *db, int64_t first_id, const struct outline *entries);
struct outline outline_load(struct arena *arena, struct db *db);
/* The id of the passage that an entry stands for. */
int64_t outline_id(const struct outline *outline, size_t at);
