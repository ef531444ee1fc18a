/* The git program, for what libgit2 cannot do: filters, hooks, signing and newer index formats. */
#pragma once

#include "base/map.h"
#include "base/process.h"
#include "history/stored.h"

/* Runs in the work tree, whatever repository the environment names. Git syncs the files that it
 * writes, and the locks that it leaves if it dies are cleared, then or by the next write. A status
 * other than 0 is an error. `output` may be NULL. */
struct error *gitcli_run(struct span *output, struct arena *arena, git_repository *repository,
                         struct process_request request);
/* The same, but any status is success. With a time limit git has no terminal to ask on. */
struct error *gitcli_try(struct process_result *out, struct arena *arena,
                         git_repository *repository, struct process_request request);
/* Like gitcli_run, for a command that writes nothing. */
struct error *gitcli_ask(struct span *output, struct arena *arena, git_repository *repository,
                         struct strings arguments);

/* The parts of what a command printed under `-z`, without any that are empty. */
struct strings gitcli_records(struct arena *arena, struct span output);
struct error *gitcli_ask_for_records(struct strings *out, struct arena *arena,
                                     git_repository *repository, struct strings arguments);

struct reflog_entry {
    const char *commit, *message;
};

struct reflog {
    ARRAY_OF(struct reflog_entry);
};

/* Returns where a reference has pointed, latest first. Empty if it has no log. */
struct reflog gitcli_reflog(struct arena *arena, git_repository *repository, const char *reference);
/* Sets one of the repository's own settings, or for NULL removes it, unless that is so already. */
struct error *gitcli_configure(struct arena *arena, git_repository *repository, const char *key,
                               const char *value);

/* Whether git is given settings in a way that libgit2 does not follow. */
bool gitcli_sees_more_settings(struct arena *arena, git_repository *repository);
/* Whether an external filter stands between the file and what git stores, as with git-crypt. */
bool gitcli_filters(git_repository *repository, const char *path);

/* The paths in the work tree that differ from HEAD, or that git neither knows nor ignores. */
struct error *gitcli_list_dirty(struct strings *out, struct arena *arena,
                                git_repository *repository);
/* For each of them, a line of `git status --short`: two letters, a space and the path. */
struct error *gitcli_status(struct strings *out, struct arena *arena, git_repository *repository);

struct staged_file {
    const char *path;
    git_oid blob;
    git_filemode_t mode;
    bool in_conflict;
    bool left_out; /* by a sparse checkout */
};

/* Git's index, in any of its formats: a `struct staged_file` for each path. */
struct error *gitcli_list_staged(struct map *out, struct arena *arena, git_repository *repository);
/* Looks a path up in such a list. */
struct stored_file gitcli_staged_version(const struct map *index, const char *path);
