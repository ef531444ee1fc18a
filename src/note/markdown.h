/* Within note/: cmark, and the text that is too much for it. */
#pragma once

#include "base/buffer.h"

#include <cmark.h>

/* The limit that keeps the text from being parsed in bounded time and memory, or NULL. */
const char *markdown_excess(struct span text);
/* The caller frees it with cmark_node_free. */
cmark_node *markdown_parse(struct span text);
