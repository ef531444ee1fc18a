/* From what has been said and seen about some words, and the day, to how far they are believed. */
#pragma once

#include "belief/ledger.h"
#include "belief/model.h"

/* Every source that nobody declared independent. */
#define GROUP_UNDECLARED "undeclared"

struct contribution {
    const json_t *entry; /* NULL for a stamp or a bare claim that no entry records */
    enum verified verified;
    int64_t day;
    double weight, credibility;
    const char *group;
    bool against;
};

struct belief {
    ARRAY_OF(struct contribution); /* oldest first */
    double prior;
    int64_t half_life; /* days; 0 never ages */
    bool superseded, rejected;
};

/* From low to high. */
enum standing { STANDING_HYPOTHESIS, STANDING_REPORTED, STANDING_CORROBORATED, STANDING_MEASURED };

struct projection {
    double support, opposition, diversity, confidence;
    enum standing standing;
    const char *grade, *status;
};

/* Adds the entries that count for or against `words`. */
void belief_add_ledger(struct belief *belief, struct arena *arena, const struct ledger *ledger,
                       const char *words);
/* Adds what a stamp says, unless an entry about `words` already says the same. */
void belief_add_stamp(struct belief *belief, struct arena *arena, const struct ledger *ledger,
                      const char *words, enum verified verified, int64_t day);
/* The objection that still stands against the words, or NULL. */
const struct contribution *belief_dispute(const struct belief *belief);

struct projection belief_project(struct arena *arena, const struct belief *belief, int64_t today);
json_t *projection_json(struct arena *arena, const struct projection *projection);
