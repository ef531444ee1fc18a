/* A check as it was written: what it looks at, and what it expects. Numbers and booleans may be
 * strings, as they are when they come from YAML. See doxa-check(1). */
#pragma once

#include "base/json.h"
#include "base/regex.h"
#include "world/values.h"

enum check_source {
    SOURCE_FILE,
    SOURCE_GLOB,
    SOURCE_RUN,
    SOURCE_URL,
    SOURCE_VAULT,
    SOURCE_SQLITE,
    SOURCE_LISTENING,
    SOURCE_PROCESS,
    SOURCE_CERTIFICATE,
    SOURCE_ALL,
    SOURCE_KEY,    /* `file` with `key` */
    SOURCE_SYMBOL, /* with or without `file` */
};

enum expects {
    EXPECTS_EXISTS,
    EXPECTS_NEWER,
    EXPECTS_VALID,
    EXPECTS_COUNT,
    EXPECTS_STATUS,
    EXPECTS_VALUE,
    EXPECTS_ABOUT,
    EXPECTS_MATCH,
    EXPECTS_LACK,
    EXPECTS_EQUAL,
};

struct check {
    enum check_source source;
    const char *target;  /* the path, pattern, address, field, port or process; NULL if none */
    const json_t *words; /* the arguments of `run`, or the checks of `all` */
    const char *name;    /* of the key or the symbol */
    const char *query;   /* for `sqlite` */
    const char *root, *encoding;

    enum expects expects;
    const char *expected; /* as it was written */
    bool exists;
    double least, most;          /* the numbers, or the ages in seconds, that pass */
    struct written_value number; /* of `count`, `value` or `about` */
    const char *pattern_text;    /* of `matches`, `lacks`, `capture` or `last`; or NULL */
    struct regex *pattern;
    bool captures; /* the pattern's first group is the value */
};

/* Fails, naming the cause, unless it has one probe, an expectation that suits it, and no more. */
struct error *check_parse(struct check *out, struct arena *arena, const json_t *json);

static inline bool check_expects_text(const struct check *check)
{
    return check->expects >= EXPECTS_MATCH;
}

/* Whether it expects one number or text, so that another one may be a correction. */
static inline bool check_expects_one_value(const struct check *check)
{
    return check->expects == EXPECTS_EQUAL || check->expects == EXPECTS_ABOUT ||
           ((check->expects == EXPECTS_COUNT || check->expects == EXPECTS_VALUE) &&
            check->least == check->most);
}

/* Returns an expected age, level or count as it is written, such as "newer_than: 2d"; else NULL. */
const char *check_bound(struct arena *arena, const struct check *check);
/* A part of `all`, with the whole's root unless it names its own. */
json_t *check_part(struct arena *arena, const struct check *all, size_t index);
/* A copy of a check of one value, that expects `value`. */
json_t *check_with_value(struct arena *arena, const json_t *check, const char *value);
