/* Has a model, or an agent, read groups of claims for conflicts. An answer only adds a possible
 * conflict to the report or takes one off it. Answers are kept in the cache. */
#pragma once

#include "net/model.h"
#include "query/conflict_groups.h"

/* The groups that still need a judge. Once all have been read, only a group with a new or changed
 * claim needs one. The index must be fresh. */
struct error *judge_waiting_groups(struct conflict_groups *out, struct arena *arena,
                                   struct vault *vault);

/* What a judge is to look for. */
const char *judge_instructions(void);
/* The group's claims with secrets masked, and the pairs that the rules suspect. */
const char *judge_question(struct arena *arena, const struct conflict_group *group);
/* Keeps an answer: an array of {"a", "b", "reason"}, with claims numbered from 1. A suspected pair
 * that it leaves out is cleared. ERROR_INPUT, with nothing kept, if a number is not in the group.
 */
struct error *judge_keep_answer(struct arena *arena, struct vault *vault,
                                const struct conflict_group *group, const json_t *pairs,
                                const char *judge);

struct judging {
    size_t limit;               /* the most groups to ask about */
    size_t groups, pairs;       /* that were judged; the pairs were upheld, found or cleared */
    size_t unanswered, waiting; /* groups */
};

/* Asks about each waiting group in one request, and keeps each answer as it comes. */
struct error *judge_conflicts(struct judging *judging, struct arena *arena, struct vault *vault,
                              struct model *model);
