/* The report's one page: its markup, style and script, and the figures of the overview. */
#pragma once

#include "base/json.h"

struct span page_make(struct arena *arena, json_t *summary);
