/* What is worth putting before a model, within a budget. The index must be fresh. */
#pragma once

#include "query/joint.h"
#include "vault/agent_files.h"

/* In the order in which they are shown. */
enum section {
    SECTION_UNDERSTANDING,
    SECTION_VIEWS,
    SECTION_DIFFERENCES,
    SECTION_AGREEMENTS,
    SECTION_WARNINGS,
    SECTION_UPKEEP,
    SECTIONS
};

struct context_line;

/* The agent that a text is for. */
struct context_agent {
    bool loads_files; /* it has its own files before it, so they are quoted only to correct them */
    enum agent_program program;
    const char *folder; /* where it was started: absolute, or NULL for the top */
};

struct context_request {
    const char *message; /* NULL for the start of a conversation */
    const char *with;    /* the person spoken to; may be NULL */
    size_t budget;       /* tokens; 0 for the vault's setting */
    double threshold;    /* below 0 for the vault's setting */
    size_t most_bytes;   /* 0 for no limit but the budget */
    struct context_agent agent;
    /* Leaves out the lines that the model has been given already. May be NULL. */
    bool (*is_known)(const struct context_line *line, const void *asker);
    const void *asker;
};

struct context_line {
    enum section section;
    const struct memory *memory; /* NULL for a line about upkeep */
    const struct memory *other;  /* its correction, or the agent's own view; may be NULL */
    double relevance;
    const char *text;
    struct vault *vault, *other_vault; /* where those two stand */
};

struct prompt_context {
    ARRAY_OF(struct context_line); /* those that fit, in order */
    size_t omitted, tokens, budget;
    const char *text; /* "" if there is nothing to say */
};

/* From the vault and its project's private one. Counts what it gives as recalled. */
struct error *query_context(struct prompt_context *out, struct arena *arena, struct vault *vault,
                            const struct context_request *request);
/* The same over several vaults, within the first one's budget and limits. The refs of the others
 * say which they are in. */
struct error *query_joint_context(struct prompt_context *out, struct arena *arena,
                                  const struct vaults *vaults,
                                  const struct context_request *request);
/* A line on where each other vault is that `text` refers to; for NULL, on them all. */
const char *context_legend(struct arena *arena, const struct vaults *vaults, const char *text);
json_t *prompt_context_json(struct arena *arena, const struct prompt_context *context);

/* An estimate that errs high. */
size_t context_tokens(const char *text);
/* What the settings call it. */
const char *section_name(enum section section);
/* For context.c: keeps the lines that fit the limits and the budget, and writes the text. The lines
 * come best first within each section. */
void context_fit(struct prompt_context *context, struct arena *arena,
                 const size_t limits[SECTIONS]);
