/* What a memory is worth, in a few words, for people and for prompts. */
#pragma once

#include "memory/memory.h"

/* "today", "1 day ago", "40 days ago". */
const char *describe_age(struct arena *arena, int64_t day, int64_t today);
/* "measured 3 days ago, self-reported", or "bob's view of alice's desire, claimed 2 hours ago". */
const char *describe_standing(struct arena *arena, const struct vault *vault,
                              const struct memory *memory);
/* "SUPERSEDED", "RETRACTED" or "DISPUTED", to go before that; NULL if it is none of them. */
const char *memory_alarm(const struct memory *memory);
/* The day that an event happened on, and for anything else the day that it was stated. */
int64_t memory_speaks_of(struct arena *arena, const struct memory *memory);

/* Whether it is a fact with too little behind it to be held yet, such as an inference. A line that
 * someone simply wrote in a note is not, however old. */
bool memory_is_forming(const struct memory *memory);
/* Whether it is live, but rests only on a lost premise or says what was retracted. */
bool memory_has_lost_footing(struct vault *vault, const struct memory *memory);
/* Whether it is the tombstone of words that were deleted by hand, and never refuted. */
bool memory_was_deleted(const struct memory *memory);
/* A copy with the credentials in each of its strings masked, for a model to read. */
json_t *shown_without_secrets(struct arena *arena, json_t *json);
