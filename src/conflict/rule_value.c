/* "The office is in Oslo" against "in Lyon", but not "api uses Redis" against "uses Postgres". */
#include "conflict/rules.h"

#include <string.h>

enum { LONGEST_VALUE = 3 };

/* The words that one side has in the place where the two differ. */
struct value {
    const struct statement *statement;
    const struct term *first;
    size_t count;
    const struct term *member; /* the one that belongs to a set, if any */
    bool named;                /* names, literals and members of sets only */
    bool whole;                /* no shared word stands with it, other than one like "region" */
};

static bool is_named(const struct term *term)
{
    return term_identifies(term) || term->set || term->compound;
}

static bool read_value(struct value *out, const struct remainder *remainder)
{
    *out = (struct value){.statement = remainder->statement, .named = true};
    for (size_t i = 0; i < remainder->count; i++) {
        const struct term *term = remainder->items[i];

        if (term->excluded)
            continue;
        out->first = out->first ? out->first : term;
        if (term->phrase != out->first->phrase || term->verb || term->kind == TERM_RELATION ||
            term->zone == ZONE_CONDITION ||
            (term->quantity && (!out->count || term->quantity->kind != QUANTITY_LABEL)))
            return false;
        out->count++;
        out->named &= is_named(term);
        if (term->set && !out->member)
            out->member = term;
    }
    if (!out->count || out->count > LONGEST_VALUE)
        return false;

    const struct term *last = out->first + out->count - 1;

    out->whole = !term_modifies(out->statement, last) ||
                 (!term_modifies(out->statement, last + 1) &&
                  ((last[1].classes & (WORD(LABEL) | WORD(ATTRIBUTE))) || out->member ||
                   last->kind == TERM_LITERAL));
    return true;
}

static bool led_by(const struct term *term, const char *prepositions)
{
    return term->preposition && token_is(&(struct token){.text = term->preposition}, prepositions);
}

static const struct term *first_of_predicate(const struct statement *statement)
{
    ARRAY_EACH (term, statement)
        if (term->zone == ZONE_PREDICATE)
            return term;
    return NULL;
}

/* "X is V", with nothing between. */
static bool is_equated(const struct value *value)
{
    const struct term *first = first_of_predicate(value->statement);

    return !value->statement->verb_classes && !value->statement->existential && first &&
           first->phrase == value->first->phrase && !first->indefinite;
}

static bool subject_has(const struct statement *statement, uint64_t classes)
{
    ARRAY_EACH (term, statement)
        if (term->zone == ZONE_SUBJECT && (term->classes & classes))
            return true;
    return false;
}

/* "Priya is Canadian" and "Priya is CTO" describe; "Priya's editor is Vim" gives a value. */
static bool subject_is_described(const struct statement *statement)
{
    ARRAY_EACH (term, statement)
        if (term->zone == ZONE_SUBJECT && term->kind == TERM_WORD)
            return true;
    return statement->form == CLAUSE_FIELD || (statement->marks & WORD(DEFINITE));
}

static bool has_phrase(const struct statement *statement, const char *prepositions, bool definite)
{
    ARRAY_EACH (term, statement)
        if (term->zone == ZONE_PREDICATE && led_by(term, prepositions) &&
            (term->definite || !definite))
            return true;
    return false;
}

static bool has_exclusion(const struct statement *statement)
{
    ARRAY_EACH (term, statement)
        if (term->excluded && !term->preposition)
            return true;
    return statement->marks & WORD(EXCLUSIVE);
}

static bool subject_holds_one(const struct statement *statement)
{
    const struct term *first = first_of_predicate(statement);

    if (statement->verb_classes)
        return (statement->verb_classes & WORD(HOLDER)) &&
               (statement->verb_classes & WORD(SINGLE)) && !statement->passive;
    return first && first->definite && !first->preposition;
}

/* A path, an address or a host: of these a thing usually has one for each purpose. */
static bool is_location(const struct value *value)
{
    return value->first->kind == TERM_LITERAL && strpbrk(value->first->text, "/.:@-");
}

static bool place_holds_one(const struct value *value, const struct value *other)
{
    const struct statement *statement = value->statement;
    uint64_t verb = statement->verb_classes;
    bool rivals = value->member && other->member && value->member->set == other->member->set;

    if (value->first->zone == ZONE_SUBJECT)
        return subject_holds_one(statement);
    if (is_equated(value) && !value->first->preposition)
        return rivals || subject_is_described(statement);
    if (led_by(value->first, "for about") || (rivals && (value->member->classes & WORD(SCOPE))))
        return false;
    if (has_exclusion(statement) ||
        (!value->first->preposition && has_phrase(statement, "as", true)))
        return true;
    if (statement->marks & WORD(ABLE))
        return false;
    if (is_equated(value))
        return led_by(value->first, "in at on");
    if ((verb & WORD(SINGLE)) ||
        ((verb & WORD(PLACED)) && (statement->passive || led_by(value->first, "with"))))
        return value->first->preposition || rivals || statement->passive || (verb & WORD(CHOICE));
    if (verb & WORD(MULTIPLE))
        return rivals && (verb & WORD(LIGHT)) && has_phrase(statement, "for", false);
    /* "compresses with zstd" and "runs Debian" take one; "parses JSON" takes many. */
    if (rivals && verb)
        return led_by(value->first, "with in as on") || (verb & (WORD(CHOICE) | WORD(VERSIONED)));
    return verb && is_location(value) && is_location(other) &&
           led_by(value->first, "from to in at into under on");
}

static bool is_path(const struct value *value)
{
    return strchr(value->first->text, '/');
}

static bool lies_within(const struct term *outer, const struct term *inner)
{
    size_t length = strlen(outer->text);

    return length && outer->kind == TERM_LITERAL && text_starts_with(inner->text, outer->text) &&
           (inner->text[length] == '/' || outer->text[length - 1] == '/');
}

/* Norway may hold Oslo, `x.toml` may be `/etc/x.toml`, and AWS is no rival of Frankfurt. */
static bool may_both_hold(const struct value *a, const struct value *b)
{
    if (a->member && b->member && (has_exclusion(a->statement) || has_exclusion(b->statement)))
        return a->member->set != b->member->set &&
               (a->member->classes | b->member->classes) & WORD(BROAD);
    if (a->member && b->member)
        return a->member->set != b->member->set &&
               ((a->member->classes | b->member->classes) & WORD(BROAD) || !is_equated(a));
    if (a->member || b->member)
        return (a->member ? a->member : b->member)->classes & WORD(BROAD);
    return (is_path(a) != is_path(b)) || text_ends_with(a->first->text, b->first->text) ||
           text_ends_with(b->first->text, a->first->text);
}

static bool are_values(const struct value *a, const struct value *b)
{
    if (a->named && b->named)
        return true;
    /* "with bcrypt": a bare word that is the means of a verb which takes one. */
    if ((a->named || b->named) && a->count + b->count == 2 && led_by(a->first, "with") &&
        !a->first->indefinite && !b->first->indefinite && !a->first->classes && !b->first->classes)
        return a->statement->verb_classes & WORD(PLACED);
    return a->count == 1 && b->count == 1 && is_equated(a) && is_equated(b) && !a->first->axis &&
           !b->first->axis && !a->first->preposition && !b->first->preposition &&
           subject_has(a->statement, WORD(ATTRIBUTE)) && subject_has(b->statement, WORD(ATTRIBUTE));
}

static bool same_place(const struct value *a, const struct value *b)
{
    return !a->first->preposition || !b->first->preposition ||
           text_equal(a->first->preposition, b->first->preposition) ||
           (led_by(a->first, "in at on under") && led_by(b->first, "in at on under"));
}

/* Where nothing says that the place holds one value, or that it holds many. */
static bool may_hold_one(const struct value *a, const struct value *b)
{
    uint64_t verbs = a->statement->verb_classes | b->statement->verb_classes;
    bool rivals = a->member && b->member && a->member->set == b->member->set;

    if (((a->statement->marks | b->statement->marks) & WORD(ABLE)) ||
        (rivals && (a->member->classes & WORD(SCOPE))))
        return false;
    if (a->first->zone == ZONE_SUBJECT || b->first->zone == ZONE_SUBJECT)
        return (verbs & WORD(HOLDER)) && a->first->kind == TERM_NAME &&
               b->first->kind == TERM_NAME && !(verbs & WORD(PLACED) && a->statement->passive) &&
               a->first == a->statement->items && !term_modifies(a->statement, a->first);
    if (led_by(a->first, "for about") || (a->statement->form == CLAUSE_IMPERATIVE && !rivals))
        return false;
    if (verbs & WORD(LIGHT))
        return rivals || has_phrase(a->statement, "for as to", false);
    if (verbs & WORD(MULTIPLE))
        return a->named && b->named && led_by(a->first, "through via by");
    return verbs && (a->first->preposition || (a->named && b->named));
}

struct finding rule_value(const struct difference *difference)
{
    struct value a, b;

    if (!read_value(&a, &difference->sides[0]) || !read_value(&b, &difference->sides[1]) ||
        !same_place(&a, &b) || lies_within(a.first, b.first) || lies_within(b.first, a.first) ||
        ((a.statement->marks | b.statement->marks) & WORD(ADDITION)) || a.statement->progressive)
        return (struct finding){0};

    bool one_in_a = place_holds_one(&a, &b), one_in_b = place_holds_one(&b, &a);
    bool in_subject = a.first->zone == ZONE_SUBJECT || b.first->zone == ZONE_SUBJECT;

    if ((in_subject ? one_in_a && one_in_b : one_in_a || one_in_b) && are_values(&a, &b)) {
        bool sure = a.whole && b.whole && !may_both_hold(&a, &b) &&
                    !((a.statement->marks | b.statement->marks) & WORD(CONJUNCTION));

        return (struct finding){.level = sure ? CONFLICT_CERTAIN : CONFLICT_POSSIBLE,
                                .rule = "value"};
    }
    if (difference->shared + (a.member && b.member) > 1 &&
        ((one_in_a && one_in_b && (a.named || b.named)) || may_hold_one(&a, &b)))
        return (struct finding){.level = CONFLICT_POSSIBLE, .rule = "value"};
    return (struct finding){0};
}

/* "is in the basket", "was left under the bed": a place, and nothing else, is said of its subject.
 */
static bool gives_place(const struct remainder *remainder)
{
    const struct statement *statement = remainder->statement;
    const struct term *last = &statement->items[statement->count - 1];

    if (statement->form != CLAUSE_SENTENCE || statement->existential ||
        (statement->marks & WORD(INDEFINITE)) ||
        (statement->verb_classes && !(statement->verb_classes & WORD(LOCATING))) ||
        last->kind != TERM_WORD || !last->definite ||
        (!remainder_has(remainder, last) && (last->classes & (WORD(MULTIPLE) | WORD(GENERIC)))))
        return false;
    for (size_t i = 0; i < remainder->count; i++)
        if (remainder->items[i]->zone != ZONE_PREDICATE || remainder->items[i]->quantity)
            return false;
    ARRAY_EACH (term, statement)
        if (term->zone == ZONE_PREDICATE && !term->verb &&
            ((term->classes & WORD(SCOPE)) ||
             !led_by(term, "in inside on under at behind beneath below above outside")))
            return false;
    return true;
}

static bool names_another_place(const struct remainder *remainder)
{
    for (size_t i = 0; i < remainder->count; i++)
        if (!remainder->items[i]->verb && remainder->items[i]->kind != TERM_RELATION)
            return gives_place(remainder);
    return false;
}

struct finding rule_place(const struct difference *difference)
{
    if (difference->shared_in_subject && names_another_place(&difference->sides[0]) &&
        names_another_place(&difference->sides[1]))
        return (struct finding){.level = CONFLICT_CERTAIN, .rule = RULE_PLACE};
    return (struct finding){0};
}
