/* Reading a vault's past. Paths are relative to the vault. */
#pragma once

#include "history/repository.h"
#include "vault/vault.h"

/* A zero id is a file that does not exist. */
struct changed_file {
    const char *path;
    git_oid before, after;
};

struct changed_files {
    ARRAY_OF(struct changed_file);
};

/* The notes and doxa's own files that a commit changed. */
struct error *past_changed_files(struct changed_files *out, struct arena *arena,
                                 const struct vault *vault, const git_commit *commit);
/* The same for a merge, as seen from the side that it brought in. */
struct error *past_merged_files(struct changed_files *out, struct arena *arena,
                                const struct vault *vault, const git_commit *merge);
/* A version of the file at `path`, through any external filter. No data for a zero id. */
struct error *past_read(struct span *out, struct arena *arena, const struct vault *vault,
                        git_repository *repository, const char *path, const git_oid *blob);
/* The file as the last commit has it. No data if it has none. */
struct error *past_read_committed(struct span *out, struct arena *arena, const struct vault *vault,
                                  git_repository *repository, const char *path);
/* Whether HEAD has any of a memory's ledger. */
bool past_has_ledger(const struct vault *vault, git_repository *repository, const char *id);
/* The files that differ from the last commit, or that git does not know and does not ignore. */
struct error *past_uncommitted(struct strings *out, struct arena *arena, const struct vault *vault,
                               git_repository *repository);

/* Calls `visit` on each first parent from HEAD back, until it sets `done`. `scratch` lasts for one
 * call.
 */
typedef struct error *commit_visitor(bool *done, struct arena *scratch, const git_commit *commit,
                                     void *context);
struct error *past_each_commit(git_repository *repository, commit_visitor *visit, void *context);
struct error *past_each_commit_from(git_repository *repository, const char *start,
                                    commit_visitor *visit, void *context);
/* The same for the commits on both sides of each merge, newest first, but not the merges. */
struct error *past_each_change(git_repository *repository, commit_visitor *visit, void *context);
/* The same for just those that one commit has merged in, if it is a merge. */
struct error *past_each_merged(struct arena *arena, const git_commit *merge, commit_visitor *visit,
                               void *context);
/* The ids of the commits that were made in this clone. False unless sync has brought in others. */
bool past_made_here(struct map *out, struct arena *arena, git_repository *repository);

struct logged_commit {
    const char *id, *subject, *author;
    const char *change; /* the doxa command that made it, or NULL */
    int64_t at;
    struct strings paths;
};

struct logged_commits {
    ARRAY_OF(struct logged_commit);
};

/* Newest first: the commits that changed one of `paths`, or for NULL anything of the vault's. */
struct error *past_log(struct logged_commits *out, struct arena *arena, const struct vault *vault,
                       const struct strings *paths, size_t limit);
/* The value of a trailer in a commit's last paragraph, or NULL. */
const char *past_trailer(struct arena *arena, const git_commit *commit, const char *trailer);
