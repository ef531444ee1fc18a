/* What kind of folder `doxa init` has been given. */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum situation { SITUATION_EMPTY, SITUATION_NOTES, SITUATION_CODE };

struct survey {
    enum situation situation;
    /* Patterns for the agent files that `include` has to name, since they lie below the top. */
    struct strings nested_files;
    bool memory_is_link; /* so new notes cannot go in `memory/` */
};

/* `folder` is absolute. One that does not exist is empty. Only a git repository can be one of code.
 */
struct survey survey_folder(struct arena *arena, const char *folder, bool in_repository);
