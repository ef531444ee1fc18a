/* Numbers as people and programs write them, and whether two writings mean the same. Pure.
 *
 * 15% is 0.15, 60 seconds is 60000 where a name says "ms", 10KB is `10 * 1024`, Go 1.22 is 1.22.3,
 * and the 4 in Neo4j is no number. */
#pragma once

#include "base/text.h"

enum value_form {
    VALUE_NUMBER,
    VALUE_DOTTED, /* a version or an address: 1.22.3 */
    VALUE_CLOCK,  /* 02:30 */
    VALUE_DATE,   /* 2026-07-01 */
};

enum value_unit { UNIT_NONE, UNIT_PERCENT, UNIT_TIME, UNIT_SIZE };

/* What the words around a number make of it: "under 90", "3.10+", "about 6400". */
enum value_bound { VALUE_EXACT, VALUE_AT_LEAST, VALUE_AT_MOST, VALUE_ROUGHLY };

struct written_value {
    enum value_form form;
    enum value_unit unit;
    enum value_bound bound;
    const char *digits; /* as written, without the unit */
    size_t start, end;  /* of `digits` in the text */
    size_t unit_end;    /* where its unit ends; `end` if it has none */
    double number;      /* a product is multiplied out, and 10k is 10000 */
    double scale;       /* seconds or bytes in one of its unit; else 1 */
    bool is_word;       /* "three" */
};

struct written_values {
    ARRAY_OF(struct written_value);
};

/* The values in a sentence, in order. 12,000 is one number, and so is "twelve". */
struct written_values values_in_prose(struct arena *arena, const char *text);
/* The values in source, settings or output, where a comma separates. */
struct written_values values_in_code(struct arena *arena, const char *text);

/* Whether what a sentence `said` is one of the values in the code `text`. `name` is the key or
 * symbol that holds it, which may give its unit, as TIMEOUT_MS does; it may be NULL. */
bool value_stands_in(struct arena *arena, const struct written_value *said, const char *text,
                     const char *name);

/* The digits to put in place of `said`, which agreed with `was`, so that it agrees with `now`:
 * "90" for "60 seconds" once 60000 has become 90000. NULL where that cannot be written plainly. */
const char *value_restate(struct arena *arena, const struct written_value *said, const char *was,
                          const char *now, const char *name);

/* Whether two whole texts are one value, apart from quotes, spacing and a number's spelling:
 * `'10 * 1024'` and `10240`, or `True` and `true`. 3.1 is not 3.10. */
bool values_same(struct arena *arena, const char *a, const char *b);
/* The text without the white space and the pair of quotes around it. */
const char *value_unquoted(struct arena *arena, const char *text);
