/* The one test of fit: whether evidence bears out all that a claim says. Whatever is stamped
 * "measured by doxa" with no model's judgement has passed it. Pure.
 *
 * Each number, code span, path and identifier of the claim must be pinned by the evidence, each of
 * its clauses must be about what the evidence is about, and both must say yes or both no. */
#pragma once

#include "base/text.h"

enum exhibit_shape {
    EXHIBIT_TEXT,     /* a value, or some text, stands there */
    EXHIBIT_PRESENCE, /* a path or a name exists */
    EXHIBIT_ABSENCE,  /* a path, a name or a text does not */
    EXHIBIT_AT_LEAST, /* a number keeps above `value` */
    EXHIBIT_AT_MOST,  /* or below it */
    EXHIBIT_RECENT,   /* something happened within `value`, a duration such as 2d */
    EXHIBIT_ALIVE,    /* a page answers, a command succeeds, a port or a process is there */
    EXHIBIT_DOWN,     /* or it is not */
    EXHIBIT_VALID,    /* a certificate has `value`, a duration, left */
};

/* One piece of evidence. Any string may be NULL. */
struct exhibit {
    enum exhibit_shape shape;
    const char *value;   /* the one value that it picks out: "8443" */
    const char *subject; /* the key or symbol that has the value: "port" */
    const char *owner;   /* the key that holds that key: "api" for api.port */
    const char *pinned;  /* other text that it vouches for: a quote, or a pattern's fixed words */
    const char *place;   /* where it stands: a path, the keys above it, an address, a query */
    const char *around;  /* live text nearby, which helps to say what it is about */
    const char *hearsay; /* what keeps it from being primary evidence: "a comment in app.py" */
    const char *rival;   /* a setting nearby that fits the claim better */
    const char *project; /* the name of the project that it was found in */
};

struct exhibits {
    ARRAY_OF(struct exhibit);
};

/* From worst to best. */
enum fit_grade {
    FIT_HEARSAY,   /* all of the evidence is hearsay */
    FIT_UNRELATED, /* it shares nothing with the claim */
    FIT_UNPINNED,  /* it leaves a value or a name unpinned, or says the opposite */
    FIT_LOOSE,     /* it pins those, but the claim's words say more than it shows */
    FIT_WHOLE,
};

struct fit {
    enum fit_grade grade;
    /* Why it is not whole, in words that follow "it": "does not pin 4". NULL if it is. */
    const char *gap;
    /* Set even where the grade is FIT_UNRELATED: a value or a name is unpinned. */
    bool misses_a_term;
    /* It says the opposite, or pins a value where the claim has another. */
    bool is_at_odds;
    /* More of some clause's words are unaccounted for than are found. */
    bool is_wordy;
};

/* `context` is the claim's headings and lead-in, which may say what it is about; or NULL. */
struct fit fit_judge(struct arena *arena, const char *claim, const char *context,
                     const struct exhibits *evidence);

/* Whether `text` has one of the claim's telling words, names or numbers. */
bool fit_shares_word(struct arena *arena, const char *claim, const char *text);
/* Whether a claim has several clauses, so that one may stay true when another is refuted. */
bool fit_has_parts(struct arena *arena, const char *claim);
/* Whether the quote merely says the claim's sentence again. */
bool fit_only_repeats(struct arena *arena, const char *claim, const char *quote);
