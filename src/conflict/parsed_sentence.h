/* A claim, with where it stands, in the form that the conflict rules compare. */
#pragma once

#include "conflict/statement.h"

/* A structured claim, with each part as the vocabulary resolves it. */
struct triple {
    const char *subject, *predicate, *object;
    bool registered;         /* the vocabulary knows the predicate */
    bool single_valued;      /* and it takes one object */
    struct strings excludes; /* the predicates and objects that its own rule out */
};

/* Any text but `text` may be NULL. */
struct saying {
    const char *text;
    const char *path, *title, *headings;
    bool is_row;
    bool alone; /* its note has no other claim, so that the note is named after it */
    bool is_event, is_dead;
    const char *holder; /* the whole chain, for another mind's state */
    const char *scope;  /* in a canonical form: only equality counts */
    bool starts, ends;  /* whether each bound of its validity is known */
    int64_t valid_from, valid_until;
    struct triple triple;
};

/* A claim as the rules have read it. Read each once, and compare it often. */
struct reading {
    struct saying saying; /* its texts are borrowed */
    struct statements statements;
    struct statement surroundings; /* what its title and headings say */
    struct statement location;     /* and its path */
    uint64_t words;                /* equal for texts that differ only in case, marks and markup */
};

void reading_make(struct reading *out, struct arena *arena, const struct saying *saying);

/* Without its surroundings and location: enough for its blocking keys. */
void reading_make_bare(struct reading *out, struct arena *arena, const struct saying *saying);
/* Copies all that it borrows into `arena`, without what reading it left behind. */
void reading_move(struct reading *reading, struct arena *arena);
