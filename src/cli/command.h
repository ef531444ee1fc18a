/* A command's one table, which gives its flags and its help, and one call of it. */
#pragma once

#include "base/json.h"
#include "vault/roots.h"
#include "vault/vault.h"

struct flag {
    const char *name;  /* without the dashes; NULL ends a table */
    const char *value; /* what its value is called, which completion goes by; NULL for a switch */
    const char *help;
    char letter; /* its short form, or 0 */
};

/* A row of the table of each command that looks at evidence; call_roots reads it. */
#define ROOT_FLAG \
    { \
        "root", "NAME=DIR", "a folder that evidence may come from", 0 \
    }

enum command_group {
    GROUP_EVERYDAY,
    GROUP_CHECKING,
    GROUP_BELIEFS,
    GROUP_CONNECTING,
    GROUP_UPKEEP
};

enum command_needs {
    NEEDS_INDEX,   /* the vault is open, and its index is fresh */
    NEEDS_VAULT,   /* the vault is open; a change refreshes the index itself, under the lock */
    NEEDS_NOTHING, /* `call->vault` is NULL */
};

enum { MANY = 1000000, FLAG_TABLES = 3 };

struct call;
struct front;

/* Each file of cli/light/ and cli/full/ defines one, named after the file: `command_due`. */
struct command {
    const char *name;
    const char *usage; /* its arguments; each line is one form */
    const char *summary;
    enum command_group group;
    enum command_needs needs;
    size_t least, most; /* arguments */
    bool writes;        /* it takes --dry-run */
    bool never_fails;   /* its exit code is always 0 */
    const struct flag *flags[FLAG_TABLES];
    struct error *(*run)(struct call *call);
};

struct call {
    struct arena *arena;
    const struct front *front;
    char **argv;
    const struct command *command;
    struct vault *vault;
    struct strings arguments;
    struct map values;  /* a flag's name to the strings that it was given */
    const char *folder; /* from -C; may be NULL */
    bool json, dry_run;
    bool found_problems; /* set for exit code 1 */
};

/* In a list that ends in NULL. NULL if there is none of that name, or no name. */
const struct command *command_find(const struct command *const *commands, const char *name);
/* Takes out the first word that is neither a flag nor the value of -C. NULL if there is none. */
const char *command_take_name(struct strings *words, struct arena *arena);

/* Sorts `argv`, without the program and the command's name, into flags and arguments. */
struct error *call_parse(struct call *call, const struct strings *words);
/* The flags that the command takes, its own first; NULL past the last. */
const struct flag *command_flag(const struct command *command, size_t index);

/* The key or setting that a flag stands for: `valid_from` for --valid-from. */
const char *flag_key(struct arena *arena, const struct flag *flag);

bool call_has(const struct call *call, const char *flag);
/* Its last value, or NULL. */
const char *call_value(const struct call *call, const char *flag);
const struct strings *call_values(const struct call *call, const char *flag);
/* A whole number from 1 up. `out` is left alone if the flag was not given. */
struct error *call_count(size_t *out, const struct call *call, const char *flag);
/* A number from `least` to 1. `out` is left alone if the flag was not given. */
struct error *call_share(double *out, const struct call *call, const char *flag, double least);
/* The machine's roots, and those of --root. */
struct error *call_roots(struct roots *out, const struct call *call);
/* The argument at `index`, or NULL. */
const char *call_argument(const struct call *call, size_t index);
/* A file's bytes; `-` is standard input. */
struct error *call_read(struct span *out, const struct call *call, const char *name, size_t limit);
/* The same, decoded. */
struct error *call_read_text(struct span *out, const struct call *call, const char *name,
                             size_t limit);
/* The text itself, or for `-` standard input. */
struct error *call_text(const char **out, const struct call *call, const char *argument);

/* The candidate that is close enough to have been meant, as "; did you mean …?", or "". */
const char *suggestion(struct arena *arena, const char *typed, const struct strings *candidates,
                       const char *prefix);
