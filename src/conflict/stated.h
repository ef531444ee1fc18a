/* The values that a claim gives to things, found without parsing its grammar. Real notes are mostly
 * labels and fragments, such as "**CI**: Xcode 16.2, max 100 char lines". */
#pragma once

#include "conflict/quantity.h"
#include "conflict/topic.h"

enum aspect {
    ASPECT_VERSION,  /* "Swift 6.0+" */
    ASPECT_NUMBER,   /* "90 tests pass", "Timeout: 30 s", "the API on port 8443" */
    ASPECT_CHOICE,   /* one of several tools for one job: "Database: SQLite" */
    ASPECT_FIELD,    /* a label and one literal: "Bundle ID: `com.example.app`" */
    ASPECT_LOCATION, /* a file with its folder: `src/auth/session.ts` */
    ASPECT_SCRIPT,   /* the path by which a command runs a script */
    ASPECT_USE,      /* a tool or a literal that is used, or is said to be gone */
    ASPECT_STATUS,   /* a piece of work that is done, or is still to do */
    ASPECT_FACILITY, /* the project has tests, a linter or the like, or has none */
    ASPECT_TOTAL,    /* how many tests the whole project has */
};

struct stated_value {
    enum aspect aspect;
    uint64_t subject;   /* equal for values that may be about one thing */
    const char *name;   /* the subject as it is written, for a reader */
    struct topic topic; /* the words that say more exactly what is meant */

    const char *value; /* of a choice, a field, a location or a use; a number as it is written */
    struct quantity quantity; /* of a version, a number or a total */
    uint64_t counted;         /* the key of the noun that a number counts, or 0 */
    bool denied; /* a use is gone, a piece of work is still to do, a facility is lacking */
    /* Of a version or a choice: it is declared to be the project's, and not just named. Of a denied
     * use: it is denied only at the start of a command, as by "never run it directly". Of a status:
     * the claim says outright that the work is done, or that there is none of it. */
    bool firm;
    bool in_passing; /* it stands in a long paragraph, which names many things to explain one */
};

struct stated_values {
    ARRAY_OF(struct stated_value);
};

/* What stated_values_read needs to know of a claim. */
struct stated_source {
    const struct tokens *tokens;
    const struct tokens *lead;     /* the nearest heading, lead-in and parent item */
    const struct tokens *headings; /* all that stand above it */
    const struct tokens *columns;  /* the header of a row; else empty */
    const char *code;              /* of a line of a code block, without its comment; else NULL */
    bool is_about_project;         /* it stands in an agent's file */
    bool is_plan;
};

/* At most a few dozen, however long the claim. */
struct stated_values stated_values_read(struct arena *arena, const struct stated_source *source);
/* Copies all that they borrow into `arena`. */
void stated_values_move(struct stated_values *values, struct arena *arena);

/* The rest is for the files that read each aspect. */

/* A run of tokens between two marks such as a comma or a bracket. */
struct token_range {
    size_t start, end;
};

struct stated_reader {
    struct arena *arena;
    const struct stated_source *source;
    const struct tokens *tokens;
    size_t label_end; /* the position of the colon or bar after a leading label; else 0 */
    struct stated_values found;
};

struct token_range phrase_around(const struct tokens *tokens, size_t at);
/* The same between full stops and semicolons. */
struct token_range sentence_around(const struct tokens *tokens, size_t at);
/* Whether a token there has one of the classes, of either sort. A word that says that
 * something is pending counts as FUTURE. */
bool range_has(const struct tokens *tokens, struct token_range range, uint64_t classes);
/* "planned" and "TODO", but not "planning" or "a todo app". */
bool token_says_pending(const struct token *token);
/* Whether its sentence simply has the thing at `at` in use, with no word against it. */
bool stated_is_affirmed(const struct stated_reader *reader, size_t at);
/* Gives the value its subject, from its aspect and `about`, and keeps it. */
void stated_keep(struct stated_reader *reader, struct stated_value stated, uint64_t about);

void read_quantities(struct stated_reader *reader);
void read_names(struct stated_reader *reader);
void read_facilities(struct stated_reader *reader);
void read_status(struct stated_reader *reader);
