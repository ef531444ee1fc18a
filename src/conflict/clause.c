#include "conflict/clause.h"

static const uint64_t HELPING = WORD(COPULA) | WORD(AUXILIARY) | WORD(HAVE);
static const uint64_t ADVERBIAL =
    WORD(FILLER) | WORD(NEGATION) | WORD(VAGUE) | WORD(FORMER) | WORD(ADDITION) | WORD(EXCLUSIVE);

static bool is_content(const struct token *token)
{
    return token->kind == TOKEN_WORD && !token->grammar;
}

static bool is_helper(const struct token *token)
{
    return (token->grammar & HELPING) && !(token->capital && token_is(token, "may"));
}

static bool ends_in_s(const struct token *token)
{
    return text_ends_with(token->text, "s") && !text_ends_with(token->text, "ss") &&
           !text_ends_with(token->text, "us");
}

static struct meaning meaning_of(const struct token *token)
{
    return is_content(token) ? token->meaning : (struct meaning){0};
}

static bool is_plain_verb(const struct token *token)
{
    struct meaning meaning = meaning_of(token);

    return (meaning.classes & WORD(VERB)) && !meaning.past && !ends_in_s(token) &&
           !text_ends_with(token->text, "ing");
}

static bool starts_object(const struct token *token)
{
    return (token->grammar & WORD(DETERMINER)) || is_digit(token->text[0]);
}

/* Whether the word agrees with what stands before it, as a verb must and a noun need not. */
static bool could_be_verb(const struct tokens *tokens, size_t at)
{
    const struct token *token = token_at(tokens, at), *next = token_at(tokens, at + 1);
    size_t before = at - 1;

    while (token_at(tokens, before)->grammar & ADVERBIAL)
        before--;

    const struct token *previous = token_at(tokens, before);

    if (!is_content(token) || token->capital || !*previous->text || token_is(previous, "'s") ||
        (previous->grammar & (WORD(PREPOSITION) | WORD(DEFINITE) | WORD(INDEFINITE))) ||
        is_helper(next) || token_is(next, "of 's"))
        return false;
    if (meaning_of(token).past)
        return !token_is(next, "by") || starts_object(token_at(tokens, at + 2)) || at < 3;
    if (ends_in_s(token))
        return !is_plain_verb(next) || (meaning_of(token).classes & WORD(LIGHT)) ||
               is_content(token_at(tokens, at + 2)) || !*token_at(tokens, at + 2)->text;
    return !text_ends_with(token->text, "ing") &&
           (ends_in_s(previous) || token_is(previous, "i we you they people"));
}

/* The first "is", "has" or "can" of the main clause, or the count of tokens. */
static size_t find_helper(const struct clause *clause)
{
    const struct tokens *tokens = &clause->tokens;
    bool relative = false, after_verb = false;

    for (size_t at = clause->opening; at < tokens->count; at++) {
        const struct token *token = &tokens->items[at];
        uint64_t classes = meaning_of(token).classes;
        bool verb = (classes & WORD(VERB)) && could_be_verb(tokens, at);

        if (is_helper(token) && !relative)
            return at;
        if (relative && (is_helper(token) || verb)) {
            relative = is_helper(token_at(tokens, at + 1));
            continue;
        }
        if (verb && ((classes & WORD(ATTITUDE)) || starts_object(token_at(tokens, at + 1))))
            break;
        after_verb |= verb;
        if (at > clause->opening && (token->grammar & WORD(CONDITION)))
            break;
        if (after_verb && (token->grammar & (WORD(RELATIVE) | WORD(CONJUNCTION) | WORD(MARKED))))
            break;
        relative |= at > clause->opening && (token->grammar & WORD(RELATIVE));
    }
    return tokens->count;
}

static size_t find_lexical(const struct clause *clause, bool listed)
{
    const struct tokens *tokens = &clause->tokens;

    for (size_t at = clause->opening + 1; at < tokens->count; at++) {
        const struct token *token = &tokens->items[at], *next = token_at(tokens, at + 1);
        struct meaning meaning = meaning_of(token);
        bool likely = (ends_in_s(token) || meaning.past) && next->kind != TOKEN_MARK;

        if (token->grammar & WORD(CONDITION))
            break;
        if ((listed ? meaning.classes & WORD(VERB) : likely) && could_be_verb(tokens, at))
            return at;
    }
    return tokens->count;
}

static size_t find_mark(const struct tokens *tokens, size_t from, const char *marks)
{
    while (from < tokens->count && !token_is(&tokens->items[from], marks))
        from++;
    return from;
}

/* "Run tests first" gives an order; "Build takes 5 minutes" does not. */
static bool is_order(const struct clause *clause, size_t first)
{
    const struct tokens *tokens = &clause->tokens;
    const struct token *token = token_at(tokens, first), *verb = token_at(tokens, clause->verb);

    if (token_is(token, "do"))
        return true;
    if (token_is(token_at(tokens, first - 1), "always never please"))
        return is_content(token);
    if (!is_plain_verb(token) || token_is(token_at(tokens, first + 1), ": |"))
        return false;
    if (token_at(tokens, first + 1)->grammar & WORD(DETERMINER))
        return true;
    return !is_helper(verb) && !starts_object(token_at(tokens, clause->verb + 1)) &&
           !(meaning_of(verb).classes & (WORD(LIGHT) | WORD(SINGLE) | WORD(PLACED)));
}

static void find_verb(struct clause *clause, bool is_row)
{
    const struct tokens *tokens = &clause->tokens;
    size_t count = tokens->count, comma = find_mark(tokens, 0, ",");
    size_t colon = find_mark(tokens, 1, is_row ? "|" : ": = → – —");

    if (comma < count && ((tokens->items[0].grammar & (WORD(PREPOSITION) | WORD(CONDITION))) ||
                          token_is(&tokens->items[0], "according")))
        clause->opening = comma + 1;

    size_t first = clause->opening;

    while (token_at(tokens, first)->grammar & ADVERBIAL)
        first++;
    clause->verb = find_helper(clause);
    if (clause->verb == count)
        clause->verb = find_lexical(clause, true);
    if (colon < count && (is_row || clause->verb == count || clause->verb + 1 == colon)) {
        *clause = (struct clause){*tokens, 0, colon, CLAUSE_FIELD, clause->unfinished};
    } else if (is_order(clause, first)) {
        clause->verb = first;
        clause->form = CLAUSE_IMPERATIVE;
    } else if (clause->verb == count) {
        clause->verb = find_lexical(clause, false);
        clause->form = clause->verb == count ? CLAUSE_FRAGMENT : CLAUSE_SENTENCE;
    }
}

/* "... and uses TLS" says a second thing of the same subject; "... and is running" goes on. */
static bool starts_predicate(const struct tokens *tokens, size_t at)
{
    const struct token *token = token_at(tokens, at), *next = token_at(tokens, at + 1);

    if (is_helper(token))
        return !text_ends_with(next->text, "ing") &&
               !text_ends_with(token_at(tokens, at + 2)->text, "ing");
    return ends_in_s(token) && (meaning_of(token).classes & WORD(VERB)) &&
           (starts_object(next) || next->capital || next->kind == TOKEN_CODE ||
            (meaning_of(token).classes & (WORD(LIGHT) | WORD(SINGLE))));
}

static bool ends_clause(const struct tokens *tokens, size_t at)
{
    const struct token *token = &tokens->items[at], *next = token_at(tokens, at + 1);

    if (token_is(token, "."))
        return !token_is(token_at(tokens, at - 1), "e.g i.e vs approx dr mr mrs ms st") ||
               is_digit(token_at(tokens, at - 2)->text[0]);
    if (token_is(token, "and"))
        return starts_predicate(tokens, at + 1);
    return token_is(token, "! ? ; 。") || (token->grammar & WORD(BREAK)) ||
           (token_is(token, ",") && token_is(next, "so which since as"));
}

struct clauses clauses_find(struct arena *arena, const struct tokens *tokens, bool is_row)
{
    struct clauses clauses = {0};
    size_t start = 0;

    for (size_t at = 0; at <= tokens->count; at++) {
        if (at < tokens->count && (is_row || !ends_clause(tokens, at)))
            continue;
        if (at > start) {
            struct clause clause = {.tokens = {tokens->items + start, at - start, 0}};

            clause.unfinished =
                token_is(token_at(tokens, at), "?") || token_is(token_at(tokens, at - 1), ":");
            find_verb(&clause, is_row);
            if (token_is(token_at(tokens, start - 1), "and but") && starts_predicate(tokens, start))
                clause = (struct clause){.tokens = clause.tokens, .unfinished = clause.unfinished};
            ARRAY_PUSH(arena, &clauses, clause);
        }
        start = at + 1;
    }
    return clauses;
}
