/* What the probes share. Private to this room. */
#pragma once

#include "base/file.h"
#include "base/map.h"
#include "probe/probe.h"
#include "world/place.h"

enum { PROBE_OUTPUT_LIMIT = 16 * KIB };

struct prober {
    struct world world;
    const json_t *commands, *hosts; /* what the machine settings allow */
    bool sees_host; /* and whether they let checks look at its ports and processes */
    /* Each is made when it is first needed. */
    struct sandbox *sandbox;
    struct masked_copies *copies;
};

/* One use of a tool. */
struct probing {
    struct arena *arena;
    struct prober *prober;
    const json_t *arguments;
    struct observation *seen;
};

/* A probe that declines returns ERROR_INPUT; one that fails returns another kind. */
#define probe_refuse(...) error_new(ERROR_INPUT, __VA_ARGS__)
#define probe_fail(...) error_new(ERROR_SYSTEM, __VA_ARGS__)

/* Adds a sentence to the observation's remark. */
void probing_remark(struct probing *probing, const char *format, ...) PRINTF_LIKE(2, 3);
/* Sets what was found, and the state: empty, complete, or cut down to the limit. */
void probing_found(struct probing *probing, struct span found, const char *how_to_narrow);
void probing_in_root(struct probing *probing, const struct root *root);
/* Finds the place that a tool's `root` and `path` name, and records it in the observation. */
struct error *probing_find_place(struct place *out, struct probing *probing);

/* A whole number from the arguments. */
int64_t probing_integer(const struct probing *probing, const char *key, int64_t fallback);

struct error *probe_list(struct probing *probing);
struct error *probe_read(struct probing *probing);
struct error *probe_stat(struct probing *probing);
struct error *probe_grep(struct probing *probing);
struct error *probe_history(struct probing *probing);
struct error *probe_command(struct probing *probing);
struct error *probe_get(struct probing *probing);
struct error *probe_vault(struct probing *probing);

/* Whether each word of `text` stands in `request`, so that it may be only an echo. */
bool probe_is_echo(struct arena *arena, const char *text, const char *request);
/* Valid UTF-8, with secrets masked. */
char *probe_clean(struct arena *arena, struct span text);
