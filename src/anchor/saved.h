/* The anchors that the binder last found, kept in a cache so that readers need neither git nor the
 * binder. It is only a cache: one that is missing or damaged reads as empty, and one that cannot be
 * written is replaced by a copy in memory. */
#pragma once

#include "anchor/binder.h"
#include "vault/vault.h"

/* One claim's anchors. Those whose files have changed since have been looked at again. */
struct saved_claim {
    struct anchors anchors;    /* their `start` and `end` count from the start of the claim */
    const struct anchor *dead; /* the first that is shown to be false, or NULL */
    bool is_measured;          /* all of them hold, and they cover all that the claim says */
    const char *correction;    /* the claim as it should read, if that is certain; else NULL */
    bool is_committed;         /* what shows it false is no uncommitted work */
    const char *root, *host;   /* the names of the root, and of the machine that looked */
    int64_t bound_at;          /* when the binder ran */
    int64_t false_since;       /* when this machine first found it false */
};

struct saved_claims {
    ARRAY_OF(struct saved_claim);
};

struct saved_anchors;

/* The vault's own. It stays open for as long as the vault does. */
struct saved_anchors *saved_of_vault(struct vault *vault);
/* For a repository that has no vault. They are kept in the user's cache folder. */
struct saved_anchors *saved_of_project(struct arena *arena, const char *top, int64_t now);
/* Deletes all that is saved for the vault, which quotes its notes. */
struct error *saved_erase(struct vault *vault);

/* The anchors of a claim of the note at `path`, or NULL if it has none, if they were never saved,
 * or if the note tells the audit to ignore it. They live as long as the vault. It reads files, and
 * starts no program. */
const struct saved_claim *saved_claim_of(struct vault *vault, const char *path,
                                         const struct note *note, const struct claim *claim);
/* The same for the note's lines that stand in no claim, such as headings and samples of code: one
 * for each line that has anchors. There are none once the note has been edited. */
struct saved_claims saved_other_lines(struct arena *arena, struct vault *vault, const char *path);
/* Whether anchors measure a claim of the note, or may find one false. */
bool saved_note_matters(struct vault *vault, const char *path);
/* Whether the note's anchors were saved from the bytes that it has now. */
bool saved_note_is_current(struct vault *vault, const char *path);

/* The absolute paths of the notes that need the binder again: each has been edited, or has an
 * anchor that no longer reads as it was saved. Only notes that someone acts on are considered. */
struct strings saved_outdated_notes(struct arena *arena, struct saved_anchors *saved);

/* Differs whenever the anchors are saved again, or a file changes that those of such a note rest
 * on. */
uint64_t saved_world_signature(struct saved_anchors *saved);

#define SAVED_NEVER INT64_MIN
/* When an audit of all the notes last began, or SAVED_NEVER. */
int64_t saved_audited_at(struct saved_anchors *saved);
void saved_mark_audited(struct saved_anchors *saved);

/* A note that the binder has just judged. */
struct note_to_save {
    const struct bound_note *bound;
    const char *root, *top, *host;
    const struct timespec *started; /* a file that changed after this is looked at again */
    /* For each of `bound->found`, whether what shows it false is committed. */
    const bool *is_committed;
};

/* Notes are saved and dropped between these two, all at once. */
void saved_begin(struct saved_anchors *saved);
void saved_end(struct saved_anchors *saved);
/* Replaces what is saved for the note. Returns, for each of `bound->found`, whether it is false in
 * a way that it was not before. For a note that is saved for the first time, that is whether
 * uncommitted work made it so. */
const bool *saved_put(struct arena *arena, struct saved_anchors *saved,
                      const struct note_to_save *note);
void saved_drop(struct saved_anchors *saved, const char *absolute);
/* Drops the notes whose files are gone. */
void saved_prune(struct saved_anchors *saved);

/* What some reader has been told already, so that it is told only once: an object that it keeps
 * under a name of its own. It is empty at first. */
json_t *saved_told(struct arena *arena, struct saved_anchors *saved, const char *reader);
void saved_keep_told(struct saved_anchors *saved, const char *reader, const json_t *told);
