/* The audit: chooses the notes, has the binder hold each against its root, and gathers what it
 * found. It changes no note and no ledger, and needs no index. */
#pragma once

#include "anchor/finding.h"
#include "anchor/saved.h"
#include "vault/roots.h"

struct audit_request {
    const char *folder;        /* absolute: the notes at or under it are read, and named from it */
    struct vault *vault;       /* whose live notes are read; may be NULL */
    const struct roots *roots; /* the vault's */
    bool reads_agent_files; /* those of the repository around `folder`, notes of a vault or not */
    const struct strings *only; /* absolute paths: no other note is read. May be NULL. */

    const char *since; /* these two are as for the binder */
    bool staged;
    bool keeps_missing;          /* findings at the level `missing` are wanted too */
    struct saved_anchors *saved; /* where the anchors are to be saved; may be NULL */
};

struct audit_report {
    struct audit_findings findings; /* by note and line */
    size_t notes;                   /* that were read */
    size_t held, measured;          /* anchors that hold, and claims that they cover */
    size_t ignored;                 /* findings that a comment silenced */
    /* From a vault note's path to the name of the root that it was held against. A note whose root
     * is a shallow clone is left out, since a lack of findings there proves nothing. */
    struct map roots;

    /* Where it could not look. */
    struct strings shallow;   /* repositories whose history is too short to tell */
    struct strings unparsed;  /* "package.json:7: the cause" */
    struct strings unread;    /* "CLAUDE.md: the cause" */
    bool missed_instructions; /* a note that someone acts on is among the unread */
};

/* The report lives in `arena`. */
struct error *audit_run(struct audit_report *out, struct arena *arena,
                        const struct audit_request *request);
/* Audits all of a vault's notes, and saves their anchors in its cache. */
struct error *audit_vault(struct audit_report *out, struct arena *arena, struct vault *vault,
                          const struct roots *roots);
/* Saves the anchors of these notes of the vault afresh. Memories that were loaded before keep the
 * old ones until they are reassessed. */
struct error *audit_notes(struct arena *arena, struct vault *vault, const struct roots *roots,
                          const struct strings *paths);

size_t audit_count(const struct audit_report *report, enum anchor_level level);
/* Whatever kept the audit from being complete, a sentence each. */
struct strings audit_gaps(struct arena *arena, const struct audit_report *report);
