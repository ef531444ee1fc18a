/* Within setup: a file of the user's, from its bytes to text and safely back. */
#pragma once

#include "base/encoding.h"
#include "setup/entries.h"
#include "setup/setup.h"

struct planned_file {
    struct tool_file edited;
    const char *target;        /* with every link followed */
    struct span before, after; /* without data for a file that does not exist */
    struct span old_text;
    struct encoding encoding;
    const char *blank; /* the text that a missing or empty file starts from */
    bool is_private;   /* if it is new, only its owner may read it */
    bool has_record;   /* what the edits cover is kept for `--remove` */
};

/* The caller has set `blank`, `is_private` and `has_record`. */
struct error *planned_read(struct planned_file *file, struct arena *arena, const char *path,
                           struct strings *remarks);
/* After the edits: works out `after`, and appends the diff. */
struct error *planned_settle(struct planned_file *file, struct buffer *diff, bool removing);
/* Refuses a change to a file that is read-only. */
struct error *planned_check(const struct planned_file *file);
struct error *planned_write(const struct planned_file *file, bool removing);
