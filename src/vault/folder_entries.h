/* What one folder holds, without looking at each file. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Each path starts with the folder as it was given. `.git` is left out. They come in no order. */
struct folder_entries {
    struct strings folders;
    struct strings files; /* everything else, such as links, even to folders */
    bool is_project;      /* it holds `.git` or `.doxa` */
};

/* Lists `folder`, which is relative to `top`; "" is `top` itself. */
struct error *folder_entries_read(struct folder_entries *out, struct arena *arena, const char *top,
                                  const char *folder);
