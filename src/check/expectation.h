/* A check as it was read, and what it expects of a text or a number. */
#pragma once

#include "base/json.h"
#include "base/regex.h"
#include "world/world.h"

enum check_source { SOURCE_FILE, SOURCE_GLOB, SOURCE_RUN, SOURCE_URL, SOURCE_VAULT };
enum expects {
    EXPECTS_EXISTS,
    EXPECTS_NEWER,
    EXPECTS_COUNT,
    EXPECTS_STATUS,
    EXPECTS_MATCH,
    EXPECTS_LACK,
    EXPECTS_EQUAL,
};

struct check {
    enum check_source source;
    const char *target;  /* the path, pattern, address or field */
    const json_t *words; /* for `run` */
    const char *root;
    enum expects expects;
    const char *expected; /* as it was written */
    bool exists;
    int64_t least, most;   /* the counts, statuses or ages in seconds that pass */
    struct regex *pattern; /* of `matches`, `lacks` or `capture` */
};

struct check_judgement {
    bool passed;
    const char
        *value;     /* what the pattern picked out, or the whole text. NULL if it found nothing. */
    size_t line;    /* where it stands, or 0 */
    bool ambiguous; /* it failed, and the pattern picks out another value further on */
};

struct error *check_parse(struct check *out, struct arena *arena, const json_t *json);
/* Fails only if the pattern takes too long. */
struct error *check_judge_text(struct check_judgement *out, struct arena *arena,
                               const struct check *check, struct span text);

/* A file as a check's pattern sees it: whole, masked, and with line feeds. */
struct error *check_read_file(const char **out, struct arena *arena, struct world *world,
                              const char *root_name, const char *path);

static inline bool check_expects_text(const struct check *check)
{
    return check->expects >= EXPECTS_MATCH;
}
