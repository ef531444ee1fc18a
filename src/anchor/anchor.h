/* An anchor ties one name or value in a note to the place in a root that it speaks of. */
#pragma once

#include "base/json.h"

enum anchor_kind {
    ANCHOR_PATH,
    ANCHOR_SYMBOL,
    ANCHOR_COMMAND,
    ANCHOR_FLAG,
    ANCHOR_VALUE,
    ANCHOR_COUNT,
    ANCHOR_LIST,
    ANCHOR_VERSION,
    ANCHOR_DEPENDENCY,
    ANCHOR_VARIABLE,
};

enum anchor_state {
    ANCHOR_UNKNOWN, /* it binds nowhere, or the places disagree */
    ANCHOR_HOLDS,
    ANCHOR_CHANGED, /* it holds, but its definition is not what it was when the line was written */
    ANCHOR_BROKEN,  /* shown to be false */
};

/* What the audit says of it. Only a broken anchor is `dead`. */
enum anchor_level {
    LEVEL_FINE,
    LEVEL_MISSING, /* it binds nowhere, and history does not show that it ever did */
    LEVEL_SUSPECT, /* something speaks against it, by a rule that is too often wrong to be sure */
    LEVEL_DEAD,
};

/* Every string but `text` may be NULL. Paths start at the top of the root. */
struct anchor {
    const char *text;   /* as the note has it */
    const char *phrase; /* what a reader calls it, such as "make lint", where that is not `text` */
    size_t start, end;  /* of `text` in the note's text */
    size_t line;        /* in the note */
    enum anchor_kind kind;
    enum anchor_state state;
    enum anchor_level level;
    const char *evidence; /* the place that was read: `src/limits.go:12`, or a path */
    const char *now;      /* today's value, name or path, where that is not `text` */
    const char *commit;   /* the whole id of the commit that broke it */
    const char *why;      /* for any level but fine: "is now 1200", "was removed" */
    const char *fix;      /* to stand in the place of `text`, where that correction is certain */
    bool is_excused;      /* its sentence or its note is such that it is never worse than suspect */
    /* What anchor_look_again needs: the file or folder that it rests on, the name that it has
     * there, and for a value the text that stood there. */
    const char *file, *name, *value;
};

struct anchors {
    ARRAY_OF(struct anchor);
};

/* The names that JSON and messages use. */
const char *anchor_kind_name(enum anchor_kind kind);
const char *anchor_state_name(enum anchor_state state);
const char *anchor_level_name(enum anchor_level level);

/* Returns {"text", "kind", "state", "evidence", "now", "commit"}. */
json_t *anchor_json(struct arena *arena, const struct anchor *anchor);

/* Every field, for the cache, and back. The anchor borrows its strings from `saved`. */
json_t *anchor_save(struct arena *arena, const struct anchor *anchor);
struct anchor anchor_restore(const json_t *saved);

/* Brings an anchor that held up to date with its `file` in the root at `folder`. It reads only that
 * file, and starts no program. A path that is gone and a value that differs are broken. A name that
 * has left its file may only have moved, so it becomes unknown and suspect: a binder can tell. */
void anchor_look_again(struct anchor *anchor, struct arena *arena, const char *folder);
