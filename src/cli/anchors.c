#include "cli/anchors.h"

#include "memory/anchoring.h"

void print_anchors(struct arena *arena, const struct memory *memory, const char *indent)
{
    static const enum style styles[] = {[ANCHOR_UNKNOWN] = STYLE_DIM,
                                        [ANCHOR_HOLDS] = STYLE_PLAIN,
                                        [ANCHOR_CHANGED] = STYLE_DOUBT,
                                        [ANCHOR_BROKEN] = STYLE_BAD};

    if (!memory->anchored)
        return;
    ARRAY_EACH (anchor, &memory->anchored->anchors)
        say_in(styles[anchor->state], "%s%s\n", indent,
               text_printable(arena, anchoring_line(arena, memory, anchor), false));
}
