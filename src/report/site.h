/* A report's files: one page, and the parts that it loads as they are needed.
 *
 * A part is named by the hash of its bytes. So a new report never disturbs the old one until its
 * page replaces the old page, and a part can be told from anyone else's file without a list. */
#pragma once

#include "base/json.h"
#include "base/map.h"

struct site {
    struct arena *arena;
    const char *folder;
    bool dry_run;
    struct map parts;     /* the names in use */
    struct strings added; /* the paths of parts that were not there before */
    size_t files, bytes, removed;
    struct error *failure; /* the first, after which nothing is written */
};

/* Refuses a folder whose page is not a report, and waits for another writer. */
struct error *site_open(struct site *out, struct arena *arena, const char *folder, bool dry_run);
/* Puts the page in place, and then removes the parts that are out of date. After any failure,
 * `earlier` included, it takes back what was added instead. */
struct error *site_close(struct site *site, struct span page, struct error *earlier);

/* A numbered list of JSON values, spread over parts. */
struct pile {
    struct site *site;
    struct buffer pending;
    size_t count, written;
    json_t *parts;
};

struct pile pile_new(struct site *site);
/* Gives the value's number. */
size_t pile_add(struct pile *pile, json_t *value);
/* {"count", "parts": [[name, number of its first value], …]} */
json_t *pile_close(struct pile *pile);

/* JSON that can neither end a script element nor a line of JavaScript, nor a 'string'. The
 * credentials in `value` are masked first, in place. */
void site_add_json(struct buffer *buffer, json_t *value, bool in_string);
