/* What is worth putting before a model, within a budget. The index must be fresh. */
#pragma once

#include "memory/memory.h"

/* In the order in which they are shown. */
enum section {
    SECTION_UNDERSTANDING,
    SECTION_VIEWS,
    SECTION_DIFFERENCES,
    SECTION_AGREEMENTS,
    SECTION_WARNINGS,
    SECTIONS
};

struct context_line;

struct context_request {
    const char *message; /* NULL for the start of a conversation */
    const char *with;    /* the person spoken to; may be NULL */
    size_t budget;       /* tokens; 0 for the vault's setting */
    double threshold;    /* below 0 for the vault's setting */
    size_t most_bytes;   /* 0 for no limit but the budget */
    /* Leaves out the lines that the model has been given already. May be NULL. */
    bool (*is_known)(const struct context_line *line, const void *asker);
    const void *asker;
};

struct vaults {
    ARRAY_OF(struct vault *);
};

struct context_line {
    enum section section;
    const struct memory *memory; /* NULL for a word about the jobs */
    const struct memory *other;  /* its correction, or the agent's own view; may be NULL */
    double relevance;
    const char *text;
    struct vault *vault;
};

struct prompt_context {
    ARRAY_OF(struct context_line); /* those that fit, in order */
    size_t omitted, tokens, budget;
    const char *text; /* "" if there is nothing to say */
};

/* Counts what it gives as recalled. */
struct error *query_context(struct prompt_context *out, struct arena *arena, struct vault *vault,
                            const struct context_request *request);
/* The same over several vaults, within the first one's budget and limits. The refs of the others
 * say which they are in. */
struct error *query_joint_context(struct prompt_context *out, struct arena *arena,
                                  const struct vaults *vaults,
                                  const struct context_request *request);
json_t *prompt_context_json(struct arena *arena, const struct prompt_context *context);

/* What the settings call it. */
const char *section_name(enum section section);
/* For context.c: keeps the lines that fit the limits and the budget, and writes the text. The lines
 * come best first within each section. */
void context_fit(struct prompt_context *context, struct arena *arena,
                 const size_t limits[SECTIONS]);
