/* Holds notes against one root: finds the names and values in them, binds each at the commit that
 * wrote it, and judges it in the present. It only reads, and reads history with the git program. */
#pragma once

#include "anchor/anchor.h"
#include "anchor/git.h"
#include "base/map.h"
#include "note/note.h"

/* A claim, or a piece of a note that is none, such as a heading or a line with only a link. */
struct anchored {
    const struct claim *claim; /* NULL if it is no claim */
    struct anchors anchors;    /* never empty */
    bool is_measured;          /* it is a fact, and anchors that hold cover all that it says */
    /* `claim->text` with every broken anchor put right. NULL unless it is a fact, each correction
     * is certain, and the sentence gives no reason or other value that might then be wrong.
     * In the note's text, it is each broken anchor's `fix` put between its `start` and `end`. */
    const char *correction;
};

struct anchored_list {
    ARRAY_OF(struct anchored);
};

struct bound_note {
    const char *absolute;    /* with no link in it; it need not lie in the root */
    const struct note *note; /* a claim whose role is `record` or `plan` is never dead */
    /* Someone is meant to act on it today: an agent's instructions, or a load-bearing note. In any
     * other note nothing is worse than suspect, but for the claims that `stamped` names. */
    bool is_standing;
    const struct map *stamped; /* keys are the hashes of claims' texts; may be NULL */
    int64_t written; /* for a note that the root's history lacks: when, in seconds; else 0 */

    /* For such a note, from a claim's hash to the int64_t time at which that claim was written. It
     * comes before `written`, and may be NULL. */
    const struct map *claims_written;

    struct anchored_list found; /* set by binder_run, by line */
};

struct bound_notes {
    ARRAY_OF(struct bound_note);
};

struct binder_request {
    const char *folder; /* in a repository, the whole work tree is the root; else the folder */
    /* With a revision, an anchor is dead or suspect only if the change since then made it false, or
     * wrote it falsely. No history before that commit is read. */
    const char *since;
    /* Judges git's index instead of the work tree, since HEAD unless `since` is given. The caller
     * passes the notes as they are staged. */
    bool staged;
    bool finds_changes; /* tells ANCHOR_CHANGED from ANCHOR_HOLDS, which reads more history */
};

struct binder_result {
    const char *top;         /* the root's absolute path */
    bool is_shallow;         /* the clone's history is cut, and so some anchors are unknown */
    struct strings unparsed; /* "package.json:7: the cause", for each file that does not parse */
};

/* Judges all the notes in one pass over the root. Everything that it sets lives in `arena`. */
struct error *binder_run(struct binder_result *out, struct arena *arena, struct bound_notes *notes,
                         const struct binder_request *request);
