/* New words, and the keys that come with them, checked before anything is written. */
#pragma once

#include "change/record.h"

struct wording {
    const char *text;
    json_t *keys; /* stamp keys, such as `class` and `check`; may be NULL */
    struct testimony testimony;
    struct strings premises; /* REFs of the claims that it follows from */
    bool force;              /* accepts text that looks like a credential, and buried words */
};

/* Reads `text` and the keys of doxa-vault(5) from an object: a line of a batch, or a set of flags.
 * Values may be strings of YAML. `text` may be absent. */
struct error *wording_read(struct wording *out, struct arena *arena, const struct vault *vault,
                           const json_t *fields, bool force);
/* Folds the text onto one line. Refuses it if it is empty, too long, or holds a credential. */
struct error *wording_check_text(struct wording *wording, struct arena *arena);
/* Refuses words that lie in a tombstone, unless they are forced or measured. */
struct error *wording_check_unburied(const struct wording *wording, struct change *change,
                                     const struct memories *saying);

/* Lets a measurement remember the file that it cites. `roots` is loaded when first needed. */
struct error *wording_attach_roots(struct wording *wording, struct roots *roots,
                                   struct change *change);

/* Makes a claim that has just been written a new memory, with the wording's stamp and first entry.
 */
struct error *wording_record(struct change *change, struct memory *memory,
                             const struct wording *wording);
/* Writes a new note in `folder`, or for NULL the folder of its class. */
struct error *wording_write_note(struct memory **out, struct change *change,
                                 const struct wording *wording, const char *folder);

/* Records the wording's testimony and keys for a memory that stands already. */
struct error *wording_confirm(struct change *change, struct memory *memory,
                              const struct wording *wording);
