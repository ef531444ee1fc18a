/* "expires after 15 minutes" against "after 2 hours", but not "worker 1" against "worker 2". */
#include "conflict/rules.h"

#include <string.h>

/* Whether the quantity is what the statement asserts, rather than how it picks out its subject. */
static bool is_asserted(const struct statement *statement, const struct term *term)
{
    if (statement->form == CLAUSE_FRAGMENT)
        return term->quantity->kind != QUANTITY_LABEL;
    if (term->zone == ZONE_SUBJECT)
        return term == statement->items && term->quantity->kind <= QUANTITY_MEASURE &&
               !term->definite && statement->form == CLAUSE_SENTENCE;
    if (term->quantity->kind == QUANTITY_LABEL && text_equal(term->preposition, "for"))
        return false;
    return term->zone == ZONE_PREDICATE && !term->excluded;
}

static bool has_object(const struct statement *statement)
{
    ARRAY_EACH (term, statement)
        if (term->zone == ZONE_PREDICATE && !term->verb && !term->preposition)
            return true;
    return false;
}

/* "supports Python 3.11", "failed on 3 May" and "has a 2 TB disk" leave room for another. */
static bool may_recur(const struct difference *difference, const struct statement *statement,
                      const struct term *term)
{
    uint64_t verb = statement->verb_classes;

    if (quantity_is_temporal(term->quantity))
        return difference->shares_measure || ((verb & WORD(MULTIPLE)) && has_object(statement)) ||
               ((statement->marks & WORD(PAST)) && verb && !(verb & WORD(ONCE)));
    if (term->quantity->kind != QUANTITY_LABEL)
        return term->indefinite && term_modifies(statement, term) && (verb & WORD(MULTIPLE)) &&
               !(verb & WORD(LIGHT));
    if (statement->form == CLAUSE_IMPERATIVE && !term->preposition) /* "Enable Header 2" */
        return !(verb & WORD(VERSIONED));
    if (statement->marks & (WORD(ABLE) | WORD(PAST)))
        return verb && ((statement->marks & WORD(ABLE)) || !(verb & WORD(SINGLE)));
    if (term->preposition && term->definite) /* "on the first day" */
        return false;
    ARRAY_EACH (other, statement)
        if ((other->classes & WORD(MULTIPLE)) && other->zone == ZONE_PREDICATE &&
            (other->verb || !verb) && !(other->classes & WORD(VERSIONED)))
            return true;
    return false;
}

static const char *rule_for(const struct quantity *quantity)
{
    if (quantity_is_temporal(quantity))
        return "date";
    return quantity->label && strchr(quantity->label, '.') ? "version" : "number";
}

/* "3 replicas" and "5 queues", in sentences that are otherwise the same. */
static bool count_other_things(const struct difference *difference, const struct term *a,
                               const struct term *b)
{
    return a->quantity->kind == QUANTITY_COUNT && difference->shared < 3 &&
           remainder_has(&difference->sides[0], a + 1) &&
           remainder_has(&difference->sides[1], b + 1) && a[1].phrase == a->phrase &&
           b[1].phrase == b->phrase;
}

const char *rule_take_quantities(struct difference *difference)
{
    struct remainder *a = &difference->sides[0], *b = &difference->sides[1];
    const char *rule = NULL;

    for (size_t i = a->count; i--;) {
        for (size_t j = b->count; j--;) {
            const struct term *x = a->items[i], *y = b->items[j];
            enum agreement agreement = x->quantity && y->quantity
                                           ? quantity_compare(x->quantity, y->quantity)
                                           : QUANTITIES_UNLIKE;

            if (agreement == QUANTITIES_UNLIKE || count_other_things(difference, x, y) ||
                (agreement == QUANTITIES_OVERLAP && !quantity_is_temporal(x->quantity)))
                continue;
            if (agreement == QUANTITIES_DIFFER) {
                bool same_moment = text_equal(rule, "date") && quantity_is_temporal(x->quantity);

                if ((rule && !same_moment) || !is_asserted(a->statement, x) ||
                    !is_asserted(b->statement, y) || may_recur(difference, a->statement, x) ||
                    may_recur(difference, b->statement, y))
                    continue;
                rule = rule_for(x->quantity->label ? x->quantity : y->quantity);
            }
            remainder_remove(a, x);
            remainder_remove(b, y);
            break;
        }
    }
    return rule;
}
