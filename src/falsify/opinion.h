/* The second opinion: a fresh conversation that sees one statement and the cited observations,
 * whole, and neither the trial's reasoning nor what it hopes to hear. */
#pragma once

#include "falsify/trial.h"

enum opinion_kind { OPINION_INSUFFICIENT, OPINION_SUPPORTS, OPINION_CONTRADICTS };

/* No usable answer is `insufficient`. */
struct opinion {
    enum opinion_kind finding;
    const char *reason;
};

/* `fact` is something that doxa itself has established about the observations, or NULL. */
struct error *opinion_on_statement(struct opinion *out, struct trial *trial, const char *statement,
                                   const struct citations *citations, const char *fact);
/* Whether the check would stop passing if the statement became false. */
struct error *opinion_on_check(struct opinion *out, struct trial *trial, const char *statement,
                               const struct citations *citations, const json_t *check);
