/* From conversations to memories. See doxa-ingest(1). */
#pragma once

#include "change/change.h"
#include "net/model.h"

struct ingest_tally {
    size_t turns, broken; /* new turns, and records that could not be read */
    size_t added, confirmed, refined;
    size_t dropped;    /* forbidden inferences, credentials, and what a model made up */
    size_t unanswered; /* turns for which the model gave nothing usable */
};

struct ingest_request {
    const char *path;               /* NULL for standard input */
    bool only_queued;               /* nothing is read but what ingest_enqueue left */
    const char *speaker, *listener; /* may be NULL. A speaker makes standard input one turn. */
    struct model *model;            /* may be NULL */
    bool patient;                   /* the model waits for enough new text, and for its interval */
    bool dry_run;
    /* Called for each commit, of which only a very long conversation has more than one. */
    void (*report)(void *context, const struct receipt *receipt);
    void *context;
};

/* Reads what is queued, then what is new in the conversation. If the model fails, what the patterns
 * found is written all the same, and the model gets those turns next time. */
struct error *ingest(struct ingest_tally *out, struct vault *vault,
                     const struct ingest_request *request);
/* Keeps the turns of standard input, durably, for a later call of ingest. */
struct error *ingest_enqueue(struct vault *vault, const struct ingest_request *request);

/* For a run that nobody watches: the next one that is watched gives the failure as a warning. */
void ingest_keep_failure(struct vault *vault, const struct error *failure);
void ingest_warn_of_failure(struct vault *vault);
