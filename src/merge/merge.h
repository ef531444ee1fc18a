/* Merging two versions of one file that grew from a third. See doxa-sync(1). Unless a side is to be
 * kept, it makes no difference which of the two is ours. */
#pragma once

#include "base/map.h"
#include "base/text.h"

enum { BASE, OURS, THEIRS, VERSIONS };

enum merge_kind { MERGE_NOTE, MERGE_LEDGER, MERGE_SETTINGS, MERGE_TEXT };

/* What stands where the two sides clash. */
enum merge_keep { KEEP_MARKED, KEEP_OURS, KEEP_THEIRS, KEEP_BOTH };

/* Two ids that the sides gave to one claim. */
struct alias {
    const char *kept, *lost;
};

struct aliases {
    ARRAY_OF(struct alias);
};

/* What only the vault knows. All zeros means UTF-8, and that agents load nothing. */
struct merge_rules {
    const char *(*encoding_of)(const void *settings, const char *path, struct span bytes);
    const void *settings;
    bool (*is_agent_file)(const char *path);
};

static inline const char *merge_encoding_of(const struct merge_rules *rules, const char *path,
                                            struct span bytes)
{
    return rules->encoding_of && path ? rules->encoding_of(rules->settings, path, bytes) : NULL;
}

struct merge {
    struct arena *arena;
    const char *path; /* within the vault */
    enum merge_keep keep;
    bool may_split;          /* the caller can make a note of `survivors` */
    struct map replacements; /* words that replaced others, for where no stamp says so */
    struct map purged;       /* ids and words */
    struct merge_rules rules;

    const char *clash;      /* the first that `keep` did not settle, or NULL */
    struct strings remarks; /* the choices that were made for the user */
    struct aliases aliases;
    struct span survivors; /* a note of what one side added to a note that the other buried */
};

/* A span without data is a file that does not exist. After a clash it has git's conflict markers,
 * if it is text. */
struct span merge_file(struct merge *merge, enum merge_kind kind,
                       const struct span files[VERSIONS]);
