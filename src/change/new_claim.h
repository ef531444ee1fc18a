/* New words, and the keys that come with them, checked before anything is written. */
#pragma once

#include "change/record.h"

struct new_claim {
    const char *text;
    json_t *keys; /* stamp keys, such as `class` and `check`; may be NULL */
    struct new_evidence new_evidence;
    struct strings premises; /* REFs of the claims that it follows from */
    bool force;              /* accepts text that looks like a credential, and buried words */
};

/* Reads `text` and the keys of doxa-vault(5) from an object: a line of a batch, or a set of flags.
 * Values may be strings of YAML. `text` may be absent. */
struct error *new_claim_read(struct new_claim *out, struct arena *arena, const struct vault *vault,
                             const json_t *fields, bool force);
/* Folds the text onto one line. Refuses it if it is empty, too long, or holds a credential. */
struct error *new_claim_check_text(struct new_claim *new_claim, struct arena *arena);
/* Refuses words that lie in a tombstone, unless they are forced or measured. */
struct error *new_claim_check_unburied(const struct new_claim *new_claim, struct change *change,
                                       const struct memories *same_text);

/* Lets a measurement remember the file that it cites. `roots` is loaded when first needed. */
struct error *new_claim_attach_roots(struct new_claim *new_claim, struct roots *roots,
                                     struct change *change);

/* Its evidence for a memory. A measurement whose pointer is at fault is only claimed. */
struct new_evidence new_claim_vet_evidence(struct change *change, const struct memory *memory,
                                           const struct new_claim *new_claim);

/* Makes a claim that has just been written a new memory, with the wording's stamp and first entry.
 */
struct error *new_claim_record(struct change *change, struct memory *memory,
                               const struct new_claim *new_claim);
/* Writes a new note in `folder`, or for NULL the folder of its class. */
struct error *new_claim_write_note(struct memory **out, struct change *change,
                                   const struct new_claim *new_claim, const char *folder);

/* Records the wording's evidence and keys for a memory that stands already. */
struct error *new_claim_confirm(struct change *change, struct memory *memory,
                                const struct new_claim *new_claim);
