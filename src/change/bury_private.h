/* Shared by the files of a burial. A grave is a tombstone in the graveyard. */
#pragma once

#include "change/bury.h"

/* One burial under way. `successor` and `reason` may be NULL, and so is `dead` for lost words. */
struct burying {
    struct change *change;
    const struct burial *burial;
    struct memory *dead, *successor;
    const char *reason, *today;
};

/* Fails if `dead` cannot be buried in that way, or its replacement cannot stand. */
struct error *bury_check(struct change *change, const struct memory *dead,
                         const struct burial *burial);
/* Whether the memory is a whole note that takes frontmatter. */
bool bury_is_own_note(const struct memory *memory);
/* The keys of a dead claim's stamp that its replacement takes over. */
json_t *bury_lasting_keys(struct arena *arena, const json_t *stamp);

/* A markdown link from the note `from` to `path`, with any secret in its label masked. */
const char *tombstone_link(struct arena *arena, const char *from, const char *label,
                           const char *path);
/* The changes to a stamp that say that its claim is dead. */
json_t *tombstone_keys(const struct burying *burying);
/* Marks a note as dead: by `keys` in its frontmatter, and by a banner above its body. */
struct error *tombstone_mark(struct note *note, const struct burying *burying, const char *path,
                             json_t *keys);
/* Records the death in the tombstone's ledger. */
struct error *tombstone_record(const struct burying *burying, struct memory *tombstone);

/* Sets `out` to a free path in the graveyard, named after `text`. */
struct error *grave_place(const char **out, const struct burying *burying, const char *text);
/* What a grave must say of its claim, which has left its note. */
json_t *grave_keys(struct change *change, const struct memory *dead);
/* Makes the grave's note, without writing it. */
struct error *grave_compose(struct note *out, const struct burying *burying, const char *path,
                            const struct lost_claim *claim);
/* Writes it, with its secrets masked. */
struct error *grave_write(struct memory **out, const struct burying *burying, const char *path,
                          const struct lost_claim *claim);
