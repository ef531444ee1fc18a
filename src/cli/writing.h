/* What the commands that write share: the flags for a stamp's keys, and showing a receipt. */
#pragma once

#include "change/change.h"
#include "cli/output.h"

/* --measured and --inferred. */
extern const struct flag verified_flags[];
extern const struct flag key_flags[];

/* The flags of those two tables that were given, under the names of their keys. */
struct error *call_keys(json_t **out, const struct call *call);

/* {"commit": …}, with "diff" for a dry run, and "memory" if one is given. */
json_t *receipt_json(const struct call *call, const struct receipt *receipt,
                     const struct memory *memory);
/* The last lines for a person: the diff of a dry run, or where the change went. */
void print_receipt(const struct call *call, const struct receipt *receipt);
/* After a burial: the tombstone, its replacement, and the live lines that repeat the dead words. */
void print_burial(const struct call *call, const struct receipt *receipt);
