#include "merge/stamps.h"

#include "base/clock.h"
#include "belief/model.h"

/* Keys that make sense only together. */
static const char *const verification[] = {STAMP_VERIFIED, STAMP_VERIFIED_DATE, STAMP_EVIDENCE,
                                           STAMP_TEXT_HASH, NULL};
static const char *const death[] = {STAMP_SUPERSEDED_BY, STAMP_RETRACTED, STAMP_REASON, NULL};
/* The other keys that speak of the stamped words. */
static const char *const of_the_words[] = {STAMP_CHECK, STAMP_STALE_SINCE, STAMP_DISPUTED_SINCE,
                                           NULL};

static bool is_among(const char *const *group, const char *key)
{
    while (*group && !text_equal(*group, key))
        group++;
    return *group != NULL;
}

static bool agree_on(const char *const *group, const json_t *a, const json_t *b)
{
    while (*group && same_value(json_object_get(a, *group), json_object_get(b, *group)))
        group++;
    return !*group;
}

static void copy_group(json_t *into, const json_t *from, const char *const *group)
{
    for (; *group; group++) {
        json_object_del(into, *group);
        json_object_set(into, *group, json_object_get(from, *group));
    }
}

/* The side that changed the group, or `if_both`. */
static int side_of(json_t *const keys[VERSIONS], const char *const *group, int if_both)
{
    if (agree_on(group, keys[FIRST], keys[BASE]))
        return SECOND;
    return agree_on(group, keys[SECOND], keys[BASE]) ? FIRST : if_both;
}

static int strength_of(const json_t *keys)
{
    const char *name = json_get_text(keys, STAMP_VERIFIED);
    enum verified verified = VERIFIED_CLAIMED;

    if (!name || !verified_parse(&verified, name))
        return -1;
    if (verified == VERIFIED_MEASURED && !json_object_get(keys, STAMP_EVIDENCE))
        return VERIFIED_CLAIMED;
    return (int)verified;
}

/* The side whose stamp wins: the stronger, or of equals the later. */
static int better_verified(json_t *const keys[VERSIONS])
{
    if (strength_of(keys[FIRST]) != strength_of(keys[SECOND]))
        return strength_of(keys[FIRST]) > strength_of(keys[SECOND]) ? FIRST : SECOND;
    return clock_parse_day(json_get_text(keys[FIRST], STAMP_VERIFIED_DATE)) >=
                   clock_parse_day(json_get_text(keys[SECOND], STAMP_VERIFIED_DATE))
               ? FIRST
               : SECOND;
}

static json_t *earlier_date(json_t *a, json_t *b)
{
    return clock_parse_day(json_string_value(a)) <= clock_parse_day(json_string_value(b)) ? a : b;
}

/* A burial that names a successor says more than a retraction. */
static int better_buried(json_t *const keys[VERSIONS])
{
    if (json_object_get(keys[FIRST], STAMP_SUPERSEDED_BY))
        return FIRST;
    if (json_object_get(keys[SECOND], STAMP_SUPERSEDED_BY))
        return SECOND;
    return stamp_is_tombstone(keys[FIRST]) ? FIRST : SECOND;
}

static json_t *merge_key(const struct sides *sides, json_t *const keys[VERSIONS], const char *key,
                         int leader)
{
    json_t *values[VERSIONS], *merged;

    for (int version = BASE; version < VERSIONS; version++)
        values[version] = json_object_get(keys[version], key);
    if (merge_without_choice(&merged, values))
        return merged;
    if (!values[FIRST] || !values[SECOND])
        return values[FIRST] ? values[FIRST] : values[SECOND];
    if (text_equal(key, STAMP_ENTITIES))
        return merge_lists(sides->arena, values);
    if (text_equal(key, STAMP_STALE_SINCE) || text_equal(key, STAMP_DISPUTED_SINCE))
        return earlier_date(values[FIRST], values[SECOND]);
    /* The ledger names every source, and every memory that this one replaced. */
    if (text_equal(key, STAMP_ID))
        ARRAY_PUSH(sides->arena, &sides->merge->aliases,
                   (struct alias){json_string_value(values[leader]),
                                  json_string_value(values[other_side(leader)])});
    else if (!text_equal(key, STAMP_SOURCE) && !text_equal(key, STAMP_SUPERSEDES))
        remark(sides, "both sides set a stamp's %s; kept %s, not %s", key,
               json_as_text(sides->arena, values[leader]),
               json_as_text(sides->arena, values[other_side(leader)]));
    return values[leader];
}

/* A verification goes stale, not a claim: the mark stays with the one that it was put on. */
static void settle_marks(json_t *merged, json_t *const keys[VERSIONS], int leader)
{
    static const char *const staleness[] = {STAMP_STALE_SINCE, NULL};

    if (!agree_on(verification, keys[FIRST], keys[SECOND]))
        copy_group(merged, keys[leader], staleness);
    if (stamp_is_tombstone(merged)) {
        json_object_del(merged, STAMP_STALE_SINCE);
        json_object_del(merged, STAMP_DISPUTED_SINCE);
    }
}

json_t *merge_stamp_keys(const struct sides *sides, json_t *const given[VERSIONS],
                         const bool misfits[VERSIONS])
{
    json_t *keys[VERSIONS], *merged = json_new_object(sides->arena), *value;
    const char *key;

    for (int version = BASE; version < VERSIONS; version++) {
        keys[version] = json_new_object(sides->arena);
        json_object_update(keys[version], given[version]);
        if (misfits[version]) {
            copy_group(keys[version], given[BASE], verification);
            copy_group(keys[version], given[BASE], of_the_words);
        }
    }

    int leader = side_of(keys, verification, better_verified(keys));
    int burier = side_of(keys, death, better_buried(keys));

    for (int side = FIRST; side <= SECOND; side++)
        json_object_foreach (keys[side], key, value)
            if (!is_among(verification, key) && !is_among(death, key) &&
                (side == FIRST || !json_object_get(keys[FIRST], key)))
                json_object_set(merged, key, merge_key(sides, keys, key, leader));
    copy_group(merged, keys[leader], verification);
    copy_group(merged, keys[burier], death);
    settle_marks(merged, keys, leader);
    return merged;
}
