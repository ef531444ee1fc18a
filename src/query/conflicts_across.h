/* Conflicts between a project's private memory and its shared notes. */
#pragma once

#include "query/conflicts.h"

/* Appends them to the report's items, each with the private claim as `a`. Nothing of the private
 * vault is stored in the shared one, so they are found anew each time. The index must be fresh. */
struct error *conflicts_add_private(struct conflict_report *report, struct note_cache *shared);
