/* Finding what a claim was reworded to, where no stamp in its note shows that. */
#pragma once

#include "memory/loaded_note.h"

/* How many of the longer text's distinct words the other has too, from 0 to 1. */
double rewording_likeness(struct arena *arena, const char *a, const char *b);

/* The words of the claims that have no id, by note. All zeros is empty. */
struct rewordings {
    struct map by_path;
};

/* A claim that its note no longer has. */
struct old_wording {
    const char *text;
    int64_t day;           /* of its stamp; what was written earlier is no rewording of it */
    struct map neighbours; /* nor is what stood beside it; the keys are hashes of texts */
};

/* Among the note's claims that have no id or stamp, and whose memory_ref is not a key of `taken`,
 * the one most like the old wording, if they have half their words in common. Otherwise NULL. Its
 * cost does not grow with the note, apart from the first call. */
struct memory *rewordings_find(struct rewordings *rewordings, struct arena *arena,
                               const struct loaded_note *loaded_note, const struct old_wording *old,
                               const struct map *taken);
