#include "conflict/stated.h"

#include "base/hash.h"

enum { MOST_VALUES = 32, MOST_TOKENS = 200, LONGEST_LABEL = 6, LONGEST_SHORT_CLAIM = 56 };

static struct token_range between(const struct tokens *tokens, size_t at, const char *marks)
{
    struct token_range range = {at, at};

    while (range.start && !token_is(token_at(tokens, range.start - 1), marks))
        range.start--;
    while (range.end < tokens->count && !token_is(token_at(tokens, range.end), marks))
        range.end++;
    return range;
}

struct token_range phrase_around(const struct tokens *tokens, size_t at)
{
    return between(tokens, at, ". ; ! ? , : | ( ) - – — → = # and but");
}

struct token_range sentence_around(const struct tokens *tokens, size_t at)
{
    return between(tokens, at, ". ; ! ?");
}

bool token_says_pending(const struct token *token)
{
    return token_is(
               token,
               "planned pending missing future upcoming roadmap backlog remaining unimplemented potential") ||
           (token->acronym && token_is(token, "todo"));
}

bool range_has(const struct tokens *tokens, struct token_range range, uint64_t classes)
{
    for (size_t at = range.start; at < range.end; at++) {
        const struct token *token = token_at(tokens, at);

        if ((classes & WORD(FUTURE)) && token_says_pending(token))
            return true;
        if (token->kind == TOKEN_WORD && ((token->grammar | token->meaning.classes) & classes))
            return true;
    }
    return false;
}

bool stated_is_affirmed(const struct stated_reader *reader, size_t at)
{
    const struct tokens *tokens = reader->tokens, *lead = reader->source->lead;
    uint64_t against = WORD(CONDITION) | WORD(HEDGE) | WORD(FORMER) | WORD(FUTURE) |
                       WORD(NEGATION) | WORD(LACKING) | WORD(CHANGE);
    struct token_range sentence = sentence_around(tokens, at), own = phrase_around(tokens, at);

    for (size_t i = sentence.start; i < own.end; i++)
        if (token_is(token_at(tokens, i), "insteadof ❌ vs or than"))
            return false;
    if (token_is(token_at(tokens, own.end), ":") || token_is(token_at(tokens, at + 1), "or"))
        own.end = sentence.end;
    return !token_is(token_at(tokens, at + 1), "or") &&
           !range_has(tokens, (struct token_range){sentence.start, own.end}, against) &&
           !range_has(lead, (struct token_range){0, lead->count}, against);
}

void stated_keep(struct stated_reader *reader, struct stated_value stated, uint64_t about)
{
    stated.subject = hash_quick((struct span){(const char *)&about, sizeof about}, stated.aspect);
    /* These two have tests of their own for it. */
    if (stated.aspect != ASPECT_VERSION && stated.aspect != ASPECT_FACILITY)
        stated.in_passing = reader->tokens->count > LONGEST_SHORT_CLAIM;
    if (reader->found.count < MOST_VALUES)
        ARRAY_PUSH(reader->arena, &reader->found, stated);
}

static size_t find_label_end(const struct tokens *tokens)
{
    for (size_t at = 1; at <= LONGEST_LABEL; at++) {
        if (token_is(token_at(tokens, at), ": | = – — - →"))
            return at;
        if (token_is(token_at(tokens, at), ". , ;"))
            break;
    }
    return 0;
}

struct stated_values stated_values_read(struct arena *arena, const struct stated_source *source)
{
    struct tokens tokens = *source->tokens;

    /* The readers of a line of code look at its last token. */
    if (!tokens.count)
        return (struct stated_values){0};
    if (tokens.count > MOST_TOKENS)
        tokens.count = MOST_TOKENS;

    struct stated_reader reader = {arena, source, &tokens, find_label_end(&tokens), {0}};

    read_quantities(&reader);
    read_facilities(&reader);
    read_names(&reader);
    read_status(&reader);
    return reader.found;
}

void stated_values_move(struct stated_values *values, struct arena *arena)
{
    struct stated_value *moved = arena_array(arena, values->count, sizeof *moved);

    for (size_t i = 0; i < values->count; i++) {
        moved[i] = values->items[i];
        moved[i].name = arena_strdup(arena, moved[i].name);
        moved[i].value = arena_strdup(arena, moved[i].value);
        moved[i].quantity.label = arena_strdup(arena, moved[i].quantity.label);
        topic_move(&moved[i].topic, arena);
    }
    *values = (struct stated_values){moved, values->count, values->count};
}
