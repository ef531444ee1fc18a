#include "cli/progress.h"

#include "base/clock.h"

#include <stdio.h>
#include <unistd.h>

enum { WIDTH = 30, PAUSE_MS = 100, ESTIMATE_AFTER_MS = 2000 };

void progress_end(struct progress *progress)
{
    if (progress->drawn_ms)
        fputs("\r\033[K", stderr);
    *progress = (struct progress){.label = progress->label};
}

void progress_show(void *context, uint64_t done, uint64_t total)
{
    struct progress *progress = context;
    int64_t now = clock_elapsed_ms();

    if (done >= total) {
        progress_end(progress);
        return;
    }
    if (!progress->started_ms)
        *progress = (struct progress){progress->label, now, 0, done};
    if (now - progress->drawn_ms < PAUSE_MS || !isatty(STDERR_FILENO))
        return;
    progress->drawn_ms = now;
    fprintf(stderr, "\r%s [", progress->label);
    for (uint64_t cell = 0; cell < WIDTH; cell++)
        fputc(cell < done * WIDTH / total ? '#' : ' ', stderr);
    fprintf(stderr, "] %2d%%", (int)(done * 100 / total));
    if (now - progress->started_ms > ESTIMATE_AFTER_MS && done > progress->first_done)
        fprintf(stderr, ", %.0f s left",
                (double)(now - progress->started_ms) / 1000 * (double)(total - done) /
                    (double)(done - progress->first_done));
    fputs("\033[K", stderr);
}
