/* Within note/: the frontmatter. */
#pragma once

#include "note/note.h"

/* Reads the header of `note->text`: its stamp, its title and its description, and where the body
 * starts. */
void note_read_header(struct note *note, struct arena *arena);
