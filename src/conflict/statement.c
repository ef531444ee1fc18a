#include "conflict/statement.h"

#include "base/hash.h"

#include <string.h>

struct builder {
    struct arena *arena;
    const struct clause *clause;
    struct statement statement;
    struct term next; /* what the function words so far say of the terms to come */
    bool relative;    /* inside "that …" or "who …" */
    bool wants_verb;  /* the main verb has begun, and no term has followed yet */
    bool after_copula;
};

static const struct token *token_of(const struct builder *builder, size_t at)
{
    return token_at(&builder->clause->tokens, at);
}

static void start_phrase(struct builder *builder, const char *preposition)
{
    builder->next = (struct term){
        .phrase = builder->next.phrase + 1, .zone = builder->next.zone, .preposition = preposition};
}

static void add_term(struct builder *builder, struct term term)
{
    ARRAY_PUSH(builder->arena, &builder->statement, term);
    if (term.key)
        builder->statement.sketch |= UINT64_C(1) << (term.key % 64);
    builder->wants_verb = false;
}

static void add_relation(struct builder *builder, const char *text)
{
    struct term term = builder->next;

    term.kind = TERM_RELATION;
    term.text = text;
    term.key = hash_quick(span_of(text), 1);
    term.axis = lexicon_meaning(builder->arena, text).axis;
    add_term(builder, term);
}

static bool take_as_verb(struct builder *builder, const struct token *token, struct meaning meaning)
{
    struct statement *statement = &builder->statement;
    bool ongoing = text_ends_with(token->text, "ing");
    bool participle = meaning.past || ongoing || token_is(token, "run set put cut read split");

    if (!builder->wants_verb || token->kind != TOKEN_WORD || builder->next.preposition ||
        builder->next.definite || builder->next.indefinite ||
        (builder->after_copula && (!participle || token->capital)))
        return false;
    statement->passive = builder->after_copula && !ongoing;
    statement->progressive = builder->after_copula && ongoing;
    statement->verb_classes = meaning.classes | WORD(VERB);
    if (meaning.past && !(statement->marks & (WORD(COPULA) | WORD(HAVE) | WORD(AUXILIARY))))
        statement->marks |= WORD(PAST);
    return true;
}

static void add_word(struct builder *builder, size_t at)
{
    const struct token *token = token_of(builder, at);
    struct term term = builder->next;
    struct meaning meaning =
        token->grammar ? lexicon_meaning(builder->arena, token->text) : token->meaning;
    bool adverb = token->kind == TOKEN_WORD && text_ends_with(token->text, "ly") &&
                  !(meaning.classes & WORD(VERB)) && builder->wants_verb;

    if (token->kind != TOKEN_WORD) {
        term.kind = TERM_LITERAL;
        if (strpbrk(token->text, "0123456789 ./_-") && !meaning.classes)
            meaning = (struct meaning){.stem = token->text};
    } else if (token->capital && (at || !meaning.classes) && !token_is(token, "i we you")) {
        term.kind = TERM_NAME;
    }
    term.text = token->text;
    term.key = hash_quick(span_of(meaning.stem), 0);
    term.classes = meaning.classes;
    term.axis = meaning.axis;
    term.set = meaning.set;
    term.compound = token->compound;
    term.acronym = token->acronym;
    term.verb = !adverb && take_as_verb(builder, token, meaning);
    if (term.verb && term.kind == TERM_NAME)
        term.kind = TERM_WORD;
    if ((term.verb || token_is(token, "according")) && (term.classes & WORD(ATTITUDE)))
        builder->statement.reported = true;
    add_term(builder, term);
    builder->wants_verb = adverb;
    if (term.verb || adverb)
        start_phrase(builder, NULL);
}

static void add_quantity(struct builder *builder, const struct quantity *quantity, size_t at)
{
    struct term term = builder->next;
    const struct token *before = token_of(builder, at - 1);
    const struct statement *statement = &builder->statement;

    term.kind = TERM_QUANTITY;
    term.text = token_of(builder, at)->text;
    term.quantity =
        memcpy(arena_alloc(builder->arena, sizeof *quantity), quantity, sizeof *quantity);
    /* In "files over 100 MB" the size picks out the files. */
    if (token_is(token_of(builder, at), "over under above below > <") && !before->grammar &&
        statement->count && before->kind == TOKEN_WORD &&
        !statement->items[statement->count - 1].verb)
        term.zone = ZONE_CONDITION;
    add_term(builder, term);
}

static void add_negation(struct builder *builder, size_t at)
{
    const struct token *token = token_of(builder, at);

    if (token_is(token, "not") && token_is(token_of(builder, at - 1), ", and ( – —") &&
        builder->next.zone == ZONE_PREDICATE) {
        start_phrase(builder, NULL);
        builder->next.excluded = true;
    } else if (builder->relative || builder->next.zone == ZONE_CONDITION ||
               builder->next.preposition) {
        add_relation(builder, "not");
    } else {
        builder->statement.negations++;
        builder->statement.marks |= token->grammar;
        builder->statement.existential |= at == 0 && !token_is(token, "never not");
    }
}

/* "is on" and "is down" describe; "is on Linux" does not. */
static bool describes(const struct builder *builder, size_t at)
{
    const struct token *next = token_of(builder, at + 1);

    return token_is(token_of(builder, at), "on off up down") &&
           (next->kind == TOKEN_MARK || (next->grammar & (WORD(PREPOSITION) | WORD(CONDITION))));
}

static void add_preposition(struct builder *builder, const struct token *token)
{
    bool excluded = builder->next.excluded && builder->statement.count &&
                    !builder->statement.items[builder->statement.count - 1].excluded;

    start_phrase(builder, token->text);
    if (token->grammar & WORD(MARKED))
        add_relation(builder, token->text);
    builder->next.excluded = excluded || (token->grammar & WORD(LACKING));
}

/* "has merged" only helps; "has three nodes" says something. */
static bool have_helps(const struct builder *builder, size_t at)
{
    do
        at++;
    while (token_is(token_of(builder, at), "not never") ||
           (token_of(builder, at)->grammar & WORD(FILLER)));
    return token_is(token_of(builder, at), "been run set") || token_of(builder, at)->meaning.past;
}

static void add_function_word(struct builder *builder, size_t at)
{
    const struct token *token = token_of(builder, at);
    uint64_t classes = token->grammar;
    bool main = !builder->relative && builder->next.zone != ZONE_CONDITION;

    if (classes & WORD(NEGATION)) {
        add_negation(builder, at);
    } else if (describes(builder, at) || ((classes & WORD(HAVE)) && !have_helps(builder, at))) {
        builder->statement.marks |= main ? classes & WORD(PAST) : 0;
        add_word(builder, at);
    } else if (classes & WORD(PREPOSITION)) {
        add_preposition(builder, token);
    } else if (classes & WORD(CONDITION)) {
        builder->next.zone = ZONE_CONDITION;
        start_phrase(builder, NULL);
        add_relation(builder, token_is(token, "unless except") ? "unless" : "if");
    } else if (token_is(token, "it them") && at > builder->clause->verb) {
        add_relation(builder, "it");
    } else if (classes & WORD(DETERMINER)) {
        builder->next.definite = classes & WORD(DEFINITE);
        builder->next.indefinite = classes & WORD(INDEFINITE);
        if (builder->next.zone == ZONE_SUBJECT && !builder->statement.count)
            builder->statement.marks |= classes;
    } else if (classes & (WORD(RELATIVE) | WORD(CONJUNCTION))) {
        builder->relative |= (classes & WORD(RELATIVE)) && at;
        builder->statement.marks |= classes;
        builder->next.phrase++;
    } else if (main || (classes & (WORD(HEDGE) | WORD(EXCLUSIVE)))) {
        builder->statement.marks |= classes;
        builder->after_copula |= (classes & WORD(COPULA)) && builder->wants_verb;
    }
}

static void enter_zone(struct builder *builder, size_t at)
{
    const struct clause *clause = builder->clause;

    if (at == 0 && clause->opening)
        builder->next.zone = ZONE_CONDITION;
    if (at == clause->opening) {
        builder->next.zone = ZONE_SUBJECT;
        builder->relative = false;
        start_phrase(builder, NULL);
    }
    if (at == clause->verb) {
        builder->next.zone = ZONE_PREDICATE;
        builder->relative = false;
        builder->wants_verb = clause->form != CLAUSE_FIELD;
        start_phrase(builder, NULL);
    }
}

/* "Corvo's lead" is as definite as "the lead". */
static void mark_possessed(struct builder *builder)
{
    struct statement *statement = &builder->statement;

    for (size_t i = statement->count; i-- && statement->items[i].phrase == builder->next.phrase;)
        statement->items[i].definite = true;
    builder->next.definite = true;
}

/* Returns how many tokens it took. */
static size_t add_token(struct builder *builder, size_t at)
{
    const struct token *token = token_of(builder, at);
    struct quantity quantity;
    size_t length = quantity_read(&quantity, builder->arena, &builder->clause->tokens, at);

    if (length && (at >= builder->clause->verb || at + length <= builder->clause->verb)) {
        add_quantity(builder, &quantity, at);
        return length;
    }
    if (token_is(token, "insteadof") ||
        (token_is(token, "over to") && builder->statement.count &&
         (builder->statement.verb_classes & WORD(CHOICE)) && !token_of(builder, at - 1)->grammar &&
         !builder->statement.items[builder->statement.count - 1].verb)) {
        start_phrase(builder, NULL);
        builder->next.excluded = true;
    } else if (token->grammar && (at || !token_is(token_of(builder, 1), ": |"))) {
        add_function_word(builder, at);
    } else if (token->kind != TOKEN_MARK) {
        add_word(builder, at);
    } else if (token_is(token, "'s")) {
        mark_possessed(builder);
    } else {
        start_phrase(builder, NULL);
    }
    return 1;
}

static void borrow_subject(struct builder *builder, const struct statement *before)
{
    builder->statement.dependent = !before || before->dependent || before->form != CLAUSE_SENTENCE;
    if (builder->statement.dependent)
        return;
    ARRAY_EACH (term, before)
        if (term->zone != ZONE_PREDICATE && builder->statement.count <= MOST_TERMS) {
            add_term(builder, *term);
            builder->next.phrase = term->phrase;
        }
}

static void find_subject(struct builder *builder, const struct statement *before)
{
    const struct clause *clause = builder->clause;
    const struct token *first = token_of(builder, clause->opening);
    bool anticipates = false; /* "It is safe to …" */

    for (size_t at = clause->verb + 2; at < clause->verb + 6; at++)
        anticipates |= token_is(token_of(builder, at), "to that for");
    if (token_is(first, "it") && anticipates && token_is(token_of(builder, clause->verb), "is"))
        return;
    if ((first->grammar & WORD(PRONOUN)) ||
        (clause->form == CLAUSE_SENTENCE && clause->verb == clause->opening))
        borrow_subject(builder, before);
    else if (token_is(first, "there"))
        builder->statement.existential = true;
    else if (token_is(first, "this these those that which its their his her") &&
             !token_is(token_of(builder, clause->opening + 1), "project repo repository vault"))
        builder->statement.dependent = true;
}

static struct statement read_statement(struct arena *arena, const struct clause *clause,
                                       const struct statement *before)
{
    struct builder builder = {.arena = arena, .clause = clause};

    builder.statement.form = clause->form;
    builder.statement.unfinished = clause->unfinished;
    find_subject(&builder, before);
    for (size_t at = 0; at < clause->tokens.count; at += add_token(&builder, at))
        enter_zone(&builder, at);
    if (clause->form == CLAUSE_IMPERATIVE)
        builder.statement.marks |= WORD(DUTY);
    return builder.statement;
}

struct statements statements_read(struct arena *arena, const char *markdown, bool is_row)
{
    struct tokens tokens = tokens_read(arena, markdown);

    return statements_of(arena, &tokens, is_row);
}

static void append_tokens(struct tokens *out, struct arena *arena, const struct tokens *tokens,
                          size_t start, size_t end)
{
    for (size_t at = start; at < end; at++)
        ARRAY_PUSH(arena, out, tokens->items[at]);
}

/* "Oslo is where the office is" as "the office is in Oslo", and "Ana is who owns billing" as "Ana
 * owns billing". Anything else is left as it is. */
static struct tokens in_plain_order(struct arena *arena, const struct tokens *tokens)
{
    enum { LONGEST_FOCUS = 4 };
    size_t verb = 1, end = tokens->count;
    struct tokens plain = {0};

    while (verb < LONGEST_FOCUS && !token_is(token_at(tokens, verb), "is are"))
        verb++;

    const struct token *relative = token_at(tokens, verb + 1);

    if (!token_is(token_at(tokens, verb), "is are") || !token_is(relative, "where when who what") ||
        (tokens->items[0].grammar & (WORD(PRONOUN) | WORD(POINTING) | WORD(RELATIVE))))
        return *tokens;
    end -= token_is(token_at(tokens, end - 1), ". !");
    for (size_t at = 0; at < end; at++)
        if (tokens->items[at].kind == TOKEN_MARK)
            return *tokens;
    if (token_is(relative, "who")) {
        append_tokens(&plain, arena, tokens, 0, verb);
        append_tokens(&plain, arena, tokens, verb + 2, end);
        return plain;
    }
    append_tokens(&plain, arena, tokens, verb + 2, end);
    if (!token_is(relative, "what"))
        ARRAY_PUSH(arena, &plain,
                   tokens_read(arena, token_is(relative, "when") ? "on" : "in").items[0]);
    append_tokens(&plain, arena, tokens, 0, verb);
    return plain;
}

struct statements statements_of(struct arena *arena, const struct tokens *tokens, bool is_row)
{
    struct tokens plain = in_plain_order(arena, tokens);
    struct clauses clauses = clauses_find(arena, &plain, is_row);
    struct statements statements = {0};

    ARRAY_EACH (clause, &clauses) {
        struct statement statement = read_statement(
            arena, clause, statements.count ? &statements.items[statements.count - 1] : NULL);

        if (statement.count)
            ARRAY_PUSH(arena, &statements, statement);
    }
    return statements;
}

/* "depressed" and "depression", "anxious" and "anxiety": one root, and an ending on each. */
bool terms_are_akin(const struct term *a, const struct term *b)
{
    enum { SHORTEST_ROOT = 4 };
    static const char endings[] =
        "e ed es ing ion sion tion ation ness ity ety y cy ce t te ic ous al ive ment ent ence ant ance ure ism ist";
    size_t root = 0;

    if (a->kind != TERM_WORD || b->kind != TERM_WORD)
        return false;
    while (a->text[root] && a->text[root] == b->text[root])
        root++;
    for (; root >= SHORTEST_ROOT; root--) {
        struct token left = {.text = a->text + root}, right = {.text = b->text + root};

        if ((!*left.text || token_is(&left, endings)) &&
            (!*right.text || token_is(&right, endings)))
            return true;
    }
    return false;
}

bool terms_agree(const struct term *a, const struct term *b)
{
    if (a->excluded != b->excluded)
        return false;
    if (a->quantity && b->quantity)
        return quantity_compare(a->quantity, b->quantity) == QUANTITIES_EQUAL;
    return a->key == b->key ||
           (a->axis && (a->kind == TERM_RELATION) == (b->kind == TERM_RELATION) &&
            a->axis == b->axis && a->zone == ZONE_PREDICATE && b->zone == ZONE_PREDICATE);
}

bool term_identifies(const struct term *term)
{
    return term->kind == TERM_NAME || term->kind == TERM_LITERAL ||
           (term->quantity && term->quantity->kind == QUANTITY_LABEL);
}
