/* Acting on the audit: disputing the claims whose anchors are dead, correcting those that can be,
 * and lifting a dispute once its anchor holds again. */
#pragma once

#include "anchor/audit.h"
#include "change/record.h"

/* What the audit did to one claim. */
struct audit_action {
    const struct memory *memory; /* as it stands afterwards; once corrected, its tombstone */
    const struct memory *seen;   /* as it stood before */
    const char *root;
    const struct anchor *dead;        /* NULL if an earlier dispute was lifted */
    const char *reason;               /* why it is false; NULL if `dead` is */
    const struct memory *replacement; /* the corrected claim; else NULL */
    const char *commit, *diff;        /* as in a receipt; disputes share one, which the first has */
};

struct audit_actions {
    ARRAY_OF(struct audit_action);
};

struct audit_orders {
    const struct roots *roots;
    const char *verb; /* names the command in its commits */
    /* Applies the corrections that are certain and rest on committed work, each in a commit of its
     * own. It never applies one twice, so taking one back lasts. */
    bool corrects;
    const struct memories *only; /* the claims to act on; NULL for all */
    bool dry_run;
};

/* Audits the vault, saves its anchors, and acts on them. `done` gets only what is news: a dispute
 * that stands from an earlier run is not among them. Where doxa neither commits nor stamps in the
 * note, a dispute is not written at all, since every reader derives it from the saved anchors. */
struct error *change_audit(struct audit_actions *done, struct arena *arena, struct vault *vault,
                           const struct audit_orders *orders);

/* Supersedes a claim by `corrected`, for the reason that `action->dead` gives, and fills in the
 * rest of `action`. Its `replacement` stays NULL, and the vault gets a warning, if the note cannot
 * take the new words. */
struct error *audit_correct(struct audit_action *action, struct arena *arena, struct vault *vault,
                            const char *corrected, const struct audit_orders *orders);
