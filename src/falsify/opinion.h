/* The second opinion: a fresh conversation that sees statements and the observations cited for
 * them, and neither the trial's reasoning nor what it hopes to hear. */
#pragma once

#include "falsify/trial.h"

enum opinion_subject {
    SUBJECT_STATEMENT, /* whether the observations bear the statement out */
    SUBJECT_CHECK,     /* whether the check would stop passing if the statement became false */
    SUBJECT_REWORDING, /* whether the trial's wording says all that the statement does */
};

/* No usable answer is `insufficient`. */
enum opinion_finding {
    FINDING_INSUFFICIENT,
    FINDING_SUPPORTS,
    FINDING_CONTRADICTS,
    FINDING_SUPPORTS_CHANGE, /* the `changed` words are borne out, and the others were not seen */
};

struct question {
    struct trial *trial;
    const char *statement;
    struct citations citations;
    /* These three may be NULL. */
    const char *history; /* what doxa itself has found in git about the observations */
    const char *changed; /* for a replacement, the words that are new */
    const json_t *check;
    bool needs_all_false; /* it is contradicted only if every part of it is */

    /* The answer. */
    enum opinion_finding finding;
    const char *reason;
};

struct questions {
    ARRAY_OF(struct question);
};

/* Answers them in one request, and asks singly about any that it leaves out. Their trials must
 * share a model and their observations. Each answer goes into its trial's transcript. */
struct error *opinions_ask(struct questions *questions, enum opinion_subject subject);
