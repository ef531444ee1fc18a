/* Connecting an agent program to doxa, through that program's own settings. See doxa-setup(1). */
#pragma once

#include "base/json.h"

#define TOOL_CLAUDE_CODE "claude-code"

struct setup_request {
    const char *tool;
    const char *folder; /* where the user stands: absolute, with every link followed */
    bool shared;        /* the project's files, rather than the user's */
    bool pin;           /* the vault at `folder` serves wherever the program runs */
    bool adopt, keyless, ingest;
    bool remove, dry_run;
};

struct setup_result {
    struct strings files;   /* those that were, or would be, changed */
    struct strings remarks; /* what was left alone, and what the user has still to do */
    const char *diff;       /* with credentials masked */
    const char *adopted;    /* the private vault's folder, or NULL */
};

/* Nothing is written unless every file can be read and edited. */
struct error *change_setup(struct setup_result *out, struct arena *arena,
                           const struct setup_request *request);

/* What is worth asking the user before that. */
struct setup_offers {
    const char *memory; /* the folder that could be adopted, or NULL */
    bool keyless, ingest;
};

struct setup_offers setup_offers(struct arena *arena, const struct setup_request *request);
