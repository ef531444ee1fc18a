/* Fetches a model from Hugging Face, or $HF_ENDPOINT, into the cache that its own tools use. */
#pragma once

#include "base/error.h"

#include <stdint.h>

struct download_watcher {
    /* Called once, before the first request. */
    void (*announce)(void *context, const char *name, const char *source, const char *destination);
    /* Called as the weights arrive, in bytes. */
    void (*progress)(void *context, uint64_t done, uint64_t total);
    void *context;
};

/* Whether $HF_HUB_OFFLINE is set. */
bool download_is_forbidden(void);
/* Fetches those files of OWNER/NAME that are missing or damaged, going on from where an earlier try
 * stopped, and checks each against the hub's checksum. A whole model costs no request. One that
 * doxa cannot run is refused before its weights are fetched. */
struct error *download_model(struct arena *arena, const char *name,
                             const struct download_watcher *watcher);
