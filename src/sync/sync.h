/* Keeping a vault in step with a git remote: fetch, merge, push. See doxa-sync(1). */
#pragma once

#include "upkeep/forks.h"

enum { SYNC_TIMEOUT_SECONDS = 120 };

struct sync_request {
    const char *remote; /* NULL for the branch's own */
    enum merge_keep keep;
    bool join; /* even if the histories are unrelated, or one was rewritten */
    int64_t timeout_ms;
    bool may_ask;        /* someone is there to type a passphrase */
    bool allows_secrets; /* commit and push what looks like one */
};

struct sync_result {
    const char *remote, *branch;
    size_t pulled, pushed;    /* commits */
    bool merged;              /* both sides had changes */
    struct strings changed;   /* the notes that came in, changed or went */
    struct strings remarks;   /* choices that the merge made */
    struct strings held_back; /* edited files that stay here, since they seem to hold a secret */
    struct rivalries rivalries;
};

/* The receipt's commit is the one that the branch ends on, if it moved. A dry run fetches. */
struct error *change_sync(struct receipt *out, struct sync_result *result, struct arena *arena,
                          struct vault *vault, const struct sync_request *request, bool dry_run);
/* Refuses, without going to the network, a vault that can never be synced as it is set up. */
struct error *sync_check_setup(struct arena *arena, const struct vault *vault);
