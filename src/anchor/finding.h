/* A finding is an anchor that the audit reports, with all that is needed to show or to mend it. */
#pragma once

#include "anchor/anchor.h"
#include "note/note.h"

struct audit_finding {
    const char *path;       /* the note's, from the audited folder */
    const char *absolute;   /* the same, with no link in it */
    const char *bytes_hash; /* of the note as it was read, to which the anchor's offsets belong */
    const char *root;       /* the name of the root that it was held against */
    const char *charset;    /* that the note was read in; NULL for UTF-8 */
    struct anchor anchor;
    size_t column;               /* of the anchor on its line, in characters from 1 */
    size_t end_line, end_column; /* of the character after it */
    enum claim_role role;        /* a fact, if it stands in no claim */
    const char *claim_hash;      /* NULL if it stands in no claim */
    const char *corrected;       /* the claim as it should read, if that is certain; else NULL */
    bool can_be_fixed;           /* `anchor.fix` may be put in its place without asking */
    bool is_new; /* it is dead, and was not when its note's anchors were last saved */
    /* The same words again on its line, as in a link's label and its target; or NULL. */
    struct audit_finding *repeat;
};

struct audit_findings {
    ARRAY_OF(struct audit_finding);
};

/* "src/a.c moved to lib/a.c", "900 is now 1200". It stays the same for as long as the fault does.
 */
const char *anchor_reason(struct arena *arena, const struct anchor *anchor);
/* The same with the place and the commit: "900 is now 1200 (src/a.c:3, commit 3f9c01aa)". */
const char *anchor_describe(struct arena *arena, const struct anchor *anchor);
/* Whether the world breaks a rule, as against the rule naming something that is gone. */
bool anchor_violates(const struct anchor *anchor, enum claim_role role);
/* Masks what it has read from the root, if that looks like a credential, and drops its fix. */
void anchor_hide_secrets(struct anchor *anchor, struct arena *arena);

/* anchor_describe, which for a rule starts by saying that it is violated. */
const char *finding_describe(struct arena *arena, const struct audit_finding *finding);
/* An item of `doxa audit --json`. */
json_t *finding_json(struct arena *arena, const struct audit_finding *finding);
