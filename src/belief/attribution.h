/* Attributed states: how sure we are that a mind holds something now. See doxa-mind(1). */
#pragma once

#include "belief/projection.h"

enum { LISTED_LEVELS = 4, STATE_KINDS = 4, GROUNDS = 3 };

struct attribution_model {
    double bases[LISTED_LEVELS], step; /* by level, and less for each level past those */
    double grounds[GROUNDS];
    int64_t half_lives[STATE_KINDS]; /* seconds */
    double lapse;
};

/* `settings` is the vault's `minds`, and may be NULL. */
struct error *attribution_model_load(struct attribution_model *out, const json_t *settings);

/* Belief, desire, intention or preference. Any other kind of memory is a belief to its holder. */
const char *state_kind(const char *kind);
/* Established, pending or disputed. Accepts NULL. */
bool is_ground(const char *name);

struct attribution {
    size_t level;       /* how many minds it is nested in, after the first */
    int64_t expressed;  /* the last moment at which it was */
    int64_t fades_from; /* that moment, or the end of the later day that it is about */
    int64_t half_life;
    double base, confidence;
    double entrenchment;
    bool lapsed;
};

struct state {
    const struct belief *belief;
    const char *kind, *ground; /* `ground` may be NULL */
    size_t level;
    double entrenchment; /* as given, or 1 */
};

struct attribution attribute(const struct attribution_model *model, struct state state,
                             int64_t now);
/* Its confidence at a moment since it was last expressed. */
double attribution_at(const struct attribution *attribution, int64_t moment);
/* Gives the projection the state's confidence, and the status that goes with it. */
void attribution_apply(struct projection *projection, const struct attribution *attribution);
