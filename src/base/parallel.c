#include "base/parallel.h"

#include "base/system.h"

#include <pthread.h>
#include <stdbool.h>

enum { MOST_HELPERS = 63 };

size_t parallel_processors(void)
{
    return system_processors();
}

static void *start(void *context)
{
    const struct side_job *job = context;

    job->work(job->context);
    return NULL;
}

void parallel_run(void (*work)(void *context), void *context, size_t threads)
{
    struct side_job job = {work, context};
    pthread_t helpers[MOST_HELPERS];
    size_t count = 0;

    while (count + 1 < threads && count < MOST_HELPERS &&
           pthread_create(&helpers[count], NULL, start, &job) == 0)
        count++;
    work(context);
    while (count)
        pthread_join(helpers[--count], NULL);
}

void parallel_both(struct side_job own, struct side_job other)
{
    pthread_t helper;
    bool has_helper = pthread_create(&helper, NULL, start, &other) == 0;

    own.work(own.context);
    if (has_helper)
        pthread_join(helper, NULL);
    else
        other.work(other.context);
}
