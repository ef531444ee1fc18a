/* Checks with all that the full program can look at: also commands, listed hosts, this machine's
 * ports and processes, certificates, and git's history. */
#pragma once

#include "check/run.h"
#include "probe/probe.h"

/* The JSON schema of a check, for a model's tools. */
json_t *check_schema(struct arena *arena);
/* The same without the kinds that no probe can show, since a trial's check reads what was cited. */
json_t *check_schema_for_trials(struct arena *arena);

/* Fails, naming the cause, unless it has one probe, an expectation that suits it, and no more. */
struct error *check_validate(struct arena *arena, const json_t *check);
/* A check that is not valid is `unknown`. */
void check_run_for(struct check_result *out, struct arena *arena, struct prober *prober,
                   const json_t *check, const struct check_claim *claim);

/* Fails, saying why, for a check that would pass whatever the world held: `count: ">= 0"`, a
 * pattern that matches anything, a command that passes with the roots emptied. */
struct error *check_can_fail(struct arena *arena, struct prober *prober, const json_t *check);
/* Whether the check reads the file, command, address or field that was cited. */
bool check_reads(struct arena *arena, struct prober *prober, const json_t *check,
                 const struct observation *observation, const struct sighting *sighting);

/* What of the host a sandboxed command asks about and cannot see, such as "processes" or "/etc".
 * NULL if there is nothing, or the machine settings let it run on the host. */
const char *command_blind_spot(struct arena *arena, struct prober *prober, const json_t *arguments);
/* Whether a program can only show what is there, unlike sed or a shell, which print what they are
 * told to. */
bool command_only_reads(const char *program);
