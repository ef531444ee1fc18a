/* Every file that a root holds or has held, with each version of it.
 *
 * Time is counted in steps back: NOW is the work tree (or git's index), 1 is HEAD (or the base of a
 * change), 2 is its first parent, and so on. */
#pragma once

#include "anchor/binder.h"
#include "world/live.h"

typedef size_t moment;

enum { NOW = 0 };
#define NO_MOMENT SIZE_MAX

struct tree_entry;

struct file_version {
    struct tree_entry *file;
    const char *blob;      /* git's id; NULL if git has none for it */
    moment newest, oldest; /* it stood from `oldest` to `newest` */
    bool on_disk;          /* it is read from the work tree */
    bool is_opaque;        /* a symbolic link or a submodule */
    bool is_executable;

    bool is_loaded, is_scanned;
    struct span text;  /* see tree_text */
    struct span bytes; /* the same, but a file of keys keeps its comments, as its parser needs */
    struct manifest *manifest; /* see manifests.h */
};

struct file_versions {
    ARRAY_OF(struct file_version *);
};

struct tree_entries {
    ARRAY_OF(struct tree_entry *);
};

/* A path. It is a file while it has a version, and a folder while one of its children exists. */
struct tree_entry {
    const char *path, *name;
    struct tree_entry *parent;
    struct tree_entries children;
    struct file_versions versions; /* newest first */
    enum file_purpose purpose;
};

struct tree_commit {
    const char *id; /* NULL for NOW */
    int64_t time;
};

struct file_tree {
    struct arena *arena;
    const char *top; /* absolute */
    bool in_git;
    bool is_cut; /* there is history that could not be read */
    struct blob_reader *blobs;
    struct tree_entry *root;
    struct tree_entries files; /* every entry that has a version */
    struct map by_path;        /* to a struct tree_entry */
    struct map by_name;        /* see tree_named */
    struct {
        ARRAY_OF(struct tree_commit);
    } commits; /* by moment */
};

/* Lists the root's files, and reads how they changed: since `request->since`, or else over HEAD's
 * first parents. No content is read yet. */
struct error *tree_open(struct file_tree *out, struct arena *arena,
                        const struct binder_request *request);

/* Returns the entry for a path, making it and the folders above it if they are new. `path` must
 * live as long as the tree. */
struct tree_entry *tree_add(struct file_tree *tree, const char *path);

/* Each of these accepts a NULL entry. tree_version returns NULL unless it was a file then. */
struct file_version *tree_version(const struct tree_entry *entry, moment when);
bool tree_is_folder(const struct tree_entry *entry, moment when);
bool tree_exists(const struct tree_entry *entry, moment when);

/* Returns the latest moment at which the path existed, or NO_MOMENT. */
moment tree_last_seen(const struct tree_entry *entry);

/* Returns the entries of all times whose name is this one, but for case, `-`, `_` and its ending.
 */
struct tree_entries tree_named(const struct file_tree *tree, const char *name);

static inline bool version_stood_at(const struct file_version *version, moment when)
{
    return version->newest <= when && when <= version->oldest;
}

/* Returns a version's live text, which is empty if it is binary, too large or cannot be read. */
struct span tree_text(struct file_tree *tree, struct file_version *version);

/* Returns what a parser is to be given: see `bytes`. */
struct span tree_bytes(struct file_tree *tree, struct file_version *version);

/* Loads the texts of many versions at once, which saves waiting for git each time. */
void tree_load(struct file_tree *tree, const struct file_versions *versions);

/* Sets `out[i]` to the bytes of each version, without keeping them. Threads may call it at once,
 * each with a reader of its own. */
void tree_read(struct span *out, struct arena *arena, const struct file_tree *tree,
               struct blob_reader *reader, struct file_version *const *versions, size_t count);
