/* Who is independent of whom, and how often each group has turned out right. */
#pragma once

#include "base/map.h"
#include "belief/projection.h"

struct source {
    const char *name;
    const char *origin, *authority; /* either may be NULL */
    const char *group;              /* named after the origin that its members share */
    const char *entry;              /* the id of its declaration */
};

struct track_record {
    size_t won, lost;
};

/* All zeros is a vault that has declared nothing. */
struct sources {
    ARRAY_OF(struct source); /* by name */
    struct map groups;       /* a declared name or an origin, in lower case, to its group */
    struct map records;      /* a group to its struct track_record */
};

/* From the vault's own ledger. The latest declaration of a name holds. */
void sources_read(struct sources *out, struct arena *arena, const struct ledger *ledger);
const struct source *sources_find(const struct sources *sources, const char *name);

/* Who stood for and against each version in a memory's ledger, as far as reliability needs it; NULL
 * where only one voice spoke. It does not depend on the declarations, so it can be cached. */
json_t *ledger_outcomes(struct arena *arena, const struct ledger *ledger);
/* Counts them as that many memories'. */
void sources_add_outcomes(struct sources *sources, struct arena *arena, const json_t *outcomes,
                          size_t times);
struct track_record sources_record(const struct sources *sources, const char *group);
double record_reliability(struct track_record record);
/* The groups that nobody declares: all other names together, and doxa's own probes. */
struct strings sources_implicit_groups(struct arena *arena, const struct sources *sources);

/* Gives each contribution its group and that group's reliability. */
void belief_apply_sources(struct belief *belief, struct arena *arena,
                          const struct sources *sources);
