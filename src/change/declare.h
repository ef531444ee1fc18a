/* What is declared for the whole vault: sources, terms and corrections. */
#pragma once

#include "change/record.h"
#include "memory/graph.h"

/* Appends an entry to the vault's own ledger, and gives its id. graph_declarations is then stale.
 */
struct error *record_declaration(const char **out, struct change *change, json_t *fields);

/* In each request, `entry` is set to the id of the entry that now says so. Declaring what is
 * declared already changes nothing. */

struct source_request {
    const char *name;
    const char *origin, *authority; /* NULL keeps what was declared, and "" removes it */
    const char *entry;
};

struct error *change_source(struct receipt *out, struct arena *arena, struct vault *vault,
                            struct source_request *request, bool dry_run);

struct correction_request {
    const char *action; /* same, different, forbid or lift */
    const char *a, *b;
    const char *entry;
};

struct error *change_correct(struct receipt *out, struct arena *arena, struct vault *vault,
                             struct correction_request *request, bool dry_run);

enum valence { VALENCE_UNCHANGED, VALENCE_SINGLE, VALENCE_MULTIPLE };

/* Adds a term, or makes a new version of it. Strings but `name` may be NULL. */
struct term_request {
    const char *name;
    const char *new_name; /* the old one stays as an alias */
    const char *merge_into;
    const char *definition;
    bool is_predicate;
    enum valence valence;
    struct strings aliases, excludes; /* to add */
    struct strings dropped;           /* aliases and exclusions to remove */
    const char *entry;
    json_t *term; /* set to the version that now stands */
};

struct error *change_term(struct receipt *out, struct arena *arena, struct vault *vault,
                          struct term_request *request, bool dry_run);

/* Trims a name or a text, and refuses one that is empty, too long or a credential. */
struct error *declared_text(const char **out, struct arena *arena, const char *text);
