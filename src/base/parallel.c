#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>

enum { MOST_HELPERS = 63 };

struct task {
    void (*work)(void *context);
    void *context;
};

size_t parallel_processors(void)
{
    cpu_set_t allowed;

    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

static void *start(void *context)
{
    const struct task *task = context;

    task->work(task->context);
    return NULL;
}

void parallel_run(void (*work)(void *context), void *context, size_t threads)
{
    struct task task = {work, context};
    pthread_t helpers[MOST_HELPERS];
    size_t count = 0;

    while (count + 1 < threads && count < MOST_HELPERS &&
           pthread_create(&helpers[count], NULL, start, &task) == 0)
        count++;
    work(context);
    while (count)
        pthread_join(helpers[--count], NULL);
}
