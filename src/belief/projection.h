/* From what has been said and seen about some words, and the day, to how far they are believed. */
#pragma once

#include "belief/ledger.h"
#include "belief/model.h"

/* Every source that nobody declared independent. */
#define GROUP_UNDECLARED "undeclared"
/* With the name of a root after it: what doxa itself saw there. */
#define GROUP_PROBE "probe:"

struct belief;

/* NULL stands for one that is gone, or no longer has the words that were relied on. */
struct beliefs {
    ARRAY_OF(const struct belief *);
};

struct contribution {
    const json_t *entry; /* NULL for a stamp or a bare claim that no entry records */
    enum verified verified;
    int64_t day;
    double weight, credibility;
    const char *group;
    bool against;
    double reliability;
    struct beliefs
        premises; /* of a derivation, which counts for nothing until they are filled in */
};

struct belief {
    ARRAY_OF(struct contribution); /* oldest first */
    double prior;
    int64_t half_life; /* days; 0 never ages */
    bool superseded, rejected;
    const char *id; /* needed only by one that has or is a premise or a rival */
    struct beliefs rivals;
};

/* From low to high. */
enum standing { STANDING_HYPOTHESIS, STANDING_REPORTED, STANDING_CORROBORATED, STANDING_MEASURED };

/* What one contribution is worth today. */
struct weighing {
    const struct contribution *contribution;
    const char *group; /* for a derivation, that of its weakest premise */
    double freshness, strength;
    bool counts; /* it is the strongest on its side in its group */
};

struct weighings {
    ARRAY_OF(struct weighing);
};

struct projection {
    double support, opposition, diversity, confidence;
    enum standing standing;
    bool corroborated;
    const char *grade, *status;
    struct weighings weighings; /* one for each contribution */
};

/* Adds the entries that count for or against `text_hash`. */
void belief_add_ledger(struct belief *belief, struct arena *arena, const struct ledger *ledger,
                       const char *text_hash);
/* The same, with the outcomes that later ones in their channel have replaced. */
void belief_add_history(struct belief *belief, struct arena *arena, const struct ledger *ledger,
                        const char *text_hash);
/* Adds what a stamp says, unless an entry about `text_hash` already says the same. */
void belief_add_stamp(struct belief *belief, struct arena *arena, const struct ledger *ledger,
                      const char *text_hash, enum verified verified, int64_t day);
/* The objection that still stands against the words, or NULL. */
const struct contribution *belief_dispute(const struct belief *belief);

bool contribution_is_derived(const struct contribution *contribution);

/* Follows premises and rivals, which may form circles. */
struct projection belief_project(struct arena *arena, const struct belief *belief, int64_t today);
json_t *projection_json(struct arena *arena, const struct projection *projection);
const char *standing_name(enum standing standing);
/* Revised, abandoned, questioning, forming or held. */
const char *status_stage(const char *status);
