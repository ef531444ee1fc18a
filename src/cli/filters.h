/* The flags that `list`, `search` and `show` share. */
#pragma once

#include "cli/command.h"
#include "query/list.h"

extern const struct flag filter_flags[];
/* A command with this table has its vault rewound before it runs. */
extern const struct flag as_of_flags[];

struct filter call_filter(const struct call *call);
