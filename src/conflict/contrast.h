/* The words in which two texts differ, for showing them side by side. */
#pragma once

#include "base/buffer.h"

/* A text in pieces that are by turns shared and different. The first is shared, and may be empty.
 */
struct pieces {
    ARRAY_OF(struct span);
};

struct contrast {
    struct pieces sides[2];
};

/* Case is no difference. `v2.3` and `worker-1` are one word each, as is each CJK character. */
struct contrast contrast_texts(struct arena *arena, const char *a, const char *b);
