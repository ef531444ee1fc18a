#include "base/parallel.h"

#include "base/system.h"

#include <pthread.h>

enum { MOST_HELPERS = 63 };

struct task {
    void (*work)(void *context);
    void *context;
};

size_t parallel_processors(void)
{
    return system_processors();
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
