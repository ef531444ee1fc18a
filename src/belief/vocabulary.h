/* The vault's entities and predicates, each in versions, and the corrections that stand. */
#pragma once

#include "base/map.h"
#include "belief/ledger.h"
#include "conflict/conflict.h"

/* One version of a term. Renaming it or changing its rules makes another. */
struct concept {
    const char *key; /* the same in all its versions: its first name, in lower case */
    const char *name;
    const char *definition;  /* may be NULL */
    const char *merged_into; /* the key of the term that took it over, or NULL */
    const struct entry *entry;
    size_t version; /* from 1 */
    bool is_predicate, single_valued;
    struct strings aliases;
    struct strings excludes; /* keys */
};

#define CORRECTION_SAME "same"
#define CORRECTION_DIFFERENT "different"
#define CORRECTION_FORBID "forbid"

struct correction {
    const struct entry *entry;
    const char *action;
    const char *a, *b; /* for `forbid`, `a` is the text */
};

/* All zeros is empty. */
struct vocabulary {
    ARRAY_OF(struct concept); /* oldest first */
    struct {
        ARRAY_OF(struct correction);
    } corrections;
    struct map latest; /* a key to its newest version */
    struct map names;  /* each name and alias of those, in lower case, to the same */
    struct map same;   /* a key or a bare name to the one that stands for it */
};

/* From the vault's own ledger, which it borrows. */
void vocabulary_read(struct vocabulary *out, struct arena *arena, const struct ledger *ledger);
/* The newest version of the term with this name or alias, or NULL. */
const struct concept *vocabulary_find(struct arena *arena, const struct vocabulary *vocabulary,
                                      const char *name);
/* The version with this entry's id, or NULL. */
const struct concept *vocabulary_version(const struct vocabulary *vocabulary, const char *id);
/* What a name stands for once aliases, merges and corrections are followed. */
const char *vocabulary_identity(struct arena *arena, const struct vocabulary *vocabulary,
                                const char *name);

/* The versions that the `subject`, `predicate` and `object` in `keys` mean today, for an entry's
 * `terms`. NULL if the vocabulary has none of them. */
json_t *vocabulary_pin(struct arena *arena, const struct vocabulary *vocabulary,
                       const json_t *keys);
/* `pins` may be NULL. A pinned part stays the term that it was, whatever its name now means. */
struct triple vocabulary_triple(struct arena *arena, const struct vocabulary *vocabulary,
                                const json_t *keys, const json_t *pins);
/* The text with each entity's other names replaced by one. */
const char *vocabulary_reword(struct arena *arena, const struct vocabulary *vocabulary,
                              const char *text);

/* The correction that forbids inferring this text, or NULL. */
const struct correction *vocabulary_forbids(struct arena *arena,
                                            const struct vocabulary *vocabulary, const char *text);

/* The fields of the entry that records this version. */
json_t *concept_fields(struct arena *arena, const struct concept *concept);
/* A version for people and programs to read, with other terms under their present names. */
json_t *concept_json(struct arena *arena, const struct vocabulary *vocabulary,
                     const struct concept *concept);
