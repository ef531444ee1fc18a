/* What kind of folder `doxa init` has been given. */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum situation { SITUATION_EMPTY, SITUATION_NOTES, SITUATION_CODE };

struct survey {
    enum situation situation;
    struct strings agent_files; /* patterns for the agent files and memory folders that it has */
};

/* A folder that does not exist is empty. Only a git repository can be one of code. */
struct survey survey_folder(struct arena *arena, const char *folder, bool in_repository);
