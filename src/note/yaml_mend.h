/* Within note/: YAML as people type it, with tabs for indents, curly quotes, and colons in an
 * unquoted description. */
#pragma once

#include "base/buffer.h"

struct mended {
    struct buffer text;
    ARRAY_OF(size_t); /* for each of its characters, and its end, the offset in the original */
};

struct mended yaml_mend(struct arena *arena, struct span text);
/* What stands between the curly quotes that enclose the whole value, or else the value. */
struct span yaml_unquote(struct span value);
