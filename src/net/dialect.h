/* What differs between the model APIs. For net/ alone. */
#pragma once

#include "net/model.h"

struct model_call {
    const char *id, *name;
    json_t *arguments; /* NULL if they were not a JSON object */
    struct tool_result result;
};

/* Why there is no sense in going on with a conversation. */
enum trouble {
    TROUBLE_NONE,
    TROUBLE_REFUSED,
    TROUBLE_GARBLED,
    TROUBLE_CUT_OFF,
    TROUBLE_CONTEXT_FULL,
    TROUBLE_CONTEXT_DROPPED,
};

struct model_reply {
    struct {
        ARRAY_OF(struct model_call);
    } calls;
    enum trouble unfinished;
    bool paused; /* the model asks to be sent its own words again */
    size_t input_tokens, cached_tokens, output_tokens;
};

struct model_conversation {
    struct arena *arena;
    struct model *model;
    const struct model_task *task;
    json_t *history; /* only ever appended to: some models sign what came before */
    bool is_last_step;
    /* For noticing that a server has dropped part of the history. */
    size_t counted_tokens; /* of the previous request, as the server reported them */
    size_t added_bytes;    /* of tools' results since then, without white space */
};

struct dialect {
    const char *provider;
    const char *default_url, *endpoint;
    const char *url_variable; /* names a gateway, which the usual key is then for */
    const char *key_variable, *key_header, *extra_header;
    const char *token_variable; /* holds a bearer token that may stand in for the key, or NULL */
    bool converses;             /* false for embeddings, which nobody should wait long for */
    json_t *(*request)(const struct model_conversation *conversation);
    /* Adds the reply to the history. False, adding nothing, if `body` has another shape. */
    bool (*read_reply)(struct model_reply *out, struct model_conversation *conversation,
                       json_t *body);
    void (*add_results)(struct model_conversation *conversation, const struct model_reply *reply);
};

extern const struct dialect dialect_anthropic, dialect_openai, dialect_openai_responses;

/* Reads the settings of model_configure for one API, which need not be a provider's. */
struct error *model_configure_as(struct model **out, struct arena *arena,
                                 const struct dialect *dialect, const json_t *settings);

/* Sends the conversation and reads the reply, trying again where that may help. */
struct error *conversation_exchange(struct model_reply *out,
                                    struct model_conversation *conversation);

void conversation_add(struct model_conversation *conversation, const char *role, const char *text);
/* Arguments as a JSON object or as the text of one. Anything else gives NULL. */
json_t *conversation_arguments(struct model_conversation *conversation, json_t *value);
size_t usage_count(const json_t *usage, const char *key);
/* Runs the task's tool, or answers for it if the name is unknown or `arguments` is NULL. */
struct tool_result task_call(struct arena *arena, const struct model_task *task, const char *name,
                             json_t *arguments);
/* The bytes of a text that are not white space. */
size_t visible_bytes(const char *text);
