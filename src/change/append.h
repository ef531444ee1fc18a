/* Putting new claims at the end of notes. A note is read again after each write, so a batch
 * writes all that it has for one note at once. */
#pragma once

#include "change/add.h"

struct appender {
    struct change *change;
    struct map waiting; /* a note, as typed, to the texts that are sure to be appended to it */
    struct map placed;  /* a text to the memory that already stands in its note, unrecorded */
};

struct appender appender_new(struct change *change, const struct additions *additions);
/* Gives the addition's claim in the note that it names. Nothing is recorded about it yet. */
struct error *appender_place(struct memory **out, struct appender *appender,
                             const struct addition *addition);
