/* A language model that calls tools, whoever serves it. */
#pragma once

#include "base/json.h"

struct model_usage {
    size_t requests, input_tokens, output_tokens;
    size_t cached_tokens; /* the part of `input_tokens` that the server read from its cache */
    /* Conversations that ended because a reply was cut off or the context was full. That is the
     * fault of a limit, and says nothing of the model or of what it was asked. */
    size_t overflows;
};

/* Fields of a request that some servers of an API refuse. */
enum optional_field {
    FIELD_TOOL_CHOICE,
    FIELD_PARALLEL_CALLS,
    FIELD_TEMPERATURE,
    FIELD_CACHE_CONTROL,
    FIELD_ENCRYPTED_REASONING,
    FIELD_MAX_TOKENS,   /* under that name; the other is max_completion_tokens */
    FIELD_OUTPUT_LIMIT, /* under any name */
    OPTIONAL_FIELDS,
};

struct model {
    const char *provider;          /* openai, openai-responses, anthropic or command */
    const struct dialect *dialect; /* NULL for an agent program */
    const char *name;              /* an agent program needs none */
    const char *url;               /* of the endpoint itself */
    const char *key_variable;      /* the key is read for each request, and kept nowhere */
    struct strings command;
    struct strings hidden_variables; /* keys that the agent program must not see */
    int64_t timeout_ms;              /* for one request */
    size_t retries;
    size_t busy_retries; /* for a server that says it is overloaded */
    size_t max_output_tokens;
    bool refuses[OPTIONAL_FIELDS]; /* learned from the server's complaints */
    struct model_usage usage;      /* of every conversation so far */
};

/* Both objects may hold provider, model, url, key_variable, command, timeout (seconds, or "5m"),
 * retries and max_output_tokens; either may be NULL. `flags` win, and an address or provider given
 * there does not inherit the other's key. `out` is NULL if neither names a model. */
struct error *model_configure(struct model **out, struct arena *arena, const json_t *settings,
                              const json_t *flags);
/* The same, for the `model` of the machine settings. */
struct error *model_of_machine(struct model **out, struct arena *arena, const json_t *machine,
                               const json_t *flags);
/* Seconds as a bare number, or a duration with its unit. */
struct error *model_parse_time(int64_t *milliseconds, const char *text);
/* For people and for records: "openai/qwen3". */
char *model_label(struct arena *arena, const struct model *model);

/* A rough count, for estimates and for servers that report none. */
size_t model_estimate_tokens(size_t bytes);

struct tool_result {
    const char *text;
    bool is_error;
    bool ends; /* the conversation has what it came for */
};

struct model_task {
    const char *system, *prompt;
    const json_t *tools; /* [{name, description, parameters}] */
    /* Gets only the names in `tools`, and `arguments` is an object that lives in the arena. */
    struct tool_result (*call)(void *context, const char *name, json_t *arguments);
    void *context;
    const char *reminder;     /* said once to a model that calls no tool; NULL gives up at once */
    const char *closing_tool; /* the only one that is of use in the last reply, or NULL */
    size_t max_steps;         /* replies of the model */
    size_t answers;           /* calls that it takes to finish, if that is more than one */
    size_t max_tokens;        /* 0 for no limit */
    int64_t deadline_ms;      /* by clock_elapsed_ms; 0 for none */
};

/* Runs a fresh conversation. `unfinished` is NULL if a tool ended it, and else says why it stopped:
 * a limit, a refusal, or no call. Of a reply that is cut off, the calls before the last are still
 * run. An error means that the model cannot be used at all for now. */
struct error *model_converse(const char **unfinished, struct arena *arena, struct model *model,
                             const struct model_task *task);

struct model_question {
    const char *system, *prompt;
    const char *tool; /* JSON text: {name, description, parameters} */
    size_t tries;     /* 0 means one */
    /* Says what is wrong with an answer, or NULL for a usable one. May be NULL itself. */
    const char *(*objection)(const json_t *answer);
};

/* One question, answered by calling one tool. `out` is its arguments, or NULL for no usable answer.
 */
struct error *model_ask(json_t **out, struct arena *arena, struct model *model,
                        const struct model_question *question);
