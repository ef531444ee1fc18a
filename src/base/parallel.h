/* Sharing work among threads that have all ended when the call returns. */
#pragma once

#include <stddef.h>

/* How many this process may run on. */
size_t parallel_processors(void);
/* Calls `work` on up to `threads` threads at once, this one among them. Each call takes jobs from
 * `context` until none is left, so a thread that cannot start leaves its share to the others. */
void parallel_run(void (*work)(void *context), void *context, size_t threads);

/* Work that can be done while something else is. */
struct side_job {
    void (*work)(void *context);
    void *context;
};

/* Does `own` on this thread and `other` on another, or afterwards if none can start. */
void parallel_both(struct side_job own, struct side_job other);
