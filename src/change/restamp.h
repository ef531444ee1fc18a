/* Saying how a claim that is there is known. */
#pragma once

#include "change/new_claim.h"

struct stamp_request {
    const char *ref;
    struct new_claim new_claim; /* without text */
    bool not_a_claim;
};

struct error *change_stamp(struct receipt *out, struct arena *arena, struct vault *vault,
                           struct stamp_request *request, bool dry_run);
