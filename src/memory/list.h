/* Walking a vault's memories. The index must be fresh. */
#pragma once

#include "memory/loaded_note.h"

#define FILTER_STATUSES "accepted likely tentative hypothesis contested rejected superseded"

/* A NULL string matches anything. */
struct filter {
    const char *stamp; /* what the stamp says, or "none" */
    const char *counts_as, *status, *class_name, *kind, *holder, *role;
    const char *path; /* a note, a folder or a glob */
    bool all;         /* tombstones too */
};

/* Refuses a value that nothing could have, such as a mistyped status. */
struct error *filter_check(struct arena *arena, const struct vault *vault,
                           const struct filter *filter);
bool filter_accepts_path(const struct filter *filter, const char *path);
bool filter_accepts(const struct filter *filter, const struct memory *memory);

struct walk {
    bool (*accepts)(const struct memory *memory, const void *context);
    const void *context;
    const char *path;  /* as in a filter */
    bool watched_only; /* skips notes with no stamp and no ledger, unless they are load-bearing */
    bool wholes;       /* also offers whole notes that are memories apart from their claims */
};

/* The memories that `accepts` takes, by path and line. Notes with none are not kept in `arena`. */
struct error *query_walk(struct memories *out, struct arena *arena, struct vault *vault,
                         struct walk walk);
/* One item for each claim. */
struct error *query_list(struct memories *out, struct arena *arena, struct vault *vault,
                         const struct filter *filter);
