/* Auditing a repository or a vault, and disputing the claims whose references are dead. */
#pragma once

#include "anchor/audit.h"
#include "change/record.h"

struct audit_report {
    struct audit_findings findings; /* of every level, by note and line */
    struct map roots;               /* a note's path to the name of the root it was held against */
    size_t notes;
    struct strings shallow;  /* the repositories whose history is too short to tell */
    struct strings warnings; /* such as a note that could not be read */
};

/* Holds each live note against its root, or failing that the vault's own repository. Only files
 * are read: it needs no index and writes nothing. Paths are the vault's. */
struct error *audit_vault(struct audit_report *out, struct arena *arena, struct vault *vault,
                          const struct roots *roots);
/* The agent files at or under a folder, and the notes there if it is in a vault. `flags` are as for
 * roots_load. Paths are relative to the folder. */
struct error *audit_folder(struct audit_report *out, struct arena *arena, const char *folder,
                           const struct strings *flags);
size_t audit_count(const struct audit_report *report, enum audit_level level);
/* "src/a.c has moved to lib/a.c", or that it is gone. */
char *audit_describe(struct arena *arena, const struct audit_finding *finding);
/* {"path", "line", "reference", "level", "commit", "moved_to"} */
json_t *audit_finding_json(struct arena *arena, const struct audit_finding *finding);

/* What the audit does to one claim. */
struct audit_action {
    const struct memory *memory;
    const char *root;
    const struct audit_finding *dead; /* NULL lifts an earlier dispute */
    const char *reason;               /* why it is false; NULL if `dead` is */
    const struct memory *replacement; /* the corrected claim; else NULL */
    const char *commit, *diff;        /* as in a receipt; disputes share one, which the first has */
};

struct audit_actions {
    ARRAY_OF(struct audit_action);
};

/* What a vault's report adds to its ledgers. The index must be fresh. */
struct error *audit_plan(struct audit_actions *out, struct arena *arena, struct vault *vault,
                         const struct roots *roots, const struct audit_report *report);
/* `done` is false if the claim has changed since, or may not be written. */
struct error *record_audit(bool *done, struct change *change, const struct audit_action *action);

struct audit_orders {
    const struct roots *roots;
    const char *verb; /* names the command in its commits */
    bool corrects;    /* applies the corrections that are certain */
    bool dry_run;
};

/* All of the above. `done` gets the actions that were taken. */
struct error *change_audit(struct audit_actions *done, struct arena *arena, struct vault *vault,
                           const struct audit_orders *orders);
