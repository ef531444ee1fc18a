#include "base/clock.h"
#include "base/environment.h"
#include "base/path.h"
#include "net/agent.h"
#include "net/dialect.h"
#include "net/http.h"
#include "vault/machine.h"

#include <string.h>

enum {
    REPLY_TIMEOUT = 600, /* seconds, as in the makers' own clients */
    EMBEDDING_TIMEOUT = 120,
    DEFAULT_RETRIES = 3,
    BUSY_RETRIES = 9,         /* which take four minutes */
    MAX_OUTPUT_TOKENS = 16000 /* reasoning counts towards it */
};

static const struct dialect *dialect_find(const char *provider)
{
    const struct dialect *all[] = {&dialect_anthropic, &dialect_openai, &dialect_openai_responses};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (text_equal(all[i]->provider, provider))
            return all[i];
    return NULL;
}

static const char *provider_of(const json_t *settings)
{
    const char *implied = json_object_get(settings, "command") ? "command"
                          : json_get_text(settings, "url")     ? "openai"
                                                               : NULL;
    return text_or(json_get_text(settings, "provider"), implied);
}

/* A key that was named for one server must not follow a flag to another. */
static json_t *merge(struct arena *arena, const json_t *settings, const json_t *flags)
{
    json_t *merged = json_new_object(arena);
    const char *provider = json_get_text(flags, "provider"), *url = json_get_text(flags, "url");
    if (!provider && json_object_get(flags, "command"))
        provider = "command";
    /* An agent program has no address, and must not get what was meant for one. */
    if (!provider && url && text_equal(provider_of(settings), "command"))
        provider = "openai";
    json_object_update(merged, (json_t *)settings);
    if (provider && provider_of(settings) && !text_equal(provider, provider_of(settings))) {
        const char *bound[] = {"provider", "model", "url", "key_variable", "command"};
        for (size_t i = 0; i < COUNT_OF(bound); i++)
            json_object_del(merged, bound[i]);
    }
    if (url && provider_of(settings) && !text_equal(url, json_get_text(settings, "url")))
        json_object_del(merged, "key_variable");
    json_object_update(merged, (json_t *)flags);
    return merged;
}

static struct error *read_count(size_t *out, struct arena *arena, const json_t *settings,
                                const char *key)
{
    const char *text = json_as_text(arena, json_object_get(settings, key));
    int64_t count;
    if (!text)
        return NULL;
    if (!text_to_integer(&count, text) || count < 0)
        return error_new(ERROR_INPUT, "%s must be a whole number, not '%s'", key, text);
    *out = (size_t)count;
    return NULL;
}

struct error *model_parse_time(int64_t *milliseconds, const char *text)
{
    double seconds = 0;
    int64_t whole = 0;
    if (!text_to_number(&seconds, text) && !error_failed(clock_parse_duration(&whole, text)))
        seconds = (double)whole;
    if (!(seconds >= 0.001 && seconds < 1e9))
        return error_new(ERROR_INPUT, "'%s' is not a time such as 90 (seconds), 15m or 2h", text);
    *milliseconds = (int64_t)(seconds * 1000);
    return NULL;
}

static struct error *read_limits(struct model *model, struct arena *arena, const json_t *settings)
{
    const char *timeout = json_as_text(arena, json_object_get(settings, "timeout"));
    bool converses = !model->dialect || model->dialect->converses;
    struct error *err;

    model->timeout_ms = (int64_t)(converses ? REPLY_TIMEOUT : EMBEDDING_TIMEOUT) * 1000;
    model->retries = DEFAULT_RETRIES;
    model->busy_retries = converses ? BUSY_RETRIES : DEFAULT_RETRIES;
    model->max_output_tokens = MAX_OUTPUT_TOKENS;
    if (timeout && (err = model_parse_time(&model->timeout_ms, timeout)))
        return error_context(err, "timeout");
    if ((err = read_count(&model->retries, arena, settings, "retries")) ||
        (err = read_count(&model->busy_retries, arena, settings, "retries")))
        return err;
    return read_count(&model->max_output_tokens, arena, settings, "max_output_tokens");
}

/* People give the server, its /v1, or the endpoint itself. */
static const char *endpoint_url(struct arena *arena, const struct dialect *dialect, const char *url)
{
    size_t query_at = strcspn(url, "?"), length = query_at;
    while (length && url[length - 1] == '/')
        length--;
    const char *base = arena_strndup(arena, url, length), *scheme_end = strstr(base, "://");
    if (text_ends_with(base, dialect->endpoint))
        return arena_printf(arena, "%s%s", base, url + query_at);
    bool has_path = scheme_end && strchr(scheme_end + 3, '/');
    bool versioned = dialect == &dialect_anthropic ? text_ends_with(base, "/v1") : has_path;
    return arena_printf(arena, "%s%s%s%s", base, versioned ? "" : "/v1", dialect->endpoint,
                        url + query_at);
}

static bool is_variable_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!is_alphanumeric(*at) && *at != '_')
            return false;
    return *name && strlen(name) <= 48;
}

/* The gateway that the environment names for this API, or NULL. */
static const char *gateway_url(const struct dialect *dialect)
{
    return dialect->url_variable ? environment_get(dialect->url_variable) : NULL;
}

static bool is_same_server(const struct http_address *a, const struct http_address *b)
{
    return text_equal(a->scheme, b->scheme) && text_equal(a->host, b->host) && a->port == b->port;
}

static const char *usual_key_variable(const struct dialect *dialect)
{
    if (!environment_get(dialect->key_variable) && dialect->token_variable &&
        environment_get(dialect->token_variable))
        return dialect->token_variable;
    return dialect->key_variable;
}

static struct error *require_key(const struct model *model, const struct http_address *address)
{
    if (environment_get(model->key_variable))
        return NULL;
    return error_new(ERROR_INPUT, "$%s is not set; it must hold the key for %s",
                     model->key_variable, address->host);
}

/* The usual variable holds the key of the gateway, if the environment names one, and then goes
 * nowhere else. Otherwise it is the maker's, and also goes to a proxy on this machine. */
static struct error *choose_key(struct model *model, struct arena *arena,
                                const struct dialect *dialect, const char *named)
{
    struct http_address address, maker, gateway;
    struct error *err;

    if (gateway_url(dialect) && (err = http_parse_address(&gateway, arena, gateway_url(dialect))))
        return error_context(err, "$%s", dialect->url_variable);
    if ((err = http_parse_address(&address, arena, model->url)) ||
        (err = http_parse_address(&maker, arena, dialect->default_url)))
        return err;
    if (named) {
        if (!is_variable_name(named))
            return error_new(ERROR_INPUT, "key_variable is the name of a variable, never the key");
        model->key_variable = named;
        return require_key(model, &address);
    }

    bool is_maker = is_same_server(&address, &maker);
    if (gateway_url(dialect) && !is_same_server(&address, &gateway)) {
        if (!is_maker)
            return NULL;
        return error_new(ERROR_INPUT,
                         "$%s is for %s, which $%s names; give the key for %s with --key-variable",
                         dialect->key_variable, gateway.host, dialect->url_variable, address.host);
    }
    if (gateway_url(dialect) || is_maker || http_is_loopback(address.host))
        model->key_variable = usual_key_variable(dialect);
    return is_maker ? require_key(model, &address) : NULL;
}

static struct model *new_model(struct arena *arena, const char *provider, const json_t *settings)
{
    struct model *model = arena_alloc(arena, sizeof *model);
    model->provider = provider;
    model->name = json_as_text(arena, json_object_get(settings, "model"));
    return model;
}

struct error *model_configure_as(struct model **out, struct arena *arena,
                                 const struct dialect *dialect, const json_t *settings)
{
    struct model *model = *out = new_model(arena, dialect->provider, settings);
    if (!model->name)
        return error_new(ERROR_INPUT, "the provider %s needs a model: name it with --model",
                         model->provider);
    model->dialect = dialect;

    /* A key that the settings name without an address is the maker's, unless it is the usual one.
     */
    const char *named = json_get_text(settings, "key_variable");
    const char *url = json_get_text(settings, "url");
    if (!url && (!named || text_equal(named, usual_key_variable(dialect))))
        url = gateway_url(dialect);
    model->url = endpoint_url(arena, dialect, text_or(url, dialect->default_url));

    struct error *err = choose_key(model, arena, dialect, named);
    return err ? err : read_limits(model, arena, settings);
}

struct error *model_configure(struct model **out, struct arena *arena, const json_t *settings,
                              const json_t *flags)
{
    const json_t *merged = merge(arena, settings, flags);
    const char *provider = provider_of(merged);

    *out = NULL;
    if (dialect_find(provider))
        return model_configure_as(out, arena, dialect_find(provider), merged);
    if (text_equal(provider, "command")) {
        *out = new_model(arena, provider, merged);
        (*out)->key_variable = json_get_text(merged, "key_variable");
        struct error *err = agent_configure(*out, arena, json_object_get(merged, "command"));
        return err ? err : read_limits(*out, arena, merged);
    }
    if (!provider && !json_object_get(merged, "model"))
        return NULL;
    return error_new(
        ERROR_INPUT, "%s: --provider is anthropic, openai, openai-responses or command",
        provider ? arena_printf(arena, "no provider '%s'", provider) : "the model has no provider");
}

struct error *model_of_machine(struct model **out, struct arena *arena, const json_t *machine,
                               const json_t *flags)
{
    const json_t *settings = json_object_get(machine, "model");

    if (settings && !json_is_object(settings) && !json_is_null(settings))
        return error_new(ERROR_INPUT,
                         "%s: 'model' is a mapping, such as {provider: anthropic, model: NAME}",
                         machine_settings_path(arena));
    return model_configure(out, arena, settings, flags);
}

char *model_label(struct arena *arena, const struct model *model)
{
    const char *who = model->command.count ? path_name(model->command.items[0]) : model->provider;
    return model->name ? arena_printf(arena, "%s/%s", who, model->name) : arena_strdup(arena, who);
}
