/* The vault as a site that opens from disk. See doxa-report(1). The index must be fresh. */
#pragma once

#include "vault/roots.h"
#include "vault/vault.h"

struct report_request {
    const char *folder; /* NULL for the usual place */
    const struct roots *roots;
    bool dry_run;
    void (*progress)(void *context, uint64_t done, uint64_t total);
    void *context;
};

struct report_receipt {
    const char *page; /* absolute */
    size_t files, bytes, removed;
};

struct error *report_write(struct report_receipt *out, struct arena *arena, struct vault *vault,
                           const struct report_request *request);
