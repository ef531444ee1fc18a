/* The audit: references in notes to paths, make targets and package scripts that are gone. */
#pragma once

#include "base/map.h"
#include "note/note.h"

enum audit_level {
    AUDIT_MISSING, /* it resolves nowhere, but history does not show that it ever did */
    AUDIT_SUSPECT, /* it was removed, but the note may only be telling of the past */
    AUDIT_DEAD,
};

struct audit_finding {
    const char *path; /* the note's, as it was given */
    size_t line;
    const char *reference;
    enum audit_level level;
    const char *commit;   /* that removed it; NULL for a missing one */
    const char *moved_to; /* within the work tree, or NULL */
    size_t claim_line;    /* where the claim that makes it starts; 0 if it stands in no claim */
};

struct audit_findings {
    ARRAY_OF(struct audit_finding);
};

struct audit_note {
    const char *path;     /* what findings call it */
    const char *absolute; /* it need not lie in the audited repository */
    const struct note *note;
    bool load_bearing; /* by the vault's rules; a stamp or an agent file's name also makes it so */
    bool is_log;       /* an event, by the vault's rules */
    const struct map *stamped_words; /* of the claims that only a ledger stamps; may be NULL */
};

struct auditor;

/* For the repository at or above `folder`. ERROR_MISSING if there is none. */
struct error *audit_open(struct auditor **out, struct arena *arena, const char *folder);
/* The work tree's absolute path. */
const char *audit_top(const struct auditor *auditor);
/* A shallow clone cannot tell what was removed before its first commit. */
bool audit_is_shallow(const struct auditor *auditor);
/* The agent files and memory notes at or under `folder`, as absolute paths with no link in them. */
struct strings audit_agent_files(struct auditor *auditor, const char *folder);

/* Appends the note's findings of every level, by line. They live in the auditor's arena. */
struct error *audit_read(struct audit_findings *findings, struct auditor *auditor,
                         const struct audit_note *note);
/* "missing", "suspect" or "dead". */
const char *audit_level_name(enum audit_level level);
