/* The one change that erases, for secrets and personal data. See doxa-purge(1). */
#pragma once

#include "change/change.h"

struct purge_request {
    struct strings refs, texts;
    bool force; /* even if the words stand in many other notes */
};

struct purge_place {
    const char *path; /* within the vault */
    size_t line;      /* 0 for the file's name */
};

/* Nothing in it repeats the words, but the path of a place that is left. */
struct purge_result {
    struct receipt receipt;
    struct strings ids;   /* of the memories that were purged */
    struct strings files; /* that were changed, under their new names */
    struct {
        ARRAY_OF(struct purge_place);
    } left;                   /* where the words, or odd ones among them, still stand */
    const char *first_commit; /* on this branch that holds them; NULL if none does */
    struct strings commands;  /* that take them out of this branch, its remote and this clone */
};

struct error *change_purge(struct purge_result *out, struct arena *arena, struct vault *vault,
                           const struct purge_request *request, bool dry_run);
/* After a merge: erases what has come back, and carries out here the purges of other clones. It
 * does nothing if there are none. */
struct error *change_purge_again(struct receipt *out, struct arena *arena, struct vault *vault);

/* Refuses to undo a purge, and a commit whose undoing could bring back what one erased. */
struct error *purge_check_undo(struct change *change, const git_commit *commit);
