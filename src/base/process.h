/* Runs a child from an argument list, never through a shell. */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum { PROCESS_FIRST_DESCRIPTOR = 3 };

struct process_request {
    struct strings arguments; /* the first is the program: a path, or a name on our own PATH */
    const char *folder;       /* NULL keeps ours */
    struct strings variables; /* each "NAME=value" is set, and each bare "NAME" is removed */
    bool empty_environment;   /* the child gets `variables` and nothing else */
    struct span input;        /* all of its standard input */
    int64_t timeout_ms;       /* 0 for no limit */
    size_t output_limit;      /* for each stream; 0 means 16 MiB. Past it the child is ended. */
    bool foreground;          /* stays in our process group, so that it may ask for a passphrase */
    /* The child gets these as 3, 4 and so on. All our other descriptors are closed. */
    const int *descriptors;
    size_t descriptor_count;
    void (*tick)(void *context); /* called many times a second while it runs; may be NULL */
    void *tick_context;
};

struct process_result {
    int status;                 /* the exit code, or 128 plus the signal that ended it */
    bool timed_out, cut;        /* why we ended it */
    struct span output, errors; /* terminated */
};

/* Any exit status is success; a program that is not there is ERROR_MISSING. The child leads a
 * process group of its own, which ends with it. Nothing else is ever signalled. */
struct error *process_run(struct process_result *out, struct arena *arena,
                          const struct process_request *request);
/* Starts a child that answers requests, and sets `socket` to the other end of its standard input
 * and output. What it writes to standard error is dropped. It is ended when `arena` is freed, or
 * with the thread that started it. The request's input and limits do not apply. */
struct error *process_start(int *socket, struct arena *arena,
                            const struct process_request *request);

/* An argument list from words that end in NULL. */
struct strings process_arguments(struct arena *arena, const char *first, ...)
    __attribute__((sentinel));
/* The executable that `name` stands for, or NULL. Relative entries of PATH are passed over. */
char *process_find(struct arena *arena, const char *name);
/* The absolute path of `doxa`, by which people know this program even if it is `doxa-full`. NULL
 * where the system does not tell. */
const char *process_public_program(struct arena *arena);
/* One line on how a child failed: the limit that it hit, or its status and last complaint. */
char *process_failure(struct arena *arena, const struct process_result *result);
