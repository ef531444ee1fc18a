/* What the commands that append one entry share. */
#pragma once

#include "cli/writing.h"

/* Refuses a call whose arguments are not `count`, giving `form` as the right one. */
struct error *call_expect(const struct call *call, size_t count, const char *form);

/* Shows the entry and the receipt's memories as the vault now has them: an entry moves the
 * reliability of its groups, and so more than the change itself could see. */
void print_recorded(const struct call *call, const struct receipt *receipt, const char *verb,
                    const char *entry);
