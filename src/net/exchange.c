/* One request to a model's server: the key, the retries, and errors that a person can act on. */
#include "base/clock.h"
#include "net/dialect.h"
#include "net/http.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    FIRST_WAIT_MS = 250,
    FIRST_BUSY_WAIT_MS = 1000,
    LONGEST_BACKOFF_MS = 60000,
    LONGEST_WAIT_MS = 120000,
    DETAIL_CHARACTERS = 300,
};

struct attempt {
    struct error *failure; /* NULL once there is a reply */
    bool may_retry, timed_out, unreachable;
    bool busy;       /* overloaded, or over a limit on the rate */
    int64_t wait_ms; /* what the server asked for */
};

static const char *key_of(struct arena *arena, const struct model *model)
{
    const char *value = model->key_variable ? getenv(model->key_variable) : NULL;
    struct span key = span_trim(span_of(text_or(value, "")));
    return key.length ? span_copy(arena, key) : NULL;
}

/* The server's own explanation. Some repeat the key in it. */
static const char *detail_of(struct arena *arena, const struct http_response *response,
                             const char *key)
{
    json_t *body;
    error_free(json_parse(&body, arena, response->body));
    const json_t *error = json_object_get(body, "error");
    const char *said = text_or(json_get_text(error, "message"), json_string_value(error));
    const char *rest = text_fold(arena, said ? span_of(said) : response->body);

    struct buffer detail = buffer_new(arena);
    for (const char *at; key && (at = strstr(rest, key)); rest = at + strlen(key))
        buffer_printf(&detail, "%.*s[key]", (int)(at - rest), rest);
    buffer_add_text(&detail, rest);
    return detail.length ? text_shorten(arena, detail.data, DETAIL_CHARACTERS) : "no explanation";
}

static int64_t wait_asked(const struct http_response *response)
{
    const char *after = text_or(http_header(response, "retry-after"), "");
    double seconds = 0;
    if (text_to_number(&seconds, text_or(http_header(response, "retry-after-ms"), ""))) {
        seconds /= 1000;
    } else if (!text_to_number(&seconds, after)) {
        time_t moment = (time_t)http_parse_date(after);
        seconds = moment < 0 ? 0 : difftime(moment, time(NULL));
    }
    if (seconds > 1e6)
        return INT32_MAX;
    return seconds > 0 ? (int64_t)(seconds * 1000) : 0;
}

static bool mentions(const struct http_response *response, const char *words)
{
    return strcasestr(response->body.data, words) != NULL;
}

static bool is_passing_trouble(const struct http_response *response)
{
    int status = response->status;
    bool advised;
    if (text_to_boolean(&advised, text_or(http_header(response, "x-should-retry"), "")))
        return advised;
    if (mentions(response, "enforced_spend_limit_reached") ||
        mentions(response, "insufficient_quota"))
        return false;
    return status == 408 || status == 409 || status == 429 || status >= 500;
}

/* Failures of this one conversation, which say nothing of the next. */
static enum trouble conversation_trouble(const struct http_response *response)
{
    static const struct {
        const char *words;
        enum trouble trouble;
    } signs[] = {
        {"context_length_exceeded", TROUBLE_CONTEXT_FULL},
        {"context size", TROUBLE_CONTEXT_FULL},
        {"context length", TROUBLE_CONTEXT_FULL},
        {"context window", TROUBLE_CONTEXT_FULL},
        {"prompt is too long", TROUBLE_CONTEXT_FULL},
        {"too large to process", TROUBLE_CONTEXT_FULL},
        /* llama.cpp and Ollama answer 500 when the model garbles a call. */
        {"failed to parse input", TROUBLE_GARBLED},
        {"does not match the expected", TROUBLE_GARBLED},
        {"expected peg-", TROUBLE_GARBLED},
        {"parse tool call", TROUBLE_GARBLED},
        {"parsing tool call", TROUBLE_GARBLED},
        {"tool call parsing", TROUBLE_GARBLED},
        {"XML syntax error", TROUBLE_GARBLED},
        {"expected element type", TROUBLE_GARBLED},
        {"failed to parse JSON", TROUBLE_GARBLED},
        {"\"EOF\"", TROUBLE_GARBLED},
    };
    int status = response->status;

    if (status < 400 || status == 401 || status == 403 || status == 429)
        return TROUBLE_NONE;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (mentions(response, signs[i].words))
            return signs[i].trouble;
    return TROUBLE_NONE;
}

/* Notes the optional field that a server complains of. Whether the next request will differ. */
static bool adapt(struct model *model, const struct http_response *response)
{
    static const struct {
        const char *words;
        enum optional_field field;
    } complaints[] = {
        /* Without a limit, the server takes what is left of its context. */
        {"tokens' is too large", FIELD_OUTPUT_LIMIT}, {"tokens is too large", FIELD_OUTPUT_LIMIT},
        {"in the completion", FIELD_OUTPUT_LIMIT},    {"output tokens", FIELD_OUTPUT_LIMIT},
        {"max_model_len", FIELD_OUTPUT_LIMIT},        {"max_completion_tokens", FIELD_MAX_TOKENS},
        {"tool_choice", FIELD_TOOL_CHOICE},           {"parallel_tool_calls", FIELD_PARALLEL_CALLS},
        {"temperature", FIELD_TEMPERATURE},           {"cache_control", FIELD_CACHE_CONTROL},
        {"encrypted", FIELD_ENCRYPTED_REASONING},
    };

    if (!model->dialect->converses || (response->status != 400 && response->status != 422))
        return false;
    for (size_t i = 0; i < COUNT_OF(complaints); i++) {
        if (!mentions(response, complaints[i].words))
            continue;
        bool is_news = !model->refuses[complaints[i].field];
        model->refuses[complaints[i].field] = true;
        return is_news;
    }
    return false;
}

static struct error *status_error(struct arena *arena, const struct model *model,
                                  const struct http_response *response)
{
    const char *key = key_of(arena, model), *detail = detail_of(arena, response, key);
    int status = response->status;
    if ((status == 401 || status == 403) && key)
        return error_new(ERROR_SYSTEM, "the server refused the key in $%s (HTTP %d: %s)",
                         model->key_variable, status, detail);
    if (status == 401 || status == 403)
        return error_new(ERROR_SYSTEM,
                         "the server wants a key (HTTP %d: %s); name its variable with "
                         "--key-variable, or the setting key_variable",
                         status, detail);
    bool misaddressed = status == 404 || status == 405 || response->redirect;
    return error_new(ERROR_SYSTEM, "the server answered HTTP %d (%s)%s", status, detail,
                     misaddressed ? "; check --url, --provider and --model, or those settings"
                                  : "");
}

static struct error *post(struct http_response *out, const struct model_conversation *conversation,
                          struct arena *scratch)
{
    const struct model *model = conversation->model;
    const struct dialect *dialect = model->dialect;
    const char *key = key_of(scratch, model);
    json_t *body = json_own(scratch, dialect->request(conversation));
    struct http_request request = {.url = model->url,
                                   .body = span_of(json_format(scratch, body)),
                                   .timeout_ms = model->timeout_ms};

    ARRAY_PUSH(scratch, &request.headers, "Content-Type: application/json");
    if (dialect->extra_header)
        ARRAY_PUSH(scratch, &request.headers, dialect->extra_header);
    if (key) {
        bool is_token = text_equal(model->key_variable, dialect->token_variable);
        const char *header = is_token ? "Authorization: Bearer " : dialect->key_header;
        ARRAY_PUSH(scratch, &request.headers, arena_printf(scratch, "%s%s", header, key));
    }
    return http_send(out, scratch, &request);
}

static struct error *read_body(struct model_reply *out, struct model_conversation *conversation,
                               const struct http_response *response)
{
    struct arena *arena = conversation->arena;
    const struct model *model = conversation->model;
    json_t *body;
    bool is_json = !error_failed(json_parse(&body, arena, response->body));
    if (is_json && model->dialect->read_reply(out, conversation, body))
        return NULL;
    return error_new(
        ERROR_SYSTEM,
        "the server's answer is %s (%s); check --url and --provider, or those settings",
        is_json ? "JSON, but not a model's reply" : "not valid JSON",
        detail_of(arena, response, key_of(arena, model)));
}

static struct attempt try_once(struct model_reply *out, struct model_conversation *conversation,
                               struct arena *scratch)
{
    struct http_response response;
    struct error *err;

    *out = (struct model_reply){0};
    do
        err = post(&response, conversation, scratch);
    while (!err && adapt(conversation->model, &response));

    if (err)
        return (struct attempt){.failure = err,
                                .may_retry = err->kind == ERROR_SYSTEM,
                                .timed_out = response.timed_out,
                                .unreachable = response.unreachable};
    if (response.status / 100 == 2)
        return (struct attempt){.failure = read_body(out, conversation, &response),
                                .may_retry = true};
    out->unfinished = conversation_trouble(&response);
    if (out->unfinished)
        return (struct attempt){0};
    return (struct attempt){.failure = status_error(scratch, conversation->model, &response),
                            .may_retry = is_passing_trouble(&response),
                            .busy = response.status == 429 || response.status == 529,
                            .wait_ms = wait_asked(&response)};
}

static struct error *give_up(struct arena *arena, const struct model *model, struct attempt last,
                             size_t tries)
{
    struct buffer message = buffer_new(arena);
    buffer_printf(&message, "%s: %s", model_label(arena, model), error_take(arena, last.failure));
    if (tries > 1)
        buffer_printf(&message, "; gave up after %zu tries", tries);
    if (last.wait_ms > LONGEST_WAIT_MS)
        buffer_printf(&message, "; it asks for a wait of %lld s", (long long)last.wait_ms / 1000);
    if (last.timed_out)
        buffer_printf(&message, "; a slow model needs a --timeout above %g s",
                      (double)model->timeout_ms / 1000);
    return error_new(ERROR_SYSTEM, "%s", message.data);
}

static int64_t wait_before_retry(const struct attempt *attempt, size_t tries)
{
    int64_t wait_ms = attempt->busy ? FIRST_BUSY_WAIT_MS : FIRST_WAIT_MS;

    if (attempt->wait_ms)
        return attempt->wait_ms;
    for (size_t i = 1; i < tries && wait_ms < LONGEST_BACKOFF_MS; i++)
        wait_ms *= attempt->busy ? 2 : 4;
    return wait_ms < LONGEST_BACKOFF_MS ? wait_ms : LONGEST_BACKOFF_MS;
}

/* A run's budget is in tokens, so a reply that reports none must not be free. */
static void count_usage(struct model_reply *reply, const struct model_conversation *conversation)
{
    struct model *model = conversation->model;

    if (!reply->input_tokens && model->dialect->converses &&
        reply->unfinished != TROUBLE_CONTEXT_FULL) {
        json_t *sent = json_own(conversation->arena, model->dialect->request(conversation));
        reply->input_tokens = model_estimate_tokens(json_dumpb(sent, NULL, 0, JSON_COMPACT));
    }
    model->usage.requests++;
    model->usage.input_tokens += reply->input_tokens;
    model->usage.cached_tokens += reply->cached_tokens;
    model->usage.output_tokens += reply->output_tokens;
}

struct error *conversation_exchange(struct model_reply *out,
                                    struct model_conversation *conversation)
{
    struct model *model = conversation->model;
    size_t silences = 0;

    for (size_t tries = 1;; tries++) {
        struct arena *scratch = arena_new();
        struct attempt attempt = try_once(out, conversation, scratch);
        arena_free(scratch);
        if (!attempt.failure)
            break;
        /* A server that hangs or is not there gets one more try at most. */
        silences += attempt.timed_out || attempt.unreachable;
        size_t retries = attempt.busy ? model->busy_retries : model->retries;
        if (!attempt.may_retry || tries > retries || silences > 1 ||
            attempt.wait_ms > LONGEST_WAIT_MS)
            return give_up(conversation->arena, model, attempt, tries);
        error_free(attempt.failure);
        clock_sleep_ms(wait_before_retry(&attempt, tries));
    }
    count_usage(out, conversation);
    return NULL;
}
