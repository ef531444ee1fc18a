/* The flags that `list`, `search`, `show` and `export` share. */
#pragma once

#include "cli/command.h"
#include "memory/list.h"

extern const struct flag filter_flags[];
/* The same without the first, which is --all. */
#define LIVE_FILTER_FLAGS (filter_flags + 1)
/* A command with this table has its vault rewound before it runs. */
extern const struct flag as_of_flags[];

struct filter call_filter(const struct call *call);
