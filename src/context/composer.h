/* Within context/: turning memories into the lines of a prompt. */
#pragma once

#include "context/context.h"
#include "memory/find.h"
#include "vault/roots.h"

/* One of the vaults that a prompt draws on. */
struct prompt_source {
    struct note_cache note_cache;
    struct roots roots;
    const char *label;  /* follows each of its refs */
    struct map cutoffs; /* by path, the first line that the agent has not loaded */
};

/* A memory that may be shown. */
struct prompt_item {
    struct prompt_source *source;
    const struct memory *memory;
    double relevance;
    const char *doubt; /* what compose_doubt gave, for a message */
};

struct prompt_items {
    ARRAY_OF(struct prompt_item);
};

struct composer {
    struct arena *arena;
    const struct context_request *request;
    size_t *limits; /* for each section */
    struct {
        ARRAY_OF(struct prompt_source);
    } sources;
    struct prompt_context *context;
    struct map doubted;  /* the hashes of the words that have been warned of */
    struct map answered; /* those of the states that the message asked for */
};

struct error *compose_for_start(struct composer *composer);
struct error *compose_for_message(struct composer *composer, double threshold);

/* Its words in their context and without secrets, then its standing and its ref. `remark` goes
 * before the standing, and may be NULL. */
const char *compose_citation(const struct composer *composer, const struct prompt_item *item,
                             const char *remark);
/* The same with the remark that a current belief needs, if it needs one. */
const char *compose_belief(const struct composer *composer, const struct prompt_item *item);
/* `item` is NULL for a line about no memory, and `other` may be. */
void compose_line(struct composer *composer, enum section section, const struct prompt_item *item,
                  const struct prompt_item *other, const char *text);

/* What evidence says against a memory today, after a fresh look at the files that it rests on. NULL
 * if nothing does. Age is no evidence, and a live rule is never doubted. */
const char *compose_doubt(const struct composer *composer, const struct prompt_item *item);
/* Warns of the item, once for each wording. `instead` is what holds in its place; for NULL that is
 * its replacement or a recorded rival, if it has one. */
struct error *compose_warning(struct composer *composer, const struct prompt_item *item,
                              const char *doubt, const struct prompt_item *instead);

/* Whether the agent that the request describes has had this line before it from the start. */
bool loaded_by_agent(const struct composer *composer, const struct prompt_item *item);
/* The same for these words, wherever in the item's vault they stand. */
bool words_loaded_by_agent(const struct composer *composer, const struct prompt_item *item);
