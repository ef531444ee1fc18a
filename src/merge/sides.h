/* Within merge/: what the merges of each kind of file share. The two sides come in an order that
 * depends on their bytes alone, which is what makes the result symmetric. */
#pragma once

#include "base/json.h"
#include "merge/merge.h"

enum { FIRST = 1, SECOND = 2 };

struct sides {
    struct merge *merge;
    struct arena *arena;
    int ours; /* FIRST or SECOND */
    const char *newline;
};

static inline int other_side(int side)
{
    return FIRST + SECOND - side;
}

/* The order of the sides. */
bool comes_first(struct span a, struct span b);
/* The side that changed, or FIRST if both or neither did. */
int changed_side(const struct span versions[VERSIONS]);
bool both_changed(const struct span versions[VERSIONS]);
/* These also take NULL. */
bool same_value(const json_t *a, const json_t *b);
/* Sets `out` to the value that the sides agree on, or that only one of them changed. Returns false
 * if each changed it in another way. */
bool merge_without_choice(json_t **out, json_t *const values[VERSIONS]);
/* Both lists' items, less those that either side took out. */
json_t *merge_lists(struct arena *arena, json_t *const lists[VERSIONS]);

/* The one side that the user chose to keep, or 0. */
int kept_side(const struct sides *sides);
/* Notes a clash, unless the user's choice settles it. `can_keep_both` says whether that one does.
 */
PRINTF_LIKE(3, 4)
void note_clash(const struct sides *sides, bool can_keep_both, const char *format, ...);
void remark(const struct sides *sides, const char *format, ...) PRINTF_LIKE(2, 3);
/* What stands in the place of a clash: one text, both, or both between markers. */
void add_clashing(struct buffer *out, const struct sides *sides, const struct span texts[VERSIONS],
                  bool can_keep_both);
/* Starts a new line first, if the last one is open. */
void add_lines(struct buffer *out, const struct sides *sides, struct span lines);

/* Changes to neighbouring lines clash, as in git, unless each line stands for itself. */
enum line_merge { LINES_OF_CODE, LINES_APART };

/* `out` is set even if it returns false, for a clash, which it does not note. */
bool merge_lines(struct span *out, const struct sides *sides, const struct span texts[VERSIONS],
                 enum line_merge how);
/* Key by key. Comments and layout stay. */
struct span merge_yaml(const struct sides *sides, const struct span texts[VERSIONS]);
struct span merge_ledgers(struct arena *arena, const struct span texts[VERSIONS]);
/* Of decoded text. One side, or the base, may have no data. */
struct span merge_notes(const struct sides *sides, const struct span texts[VERSIONS]);
