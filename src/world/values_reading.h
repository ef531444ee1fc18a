/* Within world/: what comparing values needs of the code that reads them. */
#pragma once

#include "world/values.h"

#define DIGITS "0123456789"
#define KI 1024.0

struct unit_name {
    const char *spellings; /* each between spaces */
    enum value_unit unit;
    double scale;
};

/* The unit that the first `length` bytes of `word` spell, in any case; or NULL. */
const struct unit_name *value_find_unit(const char *word, size_t length);
/* Reads 12, 1_000, 0.5, 1e3 or 0x10, and in prose 12,000. Returns how many bytes it takes. */
size_t value_read_number(double *out, const char *text, bool is_prose);
