#include "conflict/difference.h"

static bool has_agent(const struct statement *statement)
{
    ARRAY_EACH (term, statement)
        if (statement->passive && text_equal(term->preposition, "by"))
            return true;
    return false;
}

static bool acts(const struct statement *statement, const struct term *term)
{
    return has_agent(statement) ? text_equal(term->preposition, "by") : term->zone == ZONE_SUBJECT;
}

/* "A is B" can be turned round, and so can "A is needed for B"; "A is above B" cannot. */
static bool has_roles(const struct statement *statement)
{
    if (statement->verb_classes)
        return !statement->passive || has_agent(statement);
    ARRAY_EACH (term, statement)
        if (term->zone == ZONE_PREDICATE && term->preposition)
            return !statement->existential;
    return false;
}

static bool opposite_ways(const struct term *a, const struct term *b)
{
    return text_equal(a->preposition, "from") && text_equal(b->preposition, "to");
}

static const struct term *find_match(const struct term *term, const struct statement *other,
                                     const bool *taken)
{
    const struct term *found = NULL;

    for (size_t i = 0; i < other->count; i++) {
        if (taken[i] || !terms_agree(term, &other->items[i]))
            continue;
        if (other->items[i].zone == term->zone)
            return &other->items[i];
        found = found ? found : &other->items[i];
    }
    return found;
}

void difference_find(struct difference *out, const struct statement *a, const struct statement *b)
{
    bool taken[MOST_TERMS] = {0}, gains_role = false, loses_role = false;

    out->shared = out->shared_in_subject = out->sides[0].count = out->sides[1].count = 0;
    out->shares_word = out->shares_measure = out->reversed = false;
    out->sides[0].statement = a;
    out->sides[1].statement = b;
    ARRAY_EACH (term, a) {
        const struct term *match = find_match(term, b, taken);

        if (!match) {
            out->sides[0].items[out->sides[0].count++] = term;
            continue;
        }
        taken[match - b->items] = true;
        out->shared++;
        out->shares_word |= term->kind == TERM_WORD || term->kind == TERM_LITERAL;
        out->shared_in_subject += term->zone == ZONE_SUBJECT && match->zone == ZONE_SUBJECT;
        out->shares_measure |= term->quantity && term->quantity->kind <= QUANTITY_MEASURE &&
                               !text_equal(term->quantity->dimension, "period");
        out->reversed |= opposite_ways(term, match) || opposite_ways(match, term);
        gains_role |= !acts(a, term) && acts(b, match);
        loses_role |= acts(a, term) && !acts(b, match);
    }
    if (gains_role && loses_role)
        out->reversed |= (has_roles(a) && has_roles(b)) || (a->passive && b->passive);
    for (size_t i = 0; i < b->count; i++)
        if (!taken[i])
            out->sides[1].items[out->sides[1].count++] = &b->items[i];
}

bool remainder_has(const struct remainder *remainder, const struct term *term)
{
    for (size_t i = 0; i < remainder->count; i++)
        if (remainder->items[i] == term)
            return true;
    return false;
}

void remainder_remove(struct remainder *remainder, const struct term *term)
{
    size_t kept = 0;

    for (size_t i = 0; i < remainder->count; i++)
        if (remainder->items[i] != term)
            remainder->items[kept++] = remainder->items[i];
    remainder->count = kept;
}

void difference_drop_akin(struct difference *difference)
{
    struct remainder *a = &difference->sides[0], *b = &difference->sides[1];

    for (size_t i = a->count; i--;) {
        for (size_t j = 0; j < b->count; j++) {
            if (terms_are_akin(a->items[i], b->items[j])) {
                remainder_remove(a, a->items[i]);
                remainder_remove(b, b->items[j]);
                break;
            }
        }
    }
}

void difference_drop_light_verbs(struct difference *difference)
{
    for (size_t side = 0; side < 2; side++) {
        struct remainder *remainder = &difference->sides[side];

        for (size_t i = remainder->count; i--;)
            if (remainder->items[i]->verb && (remainder->items[i]->classes & WORD(LIGHT)))
                remainder_remove(remainder, remainder->items[i]);
    }
}

bool term_modifies(const struct statement *statement, const struct term *term)
{
    return term + 1 < statement->items + statement->count && term[1].phrase == term->phrase &&
           !term[1].quantity;
}
