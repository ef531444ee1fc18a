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

/* What kind of conversation a turn is part of. It decides how much of it is worth keeping. */
enum turn_setting {
    SETTING_TALK,
    SETTING_ONE_TURN, /* someone chose this turn, and handed it over alone */
    SETTING_WORK,     /* the agent is working on a task, with tools or in code */
};

/* Names are in lower case. */
struct turn {
    const char *speaker; /* NULL for text that nobody said, such as a hook's */
    const char *listener;
    const char *text;
    const char *key;      /* the same whenever this turn is read, from whatever file */
    const char *evidence; /* where a person can find it */
    int64_t time;         /* or NO_TIME */
    int64_t day;          /* on the speaker's own calendar; set if `time` is */
    enum turn_setting setting;
    const char *doubt;         /* why the date that it gives could be either of two days, or NULL */
    bool acts;                 /* the agent went on to call a tool */
    bool is_broken;            /* some of it could not be read */
    bool is_misencoded;        /* because it is in some encoding other than UTF-8 */
    bool is_known, is_unknown; /* its JSON record is, or is not, of a format that doxa reads */
    struct position start;
    int64_t end;
};

struct item {
    const char *kind, *text;
    const char *content;  /* the text without "Dana wants" */
    struct strings chain; /* empty for a plain fact */
    const char *excerpt;  /* stands in the turn as it is */
    const char *ground;   /* for a point of common ground: "established" or "disputed" */
    int64_t until;        /* the end of the later day that it is about, or 0 */
    bool inferred;
    bool names_a_person; /* its holder is certainly one, and not just a word with a capital */
    double credibility;  /* a model's confidence, or 0 */
};

struct items {
    ARRAY_OF(struct item);
};
