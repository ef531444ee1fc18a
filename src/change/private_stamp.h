/* Stamping a note that git ignores, such as CLAUDE.local.md. A ledger would carry its words into
 * git, so the stamp is a comment in the note itself, as if typed there, and nothing else is
 * written. */
#pragma once

#include "change/restamp.h"

struct error *private_stamp(struct change *change, const struct memory *memory,
                            const struct stamp_request *request);
