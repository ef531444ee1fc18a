/* Evidence for and against a memory, from any source or from other memories, and taking it back. */
#pragma once

#include "change/new_claim.h"

struct evidence_request {
    const char *ref;
    struct new_claim new_claim; /* without text; its `premises` make it a derivation */
    bool against;
    double weight, credibility; /* 0 where not given */
    const char *entry;          /* set to the id of the new entry */
};

struct error *change_evidence(struct receipt *out, struct arena *arena, struct vault *vault,
                              struct evidence_request *request, bool dry_run);

struct withdrawal_request {
    const char *ref;
    const char *entry;  /* an id, or a unique prefix; set to the whole id */
    const char *reason; /* may be NULL */
};

/* A link is withdrawn at both ends. The stamp falls back on the best evidence that remains. */
struct error *change_withdraw(struct receipt *out, struct arena *arena, struct vault *vault,
                              struct withdrawal_request *request, bool dry_run);

/* Puts the memories that the wording's `premises` name into its evidence. `conclusion` is NULL for
 * one that is yet to be written. */
struct error *evidence_attach_premises(struct new_claim *new_claim, struct change *change,
                                       const struct memory *conclusion);
/* Refuses an inference or a hypothesis that a correction forbids. */
struct error *evidence_check_allowed(struct change *change, const struct new_claim *new_claim);
/* Withdraws, from every other memory, the evidence that points to this one. */
struct error *evidence_withdraw_citing(struct change *change, const struct memory *cited);
/* Finds a memory that is no tombstone. */
struct error *find_live(struct memory **out, struct change *change, const char *ref);
/* The entry with this id or unique prefix of one. `where` names the ledger in messages. */
struct error *find_entry(const struct entry **out, const struct ledger *ledger, const char *prefix,
                         const char *where);
