/* Reading and writing notes in the encodings that the settings declare. */
#pragma once

#include "merge/merge.h"
#include "note/note.h"
#include "vault/settings.h"

/* note_read, for any version of the note at `path`. If the bytes do not decode, the error names the
 * rule that would mend that. */
struct error *settings_read_note(struct note *out, struct arena *arena,
                                 const struct settings *settings, const char *path,
                                 struct span bytes);
/* How to write a new note so that it reads back as `text`. */
struct encoding settings_encoding_for_new(const struct settings *settings, const char *path,
                                          struct span text);
/* Differs whenever the same bytes could be read as other words. */
int64_t settings_encodings_signature(const struct settings *settings);
/* What a merge needs to know of the vault. It borrows `settings`. */
struct merge_rules settings_merge_rules(const struct settings *settings);
