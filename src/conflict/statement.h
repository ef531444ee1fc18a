/* One clause of a claim, reduced to what it says of what. */
#pragma once

#include "conflict/clause.h"
#include "conflict/quantity.h"

enum term_kind {
    TERM_WORD,
    TERM_NAME,    /* written with a capital */
    TERM_LITERAL, /* code, a path, an identifier */
    TERM_QUANTITY,
    TERM_RELATION, /* a function word that changes the meaning: before, unless, an inner "not" */
};

enum zone { ZONE_SUBJECT, ZONE_PREDICATE, ZONE_CONDITION };

struct term {
    uint64_t key; /* equal for a word's forms and synonyms; 0 for a quantity */
    uint64_t classes;
    const char *text;
    const char *preposition; /* the one that leads its phrase, or NULL */
    const struct quantity *quantity;
    int axis, set;   /* as in struct meaning */
    unsigned phrase; /* terms with the same number stand together */
    enum term_kind kind : 4;
    enum zone zone : 4;
    bool verb : 1;
    bool definite : 1, indefinite : 1; /* by its phrase's article */
    bool excluded : 1;                 /* after "without", "instead of" or ", not" */
    bool compound : 1, acronym : 1;
};

/* A longer clause is compared only as a whole, for repeats. */
enum { MOST_TERMS = 40 };

struct statement {
    ARRAY_OF(struct term);
    enum clause_form form;
    uint64_t marks;        /* the classes of the function words in its main clause */
    uint64_t verb_classes; /* of its main verb; 0 where that is only "is" */
    uint64_t sketch;       /* a bit for each term's key, which bounds what two can share */
    unsigned negations;
    bool existential; /* "There is …" */
    bool passive;
    bool progressive;
    bool reported;   /* what somebody thinks or wants */
    bool dependent;  /* its subject stands somewhere else: "This is slow" */
    bool unfinished; /* it asserts nothing */
};

struct statements {
    ARRAY_OF(struct statement);
};

/* A leading "it" or "they" takes the subject of the statement before. */
struct statements statements_read(struct arena *arena, const char *markdown, bool is_row);
struct statements statements_of(struct arena *arena, const struct tokens *tokens, bool is_row);

bool terms_agree(const struct term *a, const struct term *b);
/* Whether they are a noun, a verb or an adjective made from one word. */
bool terms_are_akin(const struct term *a, const struct term *b);
/* A name, a literal or a label: something that picks out one thing. */
bool term_identifies(const struct term *term);
