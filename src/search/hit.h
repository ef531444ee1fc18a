/* One result of a search: from a passage of the index to the memory that it belongs to. */
#pragma once

#include "index/bm25.h"
#include "index/keyword.h"
#include "memory/find.h"
#include "memory/list.h"

/* What a score is made of. A part that was not used is NAN. */
struct score_parts {
    double keyword, meaning, cosine, rerank, trust;
};

struct hit {
    const struct memory
        *memory;      /* for reading only: its loaded note may hold no more than this claim */
    int64_t passage;  /* the id of what matched; 0 for a replacement or a rival */
    const char *text; /* the claim's, or that of the heading, code or title that matched */
    size_t line;
    double score;
    const struct memory *replaces; /* the tombstone that matched, when this is its replacement */
    struct score_parts parts;
    struct bm25_overlap overlap, name_overlap; /* with its words, and with its note's name */
    double section_cosine;     /* the highest under its heading; 0 without vectors */
    const char *seen_now;      /* what a fresh look at its files holds against it; else NULL */
    struct vault *other_vault; /* where it stands, if not in the vault that was asked; else NULL */
};

/* Without a score. ERROR_MISSING if the note has changed since it was indexed. */
struct error *hit_of_passage(struct hit *out, struct note_cache *note_cache,
                             const struct passage *passage);
/* Whether the filter could accept an unrecorded passage, going only by its note's rules. */
bool hit_could_pass(struct vault *vault, const struct passage *passage, struct filter filter);
/* Makes a tombstone's hit that of the live end of its chain, if it has one. */
struct error *hit_follow_tombstone(struct hit *hit, struct note_cache *note_cache);
/* From 0 to 1: half from how it is known now, and half from the confidence in it. */
double hit_trust(const struct hit *hit);

/* Its words in their context. */
const char *hit_in_context(struct arena *arena, const struct hit *hit);

json_t *hit_json(struct arena *arena, const struct hit *hit);
json_t *score_parts_json(struct arena *arena, const struct score_parts *parts);
