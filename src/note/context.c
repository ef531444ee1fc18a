/* A claim together with what it needs from around it. */
#include "note/note.h"

const char *claim_in_context(struct arena *arena, const struct claim *claim)
{
    if (!claim->context || !*claim->context)
        return claim->text;
    return arena_printf(arena, "%s: %s", claim->context, claim->text);
}
