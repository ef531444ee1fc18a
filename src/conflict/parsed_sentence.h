/* A claim, with where it stands, in the form that the conflict rules compare. */
#pragma once

#include "conflict/stated.h"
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
    const char *lead;    /* the lead-in and the parent item */
    const char *columns; /* the header of a table, if it is one of its rows */
    const char *code;    /* a line of a code block, without its comment */
    const char *project; /* for an agent's file, the folder that it is about; "" for the top */
    const char *sums_up; /* for an index line or a description, the name of its note */
    bool is_rule, is_record, is_plan;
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
    bool is_after_link; /* it is an index line, and those are what it says after its link */
    struct statement surroundings; /* what its title, headings and lead say */
    struct statement location;     /* and its path */
    struct stated_values values;
    /* The words of the claim; of its nearest heading, lead-in and parent; of its title and all its
     * headings; and of its path. */
    struct topic said, lead, headed, filed;
    uint64_t words; /* equal for texts that differ only in case, marks and markup */
};

/* Whether they have one holder and one scope, are valid on some one day, and are not about two
 * projects side by side. */
bool sentences_are_comparable(const struct sentence *a, const struct sentence *b);
/* Whether one of them is an index line or a description of the note that the other stands in. */
bool sentences_sum_up(const struct sentence *a, const struct sentence *b);
/* Its nearest heading, its lead-in and its parent item, as one text. */
const char *sentence_nearest_context(struct arena *arena, const struct sentence *sentence);

void sentence_parse(struct parsed_sentence *out, struct arena *arena,
                    const struct sentence *sentence);

/* Without its surroundings and location: enough for its blocking keys. */
void sentence_parse_bare(struct parsed_sentence *out, struct arena *arena,
                         const struct sentence *sentence);
/* Copies all that it borrows into `arena`, without what reading it left behind. */
void parsed_sentence_move(struct parsed_sentence *parsed, struct arena *arena);
