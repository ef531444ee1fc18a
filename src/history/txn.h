/* The one write path: lock, compare, journal, write and sync, commit, update git's index, unlock.
 */
#pragma once

#include "history/repository.h"
#include "vault/vault.h"

/* Names the command behind a commit, as its last paragraph. */
#define TRAILER_CHANGE "Doxa-Change: "
#define CHANGE_HAND_EDITS "hand-edits"

struct txn;

struct txn_result {
    const char *commit; /* NULL if none was made */
    const char *diff;   /* for a dry run */
    bool changed;       /* whether any file or commit was, or would be, written */
    bool raced;         /* it failed because a file changed meanwhile: worth trying again */
};

/* Takes the lock, settles any write that a crash left, refreshes the index, and refuses during a
 * merge or rebase. Whatever happens, the caller calls txn_end. */
struct error *txn_begin(struct txn **out, struct arena *arena, struct vault *vault, bool dry_run);
git_repository *txn_repository(const struct txn *txn);
/* Returns why it will only write the files, though the settings ask for commits; or NULL. */
const char *txn_cannot_commit(const struct txn *txn);
/* Whether git ignores the file, so that a change to it could not be recorded. */
bool txn_ignores(const struct txn *txn, const char *path);
/* The name of the filter that may hide the file's words from the repository, or NULL. */
const char *txn_hiding_filter(const struct txn *txn, const char *path);

/* Plans a write; from now on vault_read gives `after`. `before` is what the caller read there. A
 * span without data is a file that does not exist. Both must last until txn_keep_bytes or
 * txn_end.
 */
struct error *txn_write(struct txn *txn, const char *path, struct span before, struct span after);
/* Copies the bytes of the writes that were planned since the last call, and returns their paths.
 * What vault_read gave for those paths before is no longer valid. */
struct strings txn_keep_bytes(struct txn *txn, struct arena *arena);
/* Has the change write only files that git ignores, and commit nothing. Call it before any write.
 */
void txn_keep_from_git(struct txn *txn);
/* Plans to commit a file as it stands on disk, ahead of the writes. */
void txn_adopt(struct txn *txn, const char *path);

/* Hand edits to the files that it writes go into its own commit, so that git never stores what the
 * files held before. */
void txn_fold_hand_edits(struct txn *txn);

/* No new secret is committed unless the user asks for that: for what this change writes, or for
 * what they edited by hand. Otherwise txn_commit fails for a file that it would write, and holds an
 * adopted one back with a warning. */
void txn_allow_secrets(struct txn *txn);
void txn_allow_edited_secrets(struct txn *txn);
/* Searches the files adopted so far at once, so that the change can plan around those held back. */
void txn_hold_back_secrets(struct txn *txn);
/* Returns why a file is held back, and so may be neither written nor committed; or NULL. */
const char *txn_held_back(const struct txn *txn, const char *path);

/* All or nothing, and durable on return. `hand_subject` heads the commit of hand edits. */
struct error *txn_commit(struct txn_result *out, struct txn *txn, const char *message,
                         const char *hand_subject);
/* In place of txn_commit, and as safely: moves the branch on to a stored commit that descends from
 * HEAD, and the work tree with it. It overwrites nothing that is not committed. */
struct error *txn_advance(struct txn_result *out, struct txn *txn, const git_oid *tip);
/* Accepts NULL. */
void txn_end(struct txn *txn);

/* Settles a write that a crash left, unless someone is writing. */
struct error *txn_recover(struct vault *vault);
