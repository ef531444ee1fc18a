/* One claim on trial: numbered observations, verdicts through the gate, and a transcript. It knows
 * nothing of the vault, and works the same whether doxa or an outside agent drives it. */
#pragma once

#include "falsify/verdict.h"
#include "net/model.h"
#include "probe/probe.h"

struct brief {
    const char *claim;
    /* These may be NULL. */
    const char *path;  /* of its note */
    const char *topic; /* the headings and scope that qualify the claim */
    const char *note;  /* the text around it */
    const char *doubt; /* why it is on trial, such as what a failed check saw */
};

struct trial {
    struct arena *arena;
    struct prober *prober;
    struct model *model; /* gives second opinions; NULL if there is none */
    int64_t now;
    struct brief brief;
    struct buffer transcript; /* markdown */

    /* Each rewording starts these afresh. */
    const char *wording;
    size_t rewordings, rejections;
    struct {
        ARRAY_OF(struct observation);
    } observations;
    json_t *arguments;            /* of each observation */
    const char *doubted_evidence; /* what the second opinion has already found wanting */

    bool decided;
    struct verdict verdict;
};

struct trial_limits {
    size_t steps, tokens; /* for each wording; 0 tokens is no limit */
    int64_t deadline_ms;  /* as in a model_task */
};

struct trial *trial_open(struct arena *arena, struct prober *prober, struct model *model,
                         int64_t now, const struct brief *brief);
/* The standing instructions, the claim, and the tools, as a reasoner is given them. */
const char *trial_instructions(void);
char *trial_prompt(const struct trial *trial);
json_t *trial_tools(const struct trial *trial);

/* Runs a probe as the next observation, whose number is then `observations.count`. */
const struct observation *trial_probe(struct trial *trial, const char *tool,
                                      const json_t *arguments);
/* The observation that a citation names, or NULL if there is none of that number. */
const struct observation *trial_cited(const struct trial *trial, const struct citation *citation);
/* The arguments that its probe was run with. There must be such an observation. */
const json_t *trial_cited_arguments(const struct trial *trial, const struct citation *citation);
/* Puts a verdict to the gate. Unless the trial is then decided, `objection` says what to mend. An
 * error is the model's, and leaves the trial as it was. */
struct error *trial_submit(const char **objection, struct trial *trial, const json_t *arguments);
/* Lets the trial's model reason, through every rewording. On success the trial is decided. */
struct error *trial_conduct(struct trial *trial, const struct trial_limits *limits);

/* The state of an undecided trial, for one that spans processes. `trial_restore` borrows. */
json_t *trial_save(const struct trial *trial);
struct error *trial_restore(struct trial *trial, const json_t *state);
