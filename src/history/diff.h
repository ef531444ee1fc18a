/* Differences between versions of one file. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Appends a unified diff. A span without data is a file that does not exist. */
struct error *diff_format(struct buffer *out, const char *path, struct span before,
                          struct span after);
/* Takes the change from `before` to `after` back out of `current`, which may have been edited
 * elsewhere since. ERROR_INPUT if the lines that it wrote no longer stand there, once. */
struct error *diff_revert(struct span *out, struct arena *arena, struct span before,
                          struct span after, struct span current);
/* Returns the lines that were removed or added, each after a `-` or `+`, without blank lines and
 * without the spaces and line ends around them. */
struct span diff_changed_lines(struct arena *arena, struct span before, struct span after);
/* Whether `current` keeps most of the change from `before` to `after`, line by line. */
bool diff_is_kept(struct arena *arena, struct span before, struct span after, struct span current);
