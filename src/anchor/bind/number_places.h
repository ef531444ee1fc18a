/* Within anchor/: the lines of today's source that give numbers, found by the words on them. */
#pragma once

#include "anchor/binding.h"

struct number_place {
    struct file_version *version;
    const char *lead;          /* the line up to its number, without the indent */
    const char *name;          /* what stands before the line's first `=` or `:`; may be "" */
    struct strings name_stems; /* of that */
};

struct number_places {
    ARRAY_OF(const struct number_place *);
};

/* Returns the start of each word that says something, in lower case, sorted and without repeats.
 * Capitals, `_` and `-` also part words. */
struct strings stems_of(struct arena *arena, struct span text);

/* Returns the places whose lead has that stem. */
struct number_places number_places_with(struct binder *binder, const char *stem);
/* Returns the places of one file. */
struct number_places number_places_in(struct binder *binder, const struct tree_entry *file);
