/* Whether two claims clash or repeat each other, given their words and where they stand. */
#pragma once

#include "base/clock.h"
#include "belief/rules.h"

/* A structured claim, with each part as the vocabulary resolves it. */
struct triple {
    const char *subject, *predicate, *object;
    bool registered;         /* the vocabulary knows the predicate */
    bool single_valued;      /* and it takes one object */
    struct strings excludes; /* the predicates and objects that its own rule out */
};

/* Any text but `text` may be NULL. */
struct wording {
    const char *text;
    const char *path, *title, *headings;
    bool is_row;
    bool alone; /* its note has no other claim, so that the note is named after it */
    bool is_event;
    const char *holder; /* the whole chain, for another mind's state */
    const char *scope;  /* in a canonical form: only equality counts */
    bool starts, ends;  /* whether each bound of its validity is known */
    int64_t valid_from, valid_until;
    struct triple triple;
};

/* A claim as the rules have read it. Read each once, and compare it often. */
struct reading {
    struct wording wording; /* its texts are borrowed */
    struct statements statements;
    struct statement surroundings; /* what its title and headings say */
    struct statement location;     /* and its path */
    uint64_t words;                /* equal for texts that differ only in case, marks and markup */
};

void reading_make(struct reading *out, struct arena *arena, const struct wording *wording);

/* The same in either order. `similarity` is the cosine of their embeddings, or 0.
 * The rules are negation, opposite, number, version, date, value, predicate and similar; for
 * duplicates, identical and reworded. */
struct finding conflict_between(const struct reading *a, const struct reading *b,
                                double similarity);
/* Whether `live` says all that `buried` said, wherever each stands. */
bool reading_repeats(const struct reading *live, const struct reading *buried);
