/* Within history/: turning a transaction's files into commits, by libgit2 or by the git program. */
#pragma once

#include "base/process.h"
#include "history/git_marker.h"
#include "history/journal.h"
#include "history/staging.h"

struct commit_plan {
    struct arena *arena;
    struct vault *vault;
    git_repository *repository;
    struct staging staging;
    struct git_marker git_marker;
    git_commit *head;    /* NULL before the first commit */
    git_tree *head_tree; /* its tree, as of the transaction's start */
    struct map staged;   /* git's index as the git program lists it, where libgit2 cannot read it */
    struct journal journal;
    const char *message;      /* for doxa's own writes */
    const char *hand_message; /* for what was edited by hand */
    git_oid tip;              /* the last commit made, if `made` */
    bool made;
    bool folds_hand_edits; /* they get no commit of their own */
    struct map untracked;  /* then, the paths that the git program did not know */
};

/* From git's environment and settings, with doxa's own name where those give none. */
struct error *commit_signature(git_signature **out, const struct commit_plan *plan,
                               const char *role);

/* Writes the commits, which no branch points to yet, and stages their files in memory. */
struct error *commit_prepare(struct commit_plan *plan);
/* Moves the branch from `head` to `tip`, unless someone else has. After this the change stands. */
struct error *commit_move_branch(struct commit_plan *plan);
/* Call this once the files are written. It notes their times in the index in memory. */
void commit_note_statuses(struct commit_plan *plan);

/* Whether signing, a filter, a hook or the index's format calls for the git program. */
bool gitcli_is_needed(const struct commit_plan *plan);
/* Like gitcli_run, with the author, committer and time that doxa's commits have. */
struct error *gitcli_run_as_author(struct span *output, const struct commit_plan *plan,
                                   struct process_request request);
/* Has git commit what the user had staged or edited in the journal's files, before they are
 * written. */
struct error *gitcli_commit_hand_edits(struct commit_plan *plan);
/* Has git commit the journal's files, after they are written. */
struct error *gitcli_commit_writes(struct commit_plan *plan);
/* Makes git's index agree with HEAD for these paths. */
struct error *gitcli_restage(const struct commit_plan *plan, const struct strings *paths);
