/* Links between memories, and what is decided about a pair that seems to clash. */
#pragma once

#include "change/record.h"
#include "query/conflicts.h"

#define RELATIONS "contradicts supports alternative-to elaborates causes"

struct link {
    const char *relation;
    double confidence;
    const char *evidence, *rule; /* either may be NULL */
};

/* Writes it to both ledgers, and leaves both notes untouched. */
struct error *record_link(struct change *change, struct memory *from, struct memory *to,
                          const struct link *link);
/* Withdraws a link of the memory's at both ends. */
struct error *record_unlink(struct change *change, struct memory *memory, const struct entry *link,
                            const char *reason);
/* Makes rivals of a certain conflict's claims, if both may be written. It does nothing for any
 * other. The conflict is left pointing at the change's own copies of the claims. */
struct error *record_conflict(struct change *change, struct conflict *conflict);
/* Finds what a new memory clashes with, and makes rivals of the certain ones that may be written.
 */
struct error *record_clashes(struct conflicts *out, struct change *change,
                             struct clash_finder *finder, struct memory *memory);

struct link_request {
    const char *from, *to;
    struct link link;
    const char *entry; /* set to the id of the entry in the first one's ledger */
};

/* The receipt has both memories. Linking them in the same way again changes nothing. */
struct error *change_link(struct receipt *out, struct arena *arena, struct vault *vault,
                          struct link_request *request, bool dry_run);
/* Records every certain conflict. `recorded` is set to how many were new. */
struct error *change_record_conflicts(struct receipt *out, struct arena *arena, struct vault *vault,
                                      size_t *recorded, bool dry_run);
/* Remembers that these words do not clash, and ends any rivalry. The receipt has both memories. */
struct error *change_dismiss(struct receipt *out, struct arena *arena, struct vault *vault,
                             struct link_request *request, bool dry_run);
