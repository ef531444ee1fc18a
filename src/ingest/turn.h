/* What one speaker said at one time, and the memories that are found in it. */
#pragma once

#include "base/text.h"

#define MIND_SELF "self"
#define NO_TIME INT64_MIN
/* On each line that doxa recalled into a prompt. */
#define RECALL_MARK "[doxa "

struct position {
    int64_t offset; /* in bytes */
    int64_t line;   /* from 1 */
};

/* Names are in lower case. */
struct turn {
    const char *speaker; /* NULL for text that nobody said, such as a hook's */
    const char *listener;
    const char *text;
    const char *key;      /* the same whenever this turn is read, from whatever file */
    const char *evidence; /* where a person can find it */
    int64_t time;         /* or NO_TIME */
    const char *doubt;    /* why the date that it gives could be either of two days, or NULL */
    bool acts;            /* the agent went on to call a tool */
    bool is_broken;       /* some of it could not be read */
    struct position start;
    int64_t end;
};

struct item {
    const char *kind, *text;
    const char *content;  /* the text without "Dana wants" */
    struct strings chain; /* empty for a plain fact */
    const char *excerpt;  /* stands in the turn as it is */
    bool inferred;
    double credibility; /* a model's confidence, or 0 */
};

struct items {
    ARRAY_OF(struct item);
};
