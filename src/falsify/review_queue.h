/* What waits for a person, and what the person can say to it. */
#pragma once

#include "falsify/waiting.h"
#include "query/associate.h"

enum matter_kind {
    MATTER_VERDICT,
    MATTER_DISPUTE,
    MATTER_CONFLICT,
    MATTER_PREFERENCE,
    MATTER_HYPOTHESIS,
    MATTER_ALTERNATIVE,
};

struct matter {
    enum matter_kind kind;
    const struct memory *memory; /* NULL for a hypothesis, which is not in the vault yet */
    const struct memory *other;  /* the other side of a conflict, or what an alternative rivals */
    const struct ruling *ruling;
    const struct proposal *proposal;
};

struct review_queue {
    ARRAY_OF(struct matter); /* by kind, but verdicts that doubt nothing follow the conflicts */
};

enum decision {
    DECIDE_ACCEPT, /* a verdict or a hypothesis */
    DECIDE_DECLINE,
    DECIDE_CONFIRM,
    DECIDE_CORRECT,
    DECIDE_RETRACT,
    DECIDE_SET_ASIDE,
    DECIDE_KEEP_FIRST,
    DECIDE_KEEP_SECOND,
    DECIDE_KEEP_BOTH,
};

struct error *review_queue_load(struct review_queue *out, struct arena *arena, struct vault *vault);
json_t *matter_json(struct arena *arena, const struct matter *matter);

/* Brings the matter's memories up to date. `stands` is false if it has been settled meanwhile. */
struct error *matter_refresh(bool *stands, struct arena *arena, struct vault *vault,
                             struct matter *matter);
/* One commit. `text` is the new wording for DECIDE_CORRECT. */
struct error *matter_decide(struct receipt *out, struct arena *arena, struct vault *vault,
                            const struct matter *matter, enum decision decision, const char *text,
                            bool dry_run);
