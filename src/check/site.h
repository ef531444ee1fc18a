/* A place in a file, read as evidence: whether it is live or hearsay, which key or symbol stands
 * there, and what encloses it. Pure. */
#pragma once

#include "check/fit.h"
#include "world/keys.h"

/* A file that is being read for one claim. Fill in the first four fields. */
struct evidence_file {
    struct arena *arena;
    const char *path;  /* within its root */
    struct span text;  /* terminated, with line feeds */
    const char *claim; /* a claim about comments or documents may rest on them; may be NULL */
    /* These are made when first needed. */
    struct span live;
    struct keys *keys;
    const char *keys_problem;
};

/* A key or a symbol, with the value that the file gives it. */
struct setting_site {
    const char *key, *symbol; /* one of them is set; a key is its whole path */
    const char *value;        /* NULL if it is no plain value, as for a mapping or a function */
    size_t line;
    size_t size; /* of a mapping or a list */
    bool is_in_list;
};

struct setting_sites {
    ARRAY_OF(struct setting_site);
};

/* The text that patterns are matched against: without comments, unless the claim is about them. */
struct span site_searched_text(struct evidence_file *file);
/* The file's keys, or NULL with `keys_problem` set if it is no settings file or does not parse. */
const struct keys *site_keys(struct evidence_file *file);

/* The places that set a key: one for each document that has it. */
struct setting_sites sites_of_key(struct evidence_file *file, const char *key);
/* The outermost definitions of a symbol. `Client.timeout` is the `timeout` within `Client`. */
struct setting_sites sites_of_symbol(struct evidence_file *file, const char *symbol);
/* The one key or symbol that is given a plain value on this line. False if there is none, or more.
 */
bool site_on_line(struct setting_site *out, struct evidence_file *file, size_t line);

/* The last part of a key or a symbol that is not a position in a list. */
const char *site_leaf(struct arena *arena, const char *key);

/* Completes evidence whose `shape`, `value` and `pinned` are set, with what the file says of a
 * site: `place`, `subject`, `around`, `hearsay` and `rival`. */
void site_describe(struct exhibit *exhibit, struct evidence_file *file,
                   const struct setting_site *site);
/* The same for whatever stands on a line, or for 0 the whole file. */
void site_describe_line(struct exhibit *exhibit, struct evidence_file *file, size_t line);
/* Evidence for a quote that starts on `line`: one exhibit for each of its lines. */
void site_add_quote(struct exhibits *out, struct evidence_file *file, size_t line,
                    const char *quote);
