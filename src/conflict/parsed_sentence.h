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
struct sentence {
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
struct parsed_sentence {
    struct sentence sentence; /* its texts are borrowed */
    struct statements statements;
    struct statement surroundings; /* what its title and headings say */
    struct statement location;     /* and its path */
    uint64_t words;                /* equal for texts that differ only in case, marks and markup */
};

void sentence_parse(struct parsed_sentence *out, struct arena *arena,
                    const struct sentence *sentence);

/* Without its surroundings and location: enough for its blocking keys. */
void sentence_parse_bare(struct parsed_sentence *out, struct arena *arena,
                         const struct sentence *sentence);
/* Copies all that it borrows into `arena`, without what reading it left behind. */
void parsed_sentence_move(struct parsed_sentence *parsed, struct arena *arena);
