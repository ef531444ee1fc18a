#include "cli/exhaustion.h"

#include "base/file.h"

#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

/* To a write that is under way this is a crash, which the next command recovers from. */
static void give_up(void)
{
    enum { EXIT_SURROUNDINGS = 3 };

    file_write_all(STDERR_FILENO,
                   span_of("doxa: out of memory; allow it more, or split the largest notes\n"));
    _exit(EXIT_SURROUNDINGS);
}

/* Jansson would carry on without the value, and leave a hole in what is written. */
static void *allocate(size_t size)
{
    return memory_or_abort(malloc(size ? size : 1));
}

void exhaustion_report(void)
{
    memory_when_exhausted(give_up);
    json_set_alloc_funcs(allocate, free);
}
