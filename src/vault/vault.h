/* An open vault: where it is, its settings, its clock, and its files. */
#pragma once

#include "base/map.h"
#include "belief/ledger.h"
#include "vault/settings.h"

#define VAULT_CONFIG ".doxa/config.yaml"
#define VAULT_LEDGERS ".doxa/ledger"
#define VAULT_TRIALS ".doxa/trials"
#define VAULT_CACHE ".doxa/cache"
/* The ledger of what belongs to no single memory. */
#define VAULT_LEDGER_ID "vault"
/* Names the file of vault/shared_ledger.h. */
#define SHARED_LEDGER_ID "memories"

struct ignores;
struct index;
struct index_keep;
struct saved_anchors;
struct shared_ledger;

/* Paths are relative to `folder` unless they say otherwise. */
struct vault {
    struct arena *arena;                /* lives as long as the vault */
    const char *folder;                 /* absolute, with every link followed */
    const char *work_tree, *git_folder; /* absolute; NULL outside a repository */
    struct settings settings;
    json_t *machine; /* the machine settings for this vault; every scalar is a string */
    int64_t now, today;
    int64_t until;           /* ledger entries after this moment are not read */
    const char *source;      /* who is writing; may be NULL */
    struct strings warnings; /* for the front to show */
    struct map aliases;      /* a note's path to a link that reaches it, as of the last scan */
    struct map imports;      /* a note's path to the agent file that imports it, likewise */
    struct ignores *ignores; /* what git ignores; read afresh by each whole scan */
    struct map *adopted;     /* what VAULT_ADOPTED holds, once it has been needed */
    struct map pending;      /* a path to the span that the open transaction will write there */
    struct index *index;     /* opened by index_fresh */
    struct index_keep *keep; /* what a server saves from one request for the next; else NULL */
    struct saved_anchors *anchors; /* opened when a memory first needs them */
    struct shared_ledger *shared_ledger;
    bool has_committed; /* a change has made a commit since the vault was opened */
    bool is_changing;   /* a change is open, so memories rest only on what is written down */
};

/* The vault at or above `start`; for NULL, $DOXA_VAULT or the current folder. ERROR_MISSING if
 * there is none. */
struct error *vault_open(struct vault **out, struct arena *arena, const char *start);
/* Treats a folder as a vault with these settings, whether or not it is one. */
struct error *vault_assume(struct vault **out, struct arena *arena, const char *folder,
                           json_t *settings);
/* Shows the vault as it was at the end of a past day. */
void vault_rewind(struct vault *vault, int64_t day);

/* Absolute. */
char *vault_path(struct arena *arena, const struct vault *vault, const char *path);
/* The vault's folder within its work tree: "" at the top, and outside a repository. */
const char *vault_prefix(const struct vault *vault);
/* Where doxa keeps its lock and journal: absolute, in git's folder. NULL outside a repository. */
char *vault_state_path(struct arena *arena, const struct vault *vault, const char *name);
/* The folder there for tombstones from notes that git ignores. */
#define PRIVATE_GRAVEYARD "graveyard"
/* Whether a write is under way, or died and has yet to be finished or rolled back. */
bool vault_is_unsettled(struct arena *arena, const struct vault *vault);
/* Makes a folder, named absolutely, for what git is not to keep. */
struct error *vault_hide_from_git(struct arena *arena, const char *folder);
/* The same for the cache's folder. */
struct error *vault_make_cache(struct arena *arena, const struct vault *vault);

/* Whether the settings make a file at this path a note. A scan may still pass it over because git
 * ignores it. */
bool vault_is_note(const struct vault *vault, const char *path);
/* Whether git ignores the note, as it does CLAUDE.local.md. Its words must reach no tracked file.
 */
bool vault_is_private(const struct vault *vault, const char *path);
/* Whether `include` or `exclude` has a pattern for the path. */
bool vault_includes(const struct vault *vault, const char *path);
bool vault_excludes(const struct vault *vault, const char *path);
/* Whether the path lies in a folder that the `agent_files` setting lets agent files be notes in:
 * the vault's own, or one of the agents' folders there. */
bool vault_takes_agent_files_at(const struct vault *vault, const char *path);
/* Whether the path lies in a folder where an editor or a system keeps old copies of files. */
bool vault_is_backup(const char *path);
/* Whether it is a note, or one of the files that doxa keeps under git. */
bool vault_owns(const struct vault *vault, const char *path);
struct rule vault_rule(const struct vault *vault, const char *path);

/* As the open transaction would leave it. No data if it does not exist. */
struct error *vault_read(struct span *out, struct arena *arena, const struct vault *vault,
                         const char *path);
char *vault_ledger_path(struct arena *arena, const char *id);
/* The id whose ledger this is, or NULL for any other path. */
char *vault_ledger_id(struct arena *arena, const char *path);
struct error *vault_read_ledger(struct ledger *out, struct arena *arena, const struct vault *vault,
                                const char *id);

/* Leaves a message for the caller to show. Each is kept once. */
void vault_warn(struct vault *vault, const char *format, ...) PRINTF_LIKE(2, 3);
/* Turns an error, if there is one, into a warning, and frees it. */
void vault_warn_of(struct vault *vault, struct error *err);
