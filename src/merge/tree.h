/* Merging all the files that either side changed, for what no single file shows: renames, two
 * notes that took one name, and two tombstones of one memory. */
#pragma once

#include "merge/merge.h"
#include "note/note.h"

struct tree_file {
    const char *path; /* from the vault's folder */
    enum merge_kind kind;
    bool in_graveyard;
    struct span versions[VERSIONS], merged; /* no data where it does not exist */
};

struct tree_merge {
    struct arena *arena;
    ARRAY_OF(struct tree_file *); /* by path; the merge may add more */
    enum merge_keep keep;
    bool (*is_taken)(const char *path, const void *context); /* by a file of either side */
    const void *context;
    struct merge_rules rules;

    struct strings clashes, remarks; /* each starts with a path */
    struct aliases aliases;
};

/* Sets each file's `merged`. */
void merge_tree(struct tree_merge *tree);

/* Within merge/. Each rearranges `versions`, as if one side had known of the other's names. */
void tree_follow_renames(struct tree_merge *tree);
void tree_part_namesakes(struct tree_merge *tree);
/* False if the bytes are absent, too many, or not text. */
bool tree_read_note(struct note *out, const struct tree_merge *tree, const struct tree_file *file,
                    struct span bytes);
/* A new, empty file beside `like`, with a name that depends only on that one's and on `bytes`. */
struct tree_file *tree_add_beside(struct tree_merge *tree, const struct tree_file *like,
                                  struct span bytes);
