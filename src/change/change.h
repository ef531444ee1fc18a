/* A change: some edits to notes and ledgers that are written and committed together, or not at all.
 */
#pragma once

#include "history/txn.h"
#include "memory/find.h"

/* What a change did. It lives in the caller's arena, and shows each memory as it now stands. */
struct receipt {
    const char *commit; /* NULL if there was none */
    const char *diff;   /* for a dry run */
    bool changed;
    bool is_private;                  /* what it wrote is not for git */
    const struct memory *memory;      /* the one that the change is about: the first reported */
    const struct memory *replacement; /* if that was buried, what replaced it; else NULL */
    const struct memory *other;       /* for a change to a pair, such as a link, the second */
    struct memories memories;         /* all that were reported, for listing */
    struct map latest;                /* for receipt_latest */
};

/* Returns a memory that was passed to change_report as it now stands, and any other as it is. */
const struct memory *receipt_latest(const struct receipt *receipt, const struct memory *reported);

/* A commit's body counts any further lines. */
enum { CHANGE_MOST_DETAILS = 50 };

struct queued_stamps;

struct change {
    struct arena *arena;
    struct vault *vault;
    struct txn *txn;
    bool dry_run;
    struct note_cache note_cache; /* memories found through it are the ones to edit */
    const char *subject, *hand_subject;
    struct strings details;  /* lines of the commit's body */
    struct strings trailers; /* such as "Doxa-Undoes: …"; never users' text */
    bool discreet;           /* a filter hides one of its notes, so the commit quotes nothing */
    bool is_private;         /* it writes one note that git ignores, and nothing else */
    struct memories reported;
    const struct memory *other; /* see change_report_pair */
    struct change *whole;       /* during a round, the change that it is part of; else NULL */
    struct map queues;          /* by path: stamps that wait to be written */
    struct strings queued_paths;
    struct strings shared_ledgers; /* those of a round that are in the shared file, as indexed */
    struct map folder_sizes, minted, ledgers;
    struct map versions; /* what upkeep/versions.c has read from git */
    struct map *purged;  /* the hashes of purged words, once they have been needed */
};

/* Does the work, under the lock and with a fresh index. It is run again from the start if an editor
 * saves one of its files meanwhile, so it must not depend on what an earlier run left. */
typedef struct error *change_step(struct change *change, void *request);

/* `verb` names the command in the commit. A step that writes nothing makes no commit. */
struct error *change_run(struct receipt *out, struct arena *arena, struct vault *vault,
                         const char *verb, bool dry_run, change_step *step, void *request);

/* Runs a step as part of the change, in memory of its own that is then given back, so that a large
 * change need not hold all its notes at once. Later steps find what it wrote as if it were on disk.
 * Every memory that was found before or during it is stale afterwards, and none can be reported. */
struct error *change_run_round(struct change *change, change_step *step, void *request);

/* The commit's subject, and a line of its body. Users' text is folded onto the one line. */
void change_describe(struct change *change, const char *format, ...) PRINTF_LIKE(2, 3);
void change_detail(struct change *change, const char *format, ...) PRINTF_LIKE(2, 3);
/* Asks for the memory to be in the receipt. */
void change_report(struct change *change, const struct memory *memory);
/* The same for the two that the change is about: the receipt's `memory` and its `other`. */
void change_report_pair(struct change *change, const struct memory *memory,
                        const struct memory *other);

/* The memory that was `seen` earlier, even before the lock was taken, as it stands now. NULL if its
 * words have changed or it is gone. Writing a note's text makes its memories stale: find them
 * again. Recording anything about a stale one fails an assertion. */
struct error *change_find(struct memory **out, struct change *change, const struct memory *seen);
/* Whether its note has been written since it was found: editing it would undo that write. */
bool change_is_stale(const struct change *change, const struct memory *memory);
/* Refuses a note under `write: never`, one that git ignores, and one that is held back. */
struct error *change_may_write(const struct change *change, const char *path);

/* Has the memory's own stamp written when the change ends: into its comment or its frontmatter, or
 * into the ledger where either would change how the note renders. */
void change_queue_stamp(struct change *change, struct memory *memory);
/* Writes all the stamps that wait, which makes the memories of their notes stale. */
struct error *change_settle(struct change *change);
/* Writes the stamps that wait for a note, and gives the note as it then stands. */
struct error *change_settle_note(struct loaded_note **out, struct change *change, const char *path);
/* Writes a note, and gives it as it then stands if `out` is not NULL. `old` is what it was edited
 * from, as change_settle_note gave it, or NULL for a new file. */
struct error *change_write_note(struct loaded_note **out, struct change *change, const char *path,
                                const struct loaded_note *old, const struct note *note);
/* Any other file, such as a transcript. A span without data removes it. */
struct error *change_write_file(struct change *change, const char *path, struct span bytes);
/* Appends an entry that ledger_add has sealed to the ledger of `id`. */
struct error *change_write_entry(struct change *change, const char *id, const json_t *entry);
/* A path in `folder` that no file has, named after the text. */
struct error *change_free_path(const char **out, struct change *change, const char *folder,
                               const char *text);
