/* A progress bar on standard error, drawn only on a terminal. */
#pragma once

#include <stdint.h>

struct progress {
    const char *label;
    int64_t started_ms, drawn_ms; /* 0 before the first call */
    uint64_t first_done;
};

/* `context` is a struct progress. The bar goes away when `done` reaches `total`. */
void progress_show(void *context, uint64_t done, uint64_t total);
/* Clears the bar of work that failed. */
void progress_end(struct progress *progress);
