/* A check's pattern: where it matches, and which words it holds fixed. Pure. */
#pragma once

#include "check/expectation.h"

struct pattern_match {
    bool found;
    struct span whole;    /* the match, made up to whole words */
    struct span value;    /* its first group if the check captures, else the match */
    size_t line;          /* of `value` */
    bool is_inside_word;  /* it starts within a name, or ends within a number */
    bool has_other_value; /* a later match captures something else */
};

/* Finds the first match that is not inside a word, or else the first. If there is none, it tries
 * again without regard to spacing and the kind of quotes. Fails only if that takes too long. */
struct error *pattern_find(struct pattern_match *out, struct arena *arena,
                           const struct check *check, struct span text);

/* The text that a pattern spells out, with a space for each wildcard and class. Alternatives are
 * left out unless `keeps_choices`, since no one of them has to be there. */
const char *pattern_fixed_text(struct arena *arena, const char *pattern, bool keeps_choices);
/* The fixed text without the words that are only parts of longer ones in `matched`. */
const char *pattern_pinned_text(struct arena *arena, const char *pattern, struct span matched);
