/* Adding claims. */
#pragma once

#include "change/new_claim.h"
#include "query/conflicts.h"

struct addition {
    struct new_claim new_claim;
    const char *to;     /* a note to append to, as typed; NULL for a new note */
    const char *where;  /* names its line of a batch in messages; may be NULL */
    bool only_confirms; /* words that are known keep their keys: a new class could revive them */
    bool confirmed;     /* set if the vault already held these words */
    struct conflicts clashes; /* set to what it clashes with; the certain ones are now its rivals */
};

struct additions {
    ARRAY_OF(struct addition);
};

/* Reads an object of `text` and keys: a line of a batch, or a set of flags. */
struct error *addition_read(struct addition *out, struct arena *arena, const struct vault *vault,
                            const json_t *fields, bool force);

/* What `doxa add` does, within another change. Call it before that change writes anything else. */
struct error *record_additions(struct change *change, struct additions *additions);
/* One commit for all of them. The receipt has one memory for each. */
struct error *change_add(struct receipt *out, struct arena *arena, struct vault *vault,
                         struct additions *additions, bool dry_run);
