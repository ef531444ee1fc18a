/* What ranking needs to know of every passage, small enough to read whole for each search. */
#pragma once

#include "index/db.h"

struct vault;

struct outline_entry {
    uint8_t length : 7; /* in words, roughly */
    uint8_t is_claim : 1;
    uint8_t place; /* how many claims stand before it under the same heading, up to 255 */
};

/* A note's passages have consecutive ids, the first is its name, and its claims stand together in
 * their order. */
struct outline_note {
    int64_t first_id;
    uint32_t start, end; /* among the entries */
    size_t length;
};

struct outline {
    ARRAY_OF(struct outline_entry);
    struct {
        ARRAY_OF(struct outline_note);
    } notes; /* by id */
    struct {
        ARRAY_OF(uint64_t);
    } keys; /* of each passage's vector, or 0 if it is to have none; loaded only on request */
    int64_t edition; /* of the index that it was read from */
};

uint64_t outline_key(const char *text);
/* What a claim's vector is made from. The lines of agent files are terse, and say little without
 * their headings, so there it includes the context. */
const char *outline_vector_text(struct arena *arena, const char *path, const char *context,
                                const char *text);
/* Builds the outline of one note. `vector_text` is NULL for a passage that is to have no vector.
 * `continues` is true for a claim under the same heading as the last. */
void outline_add(struct outline *outline, struct arena *arena, const char *text, bool is_claim,
                 bool continues, const char *vector_text);
void outline_store(struct db *db, int64_t first_id, const struct outline *outline);
/* Call it before the file's passages are deleted. */
void outline_forget(struct db *db, int64_t file);

/* A number that is drawn anew whenever the index's passages change. 0 before it has any. */
int64_t outline_edition(struct db *db);
struct outline outline_load(struct arena *arena, struct db *db, bool with_keys);
/* The same, of a vault's fresh index. A server reads it again only once passages have changed. */
struct outline outline_of(struct arena *arena, struct vault *vault, bool with_keys);
const struct outline_note *outline_note_of(const struct outline *outline, size_t at);
/* The id of the passage that an entry stands for. */
int64_t outline_id(const struct outline *outline, size_t at);
