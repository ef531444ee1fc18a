/* Whether two claims clash or repeat each other, given their words and where they stand. */
#pragma once

#include "conflict/parsed_sentence.h"
#include "conflict/rules.h"

/* Changes whenever the same claims might be read or judged differently. */
uint64_t conflict_version(void);

/* The same in either order. The rules are negation, opposite, number, version, date, value, place
 * and predicate; for duplicates, identical and reworded. */
struct finding sentences_compare(const struct parsed_sentence *a, const struct parsed_sentence *b);
/* The same by their grammar alone, without subjects_compare. */
struct finding statements_compare(const struct parsed_sentence *a, const struct parsed_sentence *b);
/* Whether `live` says all that `buried` said, wherever each stands. */
bool sentence_repeats(const struct parsed_sentence *live, const struct parsed_sentence *buried);
