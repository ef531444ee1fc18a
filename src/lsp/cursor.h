/* Where a cursor stands in a stamp that is being typed, and so seldom parses. */
#pragma once

#include "note/stamp.h"

struct stamp_cursor {
    enum stamp_form form;
    const char *parent; /* the key whose mapping it is in, such as `check`; NULL at the top */
    const char *key;    /* the key whose value it is in; NULL if it is on a key */
    size_t start, end;  /* the word that it is in */
    bool has_colon;     /* after that word */
    struct span stamp;  /* all of it, as far as it goes */
};

/* False outside frontmatter and stamp comments, and within quotes. */
bool stamp_cursor_find(struct stamp_cursor *out, struct arena *arena, struct span text,
                       size_t offset);
/* The offset in `stamp` of a key that is written there, in any case; SIZE_MAX if it is not. */
size_t stamp_key_offset(struct span stamp, const char *key);
