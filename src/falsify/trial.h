/* One claim on trial: what is known of it, the verdicts given on it, and what the gate made of
 * them. It knows nothing of the vault. joint_trial.h puts one or more of these before a reasoner.
 */
#pragma once

#include "falsify/observations.h"
#include "falsify/verdict.h"
#include "net/model.h"

/* What a trial is told of a claim. */
struct brief {
    const char *claim;
    /* These may be NULL. */
    const char *path;       /* of its note */
    const char *topic;      /* the context and scope that qualify the claim, on one line */
    const char *note;       /* the text around it */
    const char *doubt;      /* why it is on trial, such as what a failed check saw */
    const char *correction; /* the claim as it should read, where the audit is certain of that */
    const char *folder;     /* its note's, within the root: where relative paths may start */
    const char *named_path; /* for an entry of a tree drawing, the whole path that it stands for */
    struct strings places;  /* where its anchors are bound, each `path` or `path:line` */
    bool is_measured;       /* by doxa, and nothing has spoken against that since */
};

enum trial_stage {
    STAGE_OPEN,
    STAGE_AWAITS_OPINION, /* its verdict has passed the rules that need no model */
    STAGE_DECIDED,
};

/* Something that happened in the trial, for the transcript. */
struct trial_step {
    const char *label, *text;
};

struct trial {
    struct arena *arena;
    struct prober *prober;
    struct model *model; /* gives second opinions; NULL if there is none */
    int64_t now;
    struct brief brief;
    struct {
        ARRAY_OF(struct trial_step);
    } steps;

    /* Each rewording starts these afresh. */
    const char *wording;
    size_t rewordings, rejections;
    const struct observations *observations;
    struct strings gathered;      /* the numbers of the observations that doxa made for it */
    const char *doubted_evidence; /* what the second opinion has already found wanting */
    const json_t *given;          /* the latest verdict, as the reasoner gave it */
    const char *objection;        /* to that verdict, while the trial is open */

    enum trial_stage stage;
    struct verdict verdict; /* unless the trial is open */
    bool lacked_room;       /* it is inconclusive because of a limit of the model's server */
};

struct trials {
    ARRAY_OF(struct trial *);
};

/* The observation that a citation names, or NULL if there is none of that number. */
const struct observation *trial_cited(const struct trial *trial, const struct citation *citation);
/* The arguments that its probe was run with. There must be such an observation. */
const json_t *trial_cited_arguments(const struct trial *trial, const struct citation *citation);

/* Puts a verdict on an open trial to the gate's rules. If they refuse it, the trial stays open with
 * an `objection` the first time, and is inconclusive the second. */
void trial_submit(struct trial *trial, const json_t *arguments);
/* Refuses the latest verdict in the same way. */
void trial_refuse(struct trial *trial, const char *objection);
/* Decides it as inconclusive. */
void trial_give_up(struct trial *trial, const char *why);
/* Adds a step to its transcript. NULL text adds nothing. */
void trial_log(struct trial *trial, const char *label, const char *text);

/* What an open trial must remember between processes. `trial_restore` borrows from `saved`. */
void trial_save(json_t *saved, const struct trial *trial);
void trial_restore(struct trial *trial, const json_t *saved);
