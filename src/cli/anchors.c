#include "cli/anchors.h"

#include "anchor/audit.h"
#include "memory/anchoring.h"
#include "memory/loaded_note.h"

void bind_if_outdated(const struct call *call, struct memory *memory)
{
    struct vault *vault = call->vault;
    struct roots roots;

    if (!memory->claim || memory->dead || !(memory_is_load_bearing(memory) || memory->id) ||
        vault->until != INT64_MAX || saved_note_is_current(vault, memory->path))
        return;

    struct error *err = roots_load(&roots, call->arena, vault, NULL);

    if (!err && roots_find(&roots, memory->rule->root))
        err = audit_notes(call->arena, vault, &roots, &(struct strings){&memory->path, 1, 1});
    if (err)
        vault_warn(vault, "its anchors were not bound: %s", error_take(call->arena, err));
    memory_reassess(memory, call->arena, vault);
}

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
