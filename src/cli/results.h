/* Showing what the falsifier did, for `falsify` and `review`. */
#pragma once

#include "cli/output.h"
#include "falsify/apply.h"

/* An indented line, or nothing for NULL or empty text. */
void print_field(const struct call *call, const char *label, const char *text);
void print_result(const struct call *call, const struct result *result);
/* The reason, the quotes, and the wording and check that the verdict proposes. */
void print_verdict(const struct call *call, const struct verdict *verdict);
