/* Within history/: whether a version of a note holds a claim. A long history has tens of thousands
 * of versions, so one is parsed only where its bytes leave the answer open. */
#pragma once

#include "vault/vault.h"

/* What a claim is known by in other versions. Only `text_hash` is required. */
struct claim_trace {
    const char *text_hash;
    const char *letters;  /* the ASCII letters and digits of its text */
    struct strings lines; /* on which it stood, whole */
};

struct old_note;

/* `path` and `bytes` must last as long as `arena`. A span without data holds no claims. */
struct old_note *old_note_new(struct arena *arena, const struct vault *vault, const char *path,
                              struct span bytes);
/* Whether it has each of the lines on which the claim stood. */
bool old_note_has_lines(struct old_note *note, const struct claim_trace *claim);
/* Returns the note's own claim with the same words, or NULL. It lives as long as the note. */
const struct claim_trace *old_note_find(struct old_note *note, const struct claim_trace *claim);

struct claim_trace claim_trace_copy(struct arena *arena, const struct claim_trace *trace);
