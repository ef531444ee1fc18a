#include "cli/passed_over.h"

#include "cli/output.h"

enum { MOST_NAMED = 20 };

void print_passed_over(struct arena *arena, const struct passed_paths *paths)
{
    for (size_t i = 0; i < paths->count && i < MOST_NAMED; i++)
        say("Skipped %s: %s.\n", text_printable(arena, paths->items[i].path, false),
            text_printable(arena, paths->items[i].reason, false));
    if (paths->count > MOST_NAMED)
        say("Skipped %zu more; 'doxa lint --json' names them all.\n", paths->count - MOST_NAMED);
}
