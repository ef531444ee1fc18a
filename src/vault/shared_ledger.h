/* The one file that holds the ledgers of many memories, so that a repository in which people make
 * the commits does not gain a file for each. A memory's ledger is its own file, if it has one, and
 * its lines here. */
#pragma once

#include "vault/scan.h"

#define SHARED_LEDGER VAULT_LEDGERS "/" SHARED_LEDGER_ID ".jsonl"

/* A table of whose lines are where. It follows the file, and the open transaction's appends to it.
 * Any thread may use it. */
struct shared_ledger *shared_ledger_new(struct arena *arena);
/* Call this after any other change to what the transaction will write there. */
void shared_ledger_forget(const struct vault *vault);

/* The text of a memory's whole ledger, as the open transaction would leave it. No data if it has
 * none. */
struct error *ledger_read_text(struct span *out, struct arena *arena, const struct vault *vault,
                               const char *id);
/* "PATH:LINE" for a line of that text. */
const char *ledger_place_of_line(struct arena *arena, const struct vault *vault, const char *id,
                                 size_t line);
/* The file that a memory's next entry goes to. */
const char *ledger_file_for_entry(struct arena *arena, const struct vault *vault, const char *id);

/* Lists each memory of the shared file as if its ledger were in a file of its own, in place of the
 * shared file itself. The scan's `signature` is left to the caller. */
void shared_ledger_add_to_scan(struct scan *scan, struct arena *arena, struct vault *vault);
/* How many lines of some version of the shared file are about the memory. */
size_t shared_ledger_count_lines(struct span bytes, const char *id);
