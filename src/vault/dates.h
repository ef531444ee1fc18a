/* How old a note was when git or the index first saw it. Neither's first sight makes it young. */
#pragma once

#include "note/note.h"
#include "vault/vault.h"

/* The times of the files that `init` adopted, by their contents, since a clone has other times. */
#define VAULT_ADOPTED ".doxa/adopted.txt"

/* The moment that the note's own `modified` or `updated` gives, else the date in its name, else
 * what `init` recorded for these contents, else `seen`. Never later than `seen`. */
int64_t note_first_date(struct vault *vault, const char *path, const struct note *note,
                        int64_t seen);
/* The line of VAULT_ADOPTED that keeps `modified` for this note. NULL if the note dates itself. */
const char *note_adoption_line(struct arena *arena, const char *path, const struct note *note,
                               int64_t modified);
