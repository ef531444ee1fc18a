/* Within anchor/: the things that a count or a list in a note may be of. */
#pragma once

#include "anchor/binding.h"

/* So large a count does not agree with a folder by chance. */
enum { LEAST_UNLIKELY_COUNT = 8 };

/* Some things that can be counted or listed. */
struct collection {
    const struct tree_entry *place;
    const char *what; /* "files", "folders": with `place`, the same at every moment */
    bool is_plain;    /* the noun that is counted is plainly these */
    struct strings members;
};

struct collections {
    struct binder *binder;
    moment when;
    const char *noun, *singular; /* "" for a list */
    const char *folder_name;     /* of a folder for such things, if it is not the noun */
    ARRAY_OF(struct collection);
};

/* Returns what the passage of a count or of a list's member names, as it was at that moment. */
struct collections collections_for(struct binder *binder, const struct mention *mention,
                                   moment when);
/* Adds each way in which what a folder holds can be counted. */
void collections_add_folder(struct collections *all, const struct tree_entry *folder);

/* Returns the file or folder that a path of the passage means, if it is there today. */
const struct tree_entry *mentioned_entry(struct binder *binder, const struct mention *mention);
