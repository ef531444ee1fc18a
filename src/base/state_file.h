/* Files that doxa keeps for itself between runs, and can do without. */
#pragma once

#include "base/json.h"

/* The JSON object in the file. NULL if `path` is, or if the file is missing, damaged or larger than
 * `limit`. */
json_t *state_file_read(struct arena *arena, const char *path, size_t limit);
/* Deletes the files in a folder that were last written more than `days` ago by the real clock. */
void state_files_expire(struct arena *arena, const char *folder, int days);
