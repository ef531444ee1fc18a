#include "falsify/fence.h"

#include "world/secret.h"

#include <string.h>

void fence_add(struct buffer *buffer, const char *label, const char *text)
{
    if (!text)
        return;
    size_t width = 3;
    for (const char *at = text; (at = strchr(at, '`'));) {
        size_t run = strspn(at, "`");
        width = run >= width ? run + 1 : width;
        at += run;
    }
    const char *fence = memset(arena_alloc(buffer->arena, width + 1), '`', width);
    const char *masked = secret_mask(buffer->arena, span_of(text)).data;
    buffer_printf(buffer, "%s:\n%s\n%s%s%s\n\n", label, fence, masked,
                  text_ends_with(masked, "\n") ? "" : "\n", fence);
}
