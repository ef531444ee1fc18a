/* Probes: read-only, bounded looks at the world. The vault's own notes are never part of it. */
#pragma once

#include "base/json.h"
#include "world/world.h"

/* What may be looked at. One thread at a time may use it. */
struct prober;

/* `vault` gives the notes to hide, and the commands and hosts that the machine settings allow. With
 * NULL there are none of either, and no `vault` tool. `vault` and `roots` must outlive `arena`. */
struct prober *prober_new(struct arena *arena, struct vault *vault, const struct roots *roots,
                          int64_t now);
/* Sets the root of requests and checks that name none: the claim's own. NULL for the default. */
void prober_prefer_root(struct prober *prober, const char *name);
struct world *prober_world(struct prober *prober);
int64_t prober_now(const struct prober *prober);

/* The tools that work here, each {"name", "description", "parameters": a JSON schema}. */
json_t *probe_tools(struct arena *arena, struct prober *prober);
/* Whether `name` is one of list, read, grep, stat, history, run, get and vault. */
bool probe_is_tool(const char *name);

enum observation_state {
    OBSERVATION_COMPLETE, /* all that was asked for */
    OBSERVATION_EMPTY,    /* a complete search that found nothing */
    OBSERVATION_CUT,      /* a limit on size or time was reached */
    OBSERVATION_REFUSED,  /* outside the roots, a note, a secret, not listed, no sandbox */
    OBSERVATION_ERROR,    /* bad arguments, or the probe failed */
};

/* All text is valid UTF-8 with secrets masked, and none is NULL unless it says so. */
struct observation {
    const char *tool;
    enum observation_state state;
    const char *request; /* the echo, on one line: `read config/api.yaml` */
    const char *found;   /* only what came from the world */
    const char *remark;  /* doxa's own words: why it was refused, what was left out. May be NULL. */
    const char *root;    /* NULL for `get`, `vault` and commands on the live host */
    const char *host;    /* the host that a measurement from this records, or NULL */
    const char *target;  /* the path within the root, the URL, or the command */
    struct strings paths; /* within the root: the files whose content or names are in `found` */
    size_t first_line;    /* of `found` within the file, for `read` */
    const char *pattern;  /* for `grep`; else NULL */
    const char *own_text; /* what a command or a server was sent and might repeat, or NULL */
    /* For a sandboxed `run`: what it prints with the roots emptied. NULL for other probes. */
    const char *without_world;
};

/* Never fails: whatever goes wrong is an observation that says so. `arguments` may be anything. */
void probe_run(struct observation *out, struct arena *arena, struct prober *prober,
               const char *tool, const json_t *arguments);

/* "complete", "empty", "cut", "refused" or "error". */
const char *observation_state_name(enum observation_state state);
/* What a model or a transcript is shown: what was found, then the remark in brackets. */
char *observation_format(struct arena *arena, const struct observation *observation);
/* For a trial that spans processes. `out` borrows from `json`. */
json_t *observation_to_json(struct arena *arena, const struct observation *observation);
struct error *observation_from_json(struct observation *out, struct arena *arena,
                                    const json_t *json);

/* A quote that has been found in an observation. */
struct sighting {
    bool absence;     /* the empty quote of a search that found nothing */
    const char *path; /* the file that it stands in, within the observation's root, or NULL */
    size_t line;      /* 0 if it has none */
    /* For `evidence`: `config/api.yaml:12`, `logs:app.log:3`, a URL or a command. */
    const char *pointer;
    /* For `vault`: the notes whose paths were quoted. A note is often named after its claim, so its
     * own path is no evidence for it. */
    struct strings notes;
};

/* The gate's rules 1 and 2 for one citation: the observation is complete, and the quote stands in
 * what it found (white space folded) and depends on the world. The error tells a model why not. */
struct error *observation_cite(struct sighting *out, struct arena *arena,
                               const struct observation *observation, const char *quote);

/* For an empty observation: the commit in which its root's history shows that what it looked for
 * (the path, or for `grep` a match) was removed. NULL if there is none. */
const char *probe_find_removal(struct arena *arena, struct prober *prober,
                               const struct observation *observation);
