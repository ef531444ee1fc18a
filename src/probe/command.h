/* Commands: on the live host if the machine settings list them, else in the sandbox. */
#pragma once

#include "base/process.h"
#include "probe/prober.h"

struct command_run {
    struct strings words;
    const struct root *root; /* NULL on the live host */
    struct process_result result;
};

/* Fails if it was refused, could not start, was stopped by the sandbox or ran out of time: its
 * status would then say nothing about the world. */
struct error *command_run(struct command_run *out, struct arena *arena, struct prober *prober,
                          const char *root_name, const json_t *arguments);
/* Runs a sandboxed command again with the root emptied. Fails unless that gives a steady result. */
struct error *command_run_emptied(struct process_result *out, struct arena *arena,
                                  struct prober *prober, const struct command_run *run);
/* The words of a JSON array, with numbers as text. */
struct strings command_words(struct arena *arena, const json_t *arguments);
/* The words on one line, quoted as a shell would need them. */
char *command_format(struct arena *arena, const struct strings *words);
/* The text that a command could be repeating: its arguments, unless it only picks out lines. */
const char *command_own_text(struct arena *arena, const struct strings *words);
/* The paths in the root that its arguments name. */
struct strings command_paths(struct arena *arena, struct prober *prober, const struct root *root,
                             const struct strings *words);
/* What the machine settings allow on the live host, each on one line. */
struct strings command_listed(struct arena *arena, const struct prober *prober);
