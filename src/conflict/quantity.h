/* Numbers, measures, versions, dates and times in a sentence, in one form whatever their spelling.
 */
#pragma once

#include "conflict/token.h"

enum quantity_kind {
    QUANTITY_COUNT,   /* 12, twelve, 10k */
    QUANTITY_MEASURE, /* 90 seconds, 1 GiB, 25%, every day */
    QUANTITY_LABEL,   /* a number that names: port 8443, Python 3.12, #341, the third */
    QUANTITY_DATE,    /* any of year, month and day */
    QUANTITY_WEEKDAY,
    QUANTITY_TIME,
};

enum bound { BOUND_EXACT, BOUND_LOWER, BOUND_UPPER };

struct quantity {
    enum quantity_kind kind;
    enum bound bound;
    const char *dimension; /* of a measure; "quarter" for a date whose month is one */
    const char *label;
    double least, most;   /* what was said, in the dimension's base unit, before any bound */
    int year, month, day; /* 0 where not given */
};

enum agreement {
    QUANTITIES_UNLIKE, /* not comparable, as a size and a date */
    QUANTITIES_EQUAL,
    QUANTITIES_OVERLAP, /* both can hold: 3 and 3.12, at least 3 and 5 */
    QUANTITIES_DIFFER,
};

/* Reads the quantity that starts at `at`, and returns how many tokens it takes: 0 for none. */
size_t quantity_read(struct quantity *out, struct arena *arena, const struct tokens *tokens,
                     size_t at);
enum agreement quantity_compare(const struct quantity *a, const struct quantity *b);
bool quantity_is_temporal(const struct quantity *quantity);
