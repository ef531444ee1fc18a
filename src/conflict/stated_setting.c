/* Reads the settings of which a project has one, in the words that notes usually have for each: its
 * version, its default branch and model, its ports, its least coverage, and its number of tools. */
#include "conflict/stated.h"

#include "base/hash.h"

enum { LONGEST_CLAIM = 40 /* tokens */ };

static void keep_number(struct stated_reader *reader, const char *name, struct quantity quantity)
{
    struct stated_value stated = {.aspect = ASPECT_SETTING, .name = name, .quantity = quantity};

    stated_keep(reader, stated, hash_quick(span_of(name), 0));
}

static void keep_named(struct stated_reader *reader, const char *name, const char *value)
{
    struct stated_value stated = {.aspect = ASPECT_SETTING, .name = name, .value = value};

    stated_keep(reader, stated, hash_quick(span_of(name), 0));
}

static struct quantity label(const char *text)
{
    return (struct quantity){.kind = QUANTITY_LABEL, .label = text};
}

static bool has_any(const struct tokens *tokens, const char *words)
{
    ARRAY_EACH (token, tokens)
        if (token_is(token, words))
            return true;
    return false;
}

/* The token that follows the name that ends at `at`, past any colon or "is". */
static const struct token *value_after(const struct tokens *tokens, size_t at)
{
    return token_at(tokens, at + 1 + token_is(token_at(tokens, at + 1), ": is | ="));
}

/* Under "React", a bare "Version: 18.2.0" is React's. */
static bool lead_names_nothing(const struct tokens *lead)
{
    ARRAY_EACH (token, lead)
        if (token_is_content(token) && !(token->meaning.classes & (WORD(SECTION) | WORD(GENERIC))))
            return false;
    return true;
}

static void read_own_version(struct stated_reader *reader)
{
    const struct tokens *tokens = reader->tokens;
    size_t at = token_is(token_at(tokens, 0), "current project package app") ? 1 : 0;
    const char *value = value_after(tokens, at)->text;

    value += *value == 'v';
    if (token_is(token_at(tokens, at), "version") && is_digit(*value) &&
        strchr(value, '.') != strrchr(value, '.') && lead_names_nothing(reader->source->lead))
        keep_number(reader, "version", label(value));
}

static void read_default(struct stated_reader *reader, size_t at)
{
    const struct token *noun = token_at(reader->tokens, at + 1);
    const struct token *value = value_after(reader->tokens, at + 1);

    if (token_is(noun, "branch") && text_listed("main\nmaster\ntrunk\ndevelop", value->text))
        keep_named(reader, "default branch", value->text);
    else if (token_is(noun, "model") && at <= 1 && strpbrk(value->text, "0123456789"))
        keep_named(reader, "default model", value->text);
}

/* The digits of "port 8000" or "http://localhost:8000" at `at`, or NULL. */
static const char *port_at(struct arena *arena, const struct tokens *tokens, size_t at)
{
    const char *host = strstr(token_at(tokens, at)->text, "localhost:");
    const char *digits = host ? host + strlen("localhost:") : "";

    if (token_is(token_at(tokens, at), "port"))
        digits = value_after(tokens, at)->text;

    size_t length = strspn(digits, "0123456789");

    return length ? arena_strndup(arena, digits, length) : NULL;
}

static void read_port(struct stated_reader *reader, const char *port)
{
    static const char elsewhere[] = "docker container compose test tests e2e proxy proxies nginx";
    const struct tokens *tokens = reader->tokens;
    bool backend = has_any(tokens, "backend"), frontend = has_any(tokens, "frontend");

    if (has_any(tokens, elsewhere) || has_any(reader->source->lead, elsewhere))
        return;
    if (backend != frontend)
        keep_number(reader, backend ? "backend port" : "frontend port", label(port));
}

static void read_amount(struct stated_reader *reader, size_t at)
{
    const struct tokens *tokens = reader->tokens;
    struct quantity quantity;
    size_t length = quantity_read(&quantity, reader->arena, tokens, at);
    size_t noun = at + length + token_is(token_at(tokens, at + length), "mcp");

    if (!length)
        return;
    if (token_is(token_at(tokens, at + 1), "%") && has_any(tokens, "coverage") &&
        has_any(tokens, "threshold minimum")) {
        quantity.bound = BOUND_EXACT;
        keep_number(reader, "least coverage", quantity);
    }
    if (token_is(token_at(tokens, noun), "tools") && has_any(tokens, "server mcp") &&
        token_is(token_at(tokens, at - 1), "exposes provides offers has with"))
        keep_number(reader, "tools", quantity);
}

void read_settings(struct stated_reader *reader)
{
    const struct tokens *tokens = reader->tokens, *lead = reader->source->lead;
    uint64_t unsure =
        WORD(CONDITION) | WORD(HEDGE) | WORD(FORMER) | WORD(FUTURE) | WORD(CHANGE) | WORD(NEGATION);

    if (tokens->count > LONGEST_CLAIM ||
        range_has(tokens, (struct token_range){0, tokens->count}, unsure) ||
        range_has(lead, (struct token_range){0, lead->count}, unsure))
        return;
    read_own_version(reader);
    for (size_t at = 0; at < tokens->count; at++) {
        const char *port = port_at(reader->arena, tokens, at);

        if (port)
            read_port(reader, port);
        else if (token_is(token_at(tokens, at), "default main"))
            read_default(reader, at);
        else if (is_digit(*token_at(tokens, at)->text))
            read_amount(reader, at);
    }
}
