/* Showing what the falsifier did, for `falsify` and `review`. */
#pragma once

#include "cli/output.h"
#include "falsify/apply.h"

void print_result(const struct call *call, const struct result *result);
/* The reason, the quotes, and the wording and check that the verdict proposes. */
void print_verdict(const struct call *call, const struct verdict *verdict);
