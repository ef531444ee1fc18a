/* A conversation in any of the formats of doxa-ingest(1), as a stream of turns. */
#pragma once

#include "base/json.h"
#include "ingest/grammar.h"
#include "ingest/records.h"

enum transcript_format { FORMAT_JSON_LINES, FORMAT_ARRAY, FORMAT_NAMED_LINES };

struct transcript {
    struct records *records;
    struct grammar *grammar;
    const char *name;          /* for evidence */
    const char *user;          /* who has the role "user" */
    const char *listener;      /* whom a speaker addresses where nothing else tells; may be NULL */
    const char *first_speaker; /* of any text before the first `Name:`; may be NULL */

    enum transcript_format format;
    size_t signs_of_work; /* turns in which the agent called a tool or wrote code */
    bool is_subagent;     /* the turns in the user's role are another agent's */
    char previous[17];    /* a hash of the turn before */
    char last_speaker[128], last_other[128]; /* the two who spoke last */
};

/* The caller has set the fields above `format`. Finds the format, and goes to the first turn.
 * JSON that is no known kind of conversation is ERROR_INPUT. */
struct error *transcript_start(struct transcript *transcript, struct arena *arena);
/* False at the end. `out` lives in `arena`. */
bool transcript_next(struct turn *out, struct arena *arena, struct transcript *transcript);

/* The mind that a speaker's label stands for; NULL for a role that says nothing, such as "tool". */
const char *transcript_mind(struct arena *arena, const struct grammar *grammar, const char *label,
                            const char *user);
/* Sets when a turn was said. Its day is that of this machine's time zone. */
void transcript_set_time(struct turn *turn, int64_t moment);
/* A line of JSON Lines, without its end, that reads as this turn again. */
const char *transcript_line(struct arena *arena, const struct turn *turn);
