/* Admitting a proposed causal hypothesis to the vault, always with its alternatives. */
#pragma once

#include "change/change.h"
#include "query/associate.h"

struct admit_request {
    struct strings ids; /* of proposals, or prefixes; none stands for all */
    size_t least_days;
    struct proposals admitted; /* set */
};

/* The receipt has each hypothesis, followed by its alternatives. */
struct error *change_admit(struct receipt *out, struct arena *arena, struct vault *vault,
                           struct admit_request *request, bool dry_run);
